//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// lateccSignalled runs early in the signal handler. It reports whether the
// signal was latecc's and nothing else, which the program must never see.
//
// Samples share SIGURG with preemption: it is always handled, never fatal, and
// debuggers pass it on. The kernel drops a preemption while a sample is pending,
// so a sample does its work too. A delayed signal, under C's thread sanitizer,
// has registers that no longer match the stack, and is good for neither.
//
//go:nowritebarrierrec
func lateccSignalled(sig uint32, info *siginfo, ctxt unsafe.Pointer, gp *g, delayed bool) bool {
	mp, c := getg().m, &sigctxt{info, ctxt}
	timer := (*lateccSignalInfo)(unsafe.Pointer(info))
	mark := timer.sampleMark()
	if sig != sigPreempt || mark == 0 {
		return false
	}
	switch t := mp.latecc; {
	case t == nil || mark == lateccCThreadSample: // a callback has its own samples
	case delayed || lateccModeNow() == lateccModeOff:
		t.armed = t.armed && mark != lateccWallSample
	case mark == lateccCPUSample && t.armed && t.activity == lateccThreadRunning:
		// This time is the wall timer's to sample, unless its signal was dropped: by
		// Go, at the start of a callback from C, or by a sandbox.
		if lateccSince(t.due, lateccNow()) > lateccTicks.longWait {
			t.rearm()
		}
		t.idleSignals++
	default:
		t.takeSample(mark, 1+int64(timer.overruns), gp, c)
	}
	if mp.signalPending.Load() != 0 && debug.asyncpreemptoff == 0 && !delayed {
		doSigPreempt(gp, c)
	}
	return true
}

// lateccSamplesTaken counts the samples since the process or a window began.
var lateccSamplesTaken atomic.Int64

// lateccSampleCost is the mean cost of a signal so far, in ns.
var lateccSampleCost atomic.Int64

// lateccSampleInterval returns the mean CPU between two samples, in ns.
func lateccSampleInterval() int64 {
	return lateccIntervalAfter(lateccSamplesTaken.Load(), lateccSampleCost.Load())
}

func (t *lateccThread) takeSample(mark uintptr, periods int64, gp *g, c *sigctxt) {
	start := lateccNow()
	lateccAllowBusErrors()
	lateccAdvanceCoarse()
	offCPU, running := t.readCPU(), t.activity == lateccThreadRunning
	var weight int64
	switch {
	case t.calibrating:
		t.calibrationTicks = lateccSince(start, lateccNow()) + 1
		return
	case mark == lateccCPUSample:
		weight = max(t.unsampledCPU, 0)
		if t.unsampledCPU -= weight; getg().m.isextra {
			// Go hides the signals that reach a thread of C's in its own code.
			weight = periods * t.cpuPeriod
		}
	// One that fell due while the thread was off the CPU stands for no CPU.
	case running && t.armed && (offCPU == 0 || lateccNanoseconds(lateccSince(t.due, start)) < lateccShortestPreemption):
		weight = t.wallPeriod
	}
	if weight+offCPU > 0 && lateccSampling() {
		t.recordCPU(gp, c, weight, offCPU)
		lateccSamplesTaken.Add(1)
		lateccEarn(weight)
		if lateccCThreads != nil && getg().m.isextra {
			t.callbackSampled(weight)
		}
	}

	wasArmed, late := t.armed, uint64(0)
	if mark == lateccWallSample && offCPU == 0 {
		late = lateccSince(t.due, start)
	}
	t.armed = t.armed && mark != lateccWallSample
	switch {
	case !running || !lateccSampling():
	case mark == lateccWallSample && wasArmed && weight != 0:
		t.rearm()
	case !t.armed && (t.credit > 0 || wasArmed):
		t.arm()
	}
	t.setCPUTimer()
	t.bookSignal(late, lateccSince(start, lateccNow()))
}

// bookSignal records what a signal cost beyond the calibrated delivery. The thread
// stands still from the moment its wall timer is due, and in a virtual machine
// that interrupt takes several times as long as the rest.
func (t *lateccThread) bookSignal(late, handler uint64) {
	costs := &lateccFile.header.Costs
	delivery := atomic.Load64(&costs.Signal) / lateccCostScale
	ticks := min(lateccSince(delivery, late)+handler, lateccTicks.longestHandler) + uint64(t.idleSignals)*delivery
	t.idleSignals = 0
	lateccSampleCost.Store(lateccNanoseconds(delivery + atomic.Xadd64(&costs.HandlerTicks, int64(ticks))/atomic.Xadd64(&costs.Signals, 1)))
}

func (gr *lateccGoroutine) logSample(s *lateccSample, now, ticks uint64) {
	lateccLog(lateccEvent{Kind: lateccEventSample, Goroutine: uint32(gr.ID), Place: s.ref()}, now-ticks, now)
}

// recordCPU gives weight ns of CPU to what the thread was doing.
func (t *lateccThread) recordCPU(gp *g, c *sigctxt, weight, offCPU int64) {
	mp := getg().m
	var gr *lateccGoroutine
	if mp.curg != nil {
		gr = lateccGoroutineOf(mp.curg)
	}
	var stack lateccStack
	switch {
	case t.activity == lateccThreadSyscall && gr != nil && gr.State == lateccState(lateccWaitSyscall):
		if mp.curg.syscallsp == 0 || lateccSince(gr.Mark, lateccNow()) < lateccTicks.shortSyscall {
			t.syscallCPU += weight
			return
		}
		stack.captureStopped(mp.curg, lateccWaitSyscall)
		lateccSampleOf(gr, lateccSampleSyscall, lateccWaitSyscall, &stack, 0).addCPU(weight, 0)

	case (t.activity == lateccThreadRunning || t.activity == lateccThreadCoarse) && gr != nil && gr.isRunning():
		kind, wait := lateccSampleSlowProbe, lateccNoWait
		if mp.p != 0 && mp.p.ptr().latecc.measuring {
			weight = 0 // the slow path books that time itself
		} else if kind = stack.capture(mp, gp, c, mp.curg); gr.State == lateccStateGCWork {
			wait = lateccWaitGC
		}
		if gr.Stale != 0 {
			gr.lookUpLabels(mp.curg)
		}
		s := lateccSampleOf(gr, kind, wait, &stack, 0)
		if s.addCPU(weight, offCPU); s != nil && lateccModeNow() == lateccModeAuto {
			lateccCreditUntimed(s, weight)
		}
		if s != nil && (kind == lateccSampleCode || kind == lateccSampleFastProbe) {
			gr.logSample(s, lateccNow(), uint64(float64(weight+offCPU)/lateccTicks.nanoseconds))
		}

	case weight > 0:
		kind := lateccSampleScheduler
		if own := stack.capture(mp, gp, c, nil); own == lateccSampleHook || own == lateccSampleSlowProbe {
			kind = lateccSampleSchedulerHook
		}
		lateccSampleOf(nil, kind, lateccNoWait, &stack, 0).addCPU(weight, 0)
	}
}
