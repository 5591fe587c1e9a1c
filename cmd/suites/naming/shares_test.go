package naming

import (
	"flag"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/suites/testbed"
)

var shares = flag.Bool("shares", false, "hold each share to 2 points, ten times")

// enoughSamples give a share of a half a standard deviation of 0.55 points. One second
// of CPU has 1,100, so where only samples tell a share, each result merges several runs.
const enoughSamples = 8000

type shareCase struct {
	name, binary string
	args         []string
	leastSamples uint64
	// flags are those of the report, from which share takes a fraction. told is what the runs printed.
	flags []string
	share func(t *testing.T, r *testbed.Report, told string) (got, want float64)
}

// between is the first function's share of the CPU of two.
func between(first, second string, want float64) func(*testing.T, *testbed.Report, string) (float64, float64) {
	return func(_ *testing.T, r *testbed.Report, _ string) (float64, float64) {
		a, b := *r.Function(first).TotalNS, *r.Function(second).TotalNS
		return float64(a) / float64(a+b), want
	}
}

// inMixer is the share of the one closure that does any work.
func inMixer(_ *testing.T, r *testbed.Report, _ string) (got, want float64) {
	return float64(*r.Function(lib + ".Mixer.func1").TotalNS) / float64(*r.Function("main.closures").TotalNS), 1
}

// onLines is the share of a listed function's own CPU that is on some lines of a file.
func onLines(r *testbed.Report, file string, from, to int) float64 {
	var on int64
	for _, line := range r.Listings[0].Lines {
		if filepath.Base(line.File) == file && from <= line.Line && line.Line <= to {
			on += line.SelfNS
		}
	}
	return float64(on) / float64(*r.Function(r.Listings[0].Function).SelfNS)
}

func TestSharesAreWithinTwoPoints(t *testing.T) {
	if !*shares {
		testbed.LeaveTo(t, "cases")
	}
	build := func(name string) string { return testbed.Build(t, "./testdata/programs/"+name, testbed.Instrumented) }
	stacks, quarter := build("stacks"), between("main.light", "main.heavy", 0.25)
	for _, c := range []shareCase{
		// These calls are too short to be timed, which would tell the shares without a walk from a sample.
		{"deep stack", stacks, []string{"brief", "200"}, enoughSamples, nil, quarter},
		{"hidden frame", stacks, []string{"pushes", "300"}, enoughSamples, nil, quarter},
		{"short threads", built(t), []string{"halves"}, enoughSamples, nil,
			func(t *testing.T, r *testbed.Report, told string) (float64, float64) {
				var cpu [2]float64
				for i, field := range strings.Fields(told) {
					ns, err := strconv.ParseFloat(field, 64)
					if err != nil {
						t.Fatal(err)
					}
					cpu[i%2] += ns
				}
				return between("main.firstHalf", "main.secondHalf", cpu[0]/(cpu[0]+cpu[1]))(t, r, told)
			}},
		{"line directives", built(t), []string{"actions"}, enoughSamples, []string{"-list=main.act$"},
			func(_ *testing.T, r *testbed.Report, _ string) (float64, float64) {
				return onLines(r, "more.y", 1, 3), 0.25
			}},
		{"stalling load", build("truth"), []string{"stalls"}, 0, []string{"-list=main.follow$"},
			func(t *testing.T, r *testbed.Report, told string) (float64, float64) {
				line := int(testbed.Told(t, told)["line"])
				return onLines(r, "stalls.go", line, line), 1
			}},
		{"closures", built(t), []string{"closures"}, 0, nil, inMixer},
		// There the watcher has to take the program's core.
		{"closures on one core", "taskset", []string{"-c", "0", built(t), "closures"}, 0, nil, inMixer},
		{"instances", built(t), []string{"instances"}, 0, []string{"-instances"}, between("main.tally[go.shape.int]", "main.tally[go.shape.string]", 1./11)},
		{"C threads", build("cthreads"), []string{"long"}, 0, nil,
			func(t *testing.T, r *testbed.Report, told string) (float64, float64) {
				return float64(*r.Function(profile.CThreads).TotalNS) / float64(r.CPUNS), testbed.Told(t, told)["cpu"] / float64(r.CPUNS)
			}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var misses []float64
			for range 10 {
				miss := c.miss(t)
				if misses = append(misses, miss); !(math.Abs(miss) <= 2) {
					t.Fail()
				}
			}
			t.Logf("off by %+.1f points", misses)
		})
	}
}

// miss returns the error of one result, in points.
func (c shareCase) miss(t *testing.T) float64 {
	for folder, told := t.TempDir(), ""; ; {
		cmd, _ := testbed.Recorder(t, c.binary, "auto", c.args...)
		cmd.Env = append(cmd.Env, "LATECC_OUT="+folder)
		told += testbed.Succeed(t, cmd).Stdout
		if r := testbed.ReportOf(t, append(c.flags, "-all", folder)...); r.Samples >= c.leastSamples {
			got, want := c.share(t, r, told)
			return 100 * (got - want)
		}
	}
}
