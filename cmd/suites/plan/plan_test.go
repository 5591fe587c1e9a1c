// Package plan tests latecc plan against real builds and recordings.
package plan

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"latecc/cmd/internal/code/plan"
	"latecc/cmd/suites/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const (
	planned = "./testdata/programs/planned"
	shapes  = "latecc/testdata/programs/planned/shapes"
)

func command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(testbed.Latecc, append([]string{"plan"}, args...)...)
	cmd.Dir = dir
	return cmd
}

func planOf(t *testing.T, dir string, args ...string) (plan.Plan, map[string]*plan.Function) {
	t.Helper()
	p := testbed.Decode[plan.Plan](t, testbed.Succeed(t, command(dir, append(args, "-json")...)).Stdout)
	byName := map[string]*plan.Function{}
	for _, f := range p.Functions {
		byName[f.Name] = f
	}
	return p, byName
}

type fate struct {
	plan.Fate
	reason string
}

func checkFates(t *testing.T, functions map[string]*plan.Function, want map[string]fate) {
	t.Helper()
	for name, want := range want {
		if f := functions[name]; f == nil || f.Fate != want.Fate || !strings.Contains(f.Reason, want.reason) {
			t.Errorf("%s: got %+v, want %v", name, f, want)
		}
	}
}

func TestAProcessIsARecording(t *testing.T) {
	const beyondPIDs = "5000000"
	if r := testbed.Run(t, command(testbed.Root, "-pid="+beyondPIDs, planned)); !strings.Contains(r.Stderr, "no file or process "+beyondPIDs) {
		t.Errorf("plan did not look for the process:\n%s", r.Stderr)
	}
}

func TestFatesAndRecording(t *testing.T) {
	cmd, folder := testbed.Recorder(t, testbed.Build(t, planned, testbed.Instrumented), "full", "160")
	testbed.Succeed(t, cmd)
	p, functions := planOf(t, testbed.Root, "-recording="+folder, planned+"/...")
	checkFates(t, functions, map[string]fate{
		"main.init.0":                 {plan.Probed, ""},
		"main.init.func1":             {plan.Probed, ""},
		"main.small":                  {plan.Inlined, ""},
		"main.both":                   {plan.Both, ""},
		"main.unused":                 {plan.Dropped, "linker"},
		"main.unsplit":                {plan.Skipped, "go:nosplit"},
		"main.costly":                 {plan.Probed, "exceeds budget 80"},
		"main.deferring":              {plan.Probed, "DEFER"},
		"main.main-range1":            {plan.Probed, ""},
		shapes + ".Square.Area":       {plan.Both, ""},
		shapes + ".Larger[...]":       {plan.Probed, "go:noinline"},
		shapes + ".Unwanted[...]":     {plan.Dropped, "never instantiated"},
		shapes + ".(*Pile[...]).Push": {plan.Inlined, ""},
		shapes + ".Adder":             {plan.Inlined, ""},
		shapes + ".Adder.func1":       {plan.Probed, ""},
	})
	if sites := functions["main.small"].InlinedAt; len(sites) != 1 || sites[0].Caller != "main.main" || !strings.Contains(sourceLine(t, sites[0]), "small(i)") {
		t.Errorf("small is inlined at %+v", sites)
	}
	for name, symbol := range map[string]string{".Adder.func1": "main.main.Adder.func1", ".Larger[...]": shapes + ".Larger[go.shape.float64]"} {
		if !slices.ContainsFunc(functions[shapes+name].Symbols, func(s plan.Symbol) bool { return s.Name == symbol && s.Probed && *s.Linked }) {
			t.Errorf("%s lacks the symbol %s", name, symbol)
		}
	}

	var idle []string
	for _, f := range p.Functions {
		if *f.Reachable && f.Ran != nil && !*f.Ran {
			idle = append(idle, f.Name)
		}
	}
	if want := []string{"main.complain", shapes + ".(*Dot).Area"}; !slices.Equal(idle, want) {
		t.Errorf("reachable and never ran: %v, want %v", idle, want)
	}
	if calls := functions[shapes+".Adder.func1"].Calls; *calls != 160 {
		t.Errorf("the renamed closure has %d calls, want 160", *calls)
	}
	area := p.DynamicCalls[0]
	if area.Caller != "main.total" || len(area.Possible) != 3 || !slices.ContainsFunc(area.Observed, func(target plan.Target) bool {
		return target.Name == shapes+".(*Strip).Area" && *target.Calls == 490 && target.Exact && target.Possible
	}) {
		t.Errorf("the busiest dynamic call is %+v", area)
	}
}

func sourceLine(t *testing.T, site plan.Site) string {
	text, err := os.ReadFile(site.File)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(string(text), "\n")[site.Line-1]
}

// The go command replays diagnostics with the paths of the build that made them.
func TestPlanFromAnotherFolder(t *testing.T) {
	planOf(t, testbed.Root, planned+"/...")
	_, functions := planOf(t, filepath.Join(testbed.Root, planned, "shapes"), "../...")
	checkFates(t, functions, map[string]fate{"main.both": {plan.Both, ""}, shapes + ".Larger[...]": {plan.Probed, ""}})
}

func module(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	files["go.mod"] = "module example.org/lib.v2\n\ngo 1.26\n"
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestLibraryWithAndWithoutItsTests(t *testing.T) {
	dir := module(t, map[string]string{
		"lib.go":      "package lib\n\nfunc Tested() int { return 1 }\n\n//go:noinline\nfunc Untested() int { return 2 }\n",
		"lib_test.go": "package lib_test\n\nimport (\n\"testing\"\n\"example.org/lib.v2\"\n)\n\nfunc TestIt(t *testing.T) { t.Log(lib.Tested()) }\n",
	})
	const lib = "example.org/lib%2ev2."
	p, functions := planOf(t, dir, ".")
	checkFates(t, functions, map[string]fate{lib + "Tested": {plan.Probed, ""}, lib + "Untested": {plan.Probed, ""}})
	if p.Linked || functions[lib+"Tested"].Symbols[0].Linked != nil {
		t.Error("the plan claims to know what the linker keeps of a library")
	}
	_, functions = planOf(t, dir, "-test", "-ldflags=-s", ".")
	checkFates(t, functions, map[string]fate{lib + "Tested": {plan.Inlined, ""}, lib + "Untested": {plan.Dropped, "linker"}})
}

func TestBrokenPackagesGetTheCompilersErrors(t *testing.T) {
	for name, body := range map[string]string{
		"type":   "var x int = \"\"; _ = x",
		"syntax": "if {",
		// Only the compiler refuses this one.
		"size": "var c chan [1 << 17]byte; _ = c",
	} {
		dir := module(t, map[string]string{"main.go": "package main\n\nfunc main() { " + body + " }\n"})
		build := exec.Command("go", "build", "-o", os.DevNull, ".")
		build.Dir = dir
		want, got := testbed.Run(t, build), testbed.Run(t, command(dir, "."))
		if want.Status == 0 || got.Status != 1 || got.Stdout != "" || !strings.HasSuffix(got.Stderr, want.Stderr) {
			t.Errorf("%s error: got %+v, want the compiler's %q", name, got, want.Stderr)
		}
	}
}

func TestWrongCalls(t *testing.T) {
	for _, args := range [][]string{{}, {"-fate=lost", "."}, {"-n=-1", "."}, {"-bench=.", "."}} {
		if got := testbed.Run(t, command(testbed.Root, args...)); got.Status != 2 || !strings.Contains(got.Stderr, "latecc help plan") {
			t.Errorf("%v: %+v", args, got)
		}
	}
}
