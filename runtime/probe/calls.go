//go:build latecc

package runtime

import (
	"internal/abi"
	"unsafe"
)

// The probes call or jump to these. Each moves to the system stack, saves the
// registers that are live, and calls lateccEntered or lateccLeft.
func lateccEnter()
func lateccEnterFloat()
func lateccLeave()
func lateccLeaveFloat()

// lateccPolicy is written by the watcher, a word at a time. Any mix of old and new will do.
var lateccPolicy lateccTerms

// A lateccEntry is a call that is beginning. sp, returnPC and callerFP are as at its entry.
type lateccEntry struct {
	gp                     *g
	sp, returnPC, callerFP uintptr
	pc                     uintptr // in the function
	frame                  uintptr // the size of the timing frame that it would run below, or 0
	function               uint32
}

// lateccEntered runs when a function's countdown has run out: at its first call on
// a P, at a drawn call, and at every call of a timed function.
//
//go:nowritebarrierrec
func lateccEntered(gp *g, cellOffset, pc, sp, returnPC, callerFP, frame uintptr) {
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
	index := (cellOffset - lateccFirstCell) / lateccCellSize
	cell := lp.cell(index)
	if lp.states == nil || lateccModeNow() == lateccModeOff {
		cell.refill(lateccLongestPeriod)
		return
	}
	fn := &lp.states.all[index]
	weight := fn.catchUp(cell, index)
	if !fn.met && !fn.meet(index, pc-1) {
		cell.refill(lateccLongestPeriod)
		return
	}
	c := lateccEntry{gp, sp, returnPC, callerFP, pc, frame, uint32(index + 1)}
	switch {
	case !lateccSampling() && fn.stride == 0:
		cell.refill(lateccLongestPeriod)
	// A call on a system stack has no goroutine to be timed in.
	case !lateccSampling() || gp != mp.curg:
		cell.refill(lateccCallsAtStride(fn.stride))
	case fn.credit >= lateccPolicy.Floor[fn.class] || fn.class == lateccClassOwn && fn.borrow(index):
		cell.refill(1)
		lp.time(&c, fn)
	default:
		cell.refill(lp.draw(&c, fn, weight))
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

// borrow takes over half of another P's credit, since a rare slow call falls to only one.
func (fn *lateccFunctionState) borrow(index uintptr) bool {
	for pp := lateccFirstProcessor(); pp != nil; pp = pp.latecc.next.ptr() {
		if states := pp.latecc.states; states != nil && states.all[index].credit > 0 {
			states.all[index].credit /= 2
			fn.credit = max(fn.credit, states.all[index].credit)
		}
	}
	return fn.credit > 0
}

// draw notes where a call of an untimed function came from, and returns the calls until the next.
// Their number is random, since a fixed one could fall in step with a loop.
func (lp *lateccP) draw(c *lateccEntry, fn *lateccFunctionState, weight uint32) uint32 {
	// The calls of its trial count as draws.
	for ; fn.class != lateccClassUntimed && lateccCallsAtStride(fn.stride+16) < min(fn.calls, 4096)/16; fn.stride += 16 {
	}
	fn.class, fn.credit = lateccClassUntimed, 0
	step, most := lateccPolicy.StrideStep, lateccPolicy.MostStride
	if (lateccInitialised || lateccFunctionOf(c.function).is(lateccFunctionOwn)) && (weight > 1 || lateccPolicy.LeastStride == 0) {
		at := lateccScratch()
		callers, labels := &at.stack, &at.labels
		callers.pushEntry(c)
		if gr := lateccGoroutineOf(c.gp); gr != nil {
			callers.pushCallers(gr.top)
		}
		labels.read(c.gp)
		size := unsafe.Sizeof(lateccDraw{}) + unsafe.Sizeof(lateccPlace{}) + uintptr(4*callers.depth+labels.length)
		if w := lateccReserve(size); w.start != 0 {
			(*lateccDraw)(w.next(unsafe.Sizeof(lateccDraw{}))).Weight = weight
			w.place(c.function, nil, callers.frames(), labels.text())
			w.commit(lateccEventDraw, 0)
		}
		// A deep stack is dear to walk, so its draws go on getting rarer. Twice as fast still leaves enough.
		if callers.dropped != 0 {
			step, most = max(step, 2), lateccLongestStride
		}
	}
	fn.stride = min(max(fn.stride+step, lateccPolicy.LeastStride), most)
	return 1 + uint32(lp.random.below(uint64(2*lateccCallsAtStride(fn.stride)-1)))
}

// lateccDepthPerDoubling makes deep calls dearer, since each has the time of those below it too.
const lateccDepthPerDoubling = 16

// time begins a timed call. The probes' assembly does the same where that is simple.
func (lp *lateccP) time(c *lateccEntry, fn *lateccFunctionState) {
	gp, gr := c.gp, lateccRunning(c.gp)
	if c.frame != 0 && c.sp-c.frame < gp.stack.lo+lateccLeafStack && !c.fitsStack() {
		return
	}
	a := gr.spareActivation()
	if a == nil && fn.class == lateccClassExact {
		lateccCount(lateccLostCalls)
		return
	} else if a == nil || gr.top == nil && fn.class < lateccPolicy.Outermost {
		fn.class = lateccClassUntimed
		return
	}
	a.function, a.class, a.height = c.function, fn.class, uint32(gp.stack.hi-(c.sp-c.frame))
	a.takeCallers(c)
	price := int64(lateccPolicy.Price[a.class]) << min(a.depth/lateccDepthPerDoubling, 16)
	fn.credit = int32(max(int64(fn.credit)-price, -2*lateccMostCredit))

	gr.usePreciseClock(gp)
	t, l, began := gp.m.latecc, &lp.log, lateccNow()
	t.edge.open = true
	t.checkCore(gp, gr, began)
	parent, labels, ok := l.describe(gp, gr, gr.top, a.size())
	if !ok {
		t.closeEdge(gp, gr, a, 0)
		return
	}
	w := l.take(a.size())
	enter := l.writeEnter(&w, a, a.callers(), parent, labels)
	now := lateccNow()
	ran := gr.takeRunning(now)
	enter.Ran = uint32(ran)
	w.commit(lateccEventEnter, 0)
	l.logRan(gp, gr, gr.top, ran-uint64(uint32(ran)))
	// The first check reads a clock, which is where a thread most often loses its core. That time is the caller's too.
	t.checkCore(gp, gr, now)
	t.closeEdge(gp, gr, a, lateccSince(began, now))
	a.start, gr.top, gp.lateccTimedSP = now, a, c.sp-c.frame
}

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

// lateccLeft runs when the innermost timed call returns, or is unwound. The probes' assembly
// does the same where that is simple.
//
//go:nowritebarrierrec
func lateccLeft(gp *g) {
	now, gr, t := lateccNow(), lateccGoroutineOf(gp), gp.m.latecc
	t.edge.open = true
	t.checkCore(gp, gr, now)
	a := gr.pop(gp)
	lateccLogReturn(gp, gr, a, now)
	t.closeEdge(gp, gr, a, lateccSince(now, lateccNow()))
}

func lateccLogReturn(gp *g, gr *lateccGoroutine, a *lateccActivation, now uint64) {
	waited := lateccWaited{Wall: lateccSince(a.start, now)}
	if a.waited {
		waited.Waits, a.waits, a.waited = a.waits, [lateccWaitClasses]uint64{}, false
		for class := 0; class < len(a.waits) && a.parent != nil; class++ {
			a.parent.addWait(lateccWait(class), waited.Waits[class])
		}
	}
	if lateccModeNow() == lateccModeOff {
		return // the recording has been detached
	}
	var ran uint64
	if lateccFollowing {
		lateccRunning(gp).usePreciseClock(gp)
		ran = gr.takeRunning(now)
	}
	lp := lateccPreparedP()
	if lp.states != nil {
		lp.states.all[a.function-1].earn(a, &waited)
	}
	size := unsafe.Sizeof(lateccReturn{})
	if waited != (lateccWaited{Wall: uint64(uint32(waited.Wall))}) {
		size += unsafe.Sizeof(waited)
	}
	var call, labels uint16
	var ok bool
	if a.labels == 0 {
		call, labels, ok = lp.log.describe(gp, gr, a, size)
	} else {
		lp.log.logRan(gp, gr, a, ran)
		ran = 0
		call, labels, ok = gr.callLabels().describe(&lp.log, a, size)
		gr.callLabels().handOver(gp, a)
	}
	if !ok {
		return
	}
	w := lp.log.take(size)
	e := (*lateccReturn)(w.next(unsafe.Sizeof(lateccReturn{})))
	e.Call, e.Labels, e.Goroutine, e.End, e.Wall, e.Ran = call, labels, gp.goid, now, uint32(waited.Wall), uint32(ran)
	if size > unsafe.Sizeof(*e) {
		*(*lateccWaited)(w.next(unsafe.Sizeof(waited))) = waited
	}
	w.commit(lateccEventCall, uint8(a.class))
	lp.log.logRan(gp, gr, a, ran-uint64(uint32(ran)))
}

// earn adds a call to its function's credit. Waiting for a P or the collector can befall any
// call, and one that the function made itself is part of its caller's time.
func (fn *lateccFunctionState) earn(a *lateccActivation, call *lateccWaited) {
	earned := lateccSince(call.Waits[lateccWaitRunnable]+call.Waits[lateccWaitGC], call.Wall)
	if a.class == lateccClassOwn {
		earned += (lateccWaitWeight - 1) * call.Waits[lateccWaitOther]
	}
	if a.parent == nil || a.parent.function != a.function {
		fn.credit = int32(min(int64(fn.credit)+int64(min(earned, 4*lateccMostCredit)), lateccMostCredit))
	}
}

// lateccUnwound ends the timed calls below sp, which a recovered panic or
// Goexit left without a return.
//
//go:nowritebarrierrec
func lateccUnwound(gp *g, sp uintptr) {
	for gp.lateccTimedSP != 0 && gp.lateccTimedSP-lateccReturnSlack < sp {
		lateccLeft(gp)
	}
}
