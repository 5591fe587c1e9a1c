package profile

import (
	"slices"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// Resources are what the processes had at one moment: their last, or a window's end. If any of
// them is still running, those that have ended hold nothing.
type Resources struct {
	// Heap and Census are nil if unknown. NoHeap and NoCensus then say why, and what to do.
	Heap             *Heap
	Census           *Census
	NoHeap, NoCensus error
	// Earlier are those at a window's start, and nil for a whole run.
	Earlier *Resources
	// Baseline is what a whole run had in its first half, BaselineAge before its end. It is nil for a short one.
	Baseline    *Resources
	BaselineAge float64
}

// filter keeps the rows whose stack and labels keep accepts.
func (h Resources) filter(keep func(*Entry) bool) Resources {
	drops := func(stack *Stack, labels *recording.LabelSet) bool {
		return !keep(&Entry{Stack: stack, Labels: labels, Wait: layout.NoWait})
	}
	if h.Heap != nil {
		h.Heap = new(*h.Heap)
		h.Heap.Held = slices.DeleteFunc(slices.Clone(h.Heap.Held), func(row Held) bool { return drops(row.Stack, row.Labels) })
	}
	if h.Census != nil {
		h.Census = new(*h.Census)
		h.Census.Groups = slices.DeleteFunc(slices.Clone(h.Census.Groups), func(g GoroutineGroup) bool { return drops(g.Stack, g.Labels) })
	}
	for _, before := range []**Resources{&h.Earlier, &h.Baseline} {
		if *before != nil {
			*before = new((*before).filter(keep))
		}
	}
	return h
}

// WithStacks returns the resources with each stack replaced.
func (h Resources) WithStacks(replace func(*Stack) *Stack) Resources {
	h = h.filter(func(*Entry) bool { return true })
	for _, at := range []*Resources{&h, h.Earlier, h.Baseline} {
		if at == nil {
			continue
		}
		for i := 0; at.Heap != nil && i < len(at.Heap.Held); i++ {
			at.Heap.Held[i].Stack = replace(at.Heap.Held[i].Stack)
		}
		for i := 0; at.Census != nil && i < len(at.Census.Groups); i++ {
			at.Census.Groups[i].Stack = replace(at.Census.Groups[i].Stack)
		}
	}
	return h
}

// A Census is the goroutines that exist. See recording.Census.
type Census struct {
	Groups []GoroutineGroup
	Age    float64
	Pieced bool
}

// A GoroutineGroup is goroutines of one process that look alike.
type GoroutineGroup struct {
	// Stack ends in OmittedFrames if its innermost part is unknown, as for those that were running.
	Stack  *Stack
	Labels *recording.LabelSet
	// Creator is its go statement. Of the callers it has at most the user's nearest. It is nil for the main goroutine, and if unknown.
	Creator *Stack
	Wait    layout.Wait
	State   string
	// Count can be more than the Members.
	Count   int
	Members []recording.Goroutine
	// StackBytes is that of them all.
	StackBytes uint64
}
