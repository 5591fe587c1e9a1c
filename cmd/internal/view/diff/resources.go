package diff

import (
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model/inuse"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/view/words"
)

// Resources are the memory in use and the goroutines after, with what they grew by. Each is left out unless it was compared.
type Resources struct {
	Heap       *inuse.Heap            `json:"heap,omitzero"`
	Census     *inuse.Census          `json:"census,omitzero"`
	Goroutines []inuse.GoroutineGroup `json:"goroutines,omitzero"`
	// HeapCaveat says why the two heaps compare badly, if they do.
	HeapCaveat string `json:"heap_caveat,omitzero"`
}

// Snapshots reports whether the latest runs of two sides are one process at two times.
func Snapshots(before, after []store.Run) bool {
	a, b := before[len(before)-1][0], after[len(after)-1][0]
	return a.Lineage[0] == b.Lineage[0] && a.Started.Equal(b.Started) && a.Path != b.Path && !a.Cut && !b.Cut
}

func (r *Result) resources(snapshots bool) inuse.Comparison {
	return inuse.Comparison{Before: r.Before.Resources, After: r.After.Resources, SameProcess: snapshots}
}

// CompareHeaps adds the memory in use, of sides that keep their resources.
func (r *Result) CompareHeaps(snapshots bool, sel filter.Selection) (err error) {
	c := r.resources(snapshots)
	if c.Before.Heap == nil {
		return c.Before.NoHeap
	}
	r.Heap, err = inuse.NewHeap(c, sel)
	if r.HeapCaveat = words.Stale(c); err == nil && c.Before.Heap.Uncollected && !c.After.Heap.Uncollected {
		r.HeapCaveat = "The earlier figures include garbage, as no collection had finished."
	}
	return err
}

// CompareGoroutines does the same for the goroutines.
func (r *Result) CompareGoroutines(snapshots bool, sel filter.Selection) error {
	c := r.resources(snapshots)
	if c.Before.Census == nil {
		return c.Before.NoCensus
	}
	all, err := inuse.NewGoroutines(c, sel)
	if err == nil {
		r.Census, r.Goroutines = &all.Census, all.Groups
	}
	return err
}
