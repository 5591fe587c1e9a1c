//go:build linux

package remarks

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
)

// run is latecc run, in the repository's root.
func run(t *testing.T, args ...string) (result testbed.Result, folder string) {
	cmd, folder := exec.Command(testbed.Latecc, append([]string{"run"}, args...)...), t.TempDir()
	cmd.Dir, cmd.Env = testbed.Root, append(cmd.Environ(), "LATECC_OUT="+folder)
	return testbed.Succeed(t, cmd), folder
}

// topError is the largest of the top five rows, in points.
func topError(r *testbed.Report) (points float64) {
	var whole int64
	for _, f := range r.Functions {
		if f.SelfNS != nil {
			whole += *f.SelfNS
		}
	}
	for _, f := range r.Functions[:5] {
		points = max(points, 100*float64(*f.SelfErrorNS)/float64(whole))
	}
	return points
}

func TestPrecisionRepeatsOnlyTests(t *testing.T) {
	// This test only computes. One of microseconds mostly switches goroutines, which only the kernel's tick samples, and can need a minute.
	result, folder := run(t, "-precision=1.5", "-run=TestStability", "sort")
	if points := topError(testbed.ReportOf(t, folder)); points > 1.5 || !strings.Contains(result.Stderr, "running again with -count=") {
		t.Errorf("the top rows are known to ±%.2f points, after:\n%s", points, result.Stderr)
	}
	result, _ = run(t, "-precision=0.1", remarked, "--", "escape", "mended")
	if strings.Count(result.Stdout, "3000000\n") != 1 || !strings.Contains(result.Stderr, "only a test or benchmark is repeated") || !strings.Contains(result.Stdout, "Short: ") {
		t.Errorf("a short command gives:\n%s%s", result.Stdout, result.Stderr)
	}
}

func TestRepeatsOfABenchmarkKeepTheirNames(t *testing.T) {
	result, folder := run(t, "-bench=^BenchmarkScan$", "-benchtime=2x", "-count=2", "-cpu=1,2", "-benchfmt", "go/scanner")
	if packages := regexp.MustCompile(`(?m)^pkg:.*`).FindAllString(result.Stdout, -1); !slices.Equal(packages, []string{"pkg: go/scanner"}) {
		t.Errorf("the results are of %q", packages)
	}
	if table := latecc(t, "report", "-benchmarks", folder).Stdout; strings.Count(table, " BenchmarkScan\n") != 2 || strings.Count(table, " BenchmarkScan-2\n") != 2 {
		t.Errorf("want two rows for each -cpu:\n%s", table)
	}
}
