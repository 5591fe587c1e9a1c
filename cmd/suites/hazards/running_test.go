//go:build linux

package hazards

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"latecc/cmd/suites/testbed"
)

// noPreemption leaves latecc as the only sender of signals.
const noPreemption = "GODEBUG=asyncpreemptoff=1"

func TestGo(t *testing.T) {
	build(t, "hazards").survives(t,
		hazard{name: "stacks"},
		hazard{name: "panics"},
		hazard{name: "goexit"},
		hazard{name: "faults"},
		hazard{name: "tracebacks"},
		hazard{name: "nosplit"},
		hazard{name: "timers"},
		hazard{name: "finalizers"},
		hazard{name: "coroutines"},
		hazard{name: "synctest", check: ignoresFakeTime},
		hazard{name: "threads"},
		hazard{name: "wrappers"},
		hazard{name: "registers"},
		hazard{name: "allocations"},
		hazard{name: "profilers", check: sampled},
		hazard{name: "contention"},
		hazard{name: "signals", env: []string{noPreemption}, check: sampled},
		hazard{name: "ignore", env: []string{noPreemption}},
		hazard{name: "sleeps", env: []string{noPreemption}, check: sampled},
		hazard{name: "sleeps-filled", env: []string{noPreemption, "LATECC_LIMIT=1MiB"}, dropsTimes: true},
		hazard{name: "children", check: processes(7)},
		hazard{name: "exec", check: processes(2)},
		hazard{name: "chdir"},
		hazard{name: "crowd", check: cpuAddsUp},
		hazard{name: "monotonic", args: []string{"sleeps"}, env: []string{noPreemption, "LATECC_CLOCK=monotonic"}, check: sleptAsAsked},
		hazard{name: "storm", args: []string{"storm", stormLength()}},
	)
}

func stormLength() string {
	if length := os.Getenv("LATECC_TEST_STORM"); length != "" {
		return length
	}
	return "300ms"
}

func TestCgo(t *testing.T) {
	compiler := "gcc"
	if emulated() {
		compiler = "aarch64-linux-gnu-gcc"
	}
	if _, err := exec.LookPath(compiler); err != nil {
		t.Skip(err)
	}
	if emulated() {
		t.Setenv("CC", compiler)
		t.Setenv("CGO_ENABLED", "1")
	}
	build(t, "hazardscgo").survives(t,
		hazard{name: "callbacks"},
		hazard{name: "c-threads"},
		hazard{name: "c-panics"},
		hazard{name: "c-segment"},
		hazard{name: "c-segment-old-kernel", args: []string{"c-segment"}, env: []string{"HAZARDS_OLD_KERNEL=1"}},
		hazard{name: "c-threads-old-kernel", args: []string{"c-threads"}, env: []string{"HAZARDS_OLD_KERNEL=1"}},
		hazard{name: "c-traceback", env: []string{noPreemption}, check: sampled},
		hazard{name: "c-blocking", env: []string{noPreemption}, check: sampled},
	)
}

// The tests of latecc check cover the delays on the machine's own architecture.
func TestEmulatedDelays(t *testing.T) {
	if !emulated() {
		testbed.LeaveTo(t, "test-arm64")
	}
	p := build(t, "hazards", "-delay=main.wide", "-delay=main.mix", "-delay=sync/atomic.(*Int64).Add")
	p.survives(t,
		hazard{name: "registers", env: []string{"LATECC_CHECK_DELAYS=0,3,2"}},
		hazard{name: "stacks", env: []string{"LATECC_CHECK_DELAYS=100000000,0,1"}, check: func(t *testing.T, mode string, report *testbed.Report) {
			// No processor makes 20 rounds in a nanosecond.
			if took := report.Function("main.wide").P50NS; mode == "full" && *took < 5e6 {
				t.Errorf("a hundred million rounds took %v", time.Duration(*took))
			}
		}},
	)
}

func TestEndings(t *testing.T) {
	p := build(t, "hazards")
	for _, name := range []string{"exit", "panic", "fatal", "deadlock", "overflow", "sigint", "sigkill"} {
		p.survives(t, hazard{name: name, stillOpen: "main.end"})
	}
	p.survives(t, hazard{name: "main-goexit"}, hazard{name: "panic", stillOpen: "main.end", env: []string{"GOTRACEBACK=system"}})
}

// sampled keeps a test of signals from passing because none were sent.
func sampled(t *testing.T, mode string, report *testbed.Report) {
	if mode != "count" && report.Samples == 0 {
		t.Error("no samples were taken")
	}
}

func processes(want int) func(*testing.T, string, *testbed.Report) {
	return func(t *testing.T, _ string, report *testbed.Report) {
		if len(report.Processes) != want {
			t.Errorf("the run has %d processes, want %d", len(report.Processes), want)
		}
	}
}

func ignoresFakeTime(t *testing.T, mode string, report *testbed.Report) {
	if longest := report.Function("main.nap").MaxNS; mode != "count" && *longest > report.WallNS {
		t.Errorf("a nap took %v in a run of %v", time.Duration(*longest), time.Duration(report.WallNS))
	}
}

// cpuAddsUp fails if waiting for a core is taken for CPU, which would multiply it, or if CPU is lost.
func cpuAddsUp(t *testing.T, mode string, report *testbed.Report) {
	switch {
	case mode == "count":
	case !emulated():
		report.CheckCPU()
	// The kernel's figure includes the emulator's own work, so it is only an upper bound.
	case time.Duration(report.CPUNS) > report.KernelCPU:
		t.Errorf("the report has %v of CPU, and the kernel reports %v", time.Duration(report.CPUNS), report.KernelCPU)
	}
}

// sleptAsAsked checks the clock against 120 sleeps of a millisecond, on up to two threads at once.
func sleptAsAsked(t *testing.T, mode string, report *testbed.Report) {
	if mode != "full" {
		return
	}
	slept := time.Duration(*report.Function("syscall.Nanosleep").SyscallNS)
	if slept < 119*time.Millisecond || slept > 2*time.Duration(report.WallNS) {
		t.Errorf("the sleeps took %v in a run of %v", slept, time.Duration(report.WallNS))
	}
}

func warned(report *testbed.Report, about string) bool {
	return slices.ContainsFunc(report.Warnings, func(warning string) bool { return strings.Contains(warning, about) })
}
