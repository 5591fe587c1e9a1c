//go:build latecc

package runtime

import "unsafe"

// A Goroutine record is written by whoever has the right to change the g's
// status, just before they do. Much of this file is nosplit because it runs
// within casgstatus, entersyscall and exitsyscall.

// lateccFollowing turns the scheduler's hooks on. It is set once calls are
// timed, and stays set.
var lateccFollowing bool

//go:nosplit
func lateccGoroutineOf(gp *g) *lateccGoroutine {
	return (*lateccGoroutine)(lateccPointer(gp.lateccRecord))
}

// lateccAdopt starts to follow gp, which is running on this thread. It returns
// nil if there is no room.
func lateccAdopt(gp *g, now uint64) *lateccGoroutine {
	if gp.lateccRecord == 0 {
		// Goroutines on two cores would pass a shared line to and fro at every switch.
		ref := lateccAllocate(alignUp(unsafe.Sizeof(lateccGoroutine{}), lateccCacheLine), lateccCacheLine, lateccCoarse)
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
	if t := getg().m.latecc; t != nil && !t.resume(now) {
		t.callWatcher()
	}
	return gr
}

// become accounts for the time in the old state.
//
//go:nosplit
func (gr *lateccGoroutine) become(state lateccState, now uint64) {
	if gr.State < lateccState(lateccWaitKinds) {
		gr.endWait(state, now)
		return
	}
	if gr.State == lateccStateGCWork && gr.Top != 0 {
		top := (*lateccActivation)(lateccAt(gr.Top))
		top.Story.Waits[lateccWaitGC] += lateccSince(gr.Mark, now)
		top.Eventful = 1
	}
	gr.endRun(state, now)
}

//go:nosplit
func (gr *lateccGoroutine) endRun(state lateccState, now uint64) {
	self := &gr.Self
	if gr.Top != 0 {
		self = &(*lateccActivation)(lateccAt(gr.Top)).Self
	}
	*self += lateccSince(gr.Mark, now)
	gr.Mark, gr.State = now, state
}

//go:nosplit
func (gr *lateccGoroutine) endWait(state lateccState, now uint64) uint64 {
	ticks := lateccSince(gr.Mark, now)
	if gr.Top != 0 {
		top := (*lateccActivation)(lateccAt(gr.Top))
		top.Idle += ticks
		top.Story.Waits[gr.State%lateccState(lateccWaitKinds)] += ticks
		top.Eventful = 1
	}
	gr.Mark, gr.State = now, state
	return ticks
}

// lateccStatusChanging runs at the start of casgstatus. System calls have hooks of their own.
//
//go:nosplit
func lateccStatusChanging(gp *g, from, to uint32) {
	switch {
	case to == _Grunning:
		if from != _Gsyscall && from != _Gcopystack {
			lateccResume(gp, 0)
		}
	case to == _Grunnable && from == _Gwaiting:
		lateccWaking(gp)
	case from == _Grunning:
		lateccStopping(gp, to)
	case to == _Gdeadextra:
		lateccPause(gp, lateccStateUntracked)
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
	if gr.State == lateccStateRunning {
		gr.endRun(state, now)
	} else {
		gr.become(state, now)
	}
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
		if lp.record == nil {
			return
		}
		if lp.epoch != lateccEpoch.Load() {
			systemstack(func() { lp.redraw() })
		}
		lp.record.Switches++
	}
	gr := lateccGoroutineOf(gp)
	tracked := gr != nil && gr.State != lateccStateUntracked
	if !tracked && !lateccTiming() {
		return
	}
	if now == 0 {
		now = mp.latecc.timeOfResuming(gr)
	}
	switch {
	case !tracked:
		systemstack(func() { lateccAdopt(gp, now) })
		return
	case gr.State < lateccState(lateccWaitKinds):
		gr.endWait(lateccStateRunning, now)
	default:
		gr.become(lateccStateRunning, now)
	}
	if t := mp.latecc; t != nil && !t.resume(now) {
		t.callWatcher()
	}
}

//go:nosplit
func lateccWaking(gp *g) {
	gr := lateccGoroutineOf(gp)
	if gr == nil || gr.State != lateccState(lateccWaitBlocked) && (gr.State != lateccState(lateccWaitGC) || sched.gcwaiting.Load()) {
		return
	}
	if t := getg().m.latecc; t != nil && t.activity.Load() == lateccThreadRunning {
		t.woke = gp.lateccRecord
	}
	// Outside a timed call, only the waits for locks are of interest.
	if gr.Top == 0 && !gp.waitreason.isMutexWait() {
		gr.State = lateccState(lateccWaitRunnable)
		return
	}
	if ticks := gr.endWait(lateccState(lateccWaitRunnable), lateccNow()); ticks > lateccTicks.longWait {
		systemstack(func() { lateccLongWait(gp, ticks) })
	}
}

// lateccEnteringSyscall runs before the goroutine calls the kernel or C.
//
//go:nosplit
func lateccEnteringSyscall() {
	gp := getg()
	lateccPause(gp, lateccState(lateccWaitSyscall))
	// Also for a goroutine that is not followed: the thread's timer may be running.
	gp.m.latecc.enterSyscall(gp.lateccRecord)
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
