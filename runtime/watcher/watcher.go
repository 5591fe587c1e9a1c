//go:build latecc

package runtime

import "internal/runtime/atomic"

// The watcher is latecc's one thread. It folds the log whenever some pages have filled, and
// keeps room ready for more. A few times a second, at a beat, it also obeys the readers'
// requests, looks at the goroutines, saves the period and stamps the header.
// Like sysmon it has no P and counts in sched.nmsys, so deadlocks are still detected.
var lateccWatcher struct {
	tid  atomic.Int32
	wake uint32 // a futex
	// folder is the m that has lateccWork: the watcher, or one that ends the process or switches a benchmark's timer.
	folder atomic.Uintptr
	// helped is the ns that those others have spent on it.
	helped int64
}

// lateccWork is all that the thread that folds keeps to itself.
var lateccWork lateccWorker

type lateccWorker struct {
	lateccPages
	lateccPeriods
	lateccExcerpts
	lateccStore
	lateccNames
	lateccScanner
	lateccWishes
	lateccBaselines
	budget lateccBudget
	quota  lateccQuota
}

// lateccIdleDivisor lets a process that mostly waits earn a little too, as if it ran for a 20th of the time.
const lateccIdleDivisor = 20

// lateccWorked returns the ns of work of which the watcher may take a share.
func lateccWorked(now lateccStamp) int64 {
	start := &lateccFile.header.Start
	return now.CPU - start.CPU + (now.Monotonic-start.Monotonic)/lateccIdleDivisor
}

func lateccWakeWatcher() {
	if wake := &lateccWatcher.wake; atomic.Load(wake) == 0 && atomic.Xchg(wake, 1) == 0 {
		futexwakeup(wake, 1)
	}
}

func lateccIsFolding() bool { return muintptr(lateccWatcher.folder.Load()).ptr() == getg().m }

// lateccTakeWork reports false if another thread has had it for too long, or this one has it already.
func lateccTakeWork() bool {
	const sleep = 50
	var self muintptr
	self.set(getg().m)
	for waited := 0; !lateccWatcher.folder.CompareAndSwap(0, uintptr(self)); waited += 2 * sleep * 1000 {
		if waited > lateccPatience || lateccIsFolding() || lateccModeNow() == lateccModeOff {
			return false
		}
		usleep(sleep)
	}
	return true
}

// lateccHelp does the watcher's work on one of the program's threads, on the system stack. The time counts as the watcher's.
func lateccHelp(job func()) {
	t := getg().m.latecc
	if t == nil || !lateccTakeWork() {
		return
	}
	t.folding, t.helpingSince = true, lateccReadClock(lateccClockThreadCPU)
	job()
	lateccBookHelp()
	t.folding = false
	lateccWatcher.folder.Store(0)
}

func lateccBookHelp() {
	t, now := getg().m.latecc, lateccReadClock(lateccClockThreadCPU)
	lateccWatcher.helped, t.helpingSince = lateccWatcher.helped+now-t.helpingSince, now
}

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
	lateccCalibrateSignal()
	if lateccTakeWork() {
		lateccWork.look(lateccStampNow(), false) // for a process that is killed before its first beat
		lateccWatcher.folder.Store(0)
	}
	for w, nextBeat := &lateccWork, nanotime()+lateccBusyBeat; ; {
		if lateccModeNow() == lateccModeOff {
			lateccRest() // the recording has been detached
		}
		sleep := max(nextBeat-nanotime(), 0)
		due := lateccNow() + uint64(float64(sleep)/lateccTickLength)
		futexsleep(&lateccWatcher.wake, 0, sleep)
		woke := lateccNow()
		atomic.Store(&lateccWatcher.wake, 0)
		if lateccModeNow() == lateccModeOff || !lateccTakeWork() {
			continue
		}
		w.fold()
		// Of a stop or a quota that holds up a process whose goroutines all wait, this is the only sign.
		if woke > due+5*lateccTicks.LongWait && lateccSampling() {
			lateccLogStretch(lateccEventWait, lateccWaitOffCPU, 0, 0, due, woke, woke)
		}
		if now := nanotime(); now >= nextBeat {
			if nextBeat = now + lateccBusyBeat; sched.npidle.Load() == gomaxprocs {
				nextBeat = now + lateccIdleBeat
			}
			if lateccFile.header.Ending == lateccEndingNone {
				w.beat(nextBeat - now)
			}
		}
		w.trim()
		lateccWatcher.folder.Store(0)
		// This takes a lock of Go's, which a thread that waits for room may hold.
		lateccTakeUpCollection()
	}
}

func (w *lateccWorker) beat(pause int64) {
	header := lateccFile.header
	asked := atomic.Load64(&header.LookAsked)
	atomic.Store64(&header.LookBegun, asked)
	w.obey()
	lateccAdvanceCoarse()
	lateccWatchCThreads()
	w.Activity.Sampled += pause / lateccIdleDivisor
	stamp := lateccStampNow()
	if due := w.periodIsOver(stamp); asked != header.LookDone || due || stamp.Monotonic >= w.nextLook && lateccWorked(stamp) >= w.lookPaid {
		began := stamp.WatcherCPU
		w.quota.note()
		stamp = w.lookAndSave(stamp, asked != header.LookDone, due)
		w.keepBaseline(stamp)
		// Each second, and sooner at first, as far as that adds under a third of a percent to the work.
		took := lateccReadClock(lateccClockThreadCPU) + lateccWatcher.helped - began
		w.nextLook, w.lookPaid = stamp.Monotonic+min((stamp.Monotonic-header.Start.Monotonic)/4, 1e9), lateccWorked(stamp)+300*took
	}
	lateccBeat(stamp)
	atomic.Store64(&header.LookDone, asked)
}

// lookAndSave returns the stamp at which the period then ends. That is taken with the counts, however long the look was.
func (w *lateccWorker) lookAndSave(now lateccStamp, thorough, closing bool) lateccStamp {
	w.look(now, thorough)
	w.fold()
	now = lateccStampNow()
	w.save(now, closing)
	return now
}
