package model

import (
	"fmt"
	"slices"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/profile"
)

// A Leak is something that a process holds much of. One moment cannot tell it from a cache or a pool.
type Leak struct {
	// Amount, then Function, make a sentence.
	Amount, Function string
	// Flag is that of the view that shows more.
	Flag string
}

// Leaks returns at most one of memory and one of goroutines. It takes little time.
func Leaks(p *profile.Profile) (leaks []Leak) {
	const muchMemory, manyGoroutines = 16 << 20, 100
	if p.Heap != nil && !p.Heap.Uncollected {
		// What a library allocated counts for the user's function that called it.
		held := make([]float64, len(p.Functions))
		var all float64
		for _, h := range p.Heap.Held {
			held[h.Stack.InOwnCode().Function.ID] += h.Bytes
			all += h.Bytes
		}
		if all > 0 && slices.Max(held) >= max(muchMemory, all/3) {
			most := slices.Index(held, slices.Max(held))
			leaks = append(leaks, Leak{fmt.Sprintf("%s of %s in use is from", display.Bytes(held[most]), display.Bytes(all)), p.Functions[most].Name, "-heap"})
		}
	}
	if goroutines, err := NewGoroutines(Comparison{After: &p.Holdings}, filter.Selection{}); err == nil {
		// Only another goroutine can end these waits.
		stuck := func(g GoroutineGroup) bool {
			return g.Count >= manyGoroutines && slices.Contains([]WaitKind{"lock", "send", "receive", "select", "other"}, g.Kind)
		}
		if i := slices.IndexFunc(goroutines.Groups, stuck); i >= 0 {
			g := goroutines.Groups[i]
			leaks = append(leaks, Leak{display.Count(float64(g.Count)) + " goroutines are blocked in", g.Function, "-goroutines"})
		}
	}
	return leaks
}
