//go:build latecc

package runtime

import "unsafe"

// A Goroutine record is written by whoever has the right to change the g's
// status, just before they do. Much of this file is nosplit because it runs
// within casgstatus, entersyscall and exitsyscall.

//go:nosplit
func lateccGoroutineOf(gp *g) *lateccGoroutine {
	return (*lateccGoroutine)(lateccPointer(gp.lateccRecord))
}

// lateccAdopt starts to follow gp, which is running on this thread. It returns
// nil if there is no room.
func lateccAdopt(gp *g, now uint64) *lateccGoroutine {
	if gp.lateccRecord == 0 {
		ref := lateccAllocate(unsafe.Sizeof(lateccGoroutine{}), lateccRefUnit, lateccCoarse)
		if ref == 0 {
			return nil
		}
		gr := (*lateccGoroutine)(lateccAt(ref))
		gr.State = lateccStateUntracked
		lateccPush(&lateccFile.header.Goroutines, &gr.Next, ref)
		gp.lateccRecord = uintptr(unsafe.Pointer(gr))
	}
	gr := lateccGoroutineOf(gp)
	gr.Mark, gr.State = now, lateccStateRunning
	gr.ID, gr.Labels, gr.Stale = gp.goid, 0, 1
	getg().m.latecc.startRunning(gr, now)
	return gr
}

// become accounts for the time in the old state, and returns its length.
//
//go:nosplit
func (gr *lateccGoroutine) become(state lateccState, now uint64) uint64 {
	ticks, old := lateccSince(gr.Mark, now), gr.State
	gr.Mark, gr.State = now, state
	working := old == lateccStateRunning || old == lateccStateGCWork
	if gr.Top == 0 {
		if working {
			gr.Self += ticks
		}
		return ticks
	}
	top := (*lateccActivation)(lateccAt(gr.Top))
	if working {
		top.Self += ticks
	} else {
		top.Idle += ticks
	}
	if old == lateccStateGCWork {
		old = lateccState(lateccWaitGC)
	}
	if old < lateccState(lateccWaitKinds) {
		top.Story.Waits[old] += ticks
		top.Eventful = 1
	}
	return ticks
}

// lateccStatusChanging runs at the start of casgstatus. System calls have hooks of their own.
//
//go:nosplit
func lateccStatusChanging(gp *g, from, to uint32) {
	switch {
	case from == _Gsyscall && to == _Gdeadextra:
		lateccPause(gp, lateccStateUntracked)
	case from == _Gsyscall || from == _Gcopystack:
	case to == _Grunning:
		lateccResume(gp, 0)
	case from == _Grunning:
		lateccStopping(gp, to)
	case from == _Gwaiting && to == _Grunnable:
		lateccWaking(gp)
	}
}

//go:nosplit
func lateccStopping(gp *g, to uint32) {
	if gp.lateccRecord == 0 {
		return
	}
	switch to {
	case _Grunnable:
		if sched.gcwaiting.Load() {
			lateccPause(gp, lateccState(lateccWaitGC))
		} else {
			lateccPause(gp, lateccState(lateccWaitRunnable))
		}
	case _Gwaiting:
		switch reason := gp.waitreason; {
		case reason.isWaitingForSuspendG():
			// It only says that it waits, so that its stack can be scanned.
			if gr := lateccGoroutineOf(gp); gr.State != lateccStateUntracked {
				gr.become(lateccStateGCWork, lateccNow())
			}
		case reason == waitReasonGCAssistWait || reason == waitReasonWaitForGCCycle || reason == waitReasonGCWeakToStrongWait:
			lateccPause(gp, lateccState(lateccWaitGC))
		default:
			lateccPause(gp, lateccState(lateccWaitBlocked))
		}
	case _Gdead:
		if gp.lateccTimedSP != 0 {
			systemstack(func() { lateccUnwound(gp, ^uintptr(0)) })
		}
		lateccPause(gp, lateccStateUntracked)
	}
}

// lateccPause takes gp off this thread. It returns the time, if it read the clock.
//
//go:nosplit
func lateccPause(gp *g, state lateccState) uint64 {
	gr := lateccGoroutineOf(gp)
	if gr == nil || gr.State == lateccStateUntracked {
		return 0
	}
	if gr.Top == 0 && !lateccTiming() {
		state = lateccStateUntracked
	}
	now := lateccNow()
	gr.become(state, now)
	getg().m.latecc.stopRunning(now)
	return now
}

// lateccResume runs as gp is about to run on this thread, at the time now if
// that is known. The thread has a P, except after a system call.
//
//go:nosplit
func lateccResume(gp *g, now uint64) {
	mp := getg().m
	if mp.p != 0 {
		lp := mp.p.ptr().latecc
		gp.lateccTable = lp.table
		if lp.record == nil {
			return
		}
		if lp.epoch != lateccEpoch.Load() {
			systemstack(func() { lp.redraw() })
		}
		if lateccTiming() {
			lp.record.Switches++
		}
	}
	gr := lateccGoroutineOf(gp)
	tracked := gr != nil && gr.State != lateccStateUntracked
	if !tracked && !lateccTiming() {
		return
	}
	if now == 0 {
		now = lateccNow()
	}
	if tracked {
		gr.become(lateccStateRunning, now)
		mp.latecc.startRunning(gr, now)
	} else {
		systemstack(func() { lateccAdopt(gp, now) })
	}
}

//go:nosplit
func lateccWaking(gp *g) {
	gr := lateccGoroutineOf(gp)
	if gr == nil || gr.State != lateccState(lateccWaitBlocked) && (gr.State != lateccState(lateccWaitGC) || sched.gcwaiting.Load()) {
		return
	}
	// Outside a timed call, only the waits for locks are of interest.
	if gr.Top == 0 && !gp.waitreason.isMutexWait() {
		gr.State = lateccState(lateccWaitRunnable)
		return
	}
	if ticks := gr.become(lateccState(lateccWaitRunnable), lateccNow()); ticks > lateccTicks.longWait {
		systemstack(func() { lateccLongWait(gp, ticks) })
	}
}

// lateccEnteringSyscall runs before the goroutine calls the kernel or C.
//
//go:nosplit
func lateccEnteringSyscall() {
	gp := getg()
	if lateccPause(gp, lateccState(lateccWaitSyscall)) != 0 {
		gp.m.latecc.enterSyscall()
	}
}

// lateccLeavingSyscall runs once the goroutine counts as running again.
//
//go:nosplit
func lateccLeavingSyscall() {
	gp := getg()
	if t := gp.m.latecc; t != nil && t.leaveSyscall() {
		systemstack(func() { t.recordSyscallCPU(gp) })
	}
	lateccResume(gp, 0)
}
