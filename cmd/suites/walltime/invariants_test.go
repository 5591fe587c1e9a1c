package walltime

import (
	"cmp"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/suites/testbed"
)

func TestInvariantsOfGofmt(t *testing.T) {
	recordAndCheck(t, testbed.Build(t, "cmd/gofmt", testbed.Instrumented), "-l", testbed.Goroot(t, "src", "net"))
}

func TestInvariantsOfEsbuild(t *testing.T) {
	if !*long {
		testbed.LeaveTo(t, "invariants")
	}
	binary := buildThirdParty(t, "github.com/evanw/esbuild/cmd/esbuild", testbed.Instrumented)
	// This is the largest script that comes with Go.
	input := testbed.Goroot(t, "src", "internal", "trace", "traceviewer", "static", "webcomponents.min.js")
	args := []string{"--minify", "--sourcemap", "--outdir=" + t.TempDir()}
	for i := range 100 {
		args = append(args, filepath.Join("copy", strconv.Itoa(i))+"="+input)
	}
	recordAndCheck(t, binary, args...)
}

func recordAndCheck(t *testing.T, binary string, args ...string) {
	cmd, folder := testbed.Recorder(t, binary, defaultMode, args...)
	testbed.Succeed(t, cmd)
	checkInvariants(t, folder, testbed.KernelCPU(cmd.ProcessState))
}

// checkInvariants checks the top 100 functions by wall time, and those by CPU, beyond the rules of any profile.
func checkInvariants(t *testing.T, folder string, kernelCPU time.Duration) {
	// Times are rounded to a nanosecond.
	const rounding = 3
	r, folded := testbed.ReportOf(t, folder), foldedWall(t, folder)
	var withOneCaller int
	var furthest float64
	for _, f := range topFunctions(t, r) {
		wall := *f.WallNS
		if running := time.Duration(*f.RunningNS); running > kernelCPU {
			t.Errorf("%s ran for %v, in a process with %v of CPU", f.Name, running, kernelCPU)
		}
		stacks := folded[f.Name]
		if stacks == nil {
			t.Errorf("%s is not in the folded export", f.Name)
			continue
		}
		off := math.Abs(stacks.wall/float64(wall) - 1)
		if furthest = max(furthest, off); off > 0.02 {
			t.Errorf("%s has %d ns of wall time in the table, and %.0f in the folded export", f.Name, wall, stacks.wall)
		}
		if len(stacks.callers) == 1 && stacks.callers[0] != noCaller {
			withOneCaller++
			if caller := r.Function(stacks.callers[0]); wall > *caller.WallNS+rounding {
				t.Errorf("%s has %d ns of wall time, and its only caller %s has %d", f.Name, wall, caller.Name, *caller.WallNS)
			}
		}
	}
	if withOneCaller == 0 {
		t.Error("no function has only one caller")
	}
	t.Logf("%d functions have one caller; the table and the export differ by %.2g%% at most", withOneCaller, 100*furthest)
}

func topFunctions(t *testing.T, r *testbed.Report) map[string]model.Function {
	const count = 100
	all := slices.Clone(r.Functions)
	if len(all) < count || slices.ContainsFunc(all, func(f model.Function) bool { return f.WallNS == nil }) {
		t.Fatalf("the report has %d functions, and needs %d, all with a wall time", len(all), count)
	}
	top := map[string]model.Function{}
	for _, order := range []func(a, b model.Function) int{
		func(a, b model.Function) int { return cmp.Compare(*b.WallNS, *a.WallNS) },
		func(a, b model.Function) int { return cmp.Compare(*b.TotalNS, *a.TotalNS) },
	} {
		slices.SortFunc(all, order)
		for _, f := range all[:count] {
			top[f.Name] = f
		}
	}
	return top
}

// inStacks is a function in the folded export. A recursive one counts at its outermost frame.
type inStacks struct {
	wall    float64
	callers []string
}

const noCaller = ""

func foldedWall(t *testing.T, folder string) map[string]*inStacks {
	export := testbed.Succeed(t, exec.Command(testbed.Latecc, "export", "-format=folded", "-value=wall", "-o", "-", folder))
	functions := map[string]*inStacks{}
	for line := range strings.Lines(export.Stdout) {
		space := strings.LastIndexByte(line, ' ')
		wall, err := strconv.ParseFloat(strings.TrimSpace(line[space+1:]), 64)
		if err != nil || space < 0 {
			t.Fatalf("the folded export has the line %q", line)
		}
		caller, seen := noCaller, map[string]bool{}
		for name := range strings.SplitSeq(line[:space], ";") {
			name = strings.TrimSuffix(name, "_[i]") // inlined
			if functions[name] == nil {
				functions[name] = new(inStacks)
			}
			if f := functions[name]; !seen[name] {
				if f.wall += wall; !slices.Contains(f.callers, caller) {
					f.callers = append(f.callers, caller)
				}
			}
			caller, seen[name] = name, true
		}
	}
	return functions
}
