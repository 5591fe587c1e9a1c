package gate

import (
	"maps"
	"slices"

	"latecc/cmd/internal/data/model/comparison"
	"latecc/cmd/internal/data/model/helpers"
	"latecc/cmd/internal/data/profile"
)

// A cost is the work that a gate counts, indexed by Check.
type cost [Inlining]float64

// nominal is about the work of one of what each check counts.
var nominal = cost{MoreInstructions: 1, MoreRuntimeCalls: 25, MoreAllocations: 100, MoreWork: 1}

// nominalCall is the same for a call that is not inlined.
const nominalCall = 10

func (c *cost) add(other cost, factor float64) {
	for check := range c {
		c[check] += other[check] * factor
	}
}

func (c cost) weight() float64 { return c[MoreWork] }

type place = comparison.Place

// An edge is from one function to another.
type edge struct{ caller, callee string }

// edgeCalls are the calls along an edge.
type edgeCalls struct {
	made, inlined float64
	byLine        map[place]float64 // both kinds
}

// A share is the work that a gate holds one function responsible for.
type share struct {
	cost
	byLine map[place]cost
	// byCallee has its calls into the runtime.
	byCallee map[Check]map[string]map[place]float64
}

// unshared stands for the functions that ran on one side only and have no known caller.
const unshared = "[new and removed functions]"

// A tally is one repeat's work, by the functions that ran on both sides.
//
// The work of any other function counts for its callers. So a function that was renamed,
// split or merged changes nothing, and a new one is held against the code that calls it.
type tally struct {
	*comparison.Counted
	shares  map[string]*share
	edges   map[edge]*edgeCalls
	callers map[string][]string
	// madeBy has each callee's calls that are not inlined, by the function that holds the
	// call: the caller, unless that is one-sided and was inlined.
	madeBy map[string]map[string]float64

	scale  float64
	shared func(name string) bool
	owners map[string]map[string]float64
}

func newTally(c *comparison.Counted, scale float64, shared func(name string) bool, own func(pkg string) bool) *tally {
	t := &tally{
		Counted: c, scale: scale, shared: shared,
		shares: map[string]*share{}, edges: map[edge]*edgeCalls{}, callers: map[string][]string{},
		madeBy: map[string]map[string]float64{}, owners: map[string]map[string]float64{},
	}
	for _, site := range c.Sites {
		for _, call := range site.Calls {
			if call.Callee != nil {
				t.addEdge(site, call)
			}
		}
	}
	known := map[*profile.Function]helpers.Helper{}
	for f := range c.Names {
		if helper, ok := helpers.Of(f); ok {
			known[f] = helper
		}
	}
	for _, site := range c.Sites {
		// The line to show is the innermost that the user can change.
		holder, shown := t.holder(site), site
		for shown != holder && !own(shown.Function.Package()) {
			shown = shown.InlinedAt
		}
		for name, part := range t.ownersOf(c.Names[holder.Function]) {
			t.addSite(name, t.placeOf(shown), site, part*scale, known)
		}
	}
	return t
}

// holder returns the site, or the one that it is inlined at if its function is one-sided.
func (t *tally) holder(site *profile.Site) *profile.Site {
	for site.InlinedAt != nil && !t.shared(t.Names[site.Function]) {
		site = site.InlinedAt
	}
	return site
}

// indirectCalls are those of a function's calls that no edge has.
func (t *tally) indirectCalls(name string) float64 {
	calls := t.Entries[name] * t.scale
	for _, caller := range t.callers[name] {
		calls -= t.edges[edge{caller, name}].made + t.edges[edge{caller, name}].inlined
	}
	return calls
}

func (t *tally) placeOf(site *profile.Site) place {
	return place{Function: t.Names[site.Function], File: site.File, Line: site.Line}
}

func (t *tally) addEdge(site *profile.Site, call profile.SiteCall) {
	key := edge{t.Names[site.Function], t.Names[call.Callee]}
	calls := t.edges[key]
	if calls == nil {
		calls = &edgeCalls{byLine: map[place]float64{}}
		t.edges[key], t.callers[key.callee] = calls, append(t.callers[key.callee], key.caller)
	}
	n := float64(call.Count.N) * t.scale
	calls.byLine[t.placeOf(site)] += n
	made := n
	if call.Inlined {
		made, calls.inlined = 0, calls.inlined+max(n, 1) // it ran, even if its count is unknown
	}
	calls.made += made
	if t.madeBy[key.callee] == nil {
		t.madeBy[key.callee] = map[string]float64{}
	}
	t.madeBy[key.callee][t.Names[t.holder(site).Function]] += made
}

func (t *tally) addSite(owner string, at place, site *profile.Site, factor float64, known map[*profile.Function]helpers.Helper) {
	s := t.shares[owner]
	if s == nil {
		s = &share{byLine: map[place]cost{}, byCallee: map[Check]map[string]map[place]float64{MoreRuntimeCalls: {}, MoreAllocations: {}}}
		t.shares[owner] = s
	}
	c := cost{MoreInstructions: float64(site.Instructions.Steady()), MoreWork: float64(site.Instructions.Steady())}
	for _, call := range site.Calls {
		if helper, ok := known[call.Callee]; ok && !call.Inlined {
			check := MoreRuntimeCalls
			if helper.Job.Allocates() {
				check = MoreAllocations
			}
			c[check], c[MoreWork] = c[check]+float64(call.Count.N), c[MoreWork]+float64(call.Count.N)*helper.Work
			if s.byCallee[check][call.Callee.Name] == nil {
				s.byCallee[check][call.Callee.Name] = map[place]float64{}
			}
			s.byCallee[check][call.Callee.Name][at] += float64(call.Count.N) * factor
		}
	}
	line := s.byLine[at]
	line.add(c, factor)
	s.byLine[at] = line
	s.add(c, factor)
}

// ownersOf returns the parts of a function's work that each shared function answers for.
func (t *tally) ownersOf(name string) map[string]float64 {
	if owners, known := t.owners[name]; known {
		return owners
	}
	owners := map[string]float64{}
	if t.shared(name) {
		owners[name], t.owners[name] = 1, owners
		return owners
	}
	t.owners[name] = nil // so that recursion adds nothing
	indirect, sum := t.indirectCalls(name), 0.0
	for _, caller := range slices.Sorted(maps.Keys(t.madeBy[name])) {
		for owner, part := range t.ownersOf(caller) {
			owners[owner] += part * t.madeBy[name][caller]
			sum += part * t.madeBy[name][caller]
		}
	}
	if indirect >= 1 || sum == 0 {
		owners[unshared] += max(indirect, 1)
		sum += max(indirect, 1)
	}
	for owner := range owners {
		owners[owner] /= sum
	}
	t.owners[name] = owners
	return owners
}

func (t *tally) costOf(name string) cost {
	if s := t.shares[name]; s != nil {
		return s.cost
	}
	return cost{}
}

func (t *tally) callsOf(e edge) edgeCalls {
	if calls := t.edges[e]; calls != nil {
		return *calls
	}
	return edgeCalls{}
}
