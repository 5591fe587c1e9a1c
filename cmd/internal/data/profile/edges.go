package profile

import (
	"cmp"
	"slices"
)

// An Edge is the calls from one function to another. The caller is the
// function in the source, even if that was inlined.
type Edge struct {
	Caller, Callee *Function
	// Line is the call's line in the caller, or 0 in an edge that sums all lines.
	Line int
	// Calls counts entries into the compiled callee.
	Calls float64
	// Counted says that a timed or drawn call took this edge. Otherwise only samples saw
	// it, and Calls means nothing.
	Counted bool
	// Inlined says that the callee was inlined wherever this edge was seen.
	Inlined bool
	// CPU and Wall are spent in the callee and below; recursion counts once.
	CPU, Wall float64
	Variances Variances
	// InlinedCalls is nil unless block counters saw the edge.
	InlinedCalls *Count

	// solved says that Calls is from block counters, and exact.
	solved bool
}

// Exact reports whether Calls is a count and not an estimate.
func (e *Edge) Exact() bool { return e.solved || e.Counted && e.Callee.CallersExact() }

// Edges returns the call graph, most called first.
func (p *Profile) Edges() []Edge { return p.edges(func(*Frame) int { return 0 }) }

// CallSites returns the call graph with an edge for each line that calls.
func (p *Profile) CallSites() []Edge { return p.edges(func(caller *Frame) int { return caller.Line }) }

func (p *Profile) edges(line func(caller *Frame) int) []Edge {
	below, used := make([]Values, len(p.Stacks)), make([]bool, len(p.Stacks))
	calls, variances, ofCalls := make([]float64, len(p.Stacks)), p.VariancesBelow(false), make([]float32, len(p.Stacks))
	for i := range p.Entries {
		e := &p.Entries[i]
		below[e.Stack.ID].Add(e.Values)
		calls[e.Stack.ID] += e.Calls
		ofCalls[e.Stack.ID] += e.CallVariances().calls
		used[e.Stack.ID] = true
	}
	var edges []Edge
	index := map[[3]int]int{}
	outermost := p.OutermostCalls()
	for id, s := range slices.Backward(p.Stacks) {
		if s.Caller == nil || !used[id] {
			continue
		}
		below[s.Caller.ID].Add(below[id])
		used[s.Caller.ID] = true
		key := [3]int{s.Caller.Function.ID, s.Function.ID, line(s.Caller.Frame)}
		i, ok := index[key]
		if !ok {
			i, index[key] = len(edges), len(edges)
			edges = append(edges, Edge{Caller: s.Caller.Function, Callee: s.Function, Line: line(s.Caller.Frame), Inlined: true})
		}
		edge := &edges[i]
		edge.Calls += calls[id]
		edge.Variances.calls += ofCalls[id]
		edge.Counted = edge.Counted || calls[id] > 0
		edge.Inlined = edge.Inlined && s.Inlined
		if outermost[id] || !repeatsEdge(s, line) {
			edge.CPU, edge.Wall = edge.CPU+below[id].CPU, edge.Wall+below[id].Wall
			edge.Variances.Add(variances[id])
		}
	}
	edges = p.countEdges(edges, line)
	slices.SortFunc(edges, func(a, b Edge) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(b.CPU, a.CPU),
			cmp.Compare(a.Caller.Name, b.Caller.Name), cmp.Compare(a.Callee.Name, b.Callee.Name), cmp.Compare(a.Line, b.Line))
	})
	return edges
}

// repeatsEdge reports whether the call that made s is also further out in it.
func repeatsEdge(s *Stack, line func(caller *Frame) int) bool {
	for outer := s.Caller; outer.Caller != nil; outer = outer.Caller {
		if outer.Function == s.Function && outer.Caller.Function == s.Caller.Function && line(outer.Caller.Frame) == line(s.Caller.Frame) {
			return true
		}
	}
	return false
}
