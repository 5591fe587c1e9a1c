package compare

import (
	"cmp"
	"maps"
	"slices"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
)

func orZero[Number int64 | uint64](n *Number) int64 {
	if n == nil {
		return 0
	}
	return int64(*n)
}

func abs(n int64) int64 { return max(n, -n) }

// functions returns the report's rows for a mean run.
func (m *measured) functions() map[string]model.Function {
	rows := map[string]model.Function{}
	for _, summary := range m.profile.Summaries() {
		f := model.NewFunction(m.profile, &summary)
		for _, sum := range []*int64{
			f.SelfNS, f.SelfErrorNS, f.TotalNS, f.TotalErrorNS, f.WallNS, f.RunningNS, f.RunnableNS, f.BlockedNS, f.SyscallNS, f.GCNS,
			f.WallErrorNS, f.BlockedErrorNS,
			f.AllocBytes, f.AllocObjects, f.TotalAllocBytes, f.TotalAllocObjects,
		} {
			if sum != nil {
				*sum = m.perRun(float64(*sum))
			}
		}
		for _, sum := range []*uint64{f.Calls, f.TimedCalls, f.OpenCalls} {
			if sum != nil {
				*sum = uint64(m.perRun(float64(*sum)))
			}
		}
		rows[f.Name] = f
	}
	return rows
}

// unseen is the row of a function that only the other build saw run.
func unseen(other model.Function) model.Function {
	return model.Function{Name: other.Name, File: other.File, Line: other.Line, Inlined: profile.NeverInlined}
}

// joinFunctions is told whether the builds differ only in inlining. Then what
// the program calls in b, and a never saw, ran inlined. What the runtime calls
// may differ, since b collects more garbage.
func joinFunctions(a, b *measured, onlyInlining bool) []Function {
	calledByProgram := map[string]bool{}
	for _, e := range b.profile.Edges() {
		if e.Counted && e.Caller.Package() != "runtime" {
			calledByProgram[e.Callee.Name] = true
		}
	}
	inA, inB := a.functions(), b.functions()
	for name, f := range inA {
		if _, ok := inB[name]; !ok {
			inB[name] = unseen(f)
		}
	}
	joined := []Function{}
	for name, second := range inB {
		first, ok := inA[name]
		if !ok {
			if first = unseen(second); onlyInlining && calledByProgram[name] {
				first.Inlined = profile.AlwaysInlined
			}
		}
		f := Function{Name: name, A: first, B: second}
		if first.Calls != nil || second.Calls != nil {
			f.VanishedCalls = new(orZero(second.Calls) - orZero(first.Calls))
		}
		joined = append(joined, f)
	}
	slices.SortFunc(joined, func(f, g Function) int {
		return cmp.Or(cmp.Compare(abs(g.MovedNS()), abs(f.MovedNS())), cmp.Compare(f.Name, g.Name))
	})
	return joined
}

// MovedNS is the function's self time in b less that in a.
func (f *Function) MovedNS() int64 { return orZero(f.B.SelfNS) - orZero(f.A.SelfNS) }

func callerPlace(e *profile.Edge) Place { return Place{e.Caller.Name, e.Caller.File, e.Line} }

// joinCallSites tells a caller's lines apart only if both builds have the same source.
func joinCallSites(a, b *measured, byLine bool) []CallSite {
	type key struct {
		caller, callee string
		line           int
	}
	sites := map[key]*CallSite{}
	builds := []*measured{a, b}
	inlined := []map[key]bool{{}, {}}
	callees := []map[string]*profile.Function{{}, {}}
	for i, m := range builds {
		for _, f := range m.profile.Functions {
			callees[i][f.Name] = f
		}
		edges := m.profile.Edges
		if byLine {
			edges = m.profile.CallSites
		}
		for _, e := range edges() {
			k := key{e.Caller.Name, e.Callee.Name, e.Line}
			if sites[k] == nil {
				sites[k] = &CallSite{Place: callerPlace(&e), Callee: k.callee, A: SiteValues{Exact: true}, B: SiteValues{Exact: true}}
				if !byLine {
					sites[k].Place = Place{Function: k.caller}
				}
			}
			values := [...]*SiteValues{&sites[k].A, &sites[k].B}[i]
			*values, inlined[i][k] = SiteValues{Calls: m.perRun(e.Calls), Exact: e.Exact() || e.Inlined, TotalNS: m.perRun(e.CPU)}, e.Inlined
		}
	}
	// Where a callee is only partly timed, a call that was not seen may still have been made.
	absent := func(build int, k key) bool {
		f := callees[build][k.callee]
		return inlined[build][k] || f == nil || !f.Probed || f.CallersExact()
	}
	changed := []CallSite{}
	for k, site := range sites {
		if site.B.Calls > 0 && site.A.Calls == 0 && absent(0, k) || site.A.Calls > 0 && site.B.Calls == 0 && absent(1, k) {
			changed = append(changed, *site)
		}
	}
	slices.SortFunc(changed, func(s, t CallSite) int {
		return cmp.Or(cmp.Compare(t.A.Calls+t.B.Calls, s.A.Calls+s.B.Calls), s.compare(t.Place), cmp.Compare(s.Callee, t.Callee))
	})
	return changed
}

func (p Place) compare(q Place) int {
	return cmp.Or(cmp.Compare(p.Function, q.Function), cmp.Compare(p.Line, q.Line))
}

func joinAllocations(a, b *measured, byLine bool) []Allocation {
	lines := map[Place]Allocation{}
	for i, m := range []*measured{a, b} {
		sums := map[Place]profile.Values{}
		for _, e := range m.profile.Entries {
			if e.AllocatedObjects > 0 {
				place := Place{Function: e.Stack.Function.Name}
				if byLine {
					place.File, place.Line = e.Stack.File, e.Stack.Line
				}
				sum := sums[place]
				sum.Add(e.Values)
				sums[place] = sum
			}
		}
		for place, sum := range sums {
			line := lines[place]
			*[...]*Allocated{&line.A, &line.B}[i] = Allocated{Bytes: m.perRun(sum.AllocatedBytes), Objects: m.perRun(sum.AllocatedObjects)}
			line.Place = place
			lines[place] = line
		}
	}
	joined := slices.AppendSeq([]Allocation{}, maps.Values(lines))
	slices.SortFunc(joined, func(s, t Allocation) int {
		return cmp.Or(cmp.Compare(abs(t.B.Bytes-t.A.Bytes), abs(s.B.Bytes-s.A.Bytes)), s.compare(t.Place))
	})
	return joined
}
