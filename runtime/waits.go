//go:build latecc

package runtime

import "internal/runtime/atomic"

// A wait has two parts: until the goroutine is woken, and from then until it runs.
// Both are recorded when it runs again, by the thread that then owns its stack.
//
// A part that is as long as the thread's threshold is always kept. A shorter one is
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
	keepFirst, keepQueued := t.random.below(t.waitThreshold) < first, t.random.below(t.waitThreshold) < queued
	if keepFirst || keepQueued || t.syscallCPU != 0 || first+queued >= lateccTicks.parked {
		t.ended = lateccEndedWait{first, queued, keepFirst, keepQueued}
		systemstack(func() { getg().m.latecc.recordWait(gp) })
		return
	}
	gr.Booked = 0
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
	first, queued         uint64
	keepFirst, keepQueued bool
}

func (t *lateccThread) recordWait(gp *g) {
	gr, w := lateccGoroutineOf(gp), t.ended
	lateccBeforeEndingWait.reach()
	// A looker may have booked the start of the wait, and then all of it counts as it is.
	booked := min(lateccSince(gr.Mark, atomic.Xchg64(&gr.Booked, 0)), w.first+w.queued)
	threshold := t.waitThreshold
	if booked != 0 {
		w.keepFirst, w.keepQueued, threshold = true, w.queued != 0, 0
	}
	syscallCPU := atomic.Xchgint64(&t.syscallCPU, 0)
	if !w.keepFirst && !w.keepQueued && syscallCPU == 0 {
		return
	}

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
	if w.keepFirst {
		t.keepWait(gr, lateccSampleOf(gr, kind, wait, &stack, 0), gr.Mark, w.first, min(booked, w.first), threshold)
	}
	if w.keepQueued {
		t.keepWait(gr, lateccSampleOf(gr, lateccSampleWait, lateccWaitRunnable, &stack, 0), gr.Mark+w.first, w.queued, lateccSince(w.first, booked), threshold)
	}
	t.raiseWaitThreshold()
}

// keepWait adds one part of a wait, less what is already booked, to a sample that may be nil.
func (t *lateccThread) keepWait(gr *lateccGoroutine, s *lateccSample, start, ticks, booked, threshold uint64) {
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
	s.keepIfLongest(lateccLongWait{Wall: ticks, Start: start, Goroutine: gr.ID})
	if gr.Top != 0 {
		if b := &(*lateccActivation)(lateccAt(gr.Top)).Breakdown; lateccSpan(ticks) > b.LongestSpan {
			b.LongestWait, b.LongestSpan = s.ref(), lateccSpan(ticks)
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

func (t *lateccThread) raiseWaitThreshold() {
	const lump = 64
	if t.waitsKept++; t.waitsKept%lump == 0 {
		lateccWaitsKept.Add(lump)
	}
	t.setWaitThreshold()
}

func (t *lateccThread) setWaitThreshold() {
	// So many waits give their sum to 3%.
	const perStep = 1024
	t.waitThreshold = min(lateccTicks.slowCall*(1+lateccWaitsKept.Load()/perStep), lateccTicks.longWait)
}
