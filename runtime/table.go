//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// Samples of CPU, waits and allocations share one table, keyed by stack, labels and kind.

// lateccSampleOf returns the Sample for some frames of a goroutine, or of a thread
// that runs none if gr is nil. It counts a loss and returns nil if there is no room.
func lateccSampleOf(gr *lateccGoroutine, kind lateccSampleKind, wait lateccWait, stack *lateccStack, size uint64) *lateccSample {
	s := lateccSample{Kind: kind, Wait: wait, Size: size}
	if gr != nil {
		if gr.State != lateccStateUntracked {
			s.Labels = gr.Labels
		}
		// On arm64 a looker can see a new Activation before its Call.
		if top := lateccLoad(&gr.Top); top != 0 && (*lateccActivation)(lateccAt(top)).Call != 0 {
			a := (*lateccActivation)(lateccAt(top))
			s.Caller, s.Function = a.Caller, a.symbol()
		}
	}
	switch kind {
	case lateccSampleSlowProbe, lateccSampleHook, lateccSampleSchedulerHook, lateccSampleClockStep:
		s.Caller, s.Labels, stack.depth, stack.cut = 0, 0, 0, false
	case lateccSampleWaker:
		s.Labels = 0
	}

	key := s.key(uint64(bool2int(stack.cut)))
	for _, pc := range stack.pcs[:stack.depth] {
		key = lateccMix(key, uint64(pc))
	}
	key |= lateccKeyHashed
	ref := lateccFind(lateccTreeFor(key), key)
	if ref == 0 {
		s.Stack = stack.under(lateccRoots.tails, false)
		ref = s.insert(key, lateccDetail)
	}
	if ref == 0 {
		s.Caller, s.Stack = 0, stack.innermostOnly()
		key = s.key(uint64(s.Stack)<<1) | lateccKeyHashed
		if ref = lateccFind(lateccTreeFor(key), key); ref == 0 {
			ref = s.insert(key, lateccCoarse)
		}
	}
	if ref == 0 {
		lateccCountLoss(&lateccFile.header.Losses.Samples)
		return nil
	}
	return (*lateccSample)(lateccAt(ref))
}

func (s *lateccSample) key(more uint64) uint64 {
	key := lateccMix(lateccMix(0, uint64(s.Kind)<<16|uint64(s.Wait)|uint64(s.Labels)<<32), s.Size)
	return lateccMix(lateccMix(key, uint64(s.Caller)<<32|uint64(s.Function)), more)
}

func (s *lateccSample) insert(key uint64, priority lateccPriority) lateccRef {
	if s.Stack == 0 {
		return 0
	}
	ref := lateccAllocate(unsafe.Sizeof(*s), lateccRefUnit, priority)
	if ref == 0 {
		return 0
	}
	kept := (*lateccSample)(lateccAt(ref))
	*kept = *s
	winner := lateccInsert(lateccTreeFor(key), key, ref)
	if winner == ref {
		lateccPush(&lateccFile.header.Samples, &kept.Next, ref)
	}
	return winner
}

func (s *lateccSample) ref() lateccRef { return lateccRefOf(unsafe.Pointer(s)) }

// addCPU adds an observation to a sample that may be nil.
func (s *lateccSample) addCPU(weight, offCPU int64) {
	if s == nil {
		return
	}
	if weight > 0 {
		lateccAddFloat(&s.Amount, float64(weight))
		lateccAddFloat(&s.Variance, float64(weight)*float64(weight))
		atomic.Xadd64(&s.Count, 1)
	}
	if offCPU > 0 {
		lateccAddFloat(&s.Extra, float64(offCPU))
	}
}

// lateccAddFloat is an atomic addition. Sums of waits are floats since the ticks of
// 100,000 parked goroutines would overflow an integer within a day.
func lateccAddFloat(sum *float64, x float64) {
	for word := (*uint64)(unsafe.Pointer(sum)); ; {
		old := atomic.Load64(word)
		if atomic.Cas64(word, old, float64bits(float64frombits(old)+x)) {
			return
		}
	}
}
