//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

func lateccSpan(ticks uint64) uint32 { return uint32(min(ticks/lateccSpanUnit, 1<<32-1)) }

// finishStory is the rare part of a return: the call was slow, or it waited.
func (a *lateccActivation) finishStory(gr *lateccGoroutine, call *lateccCall, tally *lateccTally, wall uint64) {
	call.Idle += a.Idle
	for kind, ticks := range &a.Story.Waits {
		call.Waits[kind] += ticks * uint64(a.Weight)
	}
	tally.reconsider()
	if wall > tally.SlowTicks {
		tally.keepIfSlowest(&lateccSlowCall{
			Wall: wall, Start: a.Start, Goroutine: gr.ID, Caller: a.Caller, Labels: call.Labels, Story: a.Story,
		})
	}
	if a.Parent != 0 {
		parent := (*lateccActivation)(lateccAt(a.Parent))
		parent.Eventful = 1
		parent.Story.absorb(&a.Story, lateccCallee{Symbol: tally.Symbol, Span: lateccSpan(wall)})
	}
	a.Eventful, a.Idle, a.Story = 0, 0, lateccStory{}
}

// absorb adds a callee's story to its caller's.
func (s *lateccStory) absorb(inner *lateccStory, callee lateccCallee) {
	for kind, ticks := range &inner.Waits {
		s.Waits[kind] += ticks
	}
	if inner.LongestSpan > s.LongestSpan {
		s.LongestWait, s.LongestSpan = inner.LongestWait, inner.LongestSpan
	}
	least := &s.Callees[0]
	for i := range s.Callees {
		kept := &s.Callees[i]
		if kept.Symbol == callee.Symbol {
			kept.Span = uint32(min(uint64(kept.Span)+uint64(callee.Span), 1<<32-1))
			return
		}
		if kept.Span < least.Span {
			least = kept
		}
	}
	if callee.Span > least.Span {
		*least = callee
	}
}

func (t *lateccTally) keepIfSlowest(call *lateccSlowCall) {
	if t.Slowest == 0 {
		if t.Slowest = lateccAllocate(unsafe.Sizeof(lateccSlowest{}), lateccRefUnit, lateccCoarse); t.Slowest == 0 {
			return
		}
	}
	slowest := (*lateccSlowest)(lateccAt(t.Slowest))
	t.SlowTicks = lateccKeepSlowest(&slowest.Ever, call, 0)
	if since := atomic.Load64(&lateccFile.header.WindowStart); since != 0 {
		t.SlowTicks = min(t.SlowTicks, lateccKeepSlowest(&slowest.Recent, call, since))
	}
}

// lateccKeepSlowest lets call replace the fastest of kept, or one that ended
// before since. It returns the time that the next call has to beat.
func lateccKeepSlowest(kept *[3]lateccSlowCall, call *lateccSlowCall, since uint64) uint64 {
	fastest := func() (least *lateccSlowCall, wall uint64) {
		for i := range kept {
			counted := kept[i].Wall
			if kept[i].Start+counted < since {
				counted = 0
			}
			if least == nil || counted < wall {
				least, wall = &kept[i], counted
			}
		}
		return least, wall
	}
	if place, wall := fastest(); call.Wall > wall {
		atomic.Store64(&place.Wall, 0)
		place.Start, place.Goroutine, place.Caller, place.Labels = call.Start, call.Goroutine, call.Caller, call.Labels
		place.Story, place.OnlyWait = call.Story, call.OnlyWait
		atomic.Store64(&place.Wall, call.Wall)
	}
	_, wall := fastest()
	return max(wall, lateccTicks.slowCall)
}
