package memory

import (
	"math"
	"slices"
	"strings"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/intern"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// addAllocations scales the heap samples as Go's own profile does, and likewise
// gives them to the first frame outside the runtime.
func addAllocations(t *intern.Table, r *recording.Recording) {
	var bytes float64
	for i := range r.Samples {
		sample := &r.Samples[i]
		if sample.Kind != layout.SampleAllocation || sample.Count == 0 {
			continue
		}
		size := float64(sample.Size)
		weight := objectsPerSample(size, sample.Amount/float64(sample.Count))
		objects := float64(sample.Count) * weight
		bytes += objects * size
		stack, called := allocator(t, t.Join(sample.Location))
		t.Entries = append(t.Entries, profile.Entry{
			Stack: stack, Labels: sample.Labels, Evidence: profile.Evidence{Origin: t.Origin(profile.Origin{Allocator: called})},
			Values: profile.Values{AllocatedObjects: objects, AllocatedBytes: objects * size}, Wait: layout.NoWait,
			Weight: profile.Roughly(weight),
		})
	}
	// Earlier formats have none of what the runtime allocated for itself.
	if r.Heap.Bytes > surelySampled && (bytes == 0 || r.WaitsHaveStacks && bytes < float64(r.Heap.Bytes)/8) {
		t.AllocationsUnknown = true
		t.Warn("allocations are unknown: a process took no heap samples of most of them; it may set runtime.MemProfileRate, or run with GODEBUG=memprofilerate=0")
	}
}

// At the usual rate, the chance of samples for under an eighth of this much is two in a million.
const surelySampled = 8 << 20

// objectsPerSample undoes the runtime's sampling, a Poisson process over the allocated bytes.
func objectsPerSample(size, rate float64) float64 {
	if rate > 1 && size > 0 {
		return 1 / -math.Expm1(-size/rate)
	}
	return 1
}

// forTheProcess start threads and collect garbage. What they allocate is not for the code that happened to reach them.
var forTheProcess = []string{"runtime.allocm", "runtime.gcStart", "runtime.gcAssistAlloc"}

// allocator returns the first frame outside the runtime, or for one of the runtime's own
// allocations the first outside the code that every allocation goes through, and what that called.
func allocator(t *intern.Table, stack *profile.Stack) (at *profile.Stack, called *profile.Function) {
	for _, skipped := range [][]string{
		{"runtime.", "internal/runtime/", "internal/bytealg.MakeNoZero"},
		{"runtime.mProf_Malloc", "runtime.profilealloc", "runtime.mallocgc", "runtime.newobject", "runtime.newarray", "runtime.makeslice"},
	} {
		for s := range stack.Frames() {
			if slices.Contains(forTheProcess, s.Function.Name) {
				return t.PushFunction(nil, s.Function), nil
			}
			// Probed code has its name at once. The runtime's gets it from the watcher, which a kill can forestall.
			unnamed := s.Function.Name == profile.OmittedFrames && s.Caller != nil
			if !unnamed && !slices.ContainsFunc(skipped, func(prefix string) bool { return strings.HasPrefix(s.Function.Name, prefix) }) {
				return s, called
			}
			called = s.Function
		}
		called = nil
	}
	return stack, nil
}
