package findings

import (
	"slices"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/inuse"
	"latecc/cmd/internal/data/profile"
)

// A leak is what grows: over a window, or over the later part of a run. What a command holds as it ends is its result.

// GrowingMemory is what a function has added to the memory in use.
type GrowingMemory struct {
	Function      *profile.Function
	Growth, Bytes float64
}

func growingMemory(p *profile.Profile) *GrowingMemory {
	const muchMemory = 8 << 20
	c := inuse.ResourcesOf(p)
	if p.Heap == nil || p.Heap.Uncollected || c.Before == nil || isCommand(p) {
		return nil
	}
	heap, err := inuse.NewHeap(c, filter.Selection{})
	if err != nil || len(heap.Functions) == 0 || heap.Functions[0].Grown() < max(muchMemory, heap.Bytes/100) {
		return nil
	}
	most := heap.Functions[0]
	return &GrowingMemory{p.Function(most.Name), float64(most.Grown()), float64(most.Bytes)}
}

// GrowingGoroutines are ever more that wait in one function for what only another goroutine can end.
type GrowingGoroutines struct {
	Function      *profile.Function
	Growth, Count int
}

func growingGoroutines(p *profile.Profile) *GrowingGoroutines {
	const manyGoroutines = 100
	goroutines, err := inuse.NewGoroutines(inuse.ResourcesOf(p), filter.Selection{})
	if err != nil {
		return nil
	}
	i := slices.IndexFunc(goroutines.Groups, func(g inuse.GoroutineGroup) bool {
		return g.Count >= manyGoroutines && g.HasGrown() && model.ForOthers(g.Kind)
	})
	if i < 0 {
		return nil
	}
	g := goroutines.Groups[i]
	return &GrowingGoroutines{p.Function(g.Function), *g.Growth, g.Count}
}
