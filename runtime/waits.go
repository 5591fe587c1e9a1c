//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// A wait has two parts: until the goroutine is woken, and from then until it runs.
// Both are recorded when it runs again, by the thread that then owns its stack.
//
// A part that is as long as the threshold is always kept. A shorter one is
// kept with a probability in proportion to its length, and then stands for the whole
// threshold. The threshold rises as kept waits pile up, since the error of their sum
// falls, but never beyond a long wait.

// endWait is nosplit for the scheduler's hooks.
//
//go:nosplit
func (t *lateccThread) endWait(gp *g, gr *lateccGoroutine, now uint64) {
	woken := now
	if gr.Woken != 0 {
		woken = min(gr.Woken, now)
	}
	first, queued := lateccSince(gr.Mark, woken), lateccSince(max(gr.Mark, woken), now)
	if gr.Top != 0 {
		top := (*lateccActivation)(lateccAt(gr.Top))
		top.Breakdown.Waits[lateccClassOf(lateccWait(gr.State))] += first
		top.Breakdown.Waits[lateccWaitRunnable] += queued
		top.Eventful = 1
	}
	threshold := lateccWaitThreshold.Load()
	keepFirst, keepQueued := gr.isDrawn(first, threshold), t.random.below(threshold) < queued
	if keepFirst || keepQueued || t.syscallCPU != 0 || first+queued >= lateccTicks.shortSyscall || gr.WakerID != 0 || gr.Waker != 0 {
		t.ended = lateccEndedWait{first, queued, threshold, keepFirst, keepQueued}
		systemstack(func() { getg().m.latecc.recordWait(gp) })
		return
	}
	gr.Booked = 0
}

// isDrawn reports whether the first part of the wait under way is kept. It takes its
// chance from the tick at which that began, so that waker and waiter agree.
//
//go:nosplit
func (gr *lateccGoroutine) isDrawn(ticks, threshold uint64) bool {
	return lateccMix(gr.Mark, uint64(uintptr(unsafe.Pointer(gr))))>>32*threshold>>32 < ticks
}

// endWaitBeforeCall ends a wait in the stack check of the innermost timed call. The probe
// comes first, but the call has not begun, so the wait is its caller's. Otherwise every
// preemption of a loop would be a slow call of whatever the loop calls.
func (t *lateccThread) endWaitBeforeCall(gp *g) {
	gr, now := lateccGoroutineOf(gp), t.steppedTo
	top, sp := gr.Top, gp.lateccTimedSP
	a := (*lateccActivation)(lateccAt(top))
	gr.popActivation(gp, a)
	t.endWait(gp, gr, now)
	a.Start += lateccSince(gr.Mark, now)
	gr.Top, gp.lateccTimedSP = top, sp
}

// A lateccEndedWait carries endWait's findings to the system stack, so that they
// take no room in a chain of nosplit frames.
type lateccEndedWait struct {
	first, queued, threshold uint64
	keepFirst, keepQueued    bool
}

func (t *lateccThread) recordWait(gp *g) {
	gr, w := lateccGoroutineOf(gp), t.ended
	lateccBeforeEndingWait.reach()
	// A looker may have booked the start of the wait, and then all of it counts as it is.
	booked := min(lateccSince(gr.Mark, atomic.Xchg64(&gr.Booked, 0)), w.first+w.queued)
	if booked != 0 {
		w.keepFirst, w.keepQueued, w.threshold = true, w.queued != 0, 0
	}
	var first, queued *lateccSample
	if syscallCPU := atomic.Xchgint64(&t.syscallCPU, 0); w.keepFirst || w.keepQueued || syscallCPU != 0 || gr.Waker != 0 {
		first, queued = t.sampleWait(gp, &w, booked, syscallCPU)
	}
	if gr.Coarse == 0 {
		gr.logWait(&w, first, queued)
	}
	gr.forgetWakers()
}

// sampleWait returns the samples of the wait's two parts, or nil for those that it has not.
func (t *lateccThread) sampleWait(gp *g, w *lateccEndedWait, booked uint64, syscallCPU int64) (first, queued *lateccSample) {
	gr := lateccGoroutineOf(gp)
	wait := lateccWait(gr.State)
	var stack lateccStack
	stack.captureStopped(gp, wait)
	kind, cpuKind := lateccSampleWait, lateccSampleSyscall
	if wait == lateccWaitSyscall && (w.first < lateccTicks.shortSyscall || gr.Coarse != 0) {
		kind, cpuKind = lateccSampleShortWait, lateccSampleShortSyscall
	}
	if syscallCPU != 0 {
		lateccSampleOf(gr, cpuKind, wait, &stack, 0).addCPU(syscallCPU, 0)
	}
	// A lock's holders have a draw of their own.
	if w.keepFirst || wait == lateccWaitLock && gr.Waker != 0 {
		if s := lateccSampleOf(gr, kind, wait, &stack, 0); s != nil {
			if first = gr.bookWakers(s, max(w.first, w.threshold)); w.keepFirst {
				t.keepWait(gr, s, first, gr.Mark, w.first, min(booked, w.first), w.threshold)
			}
		}
	}
	if w.keepQueued {
		queued = lateccSampleOf(gr, lateccSampleWait, lateccWaitRunnable, &stack, 0)
		t.keepWait(gr, queued, queued, gr.Mark+w.first, w.queued, lateccSince(w.first, booked), w.threshold)
	}
	t.raiseWaitThreshold()
	return first, queued
}

// logWait makes an event of a wait that is long, or that leads to another goroutine. The
// others count as running, in which those that were drawn are samples.
func (gr *lateccGoroutine) logWait(w *lateccEndedWait, first, queued *lateccSample) {
	end := gr.Mark + w.first + w.queued
	if gr.WakerID == 0 && w.first+w.queued < lateccTicks.shortSyscall {
		if first != nil && w.keepFirst {
			gr.logSample(first, end, max(w.first, w.threshold))
		}
		if queued != nil {
			gr.logSample(queued, end, max(w.queued, w.threshold))
		}
		return
	}
	e := lateccEvent{Kind: lateccEventWait, Wait: uint8(gr.State), Queued: float32(int64(w.queued)), Goroutine: uint32(gr.ID), Waker: gr.WakerID}
	if first != nil {
		e.Place = first.ref()
	} else if queued != nil {
		e.Place = queued.ref()
	}
	lateccLog(e, gr.Mark, end)
}

// keepWait adds one part of a wait, less what is already booked, to a sample that may be nil.
// A slow call will name woken, which is s or its SampleWoken.
func (t *lateccThread) keepWait(gr *lateccGoroutine, s, woken *lateccSample, start, ticks, booked, threshold uint64) {
	if s == nil {
		return
	}
	atomic.Xadd64(&s.Count, 1)
	if gr.Coarse != 0 {
		// This is a step of the coarse clock, and no one wait.
		step := float64(min(max(ticks, threshold), lateccTicks.longestStep))
		lateccAddFloat(&s.Amount, float64(max(ticks, threshold)-booked))
		lateccAddFloat(&s.Variance, step*step)
		return
	}
	if ticks < threshold {
		whole := float64(threshold)
		lateccAddFloat(&s.Amount, whole)
		lateccAddFloat(&s.Variance, whole*(whole-float64(ticks)))
		lateccAddFloat(&s.Extra, whole/float64(ticks))
		return
	}
	lateccAddFloat(&s.Amount, float64(ticks-booked))
	lateccAddFloat(&s.Extra, 1)
	if ticks < lateccTicks.longWait {
		return
	}
	woken.keepIfLongest(lateccLongWait{Wall: ticks, Start: start, Goroutine: gr.ID})
	if gr.Top != 0 {
		if b := &(*lateccActivation)(lateccAt(gr.Top)).Breakdown; lateccSpan(ticks) > b.LongestSpan {
			b.LongestWait, b.LongestSpan = woken.ref(), lateccSpan(ticks)
		}
	}
	// A busy server ends thousands of long waits a second. A few, and the rare ones, tell the policy enough.
	const rare = 256
	if end := start + ticks; (s.Count <= rare || lateccSince(t.lastCredit, end) > lateccTicks.longWait) && lateccModeNow() == lateccModeAuto {
		t.lastCredit = end
		if lateccClassOf(s.Wait) == lateccWaitOther {
			ticks *= lateccWaitWeight
		}
		lateccCreditUntimed(s, lateccNanoseconds(ticks))
	}
}

// lateccWaitsKept counts the waits kept since the process or a window began, in lumps.
var lateccWaitsKept atomic.Uint64

// lateccWaitThreshold is in ticks. It changes so seldom that a waker and its waiter see the same.
var lateccWaitThreshold atomic.Uint64

func (t *lateccThread) raiseWaitThreshold() {
	// So many waits give their sum to 3%.
	const lump, perStep = 64, 1024
	if t.waitsKept++; t.waitsKept%lump != 0 {
		return
	}
	if threshold := min(lateccTicks.slowCall*(1+lateccWaitsKept.Add(lump)/perStep), lateccTicks.longWait); threshold != lateccWaitThreshold.Load() {
		lateccWaitThreshold.Store(threshold)
	}
}
