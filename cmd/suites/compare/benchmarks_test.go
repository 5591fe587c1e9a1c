package compare

import (
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/suites/testbed"
)

const benchmarks = "latecc/testdata/programs/benchmarks"

// callsOfMeasured is what one operation of each benchmark makes.
var callsOfMeasured = map[string]float64{
	"BenchmarkLoop": 1, "BenchmarkReset": 1, "BenchmarkPaused": 1, "BenchmarkSizes/small": 2, "BenchmarkSizes/large": 2000,
	"BenchmarkParallel": 1, "BenchmarkWaiting": 1, "BenchmarkPanicking": 1,
}

func buildBenchmarks(t *testing.T, toolexec string) string {
	binary := filepath.Join(t.TempDir(), "benchmarks.test")
	testbed.Succeed(t, exec.Command("go", "test", "-c", "-o", binary, toolexec, benchmarks))
	return binary
}

// recordBenchmarks returns the folder, and the results as package testing printed them.
func recordBenchmarks(t *testing.T, binary, mode string, args ...string) (string, []*benchfmt.Result) {
	cmd, folder := testbed.Recorder(t, binary, mode, append([]string{"-test.bench=.", "-test.benchmem"}, args...)...)
	return folder, parseBenchfmt(t, testbed.Succeed(t, cmd).Stdout)
}

func parseBenchfmt(t *testing.T, text string) (results []*benchfmt.Result) {
	for reader := benchfmt.NewReader(strings.NewReader(text), "output"); reader.Scan(); {
		switch record := reader.Result().(type) {
		case *benchfmt.Result:
			results = append(results, record.Clone())
		case *benchfmt.SyntaxError:
			t.Fatalf("%v in:\n%s", record, text)
		}
	}
	return results
}

func functionOf(b *model.Benchmark, name string) *model.BenchmarkFunction {
	if i := slices.IndexFunc(b.Functions, func(f model.BenchmarkFunction) bool { return f.Name == benchmarks+"."+name }); i >= 0 {
		return &b.Functions[i]
	}
	return nil
}

func TestTheTimerIsFollowed(t *testing.T) {
	binary := buildBenchmarks(t, testbed.Instrumented)
	for _, c := range []struct{ mode, benchtime string }{{"count", "1500x"}, {"auto", "20ms"}, {"full", "1x"}} {
		t.Run(c.mode+" "+c.benchtime, func(t *testing.T) {
			folder, told := recordBenchmarks(t, binary, c.mode, "-test.benchtime="+c.benchtime)
			r := testbed.ReportOf(t, "-benchmarks", folder)
			printed := parseBenchfmt(t, testbed.Succeed(t, exec.Command(testbed.Latecc, "report", "-benchfmt", folder)).Stdout)
			if len(r.Benchmarks) != len(callsOfMeasured) || len(told) != len(r.Benchmarks) || len(printed) != len(told) {
				t.Fatalf("%d results, and %d for benchstat; go test has %d", len(r.Benchmarks), len(printed), len(told))
			}
			var operations uint64
			for i, b := range r.Benchmarks {
				operations += uint64(told[i].Iters)
				bytes, _ := told[i].Value("B/op")
				if b.Operations != uint64(told[i].Iters) || math.Floor(b.AllocBytes) != bytes {
					t.Errorf("%s: %d operations of %g bytes, and go test says %d of %g", b.Name, b.Operations, b.AllocBytes, told[i].Iters, bytes)
				}
				if f := functionOf(&b, "measured"); f == nil || *f.Calls != callsOfMeasured[b.Name] || functionOf(&b, "prepare") != nil {
					t.Errorf("%s: want %g calls of measured and none of prepare, in %+v", b.Name, callsOfMeasured[b.Name], b.Functions)
				}
				calls, _ := printed[i].Value("calls/op")
				if printed[i].Name.String() != told[i].Name.String() || printed[i].GetConfig("pkg") != benchmarks || math.Abs(calls-b.Calls) > 0.01 {
					t.Errorf("for benchstat %s has %g calls, want %s with %g", printed[i].Name, calls, told[i].Name, b.Calls)
				}
			}
			if *r.Operations != operations || r.Calls(benchmarks+".prepare") == 0 {
				t.Errorf("the whole run has %d operations, want %d and its set-up", *r.Operations, operations)
			}
		})
	}

	t.Run("CPU, allocations and waits", func(t *testing.T) {
		folder, _ := recordBenchmarks(t, binary, "auto", "-test.bench=Loop|Paused|Waiting|Reset", "-test.benchtime=3000x")
		for _, name := range []string{"Loop", "Paused"} {
			r := testbed.ReportOf(t, "-bench="+name, folder)
			// Its set-up takes longer than its timed part.
			if measured := *r.Function(benchmarks + ".measured").TotalNS; r.Find(benchmarks+".prepare") != nil || measured < r.CPUNS*8/10 || measured > r.CPUNS {
				t.Errorf("%s: measured has %d of %d ns, and prepare %+v", name, measured, r.CPUNS, r.Find(benchmarks+".prepare"))
			}
		}
		r := testbed.ReportOf(t, "-bench=Reset", folder)
		if bytes := *r.Function(benchmarks + ".allocate").AllocBytes; bytes == 0 || bytes > 3*3000*4096 || r.Find(benchmarks+".prepare") != nil {
			t.Errorf("allocate has %d bytes, want about %d and nothing else", bytes, 3000*4096)
		}
		r = testbed.ReportOf(t, "-bench=Waiting", folder)
		if wall := *r.Function(benchmarks + ".await").WallNS; wall > r.WallNS+50e6 {
			t.Errorf("await has %d ns of a timed part of %d", wall, r.WallNS)
		}
	})

	t.Run("repeats, a choice and refusals", func(t *testing.T) {
		folder, _ := recordBenchmarks(t, binary, "count", "-test.bench=Sizes", "-test.benchtime=10x", "-test.count=2", "-test.cpu=1,2")
		if r := testbed.ReportOf(t, "-bench=^BenchmarkSizes$/^small$", folder); *r.Operations != 40 || r.Calls(benchmarks+".measured") != 80 {
			t.Errorf("%d operations and %d calls, want 40 and 80", *r.Operations, r.Calls(benchmarks+".measured"))
		}
		tests, _ := recordBenchmarks(t, binary, "count", "-test.bench=Skipped")
		if r := testbed.ReportOf(t, tests); r.Operations != nil {
			t.Errorf("%d operations without a benchmark", *r.Operations)
		}
		for message, args := range map[string][]string{
			"no benchmark ran":      {"-timer", tests},
			"record one with":       {"-benchfmt", tests},
			"BenchmarkSizes/small,": {"-bench=Other", folder},
			"different formats":     {"-benchfmt", "-json", folder},
			"use one":               {"-timer", "-for=1s", folder},
		} {
			if got := testbed.Run(t, exec.Command(testbed.Latecc, append([]string{"report"}, args...)...)); got.Status == 0 || !strings.Contains(got.Stderr, message) {
				t.Errorf("%v: %+v, want %q", args, got, message)
			}
		}
	})
}
