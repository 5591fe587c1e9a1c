//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// lateccClockIsMonotonic is set where the CPU's counter does not keep time.
var lateccClockIsMonotonic bool

// lateccTicks holds the durations that steer the runtime, in ticks. They rest
// on a quick estimate of the clock's rate; a reader uses the header's stamps.
var lateccTicks struct {
	slowCall       uint64 // calls from here up are candidates for Slowest; first, for assembly
	perMillisecond uint64
	sampleInterval uint64
	longCall       uint64 // rare calls from here up are timed at any price
	longWait       uint64 // waits from here up have their stack kept
	timedCall      uint64 // what a timed call costs beyond the part that is measured

	// What takes longer than these has lost the CPU on the way.
	longestHandler, longestSlowPath uint64

	// For lateccBudget.
	lowestPrice, highestPrice, firstSavings, review uint64
}

// lateccCounter reads the CPU's counter, without waiting for earlier instructions.
func lateccCounter() uint64

// lateccNow is nosplit for the scheduler's hooks.
//
//go:nosplit
func lateccNow() uint64 {
	if lateccClockIsMonotonic {
		return uint64(nanotime())
	}
	return lateccCounter()
}

// lateccSince is now-then, or 0 if two cores disagree by a few ticks.
//
//go:nosplit
func lateccSince(then, now uint64) uint64 { return uint64(max(int64(now-then), 0)) }

func lateccNanoseconds(ticks uint64) int64 {
	return int64(float64(ticks) * 1e6 / float64(lateccTicks.perMillisecond))
}

// lateccStampNow reads the clocks. A thread can be interrupted between two of
// them, so it keeps the closest of a few pairs.
func lateccStampNow() (stamp lateccStamp) {
	closest := ^uint64(0)
	for range 3 {
		before := lateccNow()
		monotonic := nanotime()
		if gap := lateccNow() - before; gap < closest {
			closest, stamp.Tick, stamp.Monotonic = gap, before+gap/2, monotonic
		}
	}
	// The process's clock leaves out what running threads have used since the kernel's last tick.
	for i := range lateccThreads.all[:min(lateccThreads.count.Load(), 256)] {
		if t := &lateccThreads.all[i]; t.activity.Load() == lateccThreadRunning {
			lateccReadClock(lateccThreadClock(t.tid.Load()))
		}
	}
	stamp.CPU = lateccReadClock(lateccClockProcessCPU)
	if tid := lateccWatcher.tid.Load(); tid != 0 {
		stamp.WatcherCPU = lateccReadClock(lateccThreadClock(tid))
	}
	return stamp
}

// lateccBeat publishes a stamp. The watcher alone calls it, once it has started.
func lateccBeat() {
	header := lateccFile.header
	stamp := lateccStampNow()
	header.Beats[(header.BeatCount+1)%2] = stamp
	atomic.Xadd(&header.BeatCount, 1)

	elapsed := max(stamp.Monotonic-header.Start.Monotonic, 1)
	ms := max(uint64(float64(stamp.Tick-header.Start.Tick)*1e6/float64(elapsed)), 1000)
	t := &lateccTicks
	t.perMillisecond = ms
	if t.review == 0 {
		t.sampleInterval = ms * lateccMeanInterval / 1e6
		t.slowCall, t.longCall, t.longWait = ms/100, ms/4, ms
		t.longestHandler, t.longestSlowPath = ms/25, ms/5
		t.lowestPrice, t.highestPrice = ms/250, ms*1000
		t.firstSavings, t.review = ms, ms*4
	}
}

// lateccEnds stamps the header as the process ends. A recording opens
// without it, but its last moments are then unknown.
//
// It is nosplit because syscall_Exit is.
//
//go:nosplit
func lateccEnds(ending lateccEnding) {
	if lateccModeNow() == lateccModeOff {
		return
	}
	systemstack(func() {
		header := lateccFile.header
		if ending != lateccEndingNone {
			header.End, header.Heap = lateccStampNow(), lateccHeapTotals()
		}
		atomic.Store((*uint32)(unsafe.Pointer(&header.Ending)), uint32(ending))
	})
}

// lateccCounterKeepsTime reports whether the CPU's counter has one rate on all
// cores and at all times. The kernel has checked that, if it uses it.
func lateccCounterKeepsTime() bool {
	var buffer [32]byte
	source := lateccReadFile("/sys/devices/system/clocksource/clocksource0/current_clocksource\x00", buffer[:])
	return string(source) == "tsc\n" || lateccCounterIsInvariant()
}
