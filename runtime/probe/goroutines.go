//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"
)

// lateccFollowing turns the scheduler's hooks on, since the tick lateccFollowedSince.
var (
	lateccFollowing     bool
	lateccFollowedSince uint64
)

// A lateccState is what a goroutine has been doing since its mark: one of these, or a Wait.
type lateccState uint32

const (
	lateccStateRunning   lateccState = 64 + iota
	lateccStateGCWork                // running, for the collector
	lateccStateIdle                  // one of the runtime's own, with nothing to do
	lateccStateUntracked             // dead, or not yet followed
)

//go:nosplit
func (s lateccState) isWait() bool { return s < lateccState(lateccWaitKinds) }

// A lateccGoroutine belongs to one of the runtime's reusable g structures. It is written by
// whoever has the right to change the g's status: just before it stops running, and just after it starts.
type lateccGoroutine struct {
	_           sys.NotInHeap
	top, bottom *lateccActivation // the innermost open one, and the outermost, open or spare
	// since is where its running time is booked up to, moved on by the length of each wait since.
	since    uint64
	labelsAt uint64 // the position of its labels in the log
	state    lateccState
	bar      uint16 // of the wait under way, or 0; see lottery.go
	// These choose its clock; see coarse.go. coarse is 0 on the real one.
	coarse   uint16
	switches uint32
	patience uint16
	lock     uint16 // a hash of the one that its latest wait is for, or 0
	mark     uint64 // the tick at which state began
	// Of the wait under way: when it became runnable, or 0, and up to where it is booked.
	woken, booked uint64

	countedSince uint64
	born         uint64 // the tick at which it was first followed
	waker        uint64 // who ended the wait, or started it
	wakers       lateccWakers
	creator      lateccPC // the user's call that had a library start it
}

//go:nosplit
func lateccGoroutineOf(gp *g) *lateccGoroutine {
	return (*lateccGoroutine)(lateccPointer(gp.lateccRecord))
}

func lateccEnsureRecord(gp *g) *lateccGoroutine {
	if atomic.Loaduintptr(&gp.lateccRecord) == 0 {
		gr := (*lateccGoroutine)(lateccPersistent(unsafe.Sizeof(lateccGoroutine{})))
		gr.state = lateccStateUntracked
		atomic.Casuintptr(&gp.lateccRecord, 0, uintptr(unsafe.Pointer(gr)))
	}
	return lateccGoroutineOf(gp)
}

// isFollowed is false for a goroutine that no hook has seen since they were last turned on.
func (gr *lateccGoroutine) isFollowed() bool {
	return gr.state != lateccStateUntracked && gr.mark >= lateccFollowedSince
}

func (gr *lateccGoroutine) isRunning() bool {
	return gr.state == lateccStateRunning || gr.state == lateccStateGCWork
}

// lateccRunning returns the record of gp, which runs on this thread, and starts to follow it if need be.
func lateccRunning(gp *g) *lateccGoroutine {
	gr := lateccEnsureRecord(gp)
	if !gr.isRunning() || !gr.isFollowed() {
		now := lateccNow()
		gr.mark, gr.since, gr.state, gr.coarse, gr.waker = now, now, lateccStateRunning, 0, 0
		gp.m.latecc.startRunning(now)
	}
	return gr
}

// takeRunning returns the running time that is not booked yet, which the caller must book.
func (gr *lateccGoroutine) takeRunning(now uint64) uint64 {
	since := gr.since
	// A look may be booking the same time. That is worth a fence only if it is long.
	if now-since >= lateccTicks.ShortSyscall {
		return lateccSince(atomic.Xchg64(&gr.since, now), now)
	}
	gr.since = now
	return now - since
}

// lateccCreated begins a goroutine's wait for its first run, on the system stack of its parent.
//
//go:nowritebarrierrec
func lateccCreated(gp *g) {
	gr := lateccEnsureRecord(gp)
	// Each g is used too seldom to go on the coarse clock soon by itself.
	if parent := getg().m.curg; gr.coarse == 0 && gr.patience == 0 && parent != nil && parent.lateccRecord != 0 && lateccGoroutineOf(parent).coarse != 0 {
		gr.coarse, gr.switches, gr.countedSince = lateccFewestSwitches, 0, gr.now()
	}
	now := gr.now()
	if gr.state, gr.waker = lateccState(lateccWaitRunnable), gp.parentGoid; gr.waker == 0 && mainStarted {
		gr.waker = lateccByTimer
	}
	gr.born, gr.since, gr.mark, gr.woken = now, now, now, now
}

// lateccStatusChanging runs at the start of casgstatus. Starting to run, and
// system calls, have hooks of their own.
//
//go:nowritebarrierrec
func lateccStatusChanging(gp *g, from, to uint32) {
	gr := lateccGoroutineOf(gp)
	switch {
	case to == _Gdead:
		if gr != nil && from == _Grunning {
			gr.end(gp)
		}
	case from == _Grunning && to == _Grunnable && sched.gcwaiting.Load():
		lateccPause(gp, lateccState(lateccWaitGC))
	case from == _Grunning && to == _Grunnable:
		lateccPause(gp, lateccState(lateccWaitRunnable))
	case from == _Grunning && to == _Gwaiting:
		switch state := lateccStateWhile(gp); {
		case state == lateccState(lateccWaitLock):
			lateccPause(gp, state)
			lateccGoroutineOf(gp).lock = uint16(lateccMix(1, uint64(lateccSemaphoreOf(gp)))) | 1
		case state != lateccStateGCWork:
			lateccPause(gp, state)
		case gr != nil && gr.isRunning() && gr.isFollowed():
			now := gr.now()
			getg().m.latecc.checkCore(gp, gr, now)
			gr.mark, gr.state, gr.lock = now, state, 0
		}
	case gr == nil:
	case from == _Gwaiting && to == _Grunnable:
		// One that the collector stopped is held by it until the world restarts.
		if gr.state != lateccState(lateccWaitGC) || !sched.gcwaiting.Load() {
			gr.woken = gr.now()
		}
	case from == _Gwaiting && to == _Grunning && gr.state == lateccStateGCWork:
		gr.endGCWork(gp)
	case to == _Gdeadextra:
		gr.state = lateccStateUntracked
	}
}

// endGCWork counts the work as running, and as a wait of the calls that it held up.
func (gr *lateccGoroutine) endGCWork(gp *g) {
	start := gr.mark
	gr.mark, gr.state = gr.now(), lateccStateRunning
	t := getg().m.latecc
	// Whoever stops the world sleeps until the others have stopped.
	if gp.waitreason != waitReasonGCAssistMarking && gp.waitreason != waitReasonGCWorkerActive {
		t.core.begin(gr.mark)
	}
	end := gr.mark - t.checkCore(gp, gr, gr.mark)
	ticks := lateccSince(start, end)
	if gr.top != nil {
		gr.top.addWait(lateccWaitGC, ticks)
	}
	if ticks >= lateccTicks.ShortSyscall {
		lateccLogStretch(lateccEventWait, lateccWaitGC, gp.goid, 0, start, end, end)
	}
}

// end runs in every mode, since calls may have been timed in an earlier one.
func (gr *lateccGoroutine) end(gp *g) {
	lateccUnwound(gp, ^uintptr(0))
	if lateccFollowing {
		lateccPause(gp, lateccStateUntracked)
	}
	gr.state, gr.labelsAt, gr.born, gr.waker, gr.creator = lateccStateUntracked, 0, 0, 0, lateccGap
}

// lateccPause takes gp off this thread, on the system stack. It returns the time, if it read the clock.
//
//go:nowritebarrierrec
func lateccPause(gp *g, state lateccState) uint64 {
	mp := getg().m
	gr, t := lateccGoroutineOf(gp), mp.latecc
	if gr.pauseInSameTick(t, state, lateccThreadBetween) {
		return 0
	}
	if gr = lateccEnsureRecord(gp); !gr.isFollowed() {
		gr.state, gr.coarse, gr.since = lateccStateRunning, 0, lateccNow()
	} else if !gr.isRunning() {
		return 0
	}
	now := gr.now()
	t.checkCore(gp, gr, now)
	t.stopRunning(now)
	if gr.coarse != 0 && now > gr.mark {
		lateccLogStep(gr, now-gr.mark)
	}
	gr.mark, gr.woken, gr.state, gr.lock = now, 0, state, 0
	if mp.p != 0 && !state.isWait() && gr.top == nil {
		mp.p.ptr().latecc.outside += gr.takeRunning(now)
	}
	if gr.coarse != 0 {
		return 0
	}
	return now
}

// lateccResume runs on the system stack as gp starts to run on this thread, at the
// time now if that is known. The thread has a P, except after a system call.
//
//go:nowritebarrierrec
func lateccResume(gp *g, now uint64) {
	mp, gr := gp.m, lateccEnsureRecord(gp)
	t := mp.latecc
	if pp := mp.p.ptr(); pp != nil && pp.latecc.epoch != lateccEpoch.Load() && pp.latecc.states != nil {
		pp.latecc.restart()
	}
	starts := lateccIsNew(gp) || gr.state == lateccStateUntracked && mp.isextra
	if !gr.isFollowed() && !starts {
		gr.catchUp(gp)
	}
	// A new goroutine takes over the clock of the g's last, which most likely did the same work.
	goesCoarse := false
	if gr.switches++; gr.switches >= max(uint32(gr.coarse), lateccFewestSwitches<<gr.patience) || gr.coarse != 0 && (!gr.inSameTick() || !starts) {
		now, goesCoarse = t.chooseClock(gp, gr)
	} else if now == 0 || gr.coarse != 0 {
		now = gr.now()
	}
	if gr.switches == 1 && gr.coarse == 0 {
		gr.countedSince = now
	}
	switch {
	case !gr.isFollowed():
		gr.start(gp, now)
	case gr.isRunning(): // it was never seen to stop
	case !gr.state.isWait():
		// It was idle, which a timeline would otherwise take for running.
		if gr.since += lateccSince(gr.mark, now); now > gr.mark+lateccTicks.ShortSyscall && gr.coarse == 0 {
			lateccLogStretch(lateccEventStart, lateccWaitRunnable, gp.goid, 0, now, now, now)
		}
	case gp.sched.sp == gp.lateccTimedSP && gr.top != nil:
		t.endWaitBeforeCall(gp, gr, now)
	default:
		t.endWait(gp, gr, now)
	}
	if goesCoarse {
		gr.coarse, lateccCoarseIsUsed = lateccFewestSwitches, true
	}
	gr.mark, gr.state, gr.bar = now, lateccStateRunning, 0
	if t.run(gr, now); gr.lock != 0 {
		t.lockTaken = gr.now()
	}
}

// catchUp gives a goroutine the wait that it has been in since the hooks were turned on.
func (gr *lateccGoroutine) catchUp(gp *g) {
	gr.state, gr.coarse = lateccStateWhile(gp), 0
	if gp.syscallsp != 0 {
		gr.state = lateccState(lateccWaitSyscall)
	} else if !lateccIsParkedAt(gp.sched.pc) {
		gr.state = lateccState(lateccWaitRunnable)
	}
	if gr.mark, gr.since, gr.waker = lateccFollowedSince, lateccFollowedSince, 0; gr.woken < gr.mark {
		gr.woken = 0
	}
}

// start follows a goroutine that was in no queue, such as a coroutine, or whose creation was not seen.
func (gr *lateccGoroutine) start(gp *g, now uint64) {
	if gr.since, gr.born = now, now; gr.coarse == 0 {
		lateccLogStretch(lateccEventStart, lateccWaitRunnable, gp.goid, gr.waker, now, now, now)
	}
	gr.waker = 0
}

func lateccIsNew(gp *g) bool { return gp.sched.pc == gp.startpc }

// lateccEnteringSyscall runs before the goroutine calls the kernel or C. Inlined, it
// would enlarge its caller's frame.
//
//go:nosplit
//go:noinline
//go:nowritebarrierrec
func lateccEnteringSyscall(gp *g) {
	if gp.m.isextra || !lateccGoroutineOf(gp).pauseInSameTick(gp.m.latecc, lateccState(lateccWaitSyscall), lateccThreadSyscall) {
		systemstack(lateccPauseForSyscall)
	}
}

func lateccPauseForSyscall() {
	mp := getg().m
	if mp.isExtraInC {
		lateccPause(mp.curg, lateccStateIdle) // a callback is returning to the thread's own C code
	} else {
		lateccPause(mp.curg, lateccState(lateccWaitSyscall))
	}
	mp.latecc.enterSyscall()
}

func lateccLeavingSyscall() {
	lateccWithinLeavingSyscall.reach()
	lateccResume(getg().m.curg, 0)
}

// lateccMarkingSince and lateccStoppedSince are written by whoever holds worldsema.
var lateccMarkingSince, lateccStoppedSince uint64

// lateccWorldStarts also notes the collector's mark phase, which lies between two stops.
//
//go:nowritebarrierrec
func lateccWorldStarts(reason stwReason) {
	now, text := lateccNow(), reason.String()
	if reason == stwGCSweepTerm {
		lateccMarkingSince = now
	}
	if !lateccSampling() {
		return
	}
	if reason == stwGCMarkTerm && gcphase == _GCoff {
		lateccLogStretch(lateccEventMark, 0, 0, 0, lateccMarkingSince, lateccStoppedSince, lateccStoppedSince)
	}
	if w := lateccReserve(unsafe.Sizeof(lateccStretch{}) + 4 + uintptr(len(text))); w.start != 0 {
		w.stretch(0, 0, lateccStoppedSince, now, now)
		w.text(text)
		w.commit(lateccEventStop, 0)
	}
}
