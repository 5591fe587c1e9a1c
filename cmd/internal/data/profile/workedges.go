package profile

// countEdges puts the block counters' calls in place of the estimates, and adds the edges
// that no sample or drawn call saw. line says which edge a site's calls belong to.
func (p *Profile) countEdges(edges []Edge, line func(*Frame) int) []Edge {
	if p.Work == nil || p.Filtered {
		return edges
	}
	type from struct {
		caller *Function
		line   int
	}
	type key struct {
		from
		callee *Function
	}
	index := map[key]int{}
	for i, e := range edges {
		index[key{from{e.Caller, e.Line}, e.Callee}] = i
	}
	direct, named, indirect := map[int]*Count{}, map[*Function]uint64{}, map[from]bool{}
	for _, site := range p.Work.Sites {
		at := from{site.Function, line(&site.Frame)}
		for _, call := range site.Calls {
			if call.Callee == nil {
				indirect[at] = true
				continue
			}
			i, ok := index[key{at, call.Callee}]
			if !ok {
				i, index[key{at, call.Callee}] = len(edges), len(edges)
				edges = append(edges, Edge{Caller: at.caller, Callee: call.Callee, Line: at.line, Inlined: true})
			}
			if direct[i] == nil {
				direct[i], edges[i].InlinedCalls = &Count{}, &Count{}
			}
			if call.Inlined {
				edges[i].InlinedCalls.Add(call.Count)
			} else {
				direct[i].Add(call.Count)
				edges[i].Inlined, named[call.Callee] = false, named[call.Callee]+call.Count.N
			}
		}
	}
	for i, calls := range direct {
		e := &edges[i]
		// An indirect call can go to the same function, unless calls by name account for all of its own.
		whole := !indirect[from{e.Caller, e.Line}] || e.Callee.Probed && named[e.Callee] >= e.Callee.Calls || e.Callee.Package() == "runtime"
		switch {
		case e.Exact() || calls.N == 0:
		case whole:
			e.Calls, e.Counted, e.solved = float64(calls.N), true, calls.Exact()
		default:
			e.Calls, e.Counted = max(e.Calls, float64(calls.N)), true
		}
	}
	return edges
}
