//go:build linux

package live

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"latecc/cmd/internal/view/serve"
	"latecc/cmd/suites/testbed"
)

func startServe(t *testing.T, args ...string) (*testbed.Client, *exec.Cmd) {
	t.Helper()
	cmd := latecc(t, append([]string{"serve", "-addr=127.0.0.1:0"}, args...)...)
	return testbed.NewClient(t, testbed.StartForLine(t, cmd)), cmd
}

func wantAnswer(t *testing.T, c *testbed.Client, status int, says, path string, headers ...string) {
	t.Helper()
	got, body, err := c.Try(t.Context(), path, headers...)
	if err != nil || got != status || !strings.Contains(body, says) {
		t.Errorf("%s %q: status %d, %v, %.200q; want %d and %q", path, headers, got, err, body, status, says)
	}
}

func TestGoToolPprofReadsTheEndpoint(t *testing.T) {
	s := startService(t, "count")
	server, _ := startServe(t, s.Folder)
	s.Load(1, "/browse")
	cmd := exec.Command("go", "tool", "pprof", "-top", "-cum", "-nodefraction=0", "-tagfocus=route=/browse", server.URL+serve.PprofPath+"?seconds=1")
	cmd.Env = append(os.Environ(), "PPROF_TMPDIR="+t.TempDir())
	if top := testbed.Succeed(t, cmd).Stdout; !strings.Contains(top, "Type: cpu") || !regexp.MustCompile(`[1-9][.0-9]*[mun]?s +[.0-9]+% +main\.handle\n`).MatchString(top) {
		t.Errorf("go tool pprof does not show the handler's CPU:\n%.3000s", top)
	}
}

func TestServeOutlastsItsService(t *testing.T) {
	cmd, folder := testbed.Recorder(t, serviceBinary(t), "auto")
	server, _ := startServe(t, folder)
	wantAnswer(t, server, http.StatusServiceUnavailable, "does not exist", "/")

	first := testbed.StartServiceAs(t, cmd, folder)
	request(first, "/browse", 5)
	wantAnswer(t, server, http.StatusOK, "main.handle", "/")
	decode(t, server.Get("/report.json")).wantCalls("main.handle", 5)

	check(t, first.Stdin.Close())
	check(t, first.Cmd.Wait())
	decode(t, server.Get("/report.json")).wantCalls("main.handle", 5)
	wantAnswer(t, server, http.StatusServiceUnavailable, "is running", serve.PprofPath)

	request(startBeside(t, first), "/browse", 2)
	decode(t, server.Get("/report.json")).wantCalls("main.handle", 2)
	if d := decode(t, server.Get("/report.json?seconds=1")); d.find("main.handle") != nil || d.WallNS < 1e9 {
		t.Errorf("an idle window of %d ns lists %+v", d.WallNS, d.find("main.handle"))
	}
}

func TestServeRefusals(t *testing.T) {
	s := startService(t, "count")
	server, _ := startServe(t, "-max-seconds=60", "-host=Profiler.example", s.Folder)
	for _, host := range []string{"other.example", "other.example:7070", "localhost.other.example", "127.0.0.1.other.example", "192.0.2.1"} {
		wantAnswer(t, server, http.StatusForbidden, "-host", "/report.json", "Host", host)
	}
	for _, host := range []string{"localhost", "LOCALHOST:8080", "[::1]:7070", "127.0.0.1", "profiler.example.:443"} {
		wantAnswer(t, server, http.StatusNotFound, "", "/nothing", "Host", host)
	}
	wantAnswer(t, server, http.StatusForbidden, "another site", "/report.json", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "image")
	wantAnswer(t, server, http.StatusOK, "wall_ns", "/report.json", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document")
	for _, seconds := range []string{"-1", "61", "1.5", "", "soon", "99999999999999999999"} {
		wantAnswer(t, server, http.StatusBadRequest, "from 1 to 60", serve.PprofPath+"?seconds="+seconds)
	}

	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Get(server.URL + "/")
	check(t, err)
	response.Body.Close()
	for name, want := range map[string]string{"X-Frame-Options": "DENY", "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"} {
		if got := response.Header.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}

	private := filepath.Join(s.Folder, "private.txt")
	check(t, os.WriteFile(private, []byte("private"), 0o600))
	for _, path := range []string{private, "/private.txt", "/.." + private, "/%2e%2e" + private, "/" + filepath.Base(recordingOf(t, s))} {
		wantAnswer(t, server, http.StatusNotFound, "not found", path)
	}
}

func TestServeBoundsOpenWindows(t *testing.T) {
	s := startService(t, "auto")
	server, cmd := startServe(t, "-max-windows=2", s.Folder)
	type answer struct {
		status int
		body   string
	}
	answers := make(chan answer, 8)
	ask := func(ctx context.Context) {
		if status, body, err := server.Try(ctx, "/report.json?seconds=300"); err == nil {
			answers <- answer{status, body}
		}
	}
	// Of three long windows, one is refused.
	fill := func(ctx context.Context) {
		for range 3 {
			go ask(ctx)
		}
		if got := <-answers; got.status != http.StatusTooManyRequests {
			t.Fatalf("the first answer to three windows is %+v", got)
		}
	}
	abandoned, abandon := context.WithCancel(t.Context())
	fill(abandoned)
	abandon()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if status, _, _ := server.Try(t.Context(), "/report.json"); status == http.StatusOK {
			break
		} else if time.Now().After(deadline) {
			t.Fatal("abandoned windows keep their slots")
		}
	}

	fill(t.Context())
	check(t, cmd.Process.Signal(syscall.SIGTERM))
	check(t, cmd.Wait())
	for got := range answers {
		if got.status == http.StatusOK {
			decode(t, got.body).wantWarning("partial report")
			return
		}
	}
}
