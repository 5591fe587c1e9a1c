//go:build latecc

package runtime

import (
	"internal/runtime/sys"
	"unsafe"
)

// lateccLeft runs when the innermost timed call returns, or is unwound.
//
// It is nosplit only for speed: it is on the system stack.
//
//go:nosplit
//go:nowritebarrierrec
func lateccLeft(gp *g, now uint64) {
	gp.lateccTimedSP = 0
	if lateccModeNow() == lateccModeOff {
		return // the recording has been detached
	}
	if lateccClockIsMonotonic {
		now = lateccNow()
	}
	lp := lateccPreparedP()
	lp.measuring = lateccMeasuresEachCall() && lp.ref != 0
	call := lp.endCall(gp, now)
	if !lp.measuring {
		return
	}
	end := lp.stopMeasuring(gp, now)
	if f := (*lateccFunction)(lateccAt(call.Function)); !f.is(lateccFunctionNamed) {
		lp.pay(f.budget(), lateccSlowPathCost(now, end)+lateccTimedCallCost)
	}
}

// endCall closes the innermost Activation, and returns its Call. It is nosplit only for speed.
//
//go:nosplit
func (lp *lateccP) endCall(gp *g, now uint64) *lateccCall {
	gr := lateccGoroutineOf(gp)
	gr.usePreciseClock(now)
	a := (*lateccActivation)(lateccAt(gr.Top))
	self, wall := a.Self+lateccSince(gr.Mark, now), lateccSince(a.Start, now)
	gr.popActivation(gp, a)
	gr.Mark = now

	call := (*lateccCall)(lateccAt(a.Call))
	if call.Processor != lp.ref {
		twin := lp.twinOf(call)
		if twin == nil {
			lateccCountLoss(&lateccFile.header.Losses.Calls)
			a.Eventful, a.Breakdown = 0, lateccBreakdown{}
			return call
		}
		call = twin
	}
	call.Timed++
	call.Self += self
	call.Probes += a.Probes
	call.Children += uint64(a.Children)

	var timing *lateccTiming
	if call.Timing != 0 || lp.findTiming(call, wall) {
		timing = (*lateccTiming)(lateccAt(call.Timing))
		call.LastBucket = timing.add(wall)
		if lateccModeNow() == lateccModeAuto {
			lp.weigh(call, timing, wall+(lateccWaitWeight-1)*a.Breakdown.Waits[lateccWaitOther])
		}
	}
	if a.Eventful != 0 || wall > lateccTicks.slowCall {
		a.finishBreakdown(gr, call, timing, wall)
	}
	if wall > lateccTicks.slowCall || lateccModeNow() == lateccModeAuto && lateccFunctionAt(call.Function).logsEveryCall() {
		lateccLog(lateccEvent{Kind: lateccEventCall, Goroutine: uint32(gr.ID), Place: a.Call}, a.Start, now)
	}
	return call
}

//go:nosplit
func (gr *lateccGoroutine) popActivation(gp *g, top *lateccActivation) {
	if gr.Top, gp.lateccTimedSP = top.Parent, 0; top.Parent != 0 {
		gp.lateccTimedSP = gp.stack.hi - uintptr((*lateccActivation)(lateccAt(top.Parent)).Height)
	}
}

// twinOf returns this P's twin of a Call that began on another, or nil.
func (lp *lateccP) twinOf(foreign *lateccCall) *lateccCall {
	if lp.ref == 0 {
		return nil
	}
	ref := lp.callIn(foreign.Caller, foreign.Function, foreign.Labels, lateccCoarse)
	if ref == 0 {
		return nil
	}
	return (*lateccCall)(lateccAt(ref))
}

// findTiming sets call.Timing, and reports whether there is one. Most functions
// leave the timed set as their first call returns, and get none.
func (lp *lateccP) findTiming(call *lateccCall, wall uint64) bool {
	f := lateccFunctionAt(call.Function)
	pace := &lp.private.paces[f.Cell]
	if pace.timing == 0 {
		e := f.evidence()
		e.calls, e.nanoseconds = e.calls+1, e.nanoseconds+uint64(lateccNanoseconds(wall))
		if lateccModeNow() == lateccModeAuto && !f.is(lateccFunctionNamed) && !e.staysTimed(e.budget(lateccServing.Load()).health()) {
			f.review(1, uint64(lateccNanoseconds(wall)))
			return false
		}
		ref := lateccAllocate(unsafe.Sizeof(lateccTiming{}), lateccRefUnit, lateccCoarse)
		if ref == 0 {
			lateccCountLoss(&lateccFile.header.Losses.Calls)
			return false
		}
		timing := (*lateccTiming)(lateccAt(ref))
		timing.Function, timing.SlowTicks = call.Function, lateccTicks.slowCall
		lateccPush(&lp.record().Timings, &timing.Next, ref)
		pace.timing = ref
		if !f.is(lateccFunctionNamed) {
			lp.pay(f.budget(), lateccNewRecordCost)
		}
	}
	call.Timing = pace.timing
	return true
}

// add counts a call in the histogram, and returns its bucket. It is nosplit only for speed.
//
//go:nosplit
func (t *lateccTiming) add(wall uint64) lateccRef {
	if wall > t.MaxTicks {
		t.MaxTicks = wall
	}
	octave := min(sys.Len64(wall/lateccOctaveBuckets), lateccOctaves-1)
	if t.Octaves[octave] == 0 {
		if t.Octaves[octave] = lateccAllocate(unsafe.Sizeof(lateccOctave{}), lateccRefUnit, lateccCoarse); t.Octaves[octave] == 0 {
			lateccCountLoss(&lateccFile.header.Losses.Calls)
			return 0
		}
	}
	bucket := &(*lateccOctave)(lateccAt(t.Octaves[octave]))[wall>>max(octave-1, 0)%lateccOctaveBuckets]
	*bucket++
	return lateccRefOf(unsafe.Pointer(bucket))
}

// weigh hands the policy a P's calls in batches, since all Ps share the Function.
// It is nosplit only for speed.
//
//go:nosplit
func (lp *lateccP) weigh(call *lateccCall, timing *lateccTiming, wall uint64) {
	const batch = 16
	// A recursive call's time is part of the outermost one's.
	if timing.UnreviewedCalls++; call.Recursive == 0 {
		timing.UnreviewedTicks += wall
	}
	if timing.UnreviewedCalls < batch && timing.UnreviewedTicks < lateccTicks.longWait {
		return
	}
	f := lateccFunctionAt(call.Function)
	calls, ns := uint64(timing.UnreviewedCalls), uint64(lateccNanoseconds(timing.UnreviewedTicks))
	timing.UnreviewedCalls, timing.UnreviewedTicks = 0, 0
	if !f.is(lateccFunctionNamed) {
		f.review(calls, ns)
	}
}

// lateccUnwound ends the timed calls below sp, which a recovered panic or
// Goexit left without a return.
//
//go:nowritebarrierrec
func lateccUnwound(gp *g, sp uintptr) {
	for gp.lateccTimedSP != 0 && gp.lateccTimedSP-lateccReturnSlack < sp {
		lateccLeft(gp, lateccNow())
	}
}

// lateccStackMoved runs once gp.stack is the new stack.
func lateccStackMoved(gp *g, delta uintptr) {
	if gp.lateccTimedSP != 0 {
		gp.lateccTimedSP += delta
	}
}
