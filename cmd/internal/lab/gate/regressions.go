package gate

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"latecc/cmd/internal/data/model/change"
	"latecc/cmd/internal/data/model/comparison"
)

// An audit holds the block counts of two sides against a gate.
type audit struct {
	*Gate
	result        *comparison.Result
	before, after []*tally
	// gated are the names of the shares that count, in order.
	gated []string
	// matters is the weight from which a function matters to the run, and least the
	// growth that is then worth failing for.
	matters, least float64
}

func newAudit(g *Gate, r *comparison.Result) (*audit, error) {
	a := &audit{Gate: g, result: r}
	ranOn := func(s *comparison.Side, name string) bool {
		return slices.ContainsFunc(s.Runs, func(r comparison.Repeat) bool { _, ran := r.Counted.Packages[name]; return ran })
	}
	// A function that the user has singled out is not merged into its callers.
	shared := func(name string) bool { return ranOn(r.Before, name) && ranOn(r.After, name) || g.names(name) }
	for _, repeat := range r.Before.Runs {
		a.before = append(a.before, newTally(repeat.Counted, repeat.Scale, shared, r.InMainModule))
	}
	for _, repeat := range r.After.Runs {
		a.after = append(a.after, newTally(repeat.Counted, repeat.Scale, shared, r.InMainModule))
	}
	a.gated = g.scope(slices.Concat(a.before, a.after))
	whole := a.change(func(t *tally) float64 { return a.total(t).weight() })
	if whole.Before == 0 || whole.After == 0 {
		return nil, errors.New("the gate has nothing to compare: on one side no gated function ran; check -gate, -focus and -ignore, and the build's -include and -exclude")
	}
	a.matters = whole.After * g.MinShare / 100
	a.least = max(whole.Before*g.MinShare/100*g.Threshold/100, float64(g.MinCalls)*nominalCall)
	return a, nil
}

func (a *audit) total(t *tally) (sum cost) {
	for _, name := range a.gated {
		sum.add(t.costOf(name), 1)
	}
	return sum
}

// change reads one figure from every repeat.
func (a *audit) change(of func(*tally) float64) *change.Change {
	read := func(tallies []*tally) (readings []change.Reading) {
		for _, t := range tallies {
			readings = append(readings, change.Count(of(t)))
		}
		return readings
	}
	return change.New(change.Exact, read(a.before), read(a.after))
}

// exceeds reports whether so much growth of a figure fails the gate.
func (a *audit) exceeds(check Check, c *change.Change, growth float64) bool {
	return growth > c.MostBefore()*a.Threshold/100 && growth*nominal[check] > a.least && growth > float64(a.MinCalls)
}

// netGrowth returns how much each function's figure grew, less what its callers and callees
// shrank by: that work has only moved. No saving is used twice.
func (a *audit) netGrowth(of func(cost) float64, neighbours map[string][]string) map[string]float64 {
	growth := map[string]float64{}
	for _, name := range a.gated {
		growth[name] = a.change(func(t *tally) float64 { return of(t.costOf(name)) }).Growth()
	}
	for _, name := range slices.SortedStableFunc(slices.Values(a.gated), func(f, g string) int { return cmp.Compare(growth[g], growth[f]) }) {
		for _, neighbour := range neighbours[name] {
			if moved := min(growth[name], -growth[neighbour]); moved > 0 {
				growth[name], growth[neighbour] = growth[name]-moved, growth[neighbour]+moved
			}
		}
	}
	return growth
}

func (a *audit) edges() []edge {
	all := map[edge]bool{}
	for _, t := range slices.Concat(a.before, a.after) {
		for e := range t.edges {
			all[e] = true
		}
	}
	return slices.SortedFunc(maps.Keys(all), func(e, f edge) int { return cmp.Or(cmp.Compare(e.caller, f.caller), cmp.Compare(e.callee, f.callee)) })
}

// neighbours returns the functions that each calls or is called by, also through one-sided functions.
func (a *audit) neighbours() map[string][]string {
	neighbours, seen := map[string][]string{}, map[edge]bool{}
	for _, t := range slices.Concat(a.before, a.after) {
		for callee, callers := range t.madeBy {
			for caller := range callers {
				for owner := range t.ownersOf(caller) {
					if e := (edge{owner, callee}); !seen[e] {
						seen[e], neighbours[owner] = true, append(neighbours[owner], callee)
						neighbours[callee] = append(neighbours[callee], owner)
					}
				}
			}
		}
	}
	for _, names := range neighbours {
		slices.Sort(names)
	}
	return neighbours
}

// run adds the checks' findings to the gate's result.
func (a *audit) run(gate *Result) {
	neighbours := a.neighbours()
	// More of one kind of work for less of another, as when a map replaces a search, is no regression.
	netWeight := a.netGrowth(cost.weight, neighbours)
	wholeWeight := a.change(func(t *tally) float64 { return a.total(t).weight() }).Growth()
	for _, check := range gate.Checks {
		if check >= Inlining {
			continue
		}
		net := a.netGrowth(func(c cost) float64 { return c[check] }, neighbours)
		for _, name := range a.gated {
			c := a.change(func(t *tally) float64 { return t.costOf(name)[check] })
			// The other checks say better what a function's work has grown by.
			if (check != MoreWork || len(gate.Checks) == 1) && a.exceeds(check, c, net[name]) && a.weightOf(name) >= a.matters && !a.byChance(name) && (netWeight[name] > a.least || len(gate.Checks) == 1) {
				gate.add(a.explain(check, name, c), net[name]*nominal[check])
			}
		}
		whole := a.change(func(t *tally) float64 { return a.total(t)[check] })
		// The bytes that were allocated cannot be split by function.
		if check == MoreWork && !a.narrowed() {
			whole = change.New(change.Exact, a.result.Before.Work(), a.result.After.Work())
		}
		gate.Totals[check.String()] = whole
		// Work adds nothing where one of its parts has failed the sum.
		repeats := check == MoreWork && slices.ContainsFunc(gate.Exceeded, func(e Excess) bool { return e.Name == AllCalls })
		if !repeats && a.exceeds(check, whole, whole.Growth()) && (wholeWeight > a.least || len(gate.Checks) == 1 || check == MoreWork) {
			gate.add(a.explainWhole(check, whole, net), 0)
		}
	}
	if slices.Contains(gate.Checks, Inlining) {
		a.findLostInlining(gate)
	}
	// The heap's totals cannot be split by function.
	if slices.Contains(gate.Checks, MoreAllocations) && !a.narrowed() {
		a.checkHeap(gate)
	}
	if len(gate.Exceeded) > 0 && a.drewRandomNumbers() {
		a.result.Warnings = append(a.result.Warnings, "the program draws unseeded random numbers, so its work may differ by chance; "+
			"seed them (GODEBUG=randautoseed=0 does for math/rand), record repeats, or use -ignore")
	}
}

// byChance reports whether a function's growth can be luck. What package sync does for one
// call depends on other threads and on random hash seeds, and its slow paths run by chance.
func (a *audit) byChance(name string) bool {
	if pkg := a.after[0].Packages[name]; pkg != "sync" && pkg != "internal/sync" {
		return false
	}
	entries := a.entries(name)
	return strings.HasSuffix(name, "Slow") || entries.Growth() <= entries.MostBefore()*a.Threshold/100
}

// unseeded are the functions behind random numbers that differ from run to run.
var unseeded = []string{"math/rand.(*runtimeSource).Int63", "math/rand.(*runtimeSource).Uint64", "math/rand/v2.runtimeSource.Uint64"}

func (a *audit) drewRandomNumbers() bool {
	return slices.ContainsFunc(unseeded, func(name string) bool { return a.entries(name).After > float64(a.MinCalls) })
}

func (a *audit) weightOf(name string) float64 {
	return a.change(func(t *tally) float64 { return t.costOf(name).weight() }).After
}

func (a *audit) findLostInlining(gate *Result) {
	edges := a.edges()
	for _, e := range edges {
		made := a.change(func(t *tally) float64 { return t.callsOf(e).made })
		growth := made.Growth()
		if growth*nominalCall <= a.least || a.change(func(t *tally) float64 { return t.callsOf(e).inlined }).Verdict != change.Shrank {
			continue
		}
		// A small function that takes in its own callee may become too large to inline, with no more calls in all.
		growth += min(0, a.change(func(t *tally) (calls float64) {
			for _, onward := range edges {
				if onward.caller == e.callee {
					calls += t.callsOf(onward).made
				}
			}
			return calls
		}).Growth())
		_, gated := slices.BinarySearch(a.gated, e.caller)
		if gated && growth*nominalCall > a.least && a.weightOf(e.caller)+a.weightOf(e.callee) >= a.matters {
			at := busiest(a.after[0].callsOf(e).byLine, nil)
			gate.add(a.excess(Inlining, e.caller, made, at, Say("no longer inlines %s", e.callee)), growth*nominalCall)
		}
	}
}

// checkHeap catches allocations that are larger, or made inside the runtime, as by a map that grows.
func (a *audit) checkHeap(gate *Result) {
	// A test binary's own start-up varies by some kilobytes.
	const leastBytes = 256 << 10
	r := a.result
	bytes := change.New(change.Exact, r.Before.HeapBytes(), r.After.HeapBytes())
	if gate.Totals[HeapBytes] = bytes; bytes == nil || bytes.Growth() <= max(bytes.MostBefore()*a.Threshold/100, leastBytes) {
		return
	}
	cause, at := Say("grew"), mostNewBytes(r)
	if at.Function != "" {
		cause = Say("grew; heap samples put the most in %s", at.Function)
	}
	gate.add(a.excess(MoreAllocations, WholeHeap, bytes, at, cause), 0)
}
