// Package compare tests latecc compare, and counts and allocations against those of Go's own tools.
package compare

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"latecc/cmd/internal/code/remarks"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/lab/compare"
	"latecc/cmd/suites/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const (
	planned = "./testdata/programs/planned"
	shapes  = "latecc/testdata/programs/planned/shapes"
	echo    = "latecc/testdata/programs/echo"
	rounds  = 320_000
)

func command(args ...string) *exec.Cmd {
	cmd := exec.Command(testbed.Latecc, append([]string{"compare"}, args...)...)
	cmd.Dir = testbed.Root
	return cmd
}

func compared(t *testing.T, flags ...string) (*compare.Result, map[string]compare.Function) {
	t.Helper()
	return outcome(t, append(flags, "-rounds=3", "-mode=full", planned, "--", fmt.Sprint(rounds))...)
}

func outcome(t *testing.T, args ...string) (*compare.Result, map[string]compare.Function) {
	t.Helper()
	output := testbed.Succeed(t, command(append([]string{"-json"}, args...)...))
	r := testbed.Decode[compare.Result](t, output.Stdout)
	functions := map[string]compare.Function{}
	for _, f := range r.Functions {
		functions[f.Name] = f
	}
	return &r, functions
}

func checkVanished(t *testing.T, functions map[string]compare.Function, want map[string]int64) {
	t.Helper()
	for name, calls := range want {
		if got := functions[name].VanishedCalls; got == nil || *got != calls {
			t.Errorf("%s: %+v, want %d vanished calls", name, functions[name], calls)
		}
	}
}

func TestWithoutInlining(t *testing.T) {
	page := filepath.Join(t.TempDir(), "compare.html")
	r, functions := compared(t, "-html="+page)
	checkVanished(t, functions, map[string]int64{
		"main.small": rounds, "main.both": rounds, "main.newPoint": rounds, "main.depth": 2 * rounds,
		shapes + ".Square.Area": 0, shapes + ".Adder": 1, shapes + ".Adder.func1": 0, "main.costly": 0,
	})
	// In build a it runs inlined into its pointer wrapper, which counts for it.
	if calls := functions[shapes+".Square.Area"].A.Calls; calls == nil || *calls != rounds/16 {
		t.Errorf("Square.Area has %v calls, want %d", calls, rounds/16)
	}
	if small := functions["main.small"].A; small.Calls != nil || small.Inlined != profile.AlwaysInlined {
		t.Errorf("an inlined function has a count: %+v", small)
	}
	if !slices.ContainsFunc(r.CallSites, func(c compare.CallSite) bool {
		return c.Function == "main.main" && c.Callee == "main.small" && c.A.Calls == 0 && c.B.Calls == rounds && c.B.Exact
	}) {
		t.Errorf("the call of small is missing from %+v", r.CallSites)
	}
	if saved := r.B.AllocObjects - r.A.AllocObjects; saved < rounds*99/100 || saved > rounds*101/100 {
		t.Errorf("inlining saves %d objects, want one for each of %d rounds", saved, rounds)
	}
	if top := r.Allocations[0]; top.Function != "main.newPoint" || top.A.Bytes != 0 || top.B.Bytes == 0 {
		t.Errorf("the greatest change in allocation is %+v", top)
	}
	if r.Time.Lo <= 0 || !r.Time.Contains(r.Time.Ratio) || !r.PlainTime.Contains(r.PlainTime.Ratio) || len(r.B.RunsNS) != 3 {
		t.Errorf("ratios %v and %v from %d runs", r.Time, r.PlainTime, len(r.B.RunsNS))
	}

	for callee, want := range map[string]compare.Advice{
		"main.costly":             {Cause: remarks.TooCostly, Calls: 2 * rounds, Reason: "exceeds budget 80"},
		"main.deferring":          {Cause: remarks.Defers, Calls: rounds, Reason: "DEFER"},
		"main.deferring.func1":    {Cause: remarks.Defers, Calls: rounds, Reason: "defer"},
		"main.depth":              {Cause: remarks.Recursive, Calls: 2 * rounds, Reason: "recursive"},
		"main.apply":              {Cause: remarks.Marked, Calls: 2 * rounds, Reason: "go:noinline"},
		"main.both":               {Cause: remarks.Dynamic, Calls: rounds, Reason: "function value"},
		shapes + ".(*Strip).Area": {Cause: remarks.Dynamic, Calls: rounds / 16 * 49, Reason: "interface"},
	} {
		var calls int64
		for _, a := range r.Advice {
			if a.Callee.Function == callee && a.Cause == want.Cause && strings.Contains(a.Reason, want.Reason) {
				calls += a.Calls
			}
		}
		if calls != want.Calls {
			t.Errorf("%s: advice covers %d calls, want %+v in %+v", callee, calls, want, r.Advice)
		}
	}
	var single []string
	for _, s := range r.SingleTargets {
		single = append(single, fmt.Sprintf("%s %s %.2f", s.Function, s.Target, s.Share))
	}
	if want := []string{"main.total " + shapes + ".(*Strip).Area 0.98"}; !slices.Equal(single, want) {
		t.Errorf("single targets are %q, want %q", single, want)
	}
	if html, err := os.ReadFile(page); err != nil || !strings.Contains(string(html), "exceeds budget 80") {
		t.Errorf("the page lacks the advice: %v", err)
	}
}

func TestOtherPairs(t *testing.T) {
	// go list finds nothing under testdata for these wildcards.
	for _, pattern := range []string{shapes, shapes + "/...", "./.../shapes"} {
		_, functions := compared(t, "-in="+pattern)
		checkVanished(t, functions, map[string]int64{shapes + ".Adder": 1, "main.both": 0})
	}
	_, functions := compared(t, "-flags-a=-gcflags=-l")
	checkVanished(t, functions, map[string]int64{"main.small": -rounds})
}

func TestAServerIsComparedUnderItsLoad(t *testing.T) {
	const requests = 2000
	_, functions := outcome(t, append([]string{"-rounds=2", "-in=" + echo}, testbed.EchoTarget(t, requests)...)...)
	checkVanished(t, functions, map[string]int64{"main.doubled": requests, "main.answer": 0})
}

func TestBothBuildsOfABenchmarkDoTheSameWork(t *testing.T) {
	_, functions := outcome(t, "-rounds=2", "-in="+echo, "-bench=Doubled", "-benchtime=5000x", testbed.EchoPackage)
	// The testing package tries one iteration first.
	checkVanished(t, functions, map[string]int64{echo + ".doubled": 5001})
}

func TestSlicedRunsAreNoOversubscription(t *testing.T) {
	r, functions := compared(t, "-slice=2ms")
	checkVanished(t, functions, map[string]int64{"main.small": rounds})
	if warnings := strings.Join(r.Warnings, "\n"); strings.Contains(warnings, "oversubscribed") || !strings.Contains(warnings, "-slice") {
		t.Errorf("the warnings are:\n%s", warnings)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		args    []string
		status  int
		message string
	}{
		{[]string{"-without=escape"}, 2, "inlining or pgo"},
		{[]string{"-flags-a=-race", "-in=sort"}, 2, "one way"},
		{[]string{"-flags-b=-test"}, 2, "not a flag of go build"},
		{[]string{"-flags-b=-gcflags=-N -l"}, 2, "not defined: -l"},
		{[]string{"-slice=20ms", "-bench=."}, 2, "-slice does not go with -bench"},
		{[]string{"-mode=count"}, 2, "auto or full"},
		{[]string{"-without=pgo"}, 1, "uses no profile"},
		{[]string{"-in=net/http"}, 1, "matches no package of the program"},
	} {
		if got := testbed.Run(t, command(append(c.args, planned)...)); got.Status != c.status || !strings.Contains(got.Stderr, c.message) {
			t.Errorf("%v: %+v, want status %d and %q", c.args, got, c.status, c.message)
		}
	}
}
