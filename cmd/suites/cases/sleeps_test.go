//go:build linux

package cases

import (
	"testing"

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
