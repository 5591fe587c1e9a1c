//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"
)

// A lateccThread is the sampler's view of one thread.
//
// A signal to a thread in a system call or in C could give it EINTR, so none is
// sent. A thread that makes no such calls samples itself with a timer, which is
// cheapest. Its first call stops the timer and hands it to the watcher, which
// signals it while it runs Go code and reads its CPU clock while it does not.
type lateccThread struct {
	_ sys.NotInHeap

	tid      atomic.Int32 // 0 while the record is free
	activity atomic.Uint32
	// aim is the watcher's half of a handshake with activity: each side writes
	// its own word before it reads the other's.
	aim       atomic.Uint32
	selfTimed atomic.Bool
	m         muintptr
	goroutine uintptr // the Goroutine record, if any, during a system call
	// watched is the tick at which the watcher last accounted for the system
	// call under way, or 0. Whoever swaps it out owns watchedCPU.
	watched    atomic.Uint64
	watchedCPU int64
	watchedFor uint64 // the ticks that this observation stands for
	skipTicks  uint32 // how long the watcher ignores a call that uses no CPU
	skipLeft   uint32

	// The rest is the thread's own, and its signal handler's.
	timer            int32
	hasTimer         bool
	madeSyscall      bool // since the last sample
	calibrating      bool
	calibrationTicks uint64
	runningSince     uint64
	runningTicks     uint64 // since the last sample
	cpuAtSample      int64
	pausedAt         uint64
	woke             uintptr // the Goroutine that the running one last woke
	handoffs         uint32
	handoffTicks     uint64 // the usual time from pausing one goroutine to resuming the one it woke

	_ [lateccCacheLine]byte
}

// lateccThread.activity.
const (
	lateccThreadBetween = iota // in the scheduler, or asleep
	lateccThreadRunning
	lateccThreadSyscall
)

// lateccThread.aim.
const (
	lateccAimNone = iota
	lateccAimTaking
	lateccAimSent
)

var lateccThreads struct {
	all   *[1 << 15]lateccThread // threads beyond these are not sampled
	count atomic.Uint32
}

// lateccThreadStarted runs on a thread that is about to run Go code.
//
// It is nosplit because needm calls it on a stack of unknown size.
//
//go:nosplit
func lateccThreadStarted() {
	if lateccModeNow() == lateccModeOff {
		return
	}
	mp := getg().m
	for i := range lateccThreads.all {
		t := &lateccThreads.all[i]
		if t.tid.Load() != 0 || !t.tid.CompareAndSwap(0, int32(gettid())) {
			continue
		}
		t.m.set(mp)
		t.runningTicks, t.cpuAtSample = 0, 0
		mp.latecc = t
		for n := lateccThreads.count.Load(); n <= uint32(i) && !lateccThreads.count.CompareAndSwap(n, uint32(i+1)); {
			n = lateccThreads.count.Load()
		}
		return
	}
}

// lateccThreadEnding is nosplit because dropm calls it, through unminit.
//
//go:nosplit
func lateccThreadEnding() {
	mp := getg().m
	t := mp.latecc
	if t == nil {
		return
	}
	mp.latecc = nil
	if t.hasTimer {
		timer_delete(t.timer)
	}
	t.hasTimer = false
	t.selfTimed.Store(false)
	t.activity.Store(lateccThreadBetween)
	t.aim.Store(lateccAimNone)
	t.watched.Store(0)
	t.tid.Store(0)
}

// The methods from here to leaveSyscall are nosplit for the scheduler's hooks.

// timeOfResuming saves most clock reads when one goroutine hands the thread to
// another, as over a channel. That takes the scheduler the same few dozen
// nanoseconds each time, so it is measured only now and then.
//
//go:nosplit
func (t *lateccThread) timeOfResuming(gr *lateccGoroutine) uint64 {
	if t == nil {
		return lateccNow()
	}
	woke := t.woke
	t.woke = 0
	if woke == 0 || woke != uintptr(unsafe.Pointer(gr)) || gr.Mark > t.pausedAt || t.activity.Load() != lateccThreadBetween {
		return lateccNow()
	}
	if t.handoffs++; t.handoffs%16 != 0 && t.handoffTicks != 0 {
		return t.pausedAt + t.handoffTicks
	}
	now := lateccNow()
	t.handoffTicks += min(lateccSince(t.pausedAt, now), lateccTicks.slowCall/16)/4 - t.handoffTicks/4
	return now
}

// resume reports whether something is sure to sample the goroutine that now starts.
//
//go:nosplit
func (t *lateccThread) resume(now uint64) bool {
	if t.activity.Load() != lateccThreadRunning {
		t.runningSince = now
		t.setActivity(lateccThreadRunning)
	}
	return t.selfTimed.Load() || lateccWatcher.awake.Load() == lateccWatcherBusy
}

// callWatcher is for a thread that nothing samples. Waking the watcher costs
// several times what starting the timer does, so that is tried first.
//
//go:nosplit
func (t *lateccThread) callWatcher() {
	if t.hasTimer && !t.madeSyscall {
		systemstack(func() { t.startTimer(int64(lateccMix(0, lateccNow())%lateccMeanInterval) + 1) })
		if t.selfTimed.Load() {
			return
		}
	}
	t.activity.Store(lateccThreadRunning) // with a barrier, for the watcher's last look
	lateccWakeWatcher()
}

//go:nosplit
func (t *lateccThread) stopRunning(now uint64) {
	if t != nil && t.activity.Load() == lateccThreadRunning {
		t.setActivity(lateccThreadBetween)
		t.runningTicks += lateccSince(t.runningSince, now)
		t.pausedAt = now
	}
}

// setActivity is a store without a barrier, for when the watcher may be late to see it.
//
//go:nosplit
func (t *lateccThread) setActivity(activity uint32) {
	*(*uint32)(unsafe.Pointer(&t.activity)) = activity
}

//go:nosplit
func (t *lateccThread) enterSyscall(goroutine uintptr) {
	if t == nil {
		return
	}
	t.madeSyscall, t.goroutine = true, goroutine
	t.activity.Store(lateccThreadSyscall)
	if t.selfTimed.Load() || t.aim.Load() != lateccAimNone {
		systemstack(func() { t.awaitSilence() })
	}
}

// leaveSyscall reports whether the watcher saw the call.
//
//go:nosplit
func (t *lateccThread) leaveSyscall() bool {
	if t.activity.Load() != lateccThreadSyscall {
		return false
	}
	t.activity.Store(lateccThreadBetween)
	return t.watched.Load() != 0
}

// awaitSilence returns once no sample can arrive. The kernel delivers any that
// is pending when one of these system calls returns.
func (t *lateccThread) awaitSilence() {
	if t.selfTimed.Load() {
		t.stopTimer()
		lateccWakeWatcher()
	}
	for t.aim.Load() == lateccAimTaking {
		osyield()
	}
	if t.aim.Load() == lateccAimSent {
		gettid()
		t.aim.CompareAndSwap(lateccAimSent, lateccAimNone)
	}
}

// scheduleSample runs in the handler, and decides who takes the next sample.
func (t *lateccThread) scheduleSample(activity uint32) {
	mp := t.m.ptr()
	busy := activity == lateccThreadRunning || activity == lateccThreadBetween && mp.p != 0 && !mp.blocked
	self := busy && !t.madeSyscall && !mp.isextra && lateccTiming() && t.makeTimer()
	t.madeSyscall = false
	if self {
		t.startTimer(lateccSampleInterval())
	} else if t.selfTimed.Load() {
		t.stopTimer()
	}
	if busy && !t.selfTimed.Load() {
		lateccWakeWatcher()
	}
}

// startTimer sets the flag first, as the sample may come before it returns.
func (t *lateccThread) startTimer(ns int64) {
	var when itimerspec
	when.it_value.setNsec(ns)
	t.selfTimed.Store(true)
	if timer_settime(t.timer, 0, &when, nil) != 0 {
		t.selfTimed.Store(false)
	}
}

func (t *lateccThread) stopTimer() {
	timer_settime(t.timer, 0, &itimerspec{}, nil)
	t.selfTimed.Store(false)
}

func (t *lateccThread) makeTimer() bool {
	if !t.hasTimer {
		var event sigevent
		event.notify, event.signo, event.value = _SIGEV_THREAD_ID, sigPreempt, lateccSampleMark
		event.sigev_notify_thread_id = t.tid.Load()
		t.hasTimer = timer_create(lateccClockMonotonicID, &event, &t.timer) == 0
	}
	return t.hasTimer
}

// timeOffCPU returns the nanoseconds since the last sample in which the thread
// seemed to run Go code but the kernel ran something else. A sample that fell
// due meanwhile arrives at the very instruction that was held up.
func (t *lateccThread) timeOffCPU() uint64 {
	// Reading this clock is itself a likely place to lose the CPU, so it comes first.
	cpu, now := lateccReadClock(lateccClockThreadCPU), lateccNow()
	if t.activity.Load() == lateccThreadRunning {
		t.runningTicks += lateccSince(t.runningSince, now)
		t.runningSince = now
	}
	missing := lateccNanoseconds(t.runningTicks) - (cpu - t.cpuAtSample)
	t.runningTicks, t.cpuAtSample = 0, cpu
	if missing < lateccShortestPreemption {
		return 0
	}
	return uint64(missing)
}

// lateccShortestPreemption, in ns, is more than the watcher's own visit to a
// core and the error of the two clocks.
const lateccShortestPreemption = 60_000

// settleSyscall adds to the goroutine's SyscallCPU for the time since the
// watcher saw the call. The observation stands for one sampling interval, of
// which the call gets the share that it has since spent on the CPU.
func (t *lateccThread) settleSyscall(since, now uint64, cpu int64) (used int64) {
	elapsed := lateccNanoseconds(lateccSince(since, now))
	used = max(cpu-t.watchedCPU, 0)
	amount := lateccNanoseconds(t.watchedFor)
	if elapsed > 3*lateccMeanInterval {
		amount = used // the watcher has skipped some rounds
	} else if elapsed-used > lateccShortestPreemption/2 {
		amount = int64(float64(amount) * float64(used) / float64(elapsed))
	}
	if gr := (*lateccGoroutine)(lateccPointer(atomic.Loaduintptr(&t.goroutine))); gr != nil {
		atomic.Xadd64(&gr.SyscallCPU, amount)
	}
	return used
}

// recordSyscallCPU gives the CPU of the system call that gp is leaving to its stack.
func (t *lateccThread) recordSyscallCPU(gp *g) {
	if since := t.watched.Swap(0); since > lateccWatchedBusy {
		t.settleSyscall(since, lateccNow(), lateccReadClock(lateccClockThreadCPU))
	}
	if gp.lateccRecord == 0 {
		return
	}
	if cpu := atomic.Xchg64(&lateccGoroutineOf(gp).SyscallCPU, 0); cpu != 0 {
		lateccRecordHere(gp, gp.syscallpc, gp.syscallsp, lateccSampleSyscall, 0, cpu)
	}
}
