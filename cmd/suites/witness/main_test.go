//go:build linux

// Package witness compares latecc with runtime/pprof and runtime/trace, which watch the
// same process at the same time, on programs that were not made for a test.
package witness

import (
	"flag"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/aclements/go-moremath/stats"

	"latecc/cmd/suites/testbed"
)

var long = flag.Bool("long", false, "run every program, and for longer, which takes minutes on a quiet machine")

func TestMain(m *testing.M) { testbed.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// buildWitnessed builds a program with probes, and with Go's own tools.
func buildWitnessed(t *testing.T, pkg string) string {
	t.Helper()
	return testbed.BuildVariant(t, "witnessed", pkg)
}

// A testimony is the files that Go's own tools write as the process ends.
type testimony struct{ profile, trace string }

func newTestimony(t *testing.T) testimony {
	folder := t.TempDir()
	return testimony{filepath.Join(folder, "cpu.pprof"), filepath.Join(folder, "trace.out")}
}

func (w testimony) settings() []string {
	return []string{"OBSERVER_PPROF=" + w.profile, "OBSERVER_TRACE=" + w.trace}
}

// A figure is one quantity as latecc and a witness give it.
type figure struct {
	name, unit string
	ours       float64
	// The witness's figure is between low and high, which differ by what it cannot see.
	low, high float64
	// variance is that of the difference, from both sides' sampling.
	variance float64
}

// z95 is the half-width of a 95% interval, in standard errors.
const z95 = 1.96

func square(x float64) float64 { return x * x }

// allowance is how far apart the sides may be. Of many 95% intervals some must miss,
// so they are widened until right figures all hold in 999 runs of 1,000.
func (f figure) allowance(among []figure) float64 {
	return stats.StdNormal.InvCDF(1-0.001/2/float64(len(among))) * math.Sqrt(f.variance)
}

func (f figure) agrees(among []figure) bool {
	return f.ours >= f.low-f.allowance(among) && f.ours <= f.high+f.allowance(among)
}

// wantAgreement fails the test for each figure that disagrees.
func wantAgreement(t *testing.T, figures []figure) {
	t.Helper()
	for _, f := range figures {
		say := t.Logf
		if !f.agrees(figures) {
			say = t.Errorf
		}
		say("%s: latecc has %.1f%s, and the witness %.1f to %.1f ± %.1f", f.name, f.ours, f.unit, f.low, f.high, f.allowance(figures))
	}
}

// judge also fails if no figure is sharp enough to show a gross fault.
func judge(t *testing.T, figures []figure) {
	t.Helper()
	wantAgreement(t, figures)
	if !slices.ContainsFunc(figures, func(f figure) bool { f.ours = f.low / 2; return !f.agrees(figures) }) {
		t.Errorf("each of the %d figures would also agree at half its size", len(figures))
	}
}
