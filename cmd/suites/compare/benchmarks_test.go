package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/perf/benchfmt"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/suites/testbed"
	"latecc/runtime/layout"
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
			// Its set-up takes longer than its timed part. Each stop of the timer wakes other threads, which have the rest of the CPU.
			measured, whole := r.Function(benchmarks+".measured"), *r.Function(benchmarks + ".Benchmark" + name).TotalNS
			if cpu := *measured.TotalNS; r.Find(benchmarks+".prepare") != nil || cpu < whole*8/10 || whole > r.CPUNS {
				t.Errorf("%s: measured has %d of its caller's %d ns and the process's %d, and prepare %+v", name, cpu, whole, r.CPUNS, r.Find(benchmarks+".prepare"))
			}
			if whole > r.WallNS*105/100 || *measured.WallNS < r.WallNS*8/10 {
				t.Errorf("%s: %d ns of CPU and %d of wall time, where go test measured %d", name, whole, *measured.WallNS, r.WallNS)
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

	t.Run("a damaged result harms no reader", func(t *testing.T) {
		folder, _ := recordBenchmarks(t, binary, "auto", "-test.bench=Reset", "-test.benchtime=2000x")
		whole, err := os.ReadFile(testbed.ReportOf(t, folder).Processes[0].Recording)
		if err != nil {
			t.Fatal(err)
		}
		start := int((*layout.Header)(unsafe.Pointer(&whole[0])).Benchmarks) * layout.RefUnit
		random, read := rand.New(rand.NewPCG(1, 2)), 0
		for range 100 {
			data := slices.Clone(whole)
			for range 8 {
				data[start+random.IntN(1000)] = byte(random.Uint32())
			}
			r, err := store.Decode(data)
			for i := 0; err == nil && i < len(r.Benchmarks); i++ {
				if part, err := r.Benchmarks[i].TimedPart(); err == nil {
					read += min(len(merge.Build(part).Summaries()), 1)
				}
			}
		}
		if read < 50 {
			t.Errorf("only %d of 100 damaged results could be read", read)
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

// What a benchmark runs outside its timer, and how often it stops that, must not show in its counts.
func TestInstructionsOfOneOperation(t *testing.T) {
	const operations = 500
	binary := buildBenchmarks(t, "-toolexec=latecc -blocks")
	folder, _ := recordBenchmarks(t, binary, "count", "-test.bench=Loop|Paused|Panicking", fmt.Sprintf("-test.benchtime=%dx", operations))
	results := testbed.ReportOf(t, "-benchmarks", folder).Benchmarks
	loop, paused := *functionOf(&results[0], "spin").Instructions, *functionOf(&results[1], "spin").Instructions
	if loop != paused || loop != math.Trunc(loop) || loop < 3*20_000 || *results[0].Instructions > loop+50 {
		t.Errorf("spin(20_000) runs %g instructions of %g, and %g between pauses", loop, *results[0].Instructions, paused)
	}
	printed := parseBenchfmt(t, testbed.Succeed(t, exec.Command(testbed.Latecc, "report", "-benchfmt", folder)).Stdout)
	if got, _ := printed[0].Value("instructions/op"); math.Abs(got-*results[0].Instructions) > 0.01 {
		t.Errorf("benchstat gets %g instructions, want %g", got, *results[0].Instructions)
	}

	for _, c := range []struct {
		benchmark, function string
		counts              map[string]uint64
	}{
		{"Paused", "BenchmarkPaused", map[string]uint64{"prepare(40_000)": 0, "b.StartTimer()": 0, "b.StopTimer()": operations, "measured(20_000)": operations}},
		{"Panicking", "survive", map[string]uint64{"fail()": operations, "prepare(1)": 0}},
	} {
		r := testbed.ReportOf(t, "-bench="+c.benchmark, `-list=\.`+c.function+"$", folder)
		got := map[string]uint64{}
		for _, line := range r.Listings[0].Lines {
			if line.Count != nil {
				got[strings.TrimSpace(*line.Text)] = *line.Count
			}
		}
		for text, want := range c.counts {
			if got[text] != want || len(r.Warnings) > 0 {
				t.Errorf("%s ran %d times in %s, want %d; warnings: %q", text, got[text], c.benchmark, want, r.Warnings)
			}
		}
	}
}
