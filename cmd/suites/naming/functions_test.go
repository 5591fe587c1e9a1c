package naming

import (
	"strings"
	"testing"

	"latecc/cmd/suites/testbed"
)

const lib = "latecc/testdata/programs/naming/lib"

// Without inlining nothing is copied, so that build has Go's own name for each closure.
func TestACopiedClosureHasItsOriginalsName(t *testing.T) {
	_, truth := testbed.Record(t, testbed.Build(t, program, testbed.Instrumented, "-gcflags=latecc/testdata/...=-l"), "full", "closures")
	folder, _ := record(t, "full", "closures")
	r, compared := testbed.ReportOf(t, folder), 0
	for _, f := range r.Functions {
		if !strings.Contains(f.File, "programs/naming") {
			continue
		}
		want := truth.Find(f.Name)
		if want == nil || want.File != f.File || want.Line != f.Line {
			t.Errorf("%s at %s:%d is not what a build without inlining has: %+v", f.Name, f.File, f.Line, want)
		} else if f.Inlined == "never" && *f.Calls != *want.Calls {
			t.Errorf("%s has %d calls, want %d", f.Name, *f.Calls, *want.Calls)
		}
		compared++
	}
	for name, calls := range map[string]uint64{
		"Mixer.func1": 300, "Second.func2": 500, "OneLine.func1": 100, "OneLine.func2": 200, "Nested.func1.1": 100,
		"Constant[...].func1": 100, "Sum-range1": 6, "Pairs.func1-range2": 9, "Pairs.func1.1": 900,
	} {
		if got := r.Calls(lib + "." + name); got != calls {
			t.Errorf("%s has %d calls, want %d", name, got, calls)
		}
	}
	if hottest := testbed.ReportOf(t, "-packages", folder).Packages[0]; hottest.Name != lib || compared < 16 {
		t.Errorf("the hottest package is %s, and %d functions were compared", hottest.Name, compared)
	}
	wantText(t, pprof(t, folder, "-top"), lib+".Mixer.func1\n")
}

func TestEveryCopyOfANamedClosureIsTimed(t *testing.T) {
	const name = lib + ".Second.func2"
	cmd, folder := testbed.Recorder(t, built(t), "auto", "closures")
	cmd.Env = append(cmd.Env, "LATECC_TIME="+name)
	testbed.Succeed(t, cmd)
	r := testbed.ReportOf(t, folder)
	if f := r.Function(name); *f.TimedCalls != 500 || strings.Contains(strings.Join(r.Warnings, "\n"), "cannot time") {
		t.Errorf("%d calls were timed, with the warnings %q", *f.TimedCalls, r.Warnings)
	}
}

func TestInstancesApart(t *testing.T) {
	const ints, strings = "main.tally[go.shape.int]", "main.tally[go.shape.string]"
	cmd, folder := testbed.Recorder(t, built(t), "auto", "instances")
	cmd.Env = append(cmd.Env, "LATECC_TIME="+ints+","+strings)
	testbed.Succeed(t, cmd)
	whole, apart := testbed.ReportOf(t, folder), testbed.ReportOf(t, "-instances", folder)
	if whole.Calls("main.tally[...]") != 1201 || apart.Calls(ints) != 900 || apart.Calls(strings) != 300 || apart.Find("main.tally[...]") != nil {
		t.Errorf("%d calls in all, %d for int and %d for string", whole.Calls("main.tally[...]"), apart.Calls(ints), apart.Calls(strings))
	}
	if a, b := apart.Function(ints), apart.Function(strings); *a.TotalNS > *b.TotalNS/2 || *a.TimedCalls != 900 {
		t.Errorf("int has %d ns in %d timed calls and string %d ns, for ten times the work", *a.TotalNS, *a.TimedCalls, *b.TotalNS)
	}
	// A name can be pasted.
	wantText(t, latecc(t, "report", "-instances", "-func=tally[go.shape.int]", folder), ints+" at ", "main.spin")
	wantText(t, latecc(t, "report", "-instances", "-list="+strings, folder), "spin(steps)")
	wantText(t, latecc(t, "export", "-instances", "-format=folded", "-o", "-", folder), ";"+strings+";main.spin ")
}
