//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// The watcher is latecc's one thread. It samples the threads that cannot sample
// themselves, stamps the header, and obeys a reader's requests. Like sysmon it
// has no P and counts in sched.nmsys, so deadlocks are still detected.
var lateccWatcher struct {
	awake       atomic.Uint32 // also the futex that it sleeps on
	tid         atomic.Int32
	nextBeat    int64
	windowStart uint64
}

// lateccWatcher.awake.
const (
	lateccWatcherBusy   = iota
	lateccWatcherDrowsy // takes one more look, then sleeps until woken
	lateccWatcherAsleep
)

const (
	// lateccMeanInterval, in ns, leaves room for wake-up delays above 1 kHz.
	lateccMeanInterval = 900_000
	lateccBusyBeat     = 100_000_000
	lateccIdleBeat     = 250_000_000

	// lateccWatchedBusy is in lateccThread.watched while the watcher updates it.
	lateccWatchedBusy = 1
)

// lateccSampleInterval is random so that no period of the program can fall in step with it.
func lateccSampleInterval() int64 {
	return lateccMeanInterval/2 + int64(lateccMix(0, lateccNow())%lateccMeanInterval)
}

// lateccWakeWatcher is nosplit for the scheduler's hooks.
//
//go:nosplit
func lateccWakeWatcher() {
	if awake := &lateccWatcher.awake; awake.Load() != lateccWatcherBusy && awake.Swap(lateccWatcherBusy) == lateccWatcherAsleep {
		futex(unsafe.Pointer(awake), _FUTEX_WAKE_PRIVATE, 1, nil, nil, 0)
	}
}

func lateccWatch() {
	lock(&sched.lock)
	sched.nmsys++
	checkdead()
	unlock(&sched.lock)

	w := &lateccWatcher
	w.tid.Store(int32(gettid()))
	// The default slack would round wake-ups to those of other timers.
	lateccSyscall(lateccSysPrctl, lateccPrSetTimerSlack, 1, 0, 0)
	lateccCalibrateSignal()

	interval := lateccSampleInterval() - lateccMeanInterval/2
	for quiet, last := 0, lateccNow(); ; {
		usleep(uint32(interval / 1000))
		interval = lateccSampleInterval()
		now := lateccNow()
		if lateccTiming() && lateccVisitThreads(now, min(now-last, 3*lateccTicks.sampleInterval)) {
			quiet = 0
			w.awake.Store(lateccWatcherBusy)
		} else {
			quiet++
		}
		last = now
		lateccBeatIfDue(lateccBusyBeat)
		if quiet == 1 {
			w.awake.Store(lateccWatcherDrowsy)
		}
		if quiet < 2 {
			continue
		}
		w.awake.CompareAndSwap(lateccWatcherDrowsy, lateccWatcherAsleep)
		for w.awake.Load() == lateccWatcherAsleep {
			futexsleep((*uint32)(unsafe.Pointer(&w.awake)), lateccWatcherAsleep, max(w.nextBeat-nanotime(), 0))
			if sched.npidle.Load() == gomaxprocs {
				lateccBeatIfDue(lateccIdleBeat)
			} else {
				lateccBeatIfDue(lateccBusyBeat)
			}
		}
		// Whoever woke us is at a random point of an interval.
		quiet, last = 0, lateccNow()-lateccTicks.sampleInterval/2
		interval -= lateccMeanInterval / 2
	}
}

// lateccVisitThreads takes one round of samples, which stands for span ticks.
// It reports whether any thread needs the next.
func lateccVisitThreads(now, span uint64) (needed bool) {
	for i := range lateccThreads.all[:lateccThreads.count.Load()] {
		t := &lateccThreads.all[i]
		tid := t.tid.Load()
		if tid == 0 || t.selfTimed.Load() {
			continue
		}
		switch t.activity.Load() {
		case lateccThreadSyscall:
			needed = t.watchSyscall(tid, now, span) || needed
		case lateccThreadRunning:
			t.signal(tid)
			needed = true
		default:
			// A stale m is harmless: the heap stays mapped.
			if mp := t.m.ptr(); mp.p != 0 && !mp.blocked && !mp.isextra && mp.curg == nil {
				t.signal(tid)
				needed = true
			}
		}
	}
	return needed
}

func (t *lateccThread) signal(tid int32) {
	t.aim.Store(lateccAimTaking)
	if t.activity.Load() == lateccThreadSyscall || !lateccSendSample(tid) {
		t.aim.Store(lateccAimNone)
		return
	}
	t.aim.CompareAndSwap(lateccAimTaking, lateccAimSent)
}

// watchSyscall accounts for the CPU of a thread in the kernel or in C, and
// reports whether it may be using any.
func (t *lateccThread) watchSyscall(tid int32, now, span uint64) bool {
	since := t.watched.Load()
	if since != 0 && t.skipLeft > 0 {
		t.skipLeft--
		return false
	}
	if !t.watched.CompareAndSwap(since, lateccWatchedBusy) {
		return true
	}
	cpu := lateccReadClock(lateccThreadClock(tid))
	if since == 0 || t.settleSyscall(since, now, cpu) > lateccShortestPreemption/2 {
		t.skipTicks = 0
	} else {
		t.skipTicks = min(t.skipTicks*2+1, 127)
	}
	t.skipLeft, t.watchedCPU, t.watchedFor = t.skipTicks, cpu, span
	if !t.watched.CompareAndSwap(lateccWatchedBusy, now) || t.activity.Load() != lateccThreadSyscall {
		t.watched.CompareAndSwap(now, 0)
	}
	return t.skipTicks == 0
}

// lateccBeatIfDue renews the header's stamp, and takes up a reader's requests.
func lateccBeatIfDue(period int64) {
	w, header := &lateccWatcher, lateccFile.header
	if nanotime() < w.nextBeat {
		return
	}
	w.nextBeat = nanotime() + period
	lateccCheckSleepingSyscalls()

	mode := header.Mode
	if mode == lateccModeCount && lateccNow() < atomic.Load64(&header.RaiseUntil) {
		mode = lateccModeAuto
	}
	if window := atomic.Load64(&header.WindowStart); mode != lateccModeNow() || window != w.windowStart {
		w.windowStart = window
		lateccFollowing = lateccFollowing || mode == lateccModeAuto
		lateccActiveMode.Store(uint32(mode))
		lateccEpoch.Add(1)
		// Each P draws its countdowns afresh when it next starts a goroutine.
		lock(&allpLock)
		preemptall()
		unlock(&allpLock)
		header.ActiveMode = mode
	}
	lateccBeat()
}

// lateccCheckSleepingSyscalls wakes the watcher for a call that was blocked
// when last seen, and has used the CPU since.
func lateccCheckSleepingSyscalls() {
	if lateccWatcher.awake.Load() != lateccWatcherAsleep {
		return
	}
	// A beat looks at a few, so that thousands of blocked threads cost nothing.
	count := lateccThreads.count.Load()
	first := atomic.Load(&lateccFile.header.BeatCount) * 8
	for i := range min(count, 8) {
		t := &lateccThreads.all[(first+i)%count]
		if t.watched.Load() != 0 && lateccReadClock(lateccThreadClock(t.tid.Load()))-t.watchedCPU > lateccShortestPreemption {
			t.skipLeft = 0
			lateccWatcher.awake.Store(lateccWatcherBusy)
		}
	}
}
