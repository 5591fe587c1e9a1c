//go:build linux

package cases

import (
	"slices"
	"testing"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/suites/testbed"
)

func TestTheRuntimesSleepsAreNoCPU(t *testing.T) {
	binary := testbed.Build(t, "./testdata/programs/halting", testbed.Instrumented)
	// The first size makes them shorter than a sample's interval, and the second longer.
	for _, size := range []string{"4096", "32768"} {
		result, report := testbed.Record(t, binary, "", size)
		for name, truth := range testbed.Told(t, result.Stdout) {
			wantCPU(t, report, name, truth)
		}
		// A busy machine takes cores too, but not for most of a sleep.
		if f := report.Function("runtime.notetsleep"); *f.GCNS < *f.OffCPUNS {
			t.Errorf("the sleeps are %d ns of the collector's, and %d ns without a core", *f.GCNS, *f.OffCPUNS)
		}
	}
}

// A few of the stops also park their goroutine, and those waits alone are counted.
func TestWorkForTheCollectorHasNoPartialCount(t *testing.T) {
	cmd, folder := testbed.Recorder(t, testbed.Build(t, "./testdata/programs/halting", testbed.Instrumented), "", "4096")
	testbed.Succeed(t, cmd)
	waits := testbed.ReportOf(t, "-waits", folder).Waits
	i := slices.IndexFunc(waits, func(w model.WaitSite) bool { return w.Kind == "gc" && w.Function == "main.halts" })
	if i < 0 {
		t.Fatalf("no stop of the world in %+v", waits)
	}
	if waits[i].Count != nil {
		t.Errorf("the stops of the world are counted as %d", *waits[i].Count)
	}
}
