package blocks

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/suites/testbed"
)

const ordinary = "./testdata/programs/ordinary"

func record(t *testing.T, binary, mode string, settings ...string) (folder string) {
	cmd, folder := recorder(t, binary, mode)
	cmd.Env = append(cmd.Env, settings...)
	testbed.Succeed(t, cmd)
	return folder
}

func TestCallsIntoTheRuntimeAndInlinedCalls(t *testing.T) {
	binary := build(t, ordinary, withBlocks)
	for _, mode := range []string{"count", "auto"} {
		r := testbed.ReportOf(t, record(t, binary, mode))
		for callee, want := range map[string]int64{
			"runtime.mapassign_faststr": 25, "runtime.chansend1": 25, "runtime.makeslice": 100, "runtime.convT64": 100, "main.choose": 100,
		} {
			i := slices.IndexFunc(r.Edges, func(e model.Edge) bool { return e.Caller == "main.work" && e.Callee == callee })
			if i < 0 || r.Edges[i].Calls != want || !r.Edges[i].Exact {
				t.Errorf("%s: main.work calls %s %d times, and the edges are %+v", mode, callee, want, r.Edges)
			}
		}
		if calls := r.Function("main.double").InlinedCalls; calls == nil || *calls != 100 {
			t.Errorf("%s: main.double: %+v", mode, r.Function("main.double").FunctionWork)
		}
		for _, name := range []string{"main.halve", "main.bump"} {
			if calls := r.Function(name).InlinedCalls; calls != nil {
				t.Errorf("%s: %s has %d inlined calls, which cannot be known", mode, name, *calls)
			}
		}
		var own, compiled uint64
		for _, f := range r.Functions {
			if f.Instructions != nil {
				own, compiled = own+*f.Instructions, compiled+*f.CompiledInstructions
			}
			if f.UnplacedCalls != nil && *f.UnplacedCalls > 0 {
				t.Errorf("%s: %s has open calls", mode, f.Name)
			}
		}
		if own != *r.Instructions || compiled != *r.Instructions {
			t.Errorf("%s: the run has %d instructions, its functions' lines %d and their bodies %d", mode, *r.Instructions, own, compiled)
		}
	}
}

func TestTheReportShowsCounts(t *testing.T) {
	folder := record(t, build(t, ordinary, withBlocks), "count")
	for flag, patterns := range map[string][]string{
		"-n=0": {`[\d,]+ instructions in probed functions`, `calls +inlined +instructions +function`, `- +100 +\d+ +main.double \(inlined\)`},
		"-list=main.work": {
			`\n +1 .* for i := range n {\n +↳ 100 iterations\n`, `\n +100 .* if i%4 == 0 {\n +↳ 25 to line 45, 75 to line 48\n`,
			`\n +25 .* queue <- i\n +↳ 25 × runtime.chansend1\n`,
		},
		"-func=main.work": {`main.double \(100 inlined calls\)`, `\n +100 .* runtime.makeslice\n`},
	} {
		text := testbed.Succeed(t, exec.Command(testbed.Latecc, "report", flag, folder)).Stdout
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).MatchString(text) {
				t.Errorf("report %s lacks %s:\n%s", flag, pattern, text)
			}
		}
	}
}

func TestCountsThatAreNotWholeAreNotShown(t *testing.T) {
	binary := build(t, ordinary, withBlocks)
	without := record(t, build(t, ordinary, testbed.Instrumented), "count")
	if r := testbed.ReportOf(t, without); r.Instructions != nil || r.Function("main.work").FunctionWork != (model.FunctionWork{}) {
		t.Errorf("without -blocks: %+v", r.Function("main.work").FunctionWork)
	}
	if result := testbed.Run(t, exec.Command(testbed.Latecc, "report", "-sort=instructions", without)); result.Status == 0 || !strings.Contains(result.Stderr, "-blocks") {
		t.Errorf("sorting by instructions without -blocks: %+v", result)
	}
	mixed := testbed.ReportOf(t, without, record(t, binary, "count"))
	if mixed.Instructions != nil || !strings.Contains(strings.Join(mixed.Warnings, "\n"), "only some of the processes were built with -blocks") {
		t.Errorf("a mixed run has instructions %v, and the warnings %q", mixed.Instructions, mixed.Warnings)
	}
	if f := testbed.ReportOf(t, "-focus=main.work", record(t, binary, "full")).Function("main.work"); f.Instructions != nil {
		t.Errorf("a filter by stack leaves %d instructions", *f.Instructions)
	}
}

func TestARecordingWithoutRoomForItsMapsSaysSo(t *testing.T) {
	leaveToMakeBlocks(t)
	cmd, folder := recorder(t, build(t, "cmd/gofmt", withBlocks), "count", "-l", testbed.Goroot(t, "src", "net", "http"))
	cmd.Env = append(cmd.Env, "LATECC_LIMIT=1MiB")
	testbed.Succeed(t, cmd)
	if r := testbed.ReportOf(t, folder); r.Instructions != nil || !strings.Contains(strings.Join(r.Warnings, "\n"), "had no room for all blocks") {
		t.Errorf("the instructions are %v, and the warnings %q", r.Instructions, r.Warnings)
	}
}

func TestAPackageWithoutProbesHasNoInlinedCalls(t *testing.T) {
	leaveToMakeBlocks(t)
	r := testbed.ReportOf(t, record(t, build(t, ordinary, withBlocks+" -exclude=std"), "count"))
	if calls := r.Function("main.double").InlinedCalls; calls == nil || *calls != 100 {
		t.Errorf("main.double: %+v", r.Function("main.double").FunctionWork)
	}
	if calls := r.Function("fmt.Println").InlinedCalls; calls != nil {
		t.Errorf("fmt.Println has %d inlined calls, though other callers are not counted", *calls)
	}
}

func TestDamageCrashesNoReader(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(record(t, build(t, ordinary, withBlocks), "count"), "*.latecc"))
	whole, err := os.ReadFile(files[0])
	if err != nil {
		t.Fatal(err)
	}
	random, solved := rand.New(rand.NewPCG(1, 2)), 0
	const tries = 150
	for range tries {
		data := slices.Clone(whole)
		for range 4 {
			data[random.IntN(len(data))] ^= 1 << random.IntN(8)
		}
		if r, err := store.Decode(data); err == nil {
			if p := merge.Build(r); p.Work != nil && len(p.Work.Lines) > 0 && len(p.Edges()) > 0 {
				solved++
			}
		}
	}
	if solved == 0 || solved == tries {
		t.Errorf("%d of %d damaged recordings were solved, so the damage missed the maps or spared nothing", solved, tries)
	}
}
