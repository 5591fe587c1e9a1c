//go:build linux

package live

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"latecc/cmd/internal/view/serve"
	"latecc/cmd/suites/testbed"
)

// contained returns a command that runs as PID 1 of its own namespaces, with a
// read-only root and one writable volume.
func contained(t *testing.T, volume string, command ...string) *exec.Cmd {
	const script = `mount --bind "$0" "$0"; mount -o remount,bind,ro /; cd /; exec "$@"`
	args := []string{"--mount", "--propagation=private", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-ec", script, volume}
	cmd := exec.CommandContext(t.Context(), "unshare", append(args, command...)...)
	cmd.Env = os.Environ()
	return cmd
}

// TestSidecar follows docs/fleet.md.
func TestSidecar(t *testing.T) {
	testbed.NeedRoot(t)
	volume, err := os.MkdirTemp("/dev/shm", "latecc-volume")
	if err == nil {
		t.Cleanup(func() { os.RemoveAll(volume) })
		err = contained(t, volume, "true").Run()
	}
	if err != nil {
		t.Skipf("no tmpfs, or no right to make namespaces: %v", err)
	}
	if got := testbed.Succeed(t, contained(t, volume, serviceBinary(t), "-child")); !strings.Contains(got.Stderr, "set LATECC_OUT") {
		t.Errorf("on a read-only root, the program says %q", got.Stderr)
	}

	sidecar := testbed.NewClient(t, testbed.StartForLine(t, contained(t, volume, testbed.Latecc, "serve", "-addr=127.0.0.1:0", volume)))
	for restart := range 2 {
		cmd := contained(t, volume, serviceBinary(t))
		cmd.Env = append(cmd.Env, "LATECC_OUT="+volume, "LATECC_MODE=count")
		s := testbed.StartServiceAs(t, cmd, volume)
		request(s, "/browse", 10+restart)
		d := decode(t, sidecar.Get("/report.json"))
		d.wantCalls("main.handle", uint64(10+restart))
		if p := d.Processes; len(p) != 1 || p[0].PID != 1 || p[0].Ending != "running" {
			t.Errorf("the sidecar sees %+v", p)
		}
		stop := s.Load(1, "/checkout")
		window := sidecar.Get(serve.PprofPath + "?seconds=1")
		if got := byRoute(t, window, "calls", func(function string) bool { return function == "main.handle" }); got["/checkout"] == 0 || len(got) != 1 {
			t.Errorf("the raised window's calls by route are %v", got)
		}
		if got := byRoute(t, window, "cpu", func(string) bool { return true }); got["/checkout"] == 0 || got["/browse"] != 0 {
			t.Errorf("the raised window's CPU by route is %v", got)
		}
		stop()
		check(t, s.Stdin.Close())
		check(t, cmd.Wait())
	}
}
