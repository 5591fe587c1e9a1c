//go:build linux

// Package hazards runs programs that are known to break function tracers, beside their plain builds.
package hazards

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"latecc/cmd/suites/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

var modes = []string{"auto", "full", "count"}

// emulated says whether to cross-build, and run under qemu-aarch64.
func emulated() bool { return os.Getenv("LATECC_TEST_ARCH") == "arm64" && runtime.GOARCH != "arm64" }

// A program is one source, built both ways.
type program struct {
	plain, probed string
	emulator      []string
}

// newProgram has later builds target the architecture under test.
func newProgram(t *testing.T) *program {
	p := &program{}
	if emulated() {
		qemu, err := exec.LookPath("qemu-aarch64")
		if err != nil {
			t.Fatalf("%v; install Debian's qemu-user", err)
		}
		p.emulator = []string{qemu, "-L", "/usr/aarch64-linux-gnu"}
		t.Setenv("GOARCH", "arm64")
	}
	return p
}

// build passes any flags to latecc.
func build(t *testing.T, name string, flags ...string) *program {
	p := newProgram(t)
	pkg := "./testdata/programs/" + name
	p.plain = testbed.Build(t, pkg)
	p.probed = testbed.Build(t, pkg, strings.Join(slices.Insert(flags, 0, testbed.Instrumented), " "))
	return p
}

// A hazard is a case of a program, and the setting that it runs in.
type hazard struct {
	name string
	// args are the program's. The default is the name.
	args []string
	env  []string
	// launcher is a command that runs its arguments.
	launcher []string
	// stillOpen is a function that the process ends in.
	stillOpen string
	// dropsTimes allows the recording to lose timed calls. Counts must hold even so.
	dropsTimes bool
	// check looks further at the report of each mode.
	check func(t *testing.T, mode string, report *testbed.Report)
}

// An outcome is what a run left behind.
type outcome struct {
	output, stderr, ending string
	counts                 map[string]ownCount
	folder                 string
	cpu                    time.Duration
}

type ownCount struct {
	calls   uint64
	callers []string
}

func (p *program) run(t *testing.T, binary, mode string, h hazard) outcome {
	t.Helper()
	return p.runIn(t, t.TempDir(), binary, mode, h)
}

// runIn has the run record to the folder "out" in dir.
func (p *program) runIn(t *testing.T, dir, binary, mode string, h hazard) outcome {
	t.Helper()
	if h.args == nil {
		h.args = []string{h.name}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	line := slices.Concat(h.launcher, p.emulator, []string{binary}, h.args)
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "LATECC_OUT=out", "LATECC_MODE="+mode, "HAZARDS_EMULATOR="+strings.Join(p.emulator, " "))
	cmd.Env = append(cmd.Env, h.env...)
	result := testbed.Run(t, cmd)
	if ctx.Err() != nil {
		t.Fatalf("%s hangs:\n%s%s", h.name, result.Stdout, result.Stderr)
	}

	o := outcome{stderr: result.Stderr, ending: cmd.ProcessState.String(), counts: map[string]ownCount{}, folder: filepath.Join(dir, "out")}
	o.cpu = testbed.KernelCPU(cmd.ProcessState)
	for line := range strings.Lines(result.Stdout) {
		words := strings.Fields(line)
		if len(words) < 3 || words[0] != "calls" {
			o.output += line
			continue
		}
		calls, err := strconv.ParseUint(words[2], 10, 64)
		if err != nil {
			t.Fatal(err)
		}
		// Each process of a run prints its own.
		o.counts[words[1]] = ownCount{o.counts[words[1]].calls + calls, words[3:]}
	}
	if len(o.counts) == 0 {
		t.Fatalf("%s did not get as far as its counts: %s\n%s%.4000s", h.name, o.ending, result.Stdout, result.Stderr)
	}
	return o
}

// inEachMode runs a hazard plain once, and then probed in each mode.
func (p *program) inEachMode(t *testing.T, h hazard, judge func(t *testing.T, mode string, plain, probed outcome)) {
	t.Run(h.name, func(t *testing.T) {
		plain := p.run(t, p.plain, "", h)
		for _, mode := range modes {
			t.Run(mode, func(t *testing.T) { judge(t, mode, plain, p.run(t, p.probed, mode, h)) })
		}
	})
}

// survives checks that each hazard leaves both the program and the profile right.
func (p *program) survives(t *testing.T, hazards ...hazard) {
	for _, h := range hazards {
		p.inEachMode(t, h, func(t *testing.T, mode string, plain, probed outcome) {
			sameBehaviour(t, plain, probed)
			// The emulator makes up a process's start time, which ties a child to its run.
			report := testbed.ReportOf(t, "-all="+strconv.FormatBool(emulated()), probed.folder)
			report.KernelCPU = probed.cpu
			h.checkCounts(t, mode, probed, report)
			if h.check != nil {
				h.check(t, mode, report)
			}
		})
	}
}

func sameBehaviour(t *testing.T, plain, probed outcome) {
	t.Helper()
	if probed.ending != plain.ending {
		t.Errorf("ended with %s, and the plain build with %s", probed.ending, plain.ending)
	}
	if probed.output != plain.output {
		t.Errorf("printed\n%s\nand the plain build\n%s", probed.output, plain.output)
	}
	// A crash goes on with addresses.
	got, _, _ := strings.Cut(probed.stderr, "\n")
	want, _, _ := strings.Cut(plain.stderr, "\n")
	if got != want || strings.Contains(probed.stderr, "lateccTimingFrame") {
		t.Errorf("stderr is\n%.4000s\nand the plain build's\n%.4000s", probed.stderr, plain.stderr)
	}
}

// onSystemStack is counted, but has no goroutine to be timed in.
const onSystemStack = "time.sendTime"

func (h hazard) checkCounts(t *testing.T, mode string, o outcome, report *testbed.Report) {
	t.Helper()
	if report.Dropped != 0 && !h.dropsTimes {
		t.Errorf("dropped %d events: %q", report.Dropped, report.Warnings)
	}
	for name, own := range o.counts {
		if calls := report.Calls(name); calls != own.calls {
			t.Errorf("%s has %d calls, and counted %d itself", name, calls, own.calls)
		}
		if mode == "count" || h.dropsTimes || name == onSystemStack {
			continue
		}
		f, wantOpen := report.Function(name), uint64(0)
		if name == h.stillOpen {
			wantOpen = 1
		}
		if *f.OpenCalls != wantOpen {
			t.Errorf("%s has %d open calls, want %d", name, *f.OpenCalls, wantOpen)
		}
		if mode == "full" && *f.TimedCalls != own.calls {
			t.Errorf("%d of the %d calls of %s were timed", *f.TimedCalls, own.calls, name)
		}
		if len(own.callers) > 0 {
			checkCallers(t, report, name, own.callers)
		}
	}
}

func checkCallers(t *testing.T, report *testbed.Report, name string, callers []string) {
	t.Helper()
	found := false
	for _, edge := range report.Edges {
		if edge.Callee != name || edge.Calls == 0 {
			continue
		}
		found = true
		if !slices.Contains(callers, edge.Caller) {
			t.Errorf("%s has %d calls from %s, but only %q call it", name, edge.Calls, edge.Caller, callers)
		}
	}
	if !found {
		t.Errorf("%s has no callers", name)
	}
}
