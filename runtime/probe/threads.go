//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"
)

// A lateccThread is the state of one thread, which samples itself with two timers.
//
// The wall timer fires at random times, so no rhythm of the program can fall in
// step with it, and often enough for a short run. But it would interrupt a blocking
// call, so it is armed only while a goroutine runs Go code, and only as often as that
// is cheap. The CPU timer fires on the kernel's tick, if the thread is running then,
// and the kernel holds its signal back until a system call returns. It samples all
// the CPU that the wall timer was not armed for: the scheduler, system calls, C, and
// the short stretches of Go code between them.
//
// Only the thread and its own signal handler use the fields, so they need no atomics
// against other threads. A signal between two stores can misplace that one sample.
type lateccThread struct {
	_ sys.NotInHeap

	activity uint32
	armed    bool // the wall timer is pending
	credit   int64
	// armedTicks is the running time with the wall timer armed, since cpu was read.
	runningSince, armedTicks uint64

	core   lateccCoreWatch
	edge   lateccEdge
	sleeps lateccSleeps
	// lockTaken is when the hooks let a goroutine go on that had waited for a lock. Their time is not its hold.
	lockTaken uint64

	random  lateccRandom
	lottery lateccLottery // of waits outside the user's timed calls
	// syscallCPU is a sample that waits to learn whether its system call is short.
	syscallCPU int64
	// unlogged is the CPU of samples that found no room in the log.
	unlogged int64
	// The signals that no event has counted yet, and their ticks beyond delivery.
	signals uint32
	cost    uint64
	// folding is set while it does the watcher's work, which is accounted for apart.
	folding, calibrating bool
	helpingSince         int64 // its CPU clock

	taken               atomic.Uint32
	tid                 atomic.Int32 // set if Go started the thread, in a program with cgo
	wallTimer, cpuTimer lateccTimer
	cpuPeriod           int64  // 0 while nothing is sampled
	wallPeriod          int64  // the mean interval, which a wall sample stands for
	due                 uint64 // the tick at which the wall timer fires
	cpu                 int64  // the thread's CPU clock at the last sample
	unsampledCPU        int64  // the part of that which the next CPU timer's sample stands for

	// The thread's CPU clock and the tick up to which the log has its Charges.
	chargedCPU int64
	chargedAt  uint64

	// callbackCPU is the CPU clock up to which a clocked callback is booked, or else 0.
	callbackCPU  int64
	lastCallback uint64 // the tick at which the last clocked one began

	// timerCreator is the user's call that set the timer that is running.
	timerCreator lateccPC

	// scratch spares the hooks and slow paths the zeroing of a large variable. The handler has its own.
	scratch uintptr

	_ [lateccCacheLine]byte
}

// lateccThread.activity.
const (
	lateccThreadBetween = iota // in the scheduler, or with nothing to run
	lateccThreadRunning
	lateccThreadAsleep // in Go's runtime, while its goroutine runs
	lateccThreadSyscall
	lateccThreadCoarse // running a goroutine on the coarse clock, which cannot tell how long the wall timer is armed
)

const lateccMostThreads = 1 << 18

// lateccThreads holds a record for each live thread, as an m has no room for one.
// Go's own limit is 10,000 threads, and a thread beyond these waits for a record.
var lateccThreads struct {
	all  *[lateccMostThreads]lateccThread
	hint atomic.Uint32 // no record before this one is likely to be free
}

// lateccThreadStarted runs on a thread that is about to run Go code.
//
// It is nosplit because needm calls it on a stack of unknown size.
//
//go:nosplit
//go:nowritebarrierrec
func lateccThreadStarted() {
	if lateccThreads.all == nil {
		return
	}
	mp := getg().m
	for i := lateccThreads.hint.Load(); mp.latecc == nil; i++ {
		if t := &lateccThreads.all[i%lateccMostThreads]; t.taken.CompareAndSwap(0, 1) {
			lateccThreads.hint.Store(i%lateccMostThreads + 1)
			t.random, t.credit, t.core = lateccRandom(lateccNow()), lateccMostTimerCredit(), lateccCoreWatch{charged: -1}
			mp.latecc = t
			if lateccCThreads != nil && !mp.isextra {
				lateccCThreads.goThreadStarted(t, int32(mp.procid))
			}
		}
	}
	// Some threads, such as sysmon, never run a goroutine.
	if !mp.isextra && lateccSampling() {
		systemstack(func() {
			lateccWithinThreadStart.reach()
			getg().m.latecc.setCPUTimer()
		})
	}
}

// lateccThreadEnding is nosplit because dropm calls it, through unminit. Signals are blocked.
//
//go:nosplit
//go:nowritebarrierrec
func lateccThreadEnding() {
	mp := getg().m
	t := mp.latecc
	if t == nil {
		return
	}
	mp.latecc = nil
	t.wallTimer.delete()
	t.cpuTimer.delete()
	t.activity, t.armed, t.calibrating = lateccThreadBetween, false, false
	t.cpuPeriod, t.armedTicks, t.syscallCPU, t.unlogged, t.sleeps, t.edge = 0, 0, 0, 0, lateccSleeps{}, lateccEdge{}
	if t.tid.Load() != 0 {
		lateccCThreads.goThreadEnding(t)
	}
	t.taken.Store(0)
	lateccThreads.hint.Store(min(lateccThreads.hint.Load(), t.index()))
}

//go:nosplit
func (t *lateccThread) index() uint32 {
	return uint32((uintptr(unsafe.Pointer(t)) - uintptr(unsafe.Pointer(lateccThreads.all))) / unsafe.Sizeof(*t))
}

// disarmForSleep keeps a few hundred sleeping threads from spending a core on their samples.
// If the goroutine still counts as running, the CPU timer's next sample arms the timer again.
func (t *lateccThread) disarmForSleep() {
	if t != nil && t.armed {
		t.bookRunning(lateccNow())
		t.disarm()
	}
}

// bookRunning is stopRunning for a run that goes on.
func (t *lateccThread) bookRunning(now uint64) {
	if t.activity == lateccThreadRunning {
		t.stopRunning(now)
		t.runningSince, t.activity = now, lateccThreadRunning
	}
}

func (t *lateccThread) run(gr *lateccGoroutine, now uint64) {
	if gr.coarse == 0 {
		t.startRunning(now)
		return
	}
	if t.activity = lateccThreadCoarse; t.armed {
		t.disarm()
	}
	if t.cpuPeriod == 0 && lateccSampling() {
		t.setCPUTimer()
	}
}

func (t *lateccThread) startRunning(now uint64) {
	t.core.begin(now)
	t.runningSince = now
	t.activity = lateccThreadRunning
	t.keepArmed()
}

func (t *lateccThread) keepArmed() {
	if !t.armed && t.credit > 0 && lateccSampling() {
		t.arm()
	}
}

// stopRunning also earns the credit that arming the wall timer is paid with. Time with
// it armed earns more, so that long stretches keep it, while a thread that makes a system
// call every few microseconds rarely tries.
func (t *lateccThread) stopRunning(now uint64) {
	ticks := lateccSince(t.runningSince, now)
	if t.activity != lateccThreadRunning {
		ticks = 0
	}
	t.activity = lateccThreadBetween
	if t.armed {
		t.armedTicks += ticks
		ticks *= 8
	}
	t.credit += int64(ticks >> (lateccPolicy.TimerShift & 63))
}

func (t *lateccThread) enterSyscall() {
	t.activity = lateccThreadSyscall
	if t.armed {
		t.disarm()
	}
}

// arm starts the wall timer as if it had been running all along, so that the first
// moments are as likely to be sampled as any.
func (t *lateccThread) arm() {
	start := lateccNow()
	if t.cpuPeriod == 0 {
		t.setCPUTimer()
	}
	mean := uint64(lateccPolicy.Interval)
	delay := t.random.below(mean / 2)
	if t.random.below(2) == 0 {
		delay = mean/2 + min(t.random.below(mean), t.random.below(mean))
	}
	t.startWallTimer(mean, delay)
	t.payForTimer(start)
}

// lateccMostTimerCredit is what a thread may save up for starting and stopping its wall timer.
//
//go:nosplit
func lateccMostTimerCredit() int64 { return int64(lateccTicks.LongWait / 10) }

// payForTimer takes what a change of the wall timer took from the credit. That is ten
// times as much in a virtual machine as outside one.
func (t *lateccThread) payForTimer(start uint64) {
	t.credit = min(t.credit, lateccMostTimerCredit()) - min(int64(lateccSince(start, lateccNow())), lateccMostTimerCredit()/4)
}

// rearm follows a wall sample with the next, after a half to one and a half intervals.
func (t *lateccThread) rearm() {
	mean := uint64(lateccPolicy.Interval)
	t.startWallTimer(mean, mean/2+t.random.below(mean))
}

// startWallTimer sets the flag first, as the sample may come before it returns.
func (t *lateccThread) startWallTimer(mean, delay uint64) {
	t.wallPeriod, t.due = int64(mean), lateccNow()+delay*lateccTicks.LongWait/1e6
	t.armed = true
	lateccWithinTimerChange.reach()
	if !t.wallTimer.set(lateccClockMonotonicID, lateccWallMark, int64(delay)+1, 0) {
		t.armed = false
	}
}

// disarm returns once no wall sample can arrive: the kernel delivers one that is
// pending as the call returns.
func (t *lateccThread) disarm() {
	start := lateccNow()
	t.wallTimer.stop()
	t.armed = false
	t.payForTimer(start)
}

// setCPUTimer starts or slows the CPU timer, as the sampler's rate has it.
func (t *lateccThread) setCPUTimer() {
	period := lateccPolicy.Interval
	switch {
	case !lateccSampling():
		// The kernel drops a preemption signal behind a timer's, and then that too if the timer
		// has changed. Only a later sample makes up for it, so the timer is never quite stopped.
		const rarely = 1e9
		if t.cpuPeriod = 0; t.cpuTimer.made {
			t.cpuTimer.set(lateccClockThreadCPU, lateccCPUMark, rarely, rarely)
		}
		return
	case t.cpuPeriod == 0:
		t.cpu, t.unsampledCPU, t.armedTicks = lateccReadClock(lateccClockThreadCPU), 0, 0
		t.chargedCPU, t.chargedAt = t.cpu, lateccNow()
	case period < t.cpuPeriod*5/4 && period > t.cpuPeriod*4/5:
		return
	}
	t.cpuPeriod = period
	t.cpuTimer.set(lateccClockThreadCPU, lateccCPUMark, 1+int64(t.random.below(uint64(period))), period)
}

// lateccShortestPreemption, in ns, is more than the error of the two clocks.
const lateccShortestPreemption = 60_000

// readCPU sorts the thread's CPU since the last sample. It returns the ns in which
// the thread seemed to run with the wall timer armed, but the kernel ran something
// else. A sample that fell due meanwhile arrives at the very instruction that was held up.
func (t *lateccThread) readCPU() (offCPU int64) {
	// Reading this clock is itself a likely place to lose the CPU, so it comes first.
	cpu, now := lateccReadClock(lateccClockThreadCPU), lateccNow()
	t.bookRunning(now)
	unarmed := cpu - t.cpu - lateccNanoseconds(t.armedTicks)
	t.cpu, t.armedTicks = cpu, 0
	// The steps of a coarse clock even out over many samples.
	if unarmed >= 0 || lateccFile.header.Faults&lateccFaultCoarseCPU != 0 {
		t.unsampledCPU += unarmed
	} else if unarmed < -lateccShortestPreemption {
		return -unarmed
	}
	return 0
}
