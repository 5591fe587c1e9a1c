package profile

import (
	"errors"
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
}

var errOlderRecording = errors.New("an older latecc made this recording, without memory in use or goroutines; build and run the program again")

func (b *builder) beginResources(recordings []*recording.Recording) {
	b.anyAlive = slices.ContainsFunc(recordings, func(r *recording.Recording) bool { return r.Alive })
	b.Resources = Resources{Heap: &Heap{}, Census: &Census{}}
	if slices.ContainsFunc(recordings, func(r *recording.Recording) bool { return r.Earlier != nil }) {
		b.Earlier = &Resources{Heap: &Heap{}, Census: &Census{}}
	}
}

func (b *builder) addResources(r *recording.Recording) {
	if r.TimedPart {
		err := errors.New("memory in use and goroutines are of one moment, and not of a benchmark's timed part; leave out -timer and -bench")
		b.Resources = Resources{NoHeap: err, NoCensus: err}
		return
	}
	ended := b.anyAlive && !r.Alive
	b.addMemory(&b.Resources, r.Memory, ended)
	if !ended {
		b.addCensus(&b.Resources, r.Resources)
	}
	if r.Earlier != nil {
		// They are of another reading, which numbers its stacks differently.
		converted := b.converted
		b.converted = nil
		b.addMemory(b.Earlier, r.Earlier.Memory, false)
		b.addCensus(b.Earlier, *r.Earlier)
		b.converted = converted
	}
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
	if h.Earlier != nil {
		h.Earlier = new(h.Earlier.filter(keep))
	}
	return h
}

// WithStacks returns the resources with each stack replaced.
func (h Resources) WithStacks(replace func(*Stack) *Stack) Resources {
	h = h.filter(func(*Entry) bool { return true })
	for at := &h; at != nil; at = at.Earlier {
		for i := 0; at.Heap != nil && i < len(at.Heap.Held); i++ {
			at.Heap.Held[i].Stack = replace(at.Heap.Held[i].Stack)
		}
		for i := 0; at.Census != nil && i < len(at.Census.Groups); i++ {
			at.Census.Groups[i].Stack = replace(at.Census.Groups[i].Stack)
		}
	}
	return h
}
