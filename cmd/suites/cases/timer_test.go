//go:build linux

package cases

import (
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/suites/testbed"
)

// A fault here shows in some runs only, so there are several, and each must be right.
func TestAStoppedTimerLosesNoCPU(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "stopped.test")
	testbed.Succeed(t, exec.Command("go", "test", "-c", "-o", binary, testbed.Instrumented, "latecc/testdata/programs/stopped"))
	for range 6 {
		// A time, and not a count, gives a fast machine as many samples as a slow one.
		cmd, folder := testbed.Recorder(t, binary, "", "-test.bench=.", "-test.benchtime=60ms")
		words := strings.Fields(testbed.Succeed(t, cmd).Stdout)
		want := func(what string, got float64, unit string) {
			truth, err := strconv.ParseFloat(words[slices.Index(words, unit)-1], 64)
			if check(t, err); math.Abs(got/truth-1) > 0.25 {
				t.Errorf("%s has %.0f ns of CPU, and truly %.0f", what, got, truth)
			}
		}
		b := testbed.ReportOf(t, "-benchmarks", folder).Benchmarks[0]
		want("an operation", b.CPUNS, "process-ns/op")
		sort := slices.IndexFunc(b.Functions, func(f model.BenchmarkFunction) bool { return f.Name == "slices.Sort[...]" })
		want("its sort", *b.Functions[sort].TotalNS, "thread-ns/op")
	}
}
