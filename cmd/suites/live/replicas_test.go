//go:build linux

package live

import (
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"

	"latecc/cmd/internal/view/report"
	"latecc/cmd/suites/testbed"
)

const replicaProgram = "./testdata/programs/replica"

type replica struct {
	*testbed.Client
	process *exec.Cmd
	// slow is the trace ID of its slowest request.
	slow, host string
}

// startReplicas starts one for each length of a request, with its serve.
func startReplicas(t *testing.T, binary string, lengths ...string) (all []replica, urls []string) {
	for _, length := range lengths {
		cmd, folder := testbed.Recorder(t, binary, "auto", length)
		_, err := cmd.StdinPipe()
		check(t, err)
		r := replica{process: cmd, slow: testbed.StartForLine(t, cmd)}
		r.Client, _ = startServe(t, folder)
		r.host = strings.Trim(strings.TrimPrefix(r.URL, "http://"), "/")
		all, urls = append(all, r), append(urls, r.URL)
	}
	return all, urls
}

func output(t *testing.T, args ...string) testbed.Result {
	return testbed.Succeed(t, latecc(t, args...))
}

func TestTwentyReplicas(t *testing.T) {
	lengths := slices.Repeat([]string{"2ms"}, 20)
	lengths[7] = "15ms"
	all, urls := startReplicas(t, testbed.Build(t, replicaProgram, "-toolexec=latecc"), lengths...)
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer silent.Close()

	// The limit ends the wait: the listener never answers.
	screen := output(t, slices.Concat([]string{"report", "-timeout=4s", "http://" + silent.Addr().String()}, urls)...)
	if !strings.Contains(screen.Stderr, silent.Addr().String()+" is left out: no answer within 4s") || !strings.Contains(screen.Stdout, "20 processes") ||
		!strings.Contains(screen.Stdout, "Odd:  in process "+all[7].host+",") {
		t.Errorf("the report does not name %s, and the one that hangs:\n%s%s", all[7].host, screen.Stderr, screen.Stdout)
	}
	if healthy := output(t, append([]string{"report"}, urls[8:]...)...).Stdout; strings.Contains(healthy, "Odd:") {
		t.Errorf("replicas that are alike give:\n%s", healthy)
	}
	groups := testbed.ReportOf(t, append([]string{"-by=process", "-filter=main.handle", "-sort=p50"}, urls...)...).Groups
	if len(groups) != 20 || groups[0].Value != all[7].host {
		t.Errorf("of %d groups the slowest is %+v", len(groups), groups[0])
	}
	if calls := testbed.ReportOf(t, append([]string{"-request=" + all[3].slow}, urls...)...).Slowest; len(calls) == 0 || calls[0].Replica != all[3].host {
		t.Errorf("the request of %s is found as %+v", all[3].host, calls)
	}

	saved := filepath.Join(t.TempDir(), "saved")
	output(t, "snapshot", "-for=1s", "-o", saved, urls[0], urls[7])
	if r := testbed.ReportOf(t, "-all", saved); len(r.Processes) != 2 || r.Range == nil || r.WallNS > 2e9 {
		t.Errorf("a snapshot of a second of two replicas has %d processes and %v", len(r.Processes), time.Duration(r.WallNS))
	}
	output(t, "export", "-o", filepath.Join(t.TempDir(), "both.pprof"), urls[0], urls[1])
	if text := output(t, "diff", strings.Join(urls[:3], ","), urls[7]).Stdout; !strings.Contains(text, "median of 3 runs") || !strings.Contains(text, "main.handle") {
		t.Errorf("the diff of three replicas and a slow one is:\n%s", text)
	}
}

func TestReplicasOfDifferentBuilds(t *testing.T) {
	_, old := startReplicas(t, testbed.Build(t, replicaProgram, "-toolexec=latecc"), "1ms", "1ms")
	newer, _ := startReplicas(t, testbed.Build(t, replicaProgram, "-toolexec=latecc", "-gcflags=-N"), "1ms")
	if said := output(t, "report", old[0], old[1], newer[0].URL).Stderr; !strings.Contains(said, "2 different builds") || !strings.Contains(said, "1 like "+newer[0].host) {
		t.Errorf("the report warns: %s", said)
	}
	if got := testbed.Run(t, latecc(t, "report", old[0]+"/nothing")); got.Status == 0 || !strings.Contains(got.Stderr, "it is no latecc serve") {
		t.Errorf("a wrong URL gives %+v", got)
	}
}

func TestServeTakesTheReportsFlags(t *testing.T) {
	all, _ := startReplicas(t, testbed.Build(t, replicaProgram, "-toolexec=latecc"), "1ms")
	server := all[0].Client
	groups := testbed.Decode[report.Document](t, server.Get("/report.json?by=route&tagfocus=route=/1&filter=handle&since=1h")).Groups
	if len(groups) != 1 || groups[0].Value != "/1" || groups[0].Calls < 20 {
		t.Errorf("the filter keeps %+v", groups)
	}
	for query, says := range map[string]string{
		"tagfokus=x": "tagfocus", "since=soon": "time of day", "waits&tree": "different views", "seconds=1&since=1m": "use one way",
		"until=2001-01-01T00:00:00Z": "nothing was recorded", "focus=nothing": "nothing", "o=file": "no parameter",
	} {
		wantAnswer(t, server, http.StatusBadRequest, says, "/report.json?"+query)
	}
	wantAnswer(t, server, http.StatusBadRequest, "needs Go 1.27", "/debug/pprof/goroutineleak")

	// pprof's parser of Go's text is the truth.
	for _, name := range []string{"heap", "allocs", "block", "mutex", "goroutine"} {
		text, err := pprof.ParseData([]byte(server.Get("/debug/pprof/" + name + "?debug=1")))
		if err != nil || name == "block" && (len(text.Sample) == 0 || text.Sample[0].Value[1] < 40e6) {
			t.Errorf("the text of %s is read as %v: %v", name, text, err)
		}
	}
}

func TestZeroSecondsIsTheUsualWindow(t *testing.T) {
	server, _ := startServe(t, "-max-seconds=1", startService(t, "auto").Folder)
	p, err := pprof.ParseData([]byte(server.Get("/debug/pprof/profile?seconds=0")))
	if err != nil || p.DurationNanos < 1e9 {
		t.Errorf("the profile is %v: %v", p, err)
	}
}
