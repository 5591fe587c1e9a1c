//go:build linux

// Package cases tests the runtime on what real programs do: labels for each request,
// bursts, long queues, limited stacks, secrets, and code in several modules.
package cases

import (
	"math"
	"testing"

	"latecc/cmd/suites/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantCPU holds a function's total to the program's own clock. Twice the interval holds the truth
// in all but one run of 10,000. A tenth more is for the signals and probes, which that clock includes.
func wantCPU(t *testing.T, r *testbed.Report, name string, truth float64) {
	t.Helper()
	f := r.Function(name)
	if f.TotalNS == nil {
		t.Errorf("%s has no CPU, and truly %.0f ms", name, truth/1e6)
		return
	}
	got, margin := float64(*f.TotalNS), float64(*f.TotalErrorNS)
	if math.Abs(got-truth) > 2*margin+truth/10 || margin > truth/2 {
		t.Errorf("%s has %.0f ± %.0f ms of CPU, and truly %.0f", name, got/1e6, margin/1e6, truth/1e6)
	}
}
