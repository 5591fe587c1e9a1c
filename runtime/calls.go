//go:build latecc

package runtime

import (
	"internal/abi"
	"internal/runtime/sys"
	"unsafe"
)

// The probes call or jump to these. Each moves to the system stack, saves the
// registers that are live, and calls lateccEntered or lateccLeft.
func lateccEnter()
func lateccEnterFloat()
func lateccLeave()
func lateccLeaveFloat()

// lateccDeepestTimed bounds a goroutine's open timed calls in auto mode. Deeper
// recursion would spend the budget before any call returned to show how short it is.
const lateccDeepestTimed = 256

// lateccEntered runs when a function's countdown has run out: at its first call on
// a P, at a drawn call, and at every call of a timed function. pc is in the
// function; sp, returnPC and callerFP are as at its entry. A timed call runs below
// a timing frame of the given size, unless that is 0.
//
// It is nosplit only for speed: it is on the system stack.
//
//go:nosplit
//go:nowritebarrierrec
func lateccEntered(gp *g, cellOffset, pc, sp, returnPC, callerFP uintptr, now uint64, frame uintptr) {
	if lateccLacksSegment {
		(*lateccCell)(lateccPointer(cellOffset)).refill(lateccLongestPeriod)
		return
	}
	mp := gp.m
	if mp.p == 0 || gp.stackguard0 == stackFork {
		return // the countdown goes on below zero, so the count stays right
	}
	lp := &mp.p.ptr().latecc
	if gp.lateccTable == lateccSpareTable && !lateccCountOnOwnTable(cellOffset) || gp.lateccTable != lp.table {
		return
	}
	cell, mode := (*lateccCell)(lateccPointer(lp.table+cellOffset)), lateccModeNow()
	if lp.ref == 0 || mode == lateccModeOff {
		cell.refill(lateccLongestPeriod)
		return
	}
	if lateccClockIsMonotonic {
		now = lateccNow()
	}
	sys.Prefetch(gp.lateccRecord)
	index := (cellOffset - lateccFirstCell()) / lateccCellSize
	pace := &lp.private.paces[index]
	if pace.function == 0 {
		lp.measuring = true
		if pace.function = lateccLoad(&lateccFunctions.refs[index]); pace.function == 0 {
			pace.function = lateccNewFunction(index, pc-1)
		}
		if pace.function == 0 {
			cell.refill(lateccLongestPeriod)
			lp.stopMeasuring(gp, now)
			return
		}
	}

	f := (*lateccFunction)(lateccAt(pace.function))
	// A literal would be built aside and copied, and its wide loads would wait for the stores.
	var c lateccEntry
	c.gp, c.sp, c.returnPC, c.callerFP, c.pc, c.frame = gp, sp, returnPC, callerFP, pc, frame
	c.function, c.weight = pace.function, cell.calls()-pace.calls
	pace.calls = cell.calls()
	switch {
	// A call on a system stack has no goroutine to be timed in.
	case mode == lateccModeCount || gp != mp.curg:
		f.refill(cell, lateccLongestPeriod)
	case mode == lateccModeFull || f.is(lateccFunctionTimed|lateccFunctionNamed):
		f.refill(cell, 1)
		lp.time(&c, now)
		return
	default:
		lp.draw(&c, cell, pace, now)
		return
	}
	if lp.measuring {
		lp.stopMeasuring(gp, now)
	}
}

// lateccCountOnOwnTable counts a call that found the spare table, and reports
// whether its countdown has run out.
func lateccCountOnOwnTable(cellOffset uintptr) bool {
	(*lateccCell)(lateccPointer(lateccSpareTable + cellOffset)).Countdown = 0
	cell := (*lateccCell)(lateccPointer(lateccPreparedP().table + cellOffset))
	cell.Countdown--
	return cell.Countdown < 0
}

// A lateccEntry is a call that is beginning.
type lateccEntry struct {
	gp                     *g
	sp, returnPC, callerFP uintptr
	pc, frame              uintptr
	function               lateccRef
	weight                 uint32 // the calls since the last slow path, this one included
}

// draw notes where a call of an untimed function came from, and picks the next.
func (lp *lateccP) draw(c *lateccEntry, cell *lateccCell, pace *lateccPace, now uint64) {
	f := lateccFunctionAt(c.function)
	if f.review(uint64(c.weight), 0); f.is(lateccFunctionTimed) {
		f.refill(cell, 1)
		lp.time(c, now)
		return
	}
	health := lateccForDraws.health()
	start := now
	if lp.measuring {
		start = lateccNow() // naming a function is no budget's choice
	}
	lp.measuring, lp.newRecords = true, 0
	if health > 0 && (lateccInitialised || f.is(lateccFunctionMain)) {
		if gr := lateccRunning(c.gp, now); gr != nil {
			lp.findCall(c, gr)
		}
	}
	cost := lateccSlowPathCost(start, lp.stopMeasuring(c.gp, now))
	lp.pay(lateccForDraws, cost+lp.newRecords*lateccNewRecordCost)
	pace.period = pace.period.next(lateccHealthAfterDraw(health, cost))
	f.refill(cell, pace.period.draw(lp.random.next()))
}

// time opens an Activation for the call. It is nosplit only for speed.
//
//go:nosplit
func (lp *lateccP) time(c *lateccEntry, now uint64) {
	gp, start := c.gp, now
	if lp.measuring {
		start = lateccNow() // naming a function is no budget's choice
	}
	lp.measuring, lp.newRecords = lp.measuring || lateccMeasuresEachCall(), 0
	f := (*lateccFunction)(lateccAt(c.function))
	var a *lateccActivation
	gr := lateccRunning(gp, now)
	if gr != nil {
		a = lp.prepare(c, f, gr)
	} else {
		lateccCountLoss(&lateccFile.header.Losses.Calls)
	}
	if lp.measuring {
		if now = lp.stopMeasuring(gp, now); !f.is(lateccFunctionNamed) {
			lp.pay(f.budget(), lateccSlowPathCost(start, now)+lp.newRecords*lateccNewRecordCost)
		}
	}
	if a == nil {
		return
	}

	gr.usePreciseClock(now)
	if gr.Top != 0 {
		top := (*lateccActivation)(lateccAt(gr.Top))
		top.Children++
		top.Self += lateccSince(gr.Mark, now)
	} else {
		gr.Self += lateccSince(gr.Mark, now)
	}
	a.Start, gr.Mark = now, now
	gr.Top = lateccRefOf(unsafe.Pointer(a))
	gp.lateccTimedSP = c.sp - c.frame
}

// lateccMeasuresEachCall reports whether every slow path times itself. Between the calls
// of a real program its records leave the caches, which makes it several times as slow
// as any calibration. In full mode they stay, and the clock would double the cost.
//
//go:nosplit
func lateccMeasuresEachCall() bool { return lateccModeNow() != lateccModeFull }

// prepare returns the call's Activation, not yet open, or nil if it cannot be timed.
// It is nosplit only for speed.
//
//go:nosplit
func (lp *lateccP) prepare(c *lateccEntry, f *lateccFunction, gr *lateccGoroutine) *lateccActivation {
	// Without room, each call of a recursion would walk back to the last that had some.
	a, ref := gr.spareActivation(), lateccRef(0)
	if a != nil {
		ref = lp.findCall(c, gr)
	}
	switch {
	case ref == 0:
		lateccCountLoss(&lateccFile.header.Losses.Calls)
		return nil
	case c.frame != 0 && c.sp-c.frame < c.gp.stack.lo+lateccLeafStack && !c.fitsStack():
		return nil
	case a.Depth >= lateccDeepestTimed && lateccModeNow() == lateccModeAuto && !f.is(lateccFunctionNamed):
		f.stopTiming()
		return nil
	}
	call := (*lateccCall)(lateccAt(ref))
	a.Call, a.Caller = ref, call.Caller
	a.Height = uint32(c.gp.stack.hi - (c.sp - c.frame))
	a.Self, a.Probes, a.Children = 0, 0, 0
	if !lateccMeasuresEachCall() {
		return a // its records are in the caches
	}
	// What the return and the next timed callee need arrives while the function runs.
	for _, line := range [...]lateccRef{call.Timing, call.Timing + lateccLineRefs, call.Timing + 2*lateccLineRefs, call.LastBucket, ref + lateccLineRefs, a.Child} {
		sys.Prefetch(uintptr(lateccAt(line)))
	}
	sys.Prefetch(uintptr(unsafe.Pointer(a)) + lateccCacheLine)
	return a
}

const lateccLineRefs = lateccCacheLine / lateccRefUnit

// lateccLeafStack is the most stack that a function uses without checking for it: a
// leaf's frame, and the start of a panic. Only a long chain of nosplit calls leaves less.
const lateccLeafStack = 448

// fitsStack reports whether so little stack still holds a timing frame, and this function.
func (c *lateccEntry) fitsStack() bool {
	const callOfMorestack, startOfPanic = 16, 192
	need := uintptr(callOfMorestack)
	if frame := uintptr(funcMaxSPDelta(findfunc(c.pc - 1))); frame > 0 && frame <= abi.StackSmall {
		need += frame + startOfPanic
	}
	return c.sp-c.frame >= c.gp.stack.lo+need
}

// stopMeasuring books the slow path's time since start, and returns the time.
func (lp *lateccP) stopMeasuring(gp *g, start uint64) uint64 {
	now := lateccNowAfterLoads()
	lp.measuring = false
	probes := &lp.record().ProbeTicks
	if gr := lateccGoroutineOf(gp); gr != nil && gr.Top != 0 {
		probes = &(*lateccActivation)(lateccAt(gr.Top)).Probes
	}
	*probes += min(lateccSince(start, now), lateccTicks.longestSlowPath)
	return now
}

// lateccSlowPathCost is the ns that a budget pays for a slow path. What takes far
// longer than is usual has grown the file or lost the CPU, which is no function's fault.
func lateccSlowPathCost(start, end uint64) uint64 {
	return uint64(lateccNanoseconds(min(lateccSince(start, end), lateccTicks.slowCall)))
}

// findCall returns the Call of c in its context with c's weight added, or 0 if
// there is no room. It is nosplit only for speed.
//
//go:nosplit
func (lp *lateccP) findCall(c *lateccEntry, gr *lateccGoroutine) lateccRef {
	context := lateccRoots.contexts
	if gr.Top != 0 {
		context = (*lateccActivation)(lateccAt(gr.Top)).Caller
	}
	if gr.Stale != 0 {
		gr.lookUpLabels(c.gp)
	}
	callers := lateccFrames{fp: c.callerFP, low: c.sp - lateccReturnSlack, high: lateccTimedFP(c.gp)}
	key := lateccMix(lateccMix(uint64(context)<<32|uint64(c.function), 0)+uint64(gr.Labels)<<32, uint64(c.returnPC))
	for n, frames := 0, callers; n < lateccDeepestWalk && frames.more(); n++ {
		key = lateccMix(key, uint64(frames.next()))
	}
	set := &lp.private.recent[key%uint64(len(lp.private.recent))]
	recent := &set[0]
	if set[1].key == key {
		recent = &set[1]
	} else if recent.key != key {
		lp.measuring = true
		call := lp.lookUpCall(context, c, callers, gr.Labels)
		if call == 0 {
			return 0
		}
		set[1] = set[0]
		recent.key, recent.call = key, call
	}
	call, weight := (*lateccCall)(lateccAt(recent.call)), uint64(c.weight)
	call.Weight += weight
	call.Variance += weight * (weight - 1)
	return recent.call
}

func (lp *lateccP) lookUpCall(context lateccRef, c *lateccEntry, callers lateccFrames, labels lateccRef) lateccRef {
	var stack lateccStack
	stack.push(c.returnPC - 1)
	stack.follow(callers)
	if call := lp.callIn(stack.under(context, true), c.function, labels, lateccDetail); call != 0 {
		return call
	}
	return lp.callIn(stack.innermostOnly(), c.function, labels, lateccCoarse)
}

// callIn returns this P's Call of a function in a context, or 0 if there is no room.
func (lp *lateccP) callIn(caller, function, labels lateccRef, priority lateccPriority) lateccRef {
	if caller == 0 {
		return 0
	}
	calls := &lateccNodeAt(caller).Calls
	key := lateccMix(lateccMix(0, uint64(function)<<32|uint64(labels)), uint64(lp.ref))
	if ref := lateccFind(calls, key); ref != 0 {
		return ref
	}
	ref := lateccAllocate(unsafe.Sizeof(lateccCall{}), lateccRefUnit, priority)
	if ref == 0 {
		return 0
	}
	call := (*lateccCall)(lateccAt(ref))
	call.Caller, call.Function, call.Labels, call.Processor = caller, function, labels, lp.ref
	symbol := lateccFunctionAt(function).Symbol
	for node := caller; node != 0 && call.Recursive == 0; node = lateccNodeAt(node).Parent {
		call.Recursive = uint32(bool2int(lateccNodeAt(node).Symbol == symbol))
	}
	lp.newRecords++
	// Only this P inserts this key, so there is no race to lose.
	lateccInsert(calls, key, ref)
	lateccPush(&lateccFile.header.Calls, &call.Next, ref)
	return ref
}

// spareActivation returns the one below the innermost open one, or nil if there
// is no room. It is nosplit only for speed.
//
//go:nosplit
func (gr *lateccGoroutine) spareActivation() *lateccActivation {
	link, depth := &gr.Bottom, uint32(0)
	if gr.Top != 0 {
		top := (*lateccActivation)(lateccAt(gr.Top))
		link, depth = &top.Child, top.Depth+1
	}
	if *link == 0 {
		ref := lateccAllocate(unsafe.Sizeof(lateccActivation{}), lateccCacheLine, lateccCoarse)
		if ref == 0 {
			return nil
		}
		a := (*lateccActivation)(lateccAt(ref))
		a.Parent, a.Depth, *link = gr.Top, depth, ref
	}
	return (*lateccActivation)(lateccAt(*link))
}

// symbol returns the Symbol that is being timed.
func (a *lateccActivation) symbol() lateccRef {
	return (*lateccFunction)(lateccAt((*lateccCall)(lateccAt(a.Call)).Function)).Symbol
}
