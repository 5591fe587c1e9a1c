package accuracy

import (
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/suites/testbed"
	"latecc/runtime/layout"
)

var table = flag.Bool("table", false, "print the table of docs/accuracy.md, from nine runs of each case")

// The number of runs is fixed and each counts, so that no result is tried again or left out.
func TestGroundTruth(t *testing.T) {
	const repeats = 3
	binaries := buildTruth(t)
	runs := map[string][]*run{}
	for _, c := range truthCases {
		key := c.program + "/" + c.mode
		for len(runs[key]) < repeats {
			runs[key] = append(runs[key], binaries.underLatecc(t, c.program, c.mode))
		}
		var misses []float64
		var mean float64
		for _, r := range runs[key] {
			miss := c.miss(t, r)
			misses, mean = append(misses, miss), mean+miss/repeats
		}
		t.Logf("%s: %s: off by %.2f%s", key, c.measure, misses, c.unit)
		if math.IsNaN(mean) || mean > c.limit {
			t.Errorf("%s: %s: the mean error is %.2f%s, where the limit is %g", key, c.measure, mean, c.unit, c.limit)
		}
	}
}

func TestTable(t *testing.T) {
	if !*table {
		testbed.LeaveTo(t, "accuracy")
	}
	binaries := buildTruth(t)
	fmt.Println("| Program | Error in | Limit | latecc | runtime/pprof |\n|---|---|---|---|---|")
	var ours, theirs []*run
	for i, c := range truthCases {
		if i == 0 || c.program != truthCases[i-1].program || c.mode != truthCases[i-1].mode {
			ours, theirs = nil, nil
			for range 9 {
				ours, theirs = append(ours, binaries.underLatecc(t, c.program, c.mode)), append(theirs, binaries.underPprof(t, c.program))
			}
		}
		median := func(runs []*run) (float64, string) {
			var misses []float64
			for _, r := range runs {
				misses = append(misses, c.miss(t, r))
			}
			slices.Sort(misses)
			miss := misses[len(misses)/2]
			if math.IsNaN(miss) {
				return miss, "no such figure"
			}
			return miss, strings.TrimSuffix(fmt.Sprintf("%.2f", miss), ".00") + c.unit
		}
		miss, latecc := median(ours)
		_, pprof := median(theirs)
		if math.IsNaN(miss) || miss > c.limit {
			t.Errorf("%s: %s is over the limit", c.program, latecc)
		}
		fmt.Printf("| `%s`: %s | %s | %g%s | %s | %s |\n", c.program, c.description, c.measure, c.limit, c.unit, latecc, pprof)
	}
}

func TestEachKindOfWaitingIsToldApart(t *testing.T) {
	r := buildTruth(t).underLatecc(t, "waits", "auto")
	blocked := func(f *model.Function) *int64 { return f.BlockedNS }
	syscall := func(f *model.Function) *int64 { return f.SyscallNS }
	for name, kind := range map[string]func(*model.Function) *int64{
		"main.inSleep": blocked, "main.inChannel": blocked, "main.inLock": blocked, "main.inSyscall": syscall, "main.inKernel": syscall,
		"main.inQueue":     func(f *model.Function) *int64 { return f.RunnableNS },
		"main.inCollector": func(f *model.Function) *int64 { return new(*f.GCNS + *f.RunnableNS) },
	} {
		f, wall := r.report.Function(name), r.told[name]
		if percentOff(float64(*f.WallNS), wall) > 10 || float64(*kind(f)) < 0.6*wall {
			t.Errorf("%s: wall %d, of which %d of its kind; the program measured %.0f", name, *f.WallNS, *kind(f), wall)
		}
		if name != "main.inKernel" && name != "main.inCollector" && float64(*f.TotalNS) > wall/20 {
			t.Errorf("%s waits, but has %d ns of CPU", name, *f.TotalNS)
		}
	}
	if gc := *r.report.Function("main.inCollector").GCNS; gc == 0 {
		t.Error("runtime.GC has no time held by the collector")
	}
	if got, want := r.total("main.inKernel"), r.told["kernel-cpu"]; percentOff(got, want) > 20 {
		t.Errorf("system calls that use the CPU have %.0f ns of it; the program measured %.0f", got, want)
	}
}

func TestOversubscriptionIsNotCPU(t *testing.T) {
	binaries := buildTruth(t)
	ctx, stop := context.WithCancel(t.Context())
	for range 3 * runtime.NumCPU() {
		rival := exec.CommandContext(ctx, binaries.plain, "blocked")
		if _, err := rival.StdinPipe(); err != nil {
			t.Fatal(err)
		}
		if err := rival.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = rival.Wait() }) // it is killed
	}
	defer stop()
	cmd, folder := testbed.Recorder(t, binaries.instrumented, "auto", "crowded")
	told := finish(t, cmd)
	stop()

	r := testbed.ReportOf(t, folder)
	if !r.Oversubscribed || !strings.Contains(strings.Join(r.Warnings, ""), "oversubscribed") {
		t.Errorf("no word of it, with %d ns off the CPU", *r.OffCPUNS)
	}
	for _, name := range []string{"main.warmUp", "main.fill"} {
		// The thread's CPU clock includes the sampler's interrupts.
		want := told[name] * (1 - told["interruptions"])
		if got := float64(*r.Function(name).TotalNS); percentOff(got, want) > 15 {
			t.Errorf("%s: %.0f ns of CPU; the program measured %.0f", name, got, want)
		}
	}
	if charged := testbed.KernelCPU(cmd.ProcessState); percentOff(float64(r.CPUNS), float64(charged)) > 5 {
		t.Errorf("cpu_ns is %d, and the kernel charged %v", r.CPUNS, charged)
	}
}

func TestSamplesWorkBesideRuntimePprof(t *testing.T) {
	file := t.TempDir() + "/cpu.pprof"
	output, ours := testbed.Record(t, buildTruth(t).instrumented, "auto", "rare", file)
	theirs := &run{profile: readProfile(t, file)}
	want := testbed.Told(t, output.Stdout)["main.lookup"]
	if got := float64(*ours.Function("main.lookup").TotalNS); percentOff(got, want) > 15 || percentOff(theirs.total("main.lookup"), want) > 30 {
		t.Errorf("latecc has %.0f ns and runtime/pprof %.0f; the program measured %.0f", got, theirs.total("main.lookup"), want)
	}
	if rate := float64(ours.Samples) / (float64(ours.CPUNS) / 1e9); rate < 950 {
		t.Errorf("%.0f samples per second of CPU", rate)
	}
}

func TestWallTimeOfHotShortFunctionsIsNotInflated(t *testing.T) {
	_, r := testbed.Record(t, buildTruth(t).instrumented, "auto", "rare")
	lookup, caller := r.Function("main.lookup"), r.Function("main.rare")
	if *lookup.WallNS > *caller.WallNS*11/10 || *lookup.WallNS < *lookup.TotalNS {
		t.Errorf("wall %d and CPU %d, within a caller whose wall time is %d", *lookup.WallNS, *lookup.TotalNS, *caller.WallNS)
	}
}

func TestLongCallsAreAllTimedOnceTheBudgetIsSpent(t *testing.T) {
	r := buildTruth(t).underLatecc(t, "overlap", "auto")
	if f := r.report.Function("main.wander"); *f.TimedCalls > *f.Calls/2 {
		t.Fatalf("the budget is not spent: %d of %d short calls were timed", *f.TimedCalls, *f.Calls)
	}
	if f := r.report.Function("main.longCall"); float64(*f.TimedCalls) != r.told["main.longCall"] {
		t.Errorf("%d of %.0f long calls were timed", *f.TimedCalls, r.told["main.longCall"])
	}
}

// The runtime prices counting by the instructions of a function that it times.
func TestTheCalibrationKnowsItsOwnLength(t *testing.T) {
	source, err := os.ReadFile(filepath.Join(testbed.Root, "runtime", "watcher", "countingcost.go"))
	_, rest, _ := strings.Cut(string(source), "const lateccBusyInstructions =")
	var assumed float64
	if _, scanErr := fmt.Sscan(rest, &assumed); err != nil || scanErr != nil {
		t.Fatal(err, scanErr)
	}
	listing := testbed.Succeed(t, exec.Command("go", "tool", "objdump", "-s", "^runtime.lateccBusyCall$", buildTruth(t).instrumented)).Stdout
	const toCall = 4
	if actual := float64(strings.Count(listing, "\t0x") + toCall); percentOff(assumed, actual) > 20 {
		t.Errorf("it assumes %.0f instructions, and there are %.0f:\n%s", assumed, actual, listing)
	}
}

func TestSamplesTellTheSchedulersHooksFromTheProbes(t *testing.T) {
	kernels := testbed.Build(t, "./testdata/bench/kernels", testbed.Instrumented)
	samples := func(mode string, args ...string) (hooks, slowPaths uint64) {
		cmd, folder := testbed.Recorder(t, kernels, mode, args...)
		testbed.Succeed(t, cmd)
		recordings := testbed.Recordings(t, folder)
		byKind := map[layout.SampleKind]uint64{}
		for _, s := range recordings[0].Samples {
			byKind[s.Kind] += s.Count
		}
		return byKind[layout.SampleHook], byKind[layout.SampleSlowProbe]
	}
	if hooks, slowPaths := samples("auto", "channels", "100"); hooks < 10 || hooks < 2*slowPaths {
		t.Errorf("goroutines that only switch have %d samples in hooks, and %d in slow paths", hooks, slowPaths)
	}
	if hooks, slowPaths := samples("full", "towers", "500"); slowPaths < 10 || slowPaths < 20*hooks {
		t.Errorf("a goroutine that only calls has %d samples in hooks, and %d in slow paths", hooks, slowPaths)
	}
}

// Nearly every pause of a program in full mode begins in a slow path.
func TestPausesAreNoOverhead(t *testing.T) {
	kernels := testbed.Build(t, "./testdata/bench/kernels", testbed.Instrumented)
	plain := exec.Command(testbed.Build(t, "./testdata/bench/kernels"), "richards", "40")
	testbed.Succeed(t, plain)
	for _, pause := range []time.Duration{0, 100 * time.Millisecond} {
		cmd, folder := testbed.Recorder(t, kernels, "full", plain.Args[1:]...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		for i := 0; i < 15 && pause > 0; i++ {
			time.Sleep(10 * time.Millisecond)
			_ = cmd.Process.Signal(syscall.SIGSTOP) // it may have ended
			time.Sleep(pause)
			_ = cmd.Process.Signal(syscall.SIGCONT)
		}
		if err := cmd.Wait(); err != nil {
			t.Fatal(err)
		}
		got := 1 / *testbed.ReportOf(t, folder).Overhead.EstimatedRatio
		want := float64(testbed.KernelCPU(plain.ProcessState)) / float64(testbed.KernelCPU(cmd.ProcessState))
		t.Logf("with pauses of %v, the program's share of the CPU is %.3f, and truly %.3f", pause, got, want)
		if got < want/2.5 || got > want*2.5 {
			t.Errorf("with pauses of %v, the share is off by more than a factor of 2.5", pause)
		}
	}
}
