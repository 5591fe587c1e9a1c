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

	"latecc/cmd/suites/testbed"
)

// A fault here shows in some runs only, so there are several, and each must be right.
func TestAStoppedTimerLosesNoCPU(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "stopped.test")
	testbed.Succeed(t, exec.Command("go", "test", "-c", "-o", binary, testbed.Instrumented, "latecc/testdata/programs/stopped"))
	for range 6 {
		cmd, folder := testbed.Recorder(t, binary, "", "-test.bench=.", "-test.benchtime=5000x")
		words := strings.Fields(testbed.Succeed(t, cmd).Stdout)
		truth, err := strconv.ParseFloat(words[slices.Index(words, "cpu-ns/op")-1], 64)
		check(t, err)
		if got := testbed.ReportOf(t, "-benchmarks", folder).Benchmarks[0].CPUNS; math.Abs(got/truth-1) > 0.25 {
			t.Errorf("an operation has %.0f ns of CPU, and truly %.0f", got, truth)
		}
	}
}
