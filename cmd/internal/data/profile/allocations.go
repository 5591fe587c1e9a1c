package profile

import (
	"math"
	"slices"
	"strings"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// addAllocations scales the heap samples as Go's own profile does, and likewise
// gives them to the first frame outside the runtime.
func (b *builder) addAllocations(r *recording.Recording) {
	// At the usual rate, the chance of no sample in this much is one in ten million.
	const surelySampled = 8 << 20
	if r.Heap.Bytes > surelySampled && !slices.ContainsFunc(r.Samples, isAllocation) {
		b.AllocationsUnknown = true
		b.warn("allocations are unknown: a process took no heap samples; it may set runtime.MemProfileRate, or run with GODEBUG=memprofilerate=0")
	}
	for i := range r.Samples {
		sample := &r.Samples[i]
		if !isAllocation(*sample) || sample.Count == 0 {
			continue
		}
		objects, size := float64(sample.Count), float64(sample.Size)
		// The runtime samples a Poisson process over the allocated bytes.
		if rate := sample.Amount / objects; rate > 1 && size > 0 {
			objects /= -math.Expm1(-size / rate)
		}
		stack := b.join(sample.Location)
		for s := range stack.Frames() {
			if name := s.Function.Name; !strings.HasPrefix(name, "runtime.") && !strings.HasPrefix(name, "internal/runtime/") {
				stack = s
				break
			}
		}
		b.Entries = append(b.Entries, Entry{
			Stack: stack, Labels: sample.Labels,
			Values: Values{AllocatedObjects: objects, AllocatedBytes: objects * size}, Wait: layout.NoWait,
		})
	}
}

func isAllocation(s recording.Sample) bool { return s.Kind == layout.SampleAllocation }
