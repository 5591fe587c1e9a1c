//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// A Goroutine record is written by whoever has the right to change the g's
// status: just before the g stops running, and just after it starts. Much of this
// file is nosplit, since the scheduler runs it at every switch.

// lateccFollowing turns the scheduler's hooks on. It is set once calls are
// timed, and stays set.
var lateccFollowing bool

//go:nosplit
func lateccGoroutineOf(gp *g) *lateccGoroutine {
	return (*lateccGoroutine)(lateccPointer(gp.lateccRecord))
}

// lateccEnsureRecord returns gp's Goroutine, or nil if there is no room.
func lateccEnsureRecord(gp *g) *lateccGoroutine {
	if atomic.Loaduintptr(&gp.lateccRecord) == 0 {
		// Goroutines on two cores would pass a shared line to and fro at every switch.
		ref := lateccAllocate(unsafe.Sizeof(lateccGoroutine{}), lateccCacheLine, lateccCoarse)
		if ref == 0 {
			return nil
		}
		gr := (*lateccGoroutine)(lateccAt(ref))
		gr.State = lateccStateUntracked
		if atomic.Casuintptr(&gp.lateccRecord, 0, uintptr(unsafe.Pointer(gr))) {
			lateccPush(&lateccFile.header.Goroutines, &gr.Next, ref)
		}
	}
	return lateccGoroutineOf(gp)
}

// lateccRunning returns the record of gp, which runs on this thread, and starts
// to follow it if need be. It returns nil if there is no room.
//
//go:nosplit
func lateccRunning(gp *g, now uint64) *lateccGoroutine {
	if gr := lateccGoroutineOf(gp); gr != nil && gr.isRunning() {
		return gr
	}
	return lateccAdopt(gp, now)
}

//go:nosplit
func (gr *lateccGoroutine) isRunning() bool {
	return gr.State == lateccStateRunning || gr.State == lateccStateGCWork
}

func lateccAdopt(gp *g, now uint64) *lateccGoroutine {
	gr := lateccEnsureRecord(gp)
	if gr == nil {
		return nil
	}
	gr.endUnfollowedWait(now)
	gr.Coarse = 0
	gr.begin(gp, now)
	getg().m.latecc.startRunning(now)
	return gr
}

//go:nosplit
func (gr *lateccGoroutine) begin(gp *g, now uint64) {
	gr.Mark, gr.Born, gr.State = now, now, lateccStateRunning
	gr.ID, gr.Labels, gr.Stale = gp.goid, 0, uint32(bool2int(gp.labels != nil))
	if gr.Coarse == 0 {
		systemstack(func() { gr.logStart() })
	}
	gr.WakerID = 0
}

// lateccCreated runs on the system stack of a goroutine's parent.
//
//go:nowritebarrierrec
func lateccCreated(gp *g) {
	if !lateccSampling() {
		return
	}
	if gr := lateccEnsureRecord(gp); gr != nil {
		gr.Woken, gr.WakerID = lateccNow(), uint32(gp.parentGoid)
	}
}

func (gr *lateccGoroutine) logStart() {
	created := gr.Born
	if gr.WakerID != 0 {
		created = gr.Woken
	}
	lateccLog(lateccEvent{Kind: lateccEventStart, Goroutine: uint32(gr.ID), Waker: gr.WakerID}, created, gr.Born)
}

// endRun books the time since a running goroutine's Mark.
//
//go:nosplit
func (gr *lateccGoroutine) endRun(state lateccState, now uint64) {
	ticks := lateccSince(gr.Mark, now)
	if gr.Top == 0 {
		gr.Self += ticks
	} else {
		top := (*lateccActivation)(lateccAt(gr.Top))
		if top.Self += ticks; gr.State == lateccStateGCWork {
			top.Breakdown.Waits[lateccWaitGC] += ticks
			top.Eventful = 1
		}
	}
	gr.Mark, gr.State = now, state
}

// lateccStatusChanging runs at the start of casgstatus. Starting to run, and
// system calls, have hooks of their own.
//
//go:nosplit
//go:nowritebarrierrec
func lateccStatusChanging(gp *g, from, to uint32) {
	gr := lateccGoroutineOf(gp)
	switch {
	case gr == nil:
	case from == _Gwaiting && to == _Grunnable:
		// One that the collector stopped is held by it until the world restarts.
		if gr.State < lateccState(lateccWaitKinds) && (gr.State != lateccState(lateccWaitGC) || !sched.gcwaiting.Load()) {
			gr.Woken = gr.now()
		}
	case from == _Grunning:
		lateccStopping(gp, gr, to)
	case from == _Gwaiting && to == _Grunning:
		if gr.State == lateccStateGCWork {
			start := gr.Mark
			if gr.endRun(lateccStateRunning, gr.now()); gr.Mark-start >= lateccTicks.shortSyscall {
				systemstack(func() {
					lateccLog(lateccEvent{Kind: lateccEventWait, Wait: uint8(lateccWaitGC), Goroutine: uint32(gr.ID)}, start, gr.Mark)
				})
			}
		}
	case to == _Gdeadextra:
		gr.State, gr.Booked = lateccStateUntracked, 0
	}
}

//go:nosplit
func lateccStopping(gp *g, gr *lateccGoroutine, to uint32) {
	switch to {
	case _Grunnable:
		if sched.gcwaiting.Load() {
			lateccPause(gp, lateccState(lateccWaitGC))
		} else {
			lateccPause(gp, lateccState(lateccWaitRunnable))
		}
	case _Gwaiting:
		if state := lateccStateWhile(gp.waitreason); state != lateccStateGCWork {
			lateccPause(gp, state)
		} else if gr.isRunning() {
			gr.endRun(state, gr.now())
		}
	case _Gdead:
		if gp.lateccTimedSP != 0 {
			systemstack(func() { lateccUnwound(gp, ^uintptr(0)) })
		}
		lateccPause(gp, lateccStateUntracked)
	}
}

// lateccStateWhile returns the state of a goroutine that waits for a reason.
//
//go:nosplit
func lateccStateWhile(reason waitReason) lateccState {
	switch reason {
	case waitReasonSyncMutexLock, waitReasonSyncRWMutexLock, waitReasonSyncRWMutexRLock, waitReasonSemacquire:
		return lateccState(lateccWaitLock)
	case waitReasonChanSend, waitReasonChanSendNilChan, waitReasonSynctestChanSend:
		return lateccState(lateccWaitSend)
	case waitReasonChanReceive, waitReasonChanReceiveNilChan, waitReasonSynctestChanReceive:
		return lateccState(lateccWaitReceive)
	case waitReasonSelect, waitReasonSelectNoCases, waitReasonSynctestSelect:
		return lateccState(lateccWaitSelect)
	case waitReasonSleep:
		return lateccState(lateccWaitSleep)
	case waitReasonIOWait:
		return lateccState(lateccWaitNetwork)
	case waitReasonGCAssistWait, waitReasonWaitForGCCycle, waitReasonGCWeakToStrongWait, waitReasonPreempted:
		return lateccState(lateccWaitGC)
	case waitReasonGCSweepWait, waitReasonGCScavengeWait, waitReasonGCWorkerIdle, waitReasonForceGCIdle,
		waitReasonFinalizerWait, waitReasonCleanupWait, waitReasonUpdateGOMAXPROCSIdle, waitReasonTraceReaderBlocked:
		return lateccStateIdle
	}
	// These only say that they wait, so that their stacks can be scanned.
	if reason.isWaitingForSuspendG() || reason == waitReasonDumpingHeap {
		return lateccStateGCWork
	}
	return lateccState(lateccWaitOther)
}

// lateccPause takes gp off this thread. It returns the time, if it read the clock.
//
//go:nosplit
//go:nowritebarrierrec
func lateccPause(gp *g, state lateccState) uint64 {
	gr := lateccGoroutineOf(gp)
	if !lateccFollowing || gr == nil || !gr.isRunning() {
		return 0
	}
	t := getg().m.latecc
	if gr.pauseTimeless(t, state, lateccThreadBetween) {
		return 0
	}
	now := gr.now()
	t.stopRunning(now)
	if gr.Top == 0 && !lateccSampling() {
		state = lateccStateUntracked
	}
	if gr.Stale != 0 || gr.Coarse != 0 {
		t.steppedTo = now
		systemstack(func() { lateccPausingSlowly(gp) })
	}
	gr.endRun(state, now)
	gr.Woken, gr.Booked = 0, 0
	if state < lateccState(lateccWaitKinds) {
		gr.Booked = now
	}
	if gr.Coarse != 0 {
		return 0
	}
	return now
}

func lateccPausingSlowly(gp *g) {
	// Only its own thread may read a goroutine's labels.
	gr := lateccGoroutineOf(gp)
	if gr.Stale != 0 {
		gr.lookUpLabels(gp)
	}
	if step := lateccSince(gr.Mark, getg().m.latecc.steppedTo); gr.Coarse != 0 && step != 0 {
		gr.noteStep(step)
	}
}

// lateccResume runs as gp starts to run on this thread, at the time now if that
// is known. The thread has a P, except after a system call.
//
//go:nosplit
//go:nowritebarrierrec
func lateccResume(gp *g, now uint64) {
	mp, gr := gp.m, lateccGoroutineOf(gp)
	t := mp.latecc
	if mp.p != 0 {
		if lp := &mp.p.ptr().latecc; lp.epoch != lateccEpoch.Load() && lp.ref != 0 {
			systemstack(func() { lp.restart() })
		}
	}
	if gr == nil || gr.State == lateccStateUntracked {
		t.resumeUnfollowed(gp, gr)
		return
	}

	if gr.Switches++; gr.Coarse != 0 || gr.Switches >= lateccFewestSwitches<<gr.Patience {
		systemstack(func() { t.steppedTo = t.chooseClock(gp) })
		now = t.steppedTo
	} else if now == 0 {
		now = lateccNow()
	}
	if gr.Switches == 1 && gr.Coarse == 0 {
		gr.CountedSince = now
	}
	switch {
	case gr.State >= lateccState(lateccWaitKinds):
	case gp.sched.sp == gp.lateccTimedSP && gr.Top != 0:
		t.steppedTo = now
		systemstack(func() { t.endWaitBeforeCall(gp) })
	default:
		t.endWait(gp, gr, now)
	}
	if t.goesCoarse {
		t.goesCoarse, gr.Coarse = false, lateccFewestSwitches
	}
	gr.Mark, gr.State = now, lateccStateRunning
	t.run(gr, now)
}

// resumeUnfollowed runs as a new goroutine starts, or one that count mode has not followed.
//
//go:nosplit
func (t *lateccThread) resumeUnfollowed(gp *g, gr *lateccGoroutine) {
	t.activity = lateccThreadBetween
	switch {
	case !lateccSampling():
		if gr != nil {
			gr.Booked, gr.Coarse, gr.WakerID = 0, 0, 0
		}
	case gr == nil || gr.Booked != 0:
		systemstack(func() { lateccAdopt(gp, lateccNow()) })
	default:
		// It takes over the clock of the g's last goroutine, which most likely did the same work.
		if gr.Switches++; gr.Switches >= max(gr.Coarse, lateccFewestSwitches<<gr.Patience) || gr.Coarse != 0 && !gr.timeless() {
			systemstack(func() { t.chooseClock(gp) })
		}
		now := gr.now()
		if gr.Switches == 1 && gr.Coarse == 0 {
			gr.CountedSince = now
		}
		if t.goesCoarse {
			t.goesCoarse, gr.Coarse = false, lateccFewestSwitches
		}
		gr.begin(gp, now)
		t.run(gr, now)
	}
}

// lateccEnteringSyscall runs before the goroutine calls the kernel or C. Inlined, it
// would enlarge its caller's frame.
//
//go:nosplit
//go:noinline
//go:nowritebarrierrec
func lateccEnteringSyscall(gp *g) {
	if gp.m.isextra || !lateccGoroutineOf(gp).pauseTimeless(gp.m.latecc, lateccState(lateccWaitSyscall), lateccThreadSyscall) {
		systemstack(lateccPauseForSyscall)
	}
}

func lateccPauseForSyscall() {
	mp := getg().m
	gp := mp.curg
	if mp.isExtraInC {
		lateccPause(gp, lateccStateIdle) // a callback is returning to the thread's own C code
	} else {
		lateccPause(gp, lateccState(lateccWaitSyscall))
	}
	mp.latecc.enterSyscall()
}

//go:nowritebarrierrec
func lateccLeavingSyscall() { lateccResume(getg().m.curg, 0) }
