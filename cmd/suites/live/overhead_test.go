//go:build linux

package live

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/lab/overhead"
	"latecc/cmd/suites/testbed"
	"latecc/runtime/layout"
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

func TestFunctionsFirstCalledInATurnWithoutInstrumentsAreTimedAfterIt(t *testing.T) {
	const requests = 5000
	s := startService(t, "full")
	files, err := filepath.Glob(filepath.Join(s.Folder, "*.latecc"))
	check(t, err)
	h, err := store.OpenHandle(files[0])
	check(t, err)
	defer h.Close()
	// Each P takes a change up within a few milliseconds of one stamp, and so before the next.
	lower := func(lease time.Duration, want layout.Mode) {
		check(t, h.Lower(lease))
		for settled := 0; settled < 2; {
			pulse, err := h.NextPulse(t.Context())
			if check(t, err); pulse.ActiveMode == want {
				settled++
			}
		}
	}
	lower(time.Minute, layout.ModeCount)
	request(s, "/checkout", 100)
	lower(0, layout.ModeFull)
	request(s, "/checkout", requests)

	// A window would have every function judged anew.
	whole := testbed.ReportOf(t, s.Folder)
	for _, name := range []string{"main.reserveStock", "encoding/json.(*Encoder).Encode"} {
		if timed := *whole.Function(name).TimedCalls; timed != requests {
			t.Errorf("%d calls of %s were timed, want %d", timed, name, requests)
		}
	}
}
