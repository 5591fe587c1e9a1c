//go:build latecc

package runtime

import "unsafe"

// This file is every change to Go's own source. The wrapper copies the
// inside of each declaration to the place that its directive names:
//
//	//latecc:fields STRUCT
//	//latecc:hook FUNCTION start
//	//latecc:hook FUNCTION end
//	//latecc:hook FUNCTION before STATEMENT
//	//latecc:hook FUNCTION within STATEMENT
//
// Fields go at the end of their struct, since libraries and eBPF tools read Go's by offset.
//
// STATEMENT is how exactly one top-level statement of the function begins, or for
// within, one at any depth; the hook goes before it. FUNCTION is the runtime's, or
// a method written as PACKAGE.TYPE.NAME. NAME* is every function whose name starts so.
// Parameters stand for the variables in scope there, so that hooks type-check.

//latecc:fields g
type _ struct {
	lateccTable   uintptr // the lateccP.table of the P that it runs on
	lateccTimedSP uintptr // the entry SP of the innermost timed call, or 0
	lateccRecord  uintptr // its lateccGoroutine, or 0
}

//latecc:fields m
type _ struct {
	latecc        *lateccThread
	lateccSegment uintptr // what C code last set the base of GS to, or 0
}

//latecc:fields p
type _ struct {
	latecc lateccP
}

//latecc:fields mcache
type _ struct {
	latecc lateccAllocator
}

//latecc:hook schedinit before gcinit()
func _() { lateccInit() }

//latecc:hook main before runtimeInitTime = nanotime()
func _() { lateccMainStarted() }

//latecc:hook main before if isarchive || islibrary {
func _() { lateccInitialised = true }

//latecc:hook malg before return newg
func _(newg *g) { newg.lateccTable = lateccSpareTable }

//latecc:hook wirep before pp.status = _Prunning
func _(pp *p) { lateccWired(pp) }

//latecc:hook minit end
func _() { lateccThreadStarted() }

//latecc:hook unminit start
func _() { lateccThreadEnding() }

// A negative ns, which is for ever, becomes centuries.
//
//latecc:hook futexsleep start
func _(addr *uint32, val uint32, ns int64) {
	if lateccThreadSleeping() {
		var timeout timespec
		timeout.setNsec(ns & (1<<62 - 1))
		futex(unsafe.Pointer(addr), _FUTEX_WAIT_PRIVATE, val, &timeout, nil, 0)
		lateccThreadAwake()
		return
	}
}

//latecc:hook netpoll before var events
func _(delay int64) {
	if delay != 0 {
		getg().m.latecc.disarmForSleep()
	}
}

// A program's nosplit chain can end in a system call. So the hooks on that path use
// the system stack, and leave the chain all the room that it has in a plain build.
//
//latecc:hook casgstatus start
func _(gp *g, oldval, newval uint32) {
	if (lateccFollowing || newval == _Gdead && gp.lateccRecord != 0) && oldval != _Grunnable && newval != _Gsyscall && (oldval != _Gsyscall || newval == _Gdeadextra) {
		if self := getg(); self == self.m.g0 {
			lateccStatusChanging(gp, oldval, newval)
		} else {
			systemstack(func() { lateccStatusChanging(gp, oldval, newval) })
		}
	}
}

//latecc:hook ready before runqput(
func _(gp *g) {
	if gr := lateccGoroutineOf(gp); lateccFollowing && gr != nil && gr.woken > gr.mark && gr.state.isWait() {
		lateccWaking(gr)
	}
}

//latecc:hook runtime.semaRoot.dequeue before if t := s.waitlink
func _(s *sudog, addr *uint32) {
	if lateccFollowing {
		systemstack(func() { lateccUnlocking(s, addr) })
	}
}

//latecc:hook newproc1 before releasem(mp)
func _(newg, callergp *g, parked bool) {
	if lateccModeNow() != lateccModeOff {
		lateccNoteCreator(newg, callergp)
	}
	if lateccFollowing && !parked {
		lateccCreated(newg)
	}
}

// A timer without a channel has no use for its seq, which it passes to its function.
//
//latecc:hook newTimer before t.init = true
func _(t *timeTimer, c *hchan) {
	if gp := getg(); c == nil && lateccModeNow() != lateccModeOff {
		systemstack(func() { t.seq = uintptr(lateccUsersCall(gp)) })
	}
}

//latecc:hook runtime.timer.unlockAndRun before f(arg, seq, delay)
func _(seq uintptr) {
	if thread := getg().m.latecc; thread != nil {
		thread.timerCreator = lateccPC(seq)
	}
}

//latecc:hook stopTheWorldWithSema start
func _() { lateccStoppedSince = lateccNow() }

//latecc:hook startTheWorldWithSema before wakep()
func _(w worldStop) { lateccWorldStarts(w.reason) }

// A thread's g0 always has the table of its P.
//
//latecc:hook execute before gogo(
func _(gp *g, mp *m) {
	gp.lateccTable = mp.g0.lateccTable
	if lateccFollowing && !lateccGoroutineOf(gp).resumeInSameTick(gp.m.latecc) {
		lateccResume(gp, 0)
	}
}

//latecc:hook preemptPark before casGToPreemptScan(
func _(gp *g) {
	if lateccFollowing {
		lateccPause(gp, lateccState(lateccWaitGC))
	}
}

// iter.Pull passes the thread from one goroutine to another without the scheduler.
//
//latecc:hook coroswitch_m before if exit {
func _(gp *g, c *coro, exit bool) {
	var lateccSwitchedAt uint64
	lateccWakerID := gp.goid // gp is nil further down, if it ends here
	if lateccFollowing && (exit || !lateccGoroutineOf(gp).pauseInSameTick(gp.m.latecc, lateccState(lateccWaitCoroutine), lateccThreadBetween)) {
		lateccSwitchedAt = lateccHandOver(gp, lateccGoroutineOf(c.gp.ptr()), exit)
	}
	_, _ = lateccSwitchedAt, lateccWakerID
}

//latecc:hook coroswitch_m before gogo(
func _(gnext *g, mp *m, lateccSwitchedAt, lateccWakerID uint64) {
	gnext.lateccTable = mp.g0.lateccTable
	if lateccFollowing && !lateccGoroutineOf(gnext).resumeInSameTick(mp.latecc) {
		lateccEnsureRecord(gnext).waker = lateccWakerID
		lateccResume(gnext, lateccSwitchedAt)
	}
}

//latecc:hook reentersyscall before gp.throwsplit = true
//latecc:hook entersyscallblock before gp.throwsplit = true
func _(gp *g) {
	if lateccFollowing {
		lateccEnteringSyscall(gp)
	}
}

//latecc:hook exitsyscall before oldp := gp.m.oldp.ptr()
func _(gp *g) {
	if lateccFollowing && !lateccGoroutineOf(gp).resumeInSameTick(gp.m.latecc) {
		systemstack(lateccLeavingSyscall)
	}
}

// Go's heap dump crashes on a goroutine that is leaving a system call, and the hook above makes that take longer.
//
//latecc:hook dumpgs within dumpgoroutine(gp)
func _(gp *g) {
	if gp.syscallsp != 0 {
		dumpgoroutine(gp)
		return
	}
}

//latecc:hook cgocall before errno := asmcgocall(
//latecc:hook cgocallbackg end
func _() {
	if mp := getg().m; mp.lateccSegment != 0 {
		lateccSetSegment(mp.lateccSegment)
	}
}

//latecc:hook cgocall before mp.incgo = false
//latecc:hook cgocallbackg before exitsyscall()
func _() {
	if lateccUsesSegment && (!lateccSegmentInstructions || lateccReadGS() != getg().lateccTable || getg().m.lateccSegment != 0) {
		lateccLeftC(getg().m)
	}
}

//latecc:hook cgocallbackg before cgocallbackg1(
func _(gp *g) {
	if gp.m.isextra && gp.m.ncgo == 0 && lateccFollowing {
		gp.m.latecc.callbackStarting()
	}
}

//latecc:hook cgocallbackg before gp.m.incgo = true
func _(gp *g) {
	if gp.m.isextra && gp.m.ncgo == 0 && lateccFollowing {
		gp.m.latecc.callbackEnding()
	}
}

//latecc:hook copystack before gp.stktopsp += adjinfo.delta
func _(gp *g, adjinfo adjustinfo) {
	if gp.lateccTimedSP != 0 {
		gp.lateccTimedSP += adjinfo.delta
	}
}

//latecc:hook newstack before if newsize > maxstacksize
func _(gp *g, newsize uintptr) {
	if newsize > maxstacksize && gp.lateccTimedSP != 0 && GOARCH == "amd64" && lateccExtendStack(gp) {
		gogo(&gp.sched)
	}
}

//latecc:hook stackalloc start
func _(n uint32) { n = uint32(lateccWholeStack(uintptr(n))); _ = n }

//latecc:hook stackfree start
func _(stk stack) { stk.lo = stk.hi - lateccWholeStack(stk.hi-stk.lo) }

//latecc:hook recovery before gp.sched.sp = sp
func _(gp *g, sp, gotoPc uintptr) {
	lateccRecovering(gp, sp, gotoPc)
	lateccUnwound(gp, sp)
}

//latecc:hook Goexit before goexit1()
func _() { lateccGoexiting() }

//latecc:hook sigtrampgo start
func _(sig uint32, info *siginfo, ctx unsafe.Pointer) {
	if lateccSurviveFault(sig, info, ctx) || lateccCThreadSignalled(sig, info, ctx) {
		return
	}
}

//latecc:hook sighandler before if sig == _SIGPROF {
func _(sig uint32, info *siginfo, ctxt unsafe.Pointer, gp *g, delayedSignal bool) {
	if lateccSignalled(sig, info, ctxt, gp, delayedSignal) {
		return
	}
}

// In Go's block and mutex profiles and its trace, timing frames would show, or use up a stack's depth.
//
//latecc:hook fpTracebackPartialExpand within pc := *(*uintptr)(
//latecc:hook fpTracebackPCs within pcBuf[i] =
func _(fp unsafe.Pointer) {
	fp = lateccPastTimingFrames(fp)
	_ = fp
}

// Other tracebacks leave out all wrappers. Crash monitors parse this one.
//
//latecc:hook traceback2 within lastN = 0
func _(u *unwinder) { lateccUnwindTimingFrames(u) }

//latecc:hook mallocgcTiny* before if off+
func _(c *mcache, off, size uintptr) {
	if c.latecc.untilTiny--; c.latecc.untilTiny <= 0 || c.latecc.rate != MemProfileRate {
		c.latecc.tinyDue(c, off, size)
	}
}

//latecc:hook profilealloc before c.memProfRate =
func _(c *mcache, x unsafe.Pointer, size uintptr) {
	if c.latecc.opening != 0 && !c.latecc.blockOpened(c, x) {
		return
	}
	c.latecc.noteSample(c, size)
}

//latecc:hook mProf_Malloc start
func _(p unsafe.Pointer, size uintptr) {
	if lateccAllocationSampled(p, size) {
		return
	}
}

//latecc:hook freeSpecial start
func _(s *special) {
	if s.kind == lateccSpecialKind {
		lateccFreed(s)
		return
	}
}

//latecc:hook gcSweep before sweep.centralIndex.clear()
func _() { lateccMarked() }

//latecc:hook GC end
func _() { lateccNoteSwept() }

//latecc:hook sysmon within if t := (gcTrigger{kind: gcTriggerTime
func _() {
	lateccAdvanceCoarse()
	lateccWakeCollector()
}

//latecc:hook forcegchelper within gcStart(
func _() { lateccCollectIfDue() }

//latecc:hook runtime_setProfLabel start
func _(labels unsafe.Pointer) {
	if gp := getg(); gp.lateccRecord != 0 && gp.labels != labels {
		systemstack(func() { lateccLabelsChanging(gp, labels) })
	}
}

//latecc:hook main before if raceenabled {
//latecc:hook os_beforeExit within racefini()
//latecc:hook syscall_Exit start
func _() {
	lateccStopAll(false)
	lateccEnds(lateccEndingExit)
}

//latecc:hook dopanic_m before printDebugLog()
func _() { lateccStopAll(false) }

//latecc:hook startpanic_m start
func _() { lateccEnds(lateccEndingCrash) }

// Not in dieFromSignal, which also runs on a signal stack with another g.
//
//latecc:hook sighandler before if flags&_SigKill != 0 {
func _(flags int32) {
	if flags&_SigKill != 0 {
		lateccStopAll(true)
		lateccEnds(lateccEndingSignal)
	}
}

//latecc:hook sigpipe before dieFromSignal(
func _() { lateccEnds(lateccEndingSignal) }

//latecc:hook syscall_runtime_BeforeExec start
func _() { lateccEnds(lateccEndingExec) }

//latecc:hook syscall_runtime_AfterExec start
func _() { lateccGoesOn() }

//latecc:hook testing.B.runN before b.ResetTimer()
func _(b *lateccTestingB) { lateccRoundBegins(&b.N, b.name) }

//latecc:hook testing.B.ResetTimer start
func _(b *lateccTestingB) { lateccTimerResets(&b.N) }

//latecc:hook testing.B.ResetTimer within b.start =
//latecc:hook testing.B.StartTimer within b.start =
func _(b *lateccTestingB) { lateccTimerSwitches(&b.N, true) }

//latecc:hook testing.B.StopTimer within runtime.ReadMemStats(
func _(b *lateccTestingB) { lateccTimerSwitches(&b.N, false) }

//latecc:hook testing.B.launch end
func _(b *lateccTestingB) {
	if !b.failed {
		lateccBenchmarkEnds(&b.N, b.name, b.importPath, int64(b.duration), b.netAllocs, b.netBytes)
	}
}
