// Package gate fails a change that does more work, by counts alone.
package gate

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"latecc/cmd/internal/data/model/change"
	"latecc/cmd/internal/data/model/comparison"
)

// A Gate fails a change that does more work. It reads no clock.
type Gate struct {
	// Threshold is the growth that is allowed, in percent.
	Threshold float64
	// Checks is empty for the usual ones: all but MoreCalls with block counters, and only that without.
	Checks []Check
	// MinCalls is the growth, in calls, that is always allowed.
	MinCalls uint
	// MinShare is the percentage of a run's work from which a function matters. MoreCalls takes no notice of it.
	MinShare float64
	// Packages are those whose functions count. Nil means all, or for MoreCalls the main module's.
	Packages *regexp.Regexp
	// Focus and Ignore match function names, unless they are nil.
	Focus, Ignore *regexp.Regexp
}

// A Result says whether the gate was passed, and why not.
type Result struct {
	Passed    bool    `json:"passed"`
	Threshold float64 `json:"threshold_percent"`
	Checks    []Check `json:"metrics"`
	// Calls is the sum over the functions that count for MoreCalls.
	Calls *change.Change `json:"calls"`
	// Totals has the sum of each check that has one, and HeapBytes.
	Totals map[string]*change.Change `json:"totals"`
	// Exceeded names what grew too much, the worst first and the sums last.
	Exceeded []Excess `json:"exceeded"`
	// Unseen says what the gate could not check for want of block counters, or is null.
	Unseen *string `json:"unseen"`
}

// An Excess is a function, AllCalls or WholeHeap that grew by more than the threshold.
type Excess struct {
	Name   string         `json:"name"`
	Check  Check          `json:"metric"`
	Change *change.Change `json:"change"`
	// Calls is the Change of MoreCalls, and null for the others.
	Calls *change.Change `json:"calls"`
	// File and Line are where to look, if that is known.
	File  *string `json:"file"`
	Line  *int    `json:"line"`
	Cause Phrase  `json:"cause"`

	weight float64
	// inLibrary says that the function is a library's, and the line that of its caller in the main module.
	inLibrary bool
}

const (
	// AllCalls names the sum of the gated functions.
	AllCalls = "[all gated functions]"
	// WholeHeap names the bytes that the run allocated.
	WholeHeap = "[heap bytes]"
	// HeapBytes is their key among the Totals.
	HeapBytes = "heap_bytes"
)

func (r *Result) add(e Excess, weight float64) {
	e.weight = weight
	r.Exceeded = append(r.Exceeded, e)
}

// Failure returns nil if the gate was passed.
func (r *Result) Failure() error {
	switch {
	case r.Passed:
		return nil
	case r.Checks[0] == MoreCalls:
		return fmt.Errorf("the gate failed: calls grew by more than %g%%", r.Threshold)
	}
	return fmt.Errorf("the gate failed: work grew by more than %g%%, first in %s", r.Threshold, r.Exceeded[0].Name)
}

// Check may add to r's warnings. It is an error if the gate could not have failed.
func (g *Gate) Check(r *comparison.Result) (*Result, error) {
	if r.Before.LostCounts || r.After.LostCounts {
		return nil, errors.New("the gate needs whole counts, and a recording is damaged or was cut short; record again")
	}
	gate := &Result{Threshold: g.Threshold, Totals: map[string]*change.Change{}, Exceeded: []Excess{}}
	gate.Checks = slices.Compact(slices.Sorted(slices.Values(g.Checks)))
	lacking := withoutBlocks(r)
	switch {
	case len(gate.Checks) == 0 && lacking == "":
		gate.Checks = []Check{MoreInstructions, MoreRuntimeCalls, MoreAllocations, MoreWork, Inlining}
	case len(gate.Checks) == 0:
		gate.Checks = []Check{MoreCalls}
		gate.Unseen = new(lacking + ", so the gate sees only calls: not longer loops, allocations, calls into the runtime or lost inlining. Build with -toolexec='latecc -blocks'.")
	case gate.Checks[0] != MoreCalls && lacking != "":
		return nil, fmt.Errorf("-metric=%v needs block counters. %s; build with -toolexec='latecc -blocks'", gate.Checks[0], lacking)
	}
	if gate.Checks[0] != MoreCalls {
		a, err := newAudit(g, r)
		if err != nil {
			return nil, err
		}
		a.run(gate)
	}
	if err := g.checkCalls(r, gate); err != nil {
		return nil, err
	}
	slices.SortStableFunc(gate.Exceeded, func(a, b Excess) int { return cmp.Compare(b.weight, a.weight) })
	gate.Exceeded = mergeLibraries(gate.Exceeded)
	gate.Passed = len(gate.Exceeded) == 0
	return gate, nil
}

// withoutBlocks says which side has no block counters, or is empty.
func withoutBlocks(r *comparison.Result) string {
	switch before, after := r.Before.HasBlocks(), r.After.HasBlocks(); {
	case before && after:
		return ""
	case before:
		return "The later recordings have no blocks"
	case after:
		return "The earlier recordings have no blocks"
	}
	return "The recordings have no blocks"
}

func (g *Gate) moreCalls(c *change.Change) bool {
	return c.Growth() > float64(g.MinCalls) && c.Growth() > c.MostBefore()*g.Threshold/100
}

// checkCalls counts a new function towards the sum only, so that renaming one fails nothing.
func (g *Gate) checkCalls(r *comparison.Result, gate *Result) error {
	checked := slices.Contains(gate.Checks, MoreCalls)
	fail := func(name string, c *change.Change) {
		if checked && g.moreCalls(c) {
			gate.add(Excess{Name: name, Check: MoreCalls, Change: c, Calls: c, Cause: Say("is called more often")}, 0)
		}
	}
	before, after := make([]change.Reading, r.Before.Repeats), make([]change.Reading, r.After.Repeats)
	for _, f := range r.Functions {
		c := change.New(change.Exact, r.Before.Calls(f.Name), r.After.Calls(f.Name))
		if f.Changes[comparison.Calls] == nil || !g.covers(r, &f) {
			continue
		}
		addTo(before, r.Before.Calls(f.Name))
		addTo(after, r.After.Calls(f.Name))
		if c.MostBefore() > 0 {
			fail(f.Name, c)
		}
	}
	if gate.Calls = change.New(change.Exact, before, after); !checked {
		return nil
	} else if gate.Calls == nil || gate.Calls.Before == 0 || gate.Calls.After == 0 {
		return errors.New("the gate has nothing to compare: on one side no gated function was counted; check -gate, -focus and -ignore, and the build's -include and -exclude")
	}
	gate.Totals[MoreCalls.String()] = gate.Calls
	fail(AllCalls, gate.Calls)
	return nil
}

func (g *Gate) covers(r *comparison.Result, f *comparison.Function) bool {
	switch {
	case matches(g.Ignore, f.Name), g.Focus != nil && !matches(g.Focus, f.Name):
		return false
	case g.Packages != nil:
		return g.Packages.MatchString(f.Package)
	}
	return r.InMainModule(f.Package)
}

func addTo(sums, readings []change.Reading) {
	for i, r := range readings {
		sums[i] = change.Count(sums[i].Value + r.Value)
	}
}

// Place is the file and line, or empty.
func (e *Excess) Place() string {
	if e.File == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d", *e.File, *e.Line)
}
