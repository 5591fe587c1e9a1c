//go:build latecc

package runtime

import "internal/runtime/atomic"

// The watcher is latecc's one thread. A few times a second, at a beat, it obeys
// the readers' requests, looks at some parked goroutines and stamps the header.
// Like sysmon it has no P and counts in sched.nmsys, so deadlocks are still detected.
var lateccWatcher struct {
	tid          atomic.Int32
	heldRequests atomic.Uint32 // a bit for each Request that is in force
	requestsHash uint64
	windowStart  uint64
}

// The time between beats, in ns.
const (
	lateccBusyBeat = 100_000_000
	lateccIdleBeat = 250_000_000
)

// lateccStartWatcher runs on the main goroutine, so no check for deadlock can
// succeed between the thread's birth and its being counted.
func lateccStartWatcher() {
	systemstack(func() {
		newm(lateccWatch, nil, -1)
		lock(&sched.lock)
		sched.nmsys++
		unlock(&sched.lock)
	})
}

//go:nowritebarrierrec
func lateccWatch() {
	lateccWatcher.tid.Store(int32(gettid()))
	getg().m.latecc.cpuTimer.delete() // its CPU is in the stamps
	getg().m.latecc.calibrating = true
	lateccCalibrateSignal()

	header := lateccFile.header
	var never uint32
	for nextParked := uintptr(0); ; {
		pause := int64(lateccBusyBeat)
		if sched.npidle.Load() == gomaxprocs {
			pause = lateccIdleBeat
		}
		if lateccModeNow() == lateccModeOff {
			pause = -1 // the recording has been detached
		}
		futexsleep(&never, 0, pause)
		if lateccModeNow() == lateccModeOff {
			continue
		}

		asked := atomic.Load64(&header.LookAsked)
		lateccObeyRequests()
		lateccAdvanceCoarse()
		// An idle process earns a little too, for its rare calls.
		lateccEarn(pause / 20)
		if asked != header.LookDone {
			atomic.Store64(&header.Census.LookBegun, asked)
		}
		switch {
		case !lateccSampling():
		case asked != header.LookDone:
			lateccLookAtParked(0, ^uintptr(0), lateccTicks.parked)
		default:
			// A few at a time, so that any number of parked goroutines costs the same.
			const perBeat = 256
			nextParked = lateccLookAtParked(nextParked, perBeat, 10*lateccTicks.longWait)
		}
		if asked != header.LookDone {
			lateccTakeCensus()
		}
		lateccTakeUpCollection()
		lateccNoteHeap()
		lateccWatchCThreads()
		lateccKeepExcerpts()
		lateccBeat()
		atomic.Store64(&header.LookDone, asked)
	}
}

func lateccObeyRequests() {
	w, header, now := &lateccWatcher, lateccFile.header, lateccNow()
	old, mode := lateccModeNow(), header.Mode
	if mode == lateccModeCount && now < atomic.Load64(&header.RaiseUntil) {
		mode = lateccModeAuto
	}
	changed := lateccTakeUpNames(now)
	if window := atomic.Load64(&header.WindowStart); mode != old || window != w.windowStart {
		// A window is a short run of its own, and gets the detail of one.
		w.windowStart, changed = window, true
		lateccSamplesTaken.Store(0)
		lateccWaitsKept.Store(0)
		lateccWaitThreshold.Store(lateccTicks.slowCall)
		lateccRefillBudgets()
	}
	// The hooks come first, or a goroutine that was timed could stop unseen.
	if mode == lateccModeAuto && old == lateccModeCount {
		lateccFollowing = true
	}
	// The swap fails if the recording has just been detached.
	if changed && old != lateccModeOff && lateccActiveMode.CompareAndSwap(uint32(old), uint32(mode)) {
		lateccEpoch.Add(1)
		header.ActiveMode = mode
	}
}
