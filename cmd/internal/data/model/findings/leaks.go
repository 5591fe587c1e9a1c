package findings

import (
	"slices"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/inuse"
	"latecc/cmd/internal/data/profile"
)

// HeldMemory is a function's large part of all the memory in use.
type HeldMemory struct {
	Function        *profile.Function
	Bytes, AllBytes float64
}

func heldMemory(p *profile.Profile) *HeldMemory {
	const muchMemory = 16 << 20
	// What a command still holds as it ends is its result.
	if p.Heap == nil || p.Heap.Uncollected || isCommand(p) {
		return nil
	}
	// What a library allocated counts for the user's function that called it.
	held := make([]float64, len(p.Functions))
	var all float64
	for _, h := range p.Heap.Held {
		held[h.Stack.InOwnCode().Function.ID] += h.Bytes
		all += h.Bytes
	}
	if all <= 0 || slices.Max(held) < max(muchMemory, all/3) {
		return nil
	}
	most := slices.Index(held, slices.Max(held))
	return &HeldMemory{p.Functions[most], held[most], all}
}

// StuckGoroutines are many that wait in one function for what only another goroutine can end.
type StuckGoroutines struct {
	Function *profile.Function
	Count    int
}

func stuckGoroutines(p *profile.Profile) *StuckGoroutines {
	const manyGoroutines = 100
	goroutines, err := inuse.NewGoroutines(inuse.Comparison{After: &p.Resources}, filter.Selection{})
	if err != nil {
		return nil
	}
	i := slices.IndexFunc(goroutines.Groups, func(g inuse.GoroutineGroup) bool {
		return g.Count >= manyGoroutines && slices.Contains([]model.WaitKind{"lock", "send", "receive", "select", "other"}, g.Kind)
	})
	if i < 0 {
		return nil
	}
	if f := p.Function(goroutines.Groups[i].Function); f != nil {
		return &StuckGoroutines{f, goroutines.Groups[i].Count}
	}
	return nil
}
