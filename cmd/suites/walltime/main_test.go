// Package walltime compares wall times, latencies and their intervals with what
// programs measure of themselves in the same run.
package walltime

import (
	"flag"
	"math"
	"testing"
	"time"

	"latecc/cmd/suites/testbed"
)

var long = flag.Bool("long", false, "make all the runs, which takes minutes on a quiet machine")

func TestMain(m *testing.M) { testbed.Main(m) }

// defaultMode leaves LATECC_MODE empty.
const defaultMode = ""

func runs(few, all int) int {
	if *long {
		return all
	}
	return few
}

// buildThirdParty builds a package of the module that has the third-party code.
func buildThirdParty(t *testing.T, pkg string, flags ...string) string {
	t.Helper()
	return testbed.BuildIn(t, "testdata/bench/programs", pkg, append([]string{"-tags=nomsgpack"}, flags...)...)
}

// within checks a reported time against the truth, and logs it.
func within(t *testing.T, percent float64, what string, reported *int64, truth time.Duration) {
	t.Helper()
	if reported == nil {
		t.Errorf("%s is not shown, and is truly %v", what, truth)
		return
	}
	off := 100 * (float64(*reported)/float64(truth) - 1)
	if math.Abs(off) <= percent {
		t.Logf("%s is %v, and truly %v: %+.1f%%", what, time.Duration(*reported), truth, off)
	} else {
		t.Errorf("%s is %v, and truly %v: %+.1f%%, beyond %g%%", what, time.Duration(*reported), truth, off, percent)
	}
}
