package inuse

import (
	"latecc/cmd/internal/data/profile"
)

// Beyond is the processes' memory outside the heap. All of it is null before format 4.
type Beyond struct {
	// StackBytes are the goroutines'. LargestStacks is the function whose goroutines have most of them, if one has.
	StackBytes    *int64 `json:"stack_bytes"`
	LargestStacks string `json:"largest_stacks,omitzero"`
	// GoBytes is all that Go has from the kernel: the heap with its garbage, the stacks, and the runtime's own.
	GoBytes *int64 `json:"go_bytes"`
	// Of ResidentBytes, FileBytes are in mapped files, and at least OtherBytes are neither that nor Go's.
	ResidentBytes *int64 `json:"resident_bytes"`
	FileBytes     *int64 `json:"file_bytes"`
	OtherBytes    *int64 `json:"other_bytes"`
}

func newBeyond(r *profile.Resources) (b Beyond) {
	m := r.Heap.Process
	if m == nil {
		return b
	}
	if b.StackBytes, b.GoBytes = new(int64(m.Stacks)), new(int64(m.Taken)); m.Resident > 0 {
		b.ResidentBytes, b.FileBytes = new(int64(m.Resident)), new(int64(m.ResidentFiles))
		b.OtherBytes = new(max(*b.ResidentBytes-*b.FileBytes-*b.GoBytes, 0))
	}
	stacks := map[*profile.Function]uint64{}
	for i := 0; r.Census != nil && i < len(r.Census.Groups); i++ {
		g := &r.Census.Groups[i]
		f := g.Stack.InOwnCode().Function
		if stacks[f] += g.StackBytes; stacks[f] > m.Stacks/2 {
			b.LargestStacks = f.Name
		}
	}
	return b
}
