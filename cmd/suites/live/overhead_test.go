//go:build linux

package live

import (
	"strconv"
	"strings"
	"testing"

	"latecc/cmd/internal/lab/overhead"
	"latecc/cmd/suites/testbed"
)

func TestOverheadOfARunningService(t *testing.T) {
	// Full mode costs so much that no noise hides it.
	s := startService(t, "full")
	pid := "-pid=" + strconv.Itoa(s.Cmd.Process.Pid)
	if idle := testbed.Run(t, latecc(t, "overhead", pid)); idle.Status != 1 || !strings.Contains(idle.Stderr, "measure it under load") {
		t.Errorf("without load: %+v", idle)
	}
	s.Load(4, "/browse", "/checkout")
	r := testbed.Decode[overhead.Running](t, testbed.Succeed(t, latecc(t, "overhead", "-json", "-rounds=3", pid)).Stdout)
	if r.Rounds != 3 || r.CPU.Ratio < 1.1 || r.Counting <= 0 || r.Counting > 0.1 {
		t.Errorf("got %+v", r)
	}

	if whole := openReport(t, "-for=1s", s.Folder).report(); *whole.function("main.handle").TimedCalls < *whole.function("main.handle").Calls*9/10 {
		t.Errorf("the service has not gone back to full mode: %+v", whole.function("main.handle"))
	}
	if report := testbed.Succeed(t, latecc(t, "report", s.Folder)); !strings.Contains(report.Stdout+report.Stderr, "only counted") {
		t.Errorf("the whole run does not say that times are missing:\n%s", report.Stdout)
	}
}
