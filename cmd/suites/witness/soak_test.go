//go:build linux

package witness

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"latecc/cmd/suites/testbed"
)

var soak = flag.Duration("soak", 0, "how long to soak the market")

// TestSoak keeps the market busy under a limit that a label for each request would soon
// fill. Go's own tools watch only the end, as their memory and files do grow.
func TestSoak(t *testing.T) {
	if *soak == 0 {
		testbed.LeaveTo(t, "witness-soak")
	}
	const limit = 32 << 20
	m := startMarket(t, fmt.Sprintf("LATECC_LIMIT=%dMiB", limit>>20), "OBSERVER_WAIT=1")
	loadFor := func(d time.Duration) {
		for start := time.Now(); time.Since(start) < d; {
			m.load(t, 5000)
		}
	}
	last := min(time.Minute, *soak/4)
	var resident, file []int64
	for range 10 {
		loadFor((*soak - last) / 10)
		resident, file = append(resident, testbed.Resident(t, m.cmd.Process.Pid)), append(file, testbed.RecordedBytes(t, m.folder))
	}
	t.Logf("bytes by tenths: resident %v, file %v", resident, file)
	// The first half is for warming up.
	for what, sizes := range map[string][]int64{"memory": resident, "the file": file} {
		if warm, end := slices.Max(sizes[:5]), slices.Max(sizes[5:]); end > warm+warm/10 {
			t.Errorf("%s grew from %d to %d bytes in the second half", what, warm, end)
		}
	}
	if slices.Max(file) > limit {
		t.Errorf("the file reached %d bytes", slices.Max(file))
	}

	// The market is idle while the windows open, and they end with it.
	opened := time.Now()
	var windows [len(marketViews)]*testbed.Window
	for i, flags := range marketViews {
		windows[i] = testbed.OpenReport(t, append(flags, m.folder)...)
	}
	_, err := fmt.Fprintln(m.stdin)
	check(t, err)
	m.line(t) // the witnesses have started
	loadFor(last)
	m.stop(t)
	covered := time.Since(opened)
	var reports [len(marketViews)]*testbed.Report
	for i, w := range windows {
		reports[i] = w.Report()
	}
	m.compare(t, reports, covered)
}
