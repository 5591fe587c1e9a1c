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
	case t == nil || mark == lateccCThreadMark: // a callback has its own samples
	case delayed || lateccModeNow() == lateccModeOff:
		t.armed = t.armed && mark != lateccWallMark
	case mark == lateccCPUMark && t.armed && (t.activity == lateccThreadRunning || t.activity == lateccThreadAsleep):
		// This time is the wall timer's to sample, unless its signal was dropped: by
		// Go, at the start of a callback from C, or by a sandbox.
		if lateccSince(t.due, lateccNow()) > lateccTicks.LongWait {
			t.rearm()
		}
		t.cost += lateccDeliveryTicks
	default:
		t.takeSample(mark, 1+int64(timer.overruns), gp, c)
		lateccSupply.bySample.ringIfDue()
	}
	if mp.signalPending.Load() != 0 && debug.asyncpreemptoff == 0 && !delayed {
		doSigPreempt(gp, c)
	}
	return true
}

// lateccDeliveryTicks is what the kernel takes to set a timer, fire it, deliver its signal and return.
var lateccDeliveryTicks uint64

func (t *lateccThread) takeSample(mark uintptr, periods int64, gp *g, c *sigctxt) {
	mp, start := getg().m, lateccNow()
	lateccAllowBusErrors()
	lateccAdvanceCoarse()
	asleep := t.wake()
	// While the hooks were off, the thread may have gone anywhere.
	if t.activity == lateccThreadRunning && (!lateccSampling() || mp.curg == nil || mp.curg.syscallsp != 0 && mp.incgo) {
		t.activity = lateccThreadBetween
	}
	e := lateccCPUSample{Wait: lateccNoWait, End: start, OffCPU: t.readCPU()}
	running := t.activity == lateccThreadRunning
	switch {
	case t.calibrating:
		t.cost = lateccSince(start, lateccNow()) + 1
		return
	case mark == lateccCPUMark:
		e.Weight = max(t.unsampledCPU, 0)
		if t.unsampledCPU -= e.Weight; mp.isextra {
			// Go hides the signals that reach a thread of C's in its own code.
			e.Weight = periods * t.cpuPeriod
		}
	case asleep:
		e.Weight, e.OffCPU, t.sleeps = t.sleeps.cpu, e.OffCPU+t.sleeps.offCPU, lateccSleeps{}
	// One that fell due while the thread was off the CPU stands for no CPU.
	case running && t.armed && (e.OffCPU == 0 || lateccNanoseconds(lateccSince(t.due, start)) < lateccShortestPreemption):
		e.Weight = t.wallPeriod
	}
	late := uint64(0)
	if mark == lateccWallMark && e.OffCPU == 0 {
		late = lateccSince(t.due, start)
	}
	e.OffCPU = t.edge.exchange(e.OffCPU)
	weight, wasArmed := e.Weight, t.armed
	if t.signals = min(t.signals+1, 1<<16-1); e.Weight+e.OffCPU > 0 && lateccSampling() && !t.folding {
		e.Signals, e.Cost, e.Weight = uint16(t.signals), uint32(min(t.cost, 1<<32-1)), e.Weight+t.unlogged
		if t.unlogged = e.Weight; t.logCPU(&e, gp, c) {
			t.signals, t.cost, t.unlogged, t.chargedCPU, t.chargedAt = 0, 0, 0, t.cpu, start
		}
		if lateccCThreads != nil && mp.isextra {
			t.callbackSampled(weight)
		}
	}
	t.armed = t.armed && mark != lateccWallMark
	switch {
	case !running:
	case mark == lateccWallMark && wasArmed && weight != 0:
		t.rearm()
	case !t.armed && (t.credit > 0 || wasArmed):
		t.arm()
	}
	if t.setCPUTimer(); asleep && running {
		t.fallAsleep()
	}
	// The thread stands still from the moment its wall timer is due, and in a virtual machine that
	// interrupt takes several times as long as the rest. What takes far longer has lost the CPU on the way.
	t.cost += min(lateccSince(lateccDeliveryTicks, late)+lateccSince(start, lateccNow()), lateccTicks.LongWait/10)
}

// logCPU gives a sample to what the thread was doing, and reports whether there was room.
func (t *lateccThread) logCPU(e *lateccCPUSample, gp *g, c *sigctxt) bool {
	mp := getg().m
	var gr *lateccGoroutine
	if mp.curg != nil {
		gr, e.Goroutine = lateccGoroutineOf(mp.curg), mp.curg.goid
	}
	var at lateccSpot
	var kind lateccSampleKind
	switch {
	case t.activity == lateccThreadSyscall && gr != nil && gr.state == lateccState(lateccWaitSyscall):
		kind, e.Wait, e.OffCPU = lateccSampleSyscall, lateccWaitSyscall, 0
		if mp.curg.syscallsp == 0 || lateccSince(gr.mark, e.End) < lateccTicks.ShortSyscall {
			// The call's end will tell whether it is short.
			t.syscallCPU, e.Weight, t.unlogged = t.syscallCPU+e.Weight, 0, 0
			break
		}
		at.stack.captureStopped(mp.curg, lateccWaitSyscall)
		at.within(mp.curg, gr)
	case (t.activity == lateccThreadRunning || t.activity == lateccThreadCoarse) && gr != nil && gr.isRunning():
		if kind = at.stack.capture(mp, gp, c, mp.curg); gr.state == lateccStateGCWork {
			e.Wait = lateccWaitGC
		}
		if kind == lateccSampleCode || kind == lateccSampleFastProbe {
			at.within(mp.curg, gr)
			if t.isCoreCheckDue(gr, e.End) {
				t.core.logLost(mp.curg, gr, e.End, t.cpu)
			}
			// A kill then loses no more of its running than of its samples.
			if now := min(e.End, gr.now()); gr.isFollowed() && now-gr.since < 1<<32 {
				e.Ran = uint32(gr.takeRunning(now))
			}
		} else if gr.top != nil {
			at.function = gr.top.function
		}
	default:
		kind, e.OffCPU = lateccSampleScheduler, 0
		if own := at.stack.capture(mp, gp, c, nil); own == lateccSampleHook || own == lateccSampleSlowProbe {
			kind = lateccSampleSchedulerHook
		}
	}
	micros := func(ns int64) uint32 { return uint32(min(max(ns, 0)/1e3, 1<<32-1)) }
	logged := lateccLogSample(e, kind, &at, lateccCharge{CPU: micros(t.cpu - t.chargedCPU), Wall: micros(lateccNanoseconds(lateccSince(t.chargedAt, e.End)))})
	if !logged && e.Ran != 0 {
		atomic.Xadd64(&gr.since, -int64(e.Ran))
	}
	return logged
}

func lateccLogSample(e *lateccCPUSample, kind lateccSampleKind, at *lateccSpot, charge lateccCharge) bool {
	w := lateccReserve(unsafe.Sizeof(*e) + at.size() + unsafe.Sizeof(charge))
	if w.start != 0 {
		*(*lateccCPUSample)(w.next(unsafe.Sizeof(*e))) = *e
		w.spot(at)
		*(*lateccCharge)(w.next(unsafe.Sizeof(charge))) = charge
		w.commit(lateccEventSample, uint8(kind))
	}
	return w.start != 0
}
