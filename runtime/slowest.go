//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

func lateccSpan(ticks uint64) uint32 { return uint32(min(ticks/lateccSpanUnit, 1<<32-1)) }

// finishBreakdown is the rare part of a return: the call was slow, or it waited.
// timing may be nil.
func (a *lateccActivation) finishBreakdown(gr *lateccGoroutine, call *lateccCall, timing *lateccTiming, wall uint64) {
	if timing != nil && wall > timing.SlowTicks {
		timing.keepIfSlowest(&lateccSlowCall{
			Wall: wall, Start: a.Start, Goroutine: gr.ID, Caller: a.Caller, Labels: call.Labels, Breakdown: a.Breakdown,
		})
	}
	if a.Parent != 0 {
		parent := (*lateccActivation)(lateccAt(a.Parent))
		parent.Eventful = 1
		parent.Breakdown.absorb(&a.Breakdown, lateccCallee{Symbol: a.symbol(), Span: lateccSpan(wall)})
	}
	a.Eventful, a.Breakdown = 0, lateccBreakdown{}
}

// absorb adds a callee's breakdown to its caller's.
func (b *lateccBreakdown) absorb(inner *lateccBreakdown, callee lateccCallee) {
	for kind, ticks := range &inner.Waits {
		b.Waits[kind] += ticks
	}
	if inner.LongestSpan > b.LongestSpan {
		b.LongestWait, b.LongestSpan = inner.LongestWait, inner.LongestSpan
	}
	least := &b.Callees[0]
	for i := range b.Callees {
		kept := &b.Callees[i]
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

func (t *lateccTiming) keepIfSlowest(call *lateccSlowCall) {
	if t.Slowest == 0 {
		if t.Slowest = lateccAllocate(unsafe.Sizeof(lateccSlowest{}), lateccRefUnit, lateccCoarse); t.Slowest == 0 {
			return
		}
	}
	call.Check = lateccSlowCallCheck(call)
	slowest := (*lateccSlowest)(lateccAt(t.Slowest))
	t.SlowTicks = lateccKeepSlowest(&slowest.Ever, call, 0)
	if since := atomic.Load64(&lateccFile.header.WindowStart); since != 0 {
		t.SlowTicks = min(t.SlowTicks, lateccKeepSlowest(&slowest.Recent, call, since))
	}
	if call.Wall >= lateccTicks.longWait {
		lateccExcerpting.wanted.Store(true)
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
		place.Wall = call.Wall
		lateccWithinSlowCall.reach()
		*place = *call
	}
	_, wall := fastest()
	return max(wall, lateccTicks.slowCall)
}

// keepIfLongest lets the reader name the slow calls of functions that were not timed.
func (s *lateccSample) keepIfLongest(wait lateccLongWait) {
	if lateccLoad(&s.Longest) == 0 {
		atomic.Cas((*uint32)(&s.Longest), 0, uint32(lateccAllocate(unsafe.Sizeof(lateccLongestWaits{}), lateccRefUnit, lateccCoarse)))
	}
	if s.Longest == 0 {
		return
	}
	wait.Check = lateccLongWaitCheck(&wait)
	offer := func(kept *lateccLongWait, since uint64) {
		if wait.Wall > kept.Wall || kept.Start+kept.Wall < since || kept.Check != lateccLongWaitCheck(kept) {
			*kept = wait
		}
	}
	longest := (*lateccLongestWaits)(lateccAt(s.Longest))
	offer(&longest.Ever, 0)
	if since := atomic.Load64(&lateccFile.header.WindowStart); since != 0 {
		offer(&longest.Recent, since)
	}
}
