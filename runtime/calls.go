//go:build latecc

package runtime

import (
	"internal/goarch"
	"internal/runtime/sys"
	"unsafe"
)

// The probes call or jump to these. Each moves to the system stack, saves the
// registers that are live, and calls lateccEntered or lateccLeft.
func lateccEnter()
func lateccEnterFloat()
func lateccLeave()
func lateccLeaveFloat()

// lateccEntered runs when a function's countdown has run out. pc is in the
// function's stub; sp, returnPC and callerFP are as at its entry.
//
// It is nosplit only for speed: it is on the system stack.
//
//go:nosplit
func lateccEntered(gp *g, cellOffset, pc, sp, returnPC, callerFP uintptr, now uint64) {
	mp := gp.m
	if mp.p == 0 || gp.stackguard0 == stackFork {
		return // the countdown goes on below zero, so the count stays right
	}
	lp := mp.p.ptr().latecc
	cell := (*lateccCell)(lateccPointer(lp.table + cellOffset))
	if lp.record == nil || gp.lateccTable != lp.table {
		(*lateccCell)(lateccPointer(gp.lateccTable + cellOffset)).refill(lateccLongestPeriod)
		return
	}
	if lateccClockIsMonotonic {
		now = uint64(nanotime())
	}
	mode := lateccModeNow()
	tallyRef := *lp.tallyOf(cell)
	// Full mode saves a clock read where the cost is the calibrated one.
	lp.measuring = mode != lateccModeFull || tallyRef == 0
	if tallyRef == 0 {
		if tallyRef = lp.newTally(cell, pc-1); tallyRef == 0 {
			cell.refill(lateccLongestPeriod)
			lp.measuring = false
			return
		}
	}

	tally := (*lateccTally)(lateccAt(tallyRef))
	weight := cell.calls() - uint32(tally.Count)
	tally.Count += uint64(weight)
	switch {
	case mode == lateccModeFull || lateccCalibratingTimed:
		cell.refill(1)
	case mode == lateccModeAuto:
		cell.refill(lp.budget.period(tally, weight, now))
	default:
		cell.refill(lateccLongestPeriod)
	}

	// A call on a system stack has no goroutine to be timed in.
	if mode == lateccModeCount || gp != mp.curg {
		lp.stopMeasuring(now)
		return
	}
	gr := lateccGoroutineOf(gp)
	if gr == nil || gr.State != lateccStateRunning && gr.State != lateccStateGCWork {
		if gr = lateccAdopt(gp, now); gr == nil {
			lateccCountLoss(&lateccFile.header.Losses.Calls)
			lp.stopMeasuring(now)
			return
		}
	}
	if gr.Stale != 0 {
		gr.lookUpLabels(gp)
	}

	context, spare, self := lateccRoots.contexts, &gr.Bottom, &gr.Self
	if gr.Top != 0 {
		top := (*lateccActivation)(lateccAt(gr.Top))
		context, spare, self = top.Caller, &top.Child, &top.Self
		top.Children++
	}

	key := lateccMix(lateccMix(uint64(context)<<32|uint64(tallyRef), 0)+uint64(gr.Labels)<<32, uint64(returnPC))
	frames := lateccFrames{fp: callerFP, low: sp - lateccReturnSlack, high: lateccTimedFP(gp)}
	for n := 0; n < lateccMaxFrames && frames.more(); n++ {
		key = lateccMix(key, uint64(frames.next()))
	}
	recent := &lp.recent[key%uint64(len(lp.recent))]
	if recent.key != key || *spare == 0 {
		lp.measuring = true
		frames = lateccFrames{fp: callerFP, low: sp - lateccReturnSlack, high: frames.high}
		call := lateccLookUpCall(context, returnPC, frames, tallyRef, gr.Labels)
		if call == 0 || *spare == 0 && !lateccAddActivation(spare, gr.Top) {
			lateccCountLoss(&lateccFile.header.Losses.Calls)
			lp.stopMeasuring(now)
			return
		}
		recent.key, recent.call = key, call
	}

	if mode == lateccModeFull && callerFP == frames.high && !lateccClockIsMonotonic {
		lp.addShortcut(context, cellOffset, returnPC, recent.call)
	}

	*self += lateccSince(gr.Mark, now)
	a := (*lateccActivation)(lateccAt(*spare))
	a.Call, a.Caller = recent.call, (*lateccCall)(lateccAt(recent.call)).Caller
	a.Height, a.Weight = uint32(gp.stack.hi-sp), weight
	a.Self, a.Children = 0, 0
	if lp.measuring {
		now = lp.stopMeasuring(now)
	}
	a.Start, gr.Mark = now, now
	gr.Top = *spare
	gp.lateccTimedSP = sp
}

// stopMeasuring books the slow path's time since start, and returns the time.
func (lp *lateccP) stopMeasuring(start uint64) uint64 {
	now := lateccNow()
	lp.measuring = false
	cost := min(lateccSince(start, now), lateccTicks.longestSlowPath)
	lp.record.ProbeTicks += cost
	lp.budget.spend(min(cost, lateccTicks.slowCall)+lateccTicks.timedCall, now)
	return now
}

// lateccFrames follows frame pointers up to the enclosing timed call. It stops
// at a callback from C, whose chain leaves the goroutine's stack.
type lateccFrames struct{ fp, low, high uintptr }

func (f *lateccFrames) more() bool {
	return f.fp < f.high && f.fp >= f.low && lateccFrameEndsBelow(f.fp, f.high)
}

// next returns the return address of the current frame and moves to its caller.
func (f *lateccFrames) next() uintptr {
	frame := (*[2]uintptr)(lateccPointer(f.fp))
	f.low, f.fp = f.fp+goarch.PtrSize, frame[0]
	return frame[1]
}

func lateccLookUpCall(context lateccRef, returnPC uintptr, frames lateccFrames, tally, labels lateccRef) lateccRef {
	var stack lateccStack
	stack.push(returnPC - 1)
	for frames.more() && stack.push(frames.next()-1) {
	}
	if call := lateccCallIn(stack.under(context, true), tally, labels, lateccDetail); call != 0 {
		return call
	}
	return lateccCallIn(stack.innermostOnly(), tally, labels, lateccCoarse)
}

func lateccAddActivation(link *lateccRef, parent lateccRef) bool {
	ref := lateccAllocate(unsafe.Sizeof(lateccActivation{}), lateccCacheLine, lateccCoarse)
	if ref != 0 {
		(*lateccActivation)(lateccAt(ref)).Parent = parent
		*link = ref
	}
	return ref != 0
}

// lateccLeft runs when the innermost timed call returns, or is unwound.
//
// It is nosplit only for speed: it is on the system stack.
//
//go:nosplit
func lateccLeft(gp *g, now uint64) {
	if lateccClockIsMonotonic {
		now = uint64(nanotime())
	}
	gr := lateccGoroutineOf(gp)
	a := (*lateccActivation)(lateccAt(gr.Top))
	self := a.Self + lateccSince(gr.Mark, now)
	wall := lateccSince(a.Start, now)
	gr.Top, gr.Mark = a.Parent, now
	gp.lateccTimedSP = 0
	if a.Parent != 0 {
		gp.lateccTimedSP = gp.stack.hi - uintptr((*lateccActivation)(lateccAt(a.Parent)).Height)
	}

	call := (*lateccCall)(lateccAt(a.Call))
	tally := (*lateccTally)(lateccAt(call.Tally))
	lp := getg().m.p.ptr().latecc
	if tally.Processor != lp.ref {
		if call = lp.ownCall(call); call == nil {
			lateccCountLoss(&lateccFile.header.Losses.Calls)
			a.Eventful, a.Idle, a.Story = 0, 0, lateccStory{}
			return
		}
		tally = (*lateccTally)(lateccAt(call.Tally))
	}
	weight := uint64(a.Weight)
	call.Timed++
	call.Weight += weight
	call.Self += self
	call.Children += uint64(a.Children)
	call.Wall += wall * weight

	if tally.MeanTicks == 0 {
		tally.MeanTicks = wall + 1
		lp.budget.firstReturned(tally)
	}
	tally.MeanTicks += wall/16 - tally.MeanTicks/16
	if wall > tally.MaxTicks {
		tally.MaxTicks = wall
	}
	octave := min(sys.Len64(wall/lateccOctaveBuckets), lateccOctaves-1)
	if tally.Octaves[octave] != 0 || lateccAddOctave(&tally.Octaves[octave]) {
		bucket := wall >> max(octave-1, 0) % lateccOctaveBuckets
		(*lateccOctave)(lateccAt(tally.Octaves[octave]))[bucket] += weight
	}
	if a.Eventful != 0 || wall > lateccTicks.slowCall {
		a.finishStory(gr, call, tally, wall)
	}
}

func lateccAddOctave(octave *lateccRef) bool {
	if *octave = lateccAllocate(unsafe.Sizeof(lateccOctave{}), lateccRefUnit, lateccCoarse); *octave == 0 {
		lateccCountLoss(&lateccFile.header.Losses.Calls)
	}
	return *octave != 0
}

// ownCall returns this P's twin of a Call that began on another, or nil.
func (lp *lateccP) ownCall(foreign *lateccCall) *lateccCall {
	if lp.record == nil {
		return nil
	}
	tally := lp.ownTally((*lateccTally)(lateccAt(foreign.Tally)))
	if tally == 0 {
		return nil
	}
	ref := lateccCallIn(foreign.Caller, tally, foreign.Labels, lateccCoarse)
	if ref == 0 {
		return nil
	}
	return (*lateccCall)(lateccAt(ref))
}

// function returns the Symbol that is being timed.
func (a *lateccActivation) function() lateccRef {
	return (*lateccTally)(lateccAt((*lateccCall)(lateccAt(a.Call)).Tally)).Symbol
}

// lateccUnwound ends the timed calls below sp, which a recovered panic or
// Goexit left without a return.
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
