package plan

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"latecc/cmd/internal/build/target"
	"latecc/cmd/internal/code/plan"
	"latecc/cmd/internal/code/source"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/suites/testbed"
)

func TestGofmt(t *testing.T) {
	binary := testbed.Build(t, "cmd/gofmt", testbed.Instrumented)
	cmd, folder := testbed.Recorder(t, binary, "full", "-l", "-s", testbed.Goroot(t, "src", "go", "printer", "nodes.go"), testbed.Goroot(t, "src", "sort"))
	testbed.Succeed(t, cmd)
	recordings := testbed.Recordings(t, folder)
	recorded := merge.Build(recordings...)
	t.Run("edges are in the static graph", func(t *testing.T) { checkEdges(t, recorded) })
	t.Run("the plan foretells what is counted", func(t *testing.T) { checkPlan(t, recorded) })
}

func checkEdges(t *testing.T, recorded *profile.Profile) {
	program, err := source.Load(t.Context(), &target.Target{Sources: []string{"cmd/gofmt"}})
	if err != nil {
		t.Fatal(err)
	}
	graph := program.Graph()
	tally := map[string]int{}
	for _, edge := range recorded.Edges() {
		caller, callee := program.Profiled(edge.Caller), program.Profiled(edge.Callee)
		switch {
		case !edge.Counted:
		case caller != nil && slices.ContainsFunc(graph.Edges[caller], func(e source.Edge) bool { return e.Callee == callee }):
			tally["in the graph"]++
		case isInitializer(edge.Caller) || isInitializer(edge.Callee):
			tally["a package's initialiser, which the compiler writes"]++
		case edge.Caller.Package() == "runtime":
			tally["called by the runtime"]++
		default:
			t.Errorf("%s (%v) -> %s (%v) is not in the static graph", edge.Caller.Name, caller != nil, edge.Callee.Name, callee != nil)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(tally)) {
		t.Logf("%d edges: %s", tally[kind], kind)
	}
	if tally["in the graph"] < 800 {
		t.Error("too few edges were recorded to prove anything")
	}
}

func isInitializer(f *profile.Function) bool {
	return strings.HasSuffix(f.Name, ".init") && f.Name == f.Package()+".init" || strings.Contains(f.Name, ".map.init.")
}

func checkPlan(t *testing.T, recorded *profile.Profile) {
	p, _ := planOf(t, testbed.Root, "cmd/gofmt", "go/printer", "go/parser", "go/scanner")
	bySymbol := map[string]*plan.Function{}
	for _, f := range p.Functions {
		ownName := len(f.Symbols) == 0
		for _, symbol := range f.Symbols {
			bySymbol[symbol.Name], ownName = f, ownName || profile.TracebackName(symbol.Name) == f.Name
		}
		if !ownName && !strings.Contains(f.Name, ".func") && !strings.Contains(f.Name, "-range") {
			t.Errorf("%s is compiled as %v", f.Name, f.Symbols)
		}
	}
	checked := 0
	for _, f := range recorded.Functions {
		if !f.Probed || isInitializer(f) || f.Package() != "main" && !slices.Contains(p.Packages, f.Package()) {
			continue
		}
		checked++
		if planned := bySymbol[f.Symbols[0]]; planned == nil && strings.Contains(f.Name, ".func") {
			continue // a closure of another package, renamed by inlining
		} else if planned == nil || planned.Fate != plan.Probed && planned.Fate != plan.Both {
			t.Errorf("%s was counted, and its plan is %+v", f.Name, planned)
		} else if f.Inlining() == profile.PartlyInlined && planned.Fate != plan.Both {
			t.Errorf("%s ran inlined, and its plan is %+v", f.Name, planned)
		}
	}
	if checked < 150 {
		t.Errorf("only %d functions were checked", checked)
	}
}
