package model

import (
	"cmp"
	"maps"
	"slices"

	"latecc/cmd/internal/data/profile"
)

// An OwnFrame is a stack's innermost frame of a main module, and the one that it called. Either may be nil.
type OwnFrame struct{ Own, Callee *profile.Function }

// OwnFrames has one for each stack, by ID.
func OwnFrames(p *profile.Profile) []OwnFrame {
	frames := make([]OwnFrame, len(p.Stacks))
	for id, s := range p.Stacks {
		if s.Function.Own {
			frames[id].Own = s.Function
		} else if s.Caller != nil {
			frames[id] = frames[s.Caller.ID]
			frames[id].Callee = cmp.Or(frames[id].Callee, s.Function)
		}
	}
	return frames
}

// An OwnFunction is one of a main module, with the CPU of all other code that it calls.
type OwnFunction struct {
	*profile.Function
	CPU float64
	// Largest is the callee with the most of that, or the function itself.
	Largest    *profile.Function
	LargestCPU float64
}

// OwnFunctions returns them by descending CPU, and the CPU of their own instructions.
func OwnFunctions(p *profile.Profile) (functions []OwnFunction, self float64) {
	frames, parts := OwnFrames(p), map[OwnFrame]float64{}
	for i := range p.Entries {
		if e := &p.Entries[i]; e.CPU > 0 && frames[e.Stack.ID].Own != nil {
			parts[frames[e.Stack.ID]] += e.CPU
		}
	}
	sums := map[*profile.Function]OwnFunction{}
	for part, cpu := range parts {
		sum := sums[part.Own]
		if sum.Function, sum.CPU = part.Own, sum.CPU+cpu; cpu > sum.LargestCPU {
			sum.Largest, sum.LargestCPU = cmp.Or(part.Callee, part.Own), cpu
		}
		if sums[part.Own] = sum; part.Callee == nil {
			self += cpu
		}
	}
	return slices.SortedFunc(maps.Values(sums), func(a, b OwnFunction) int {
		return cmp.Or(cmp.Compare(b.CPU, a.CPU), cmp.Compare(a.Name, b.Name))
	}), self
}
