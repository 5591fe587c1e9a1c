//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"internal/stringslite"
	"unsafe"
)

// lateccClockIsMonotonic is set where the CPU's counter does not keep time.
var lateccClockIsMonotonic bool

// lateccClockOffset lets a test make the monotonic clock jump, as a counter can.
//
//go:linkname lateccClockOffset
var lateccClockOffset int64

// lateccTicks holds the durations that steer the runtime, in ticks. They rest
// on a quick estimate of the clock's rate; a reader uses the header's stamps.
var lateccTicks struct {
	nanoseconds    float64 // in one tick
	perMillisecond uint64
	slowCall       uint64 // calls from here up are candidates for Slowest
	shortSyscall   uint64 // a shorter call is too short to have slept
	parked         uint64 // a looker leaves shorter waits alone
	longWait       uint64 // waits from here up are always kept

	longestStep uint64 // of the coarse clock, while a goroutine runs

	// What takes longer than these has lost the CPU on the way.
	longestHandler, longestSlowPath uint64

	mostCredit int64 // what a thread may save up for starting and stopping its wall timer
}

// lateccCounter reads the CPU's counter, without waiting for earlier instructions.
func lateccCounter() uint64

// lateccNow is nosplit for the scheduler's hooks.
//
//go:nosplit
func lateccNow() uint64 {
	if lateccClockIsMonotonic {
		return uint64(nanotime() + lateccClockOffset)
	}
	return lateccCounter()
}

// lateccNowAfterLoads waits for earlier misses of the cache, so that they count as before it.
//
//go:nosplit
func lateccNowAfterLoads() uint64 {
	if lateccClockIsMonotonic {
		return lateccNow()
	}
	return lateccCounterAfterLoads()
}

func lateccCounterAfterLoads() uint64

// lateccSince is now-then, or 0 if the clock has stepped back or two cores disagree.
//
//go:nosplit
func lateccSince(then, now uint64) uint64 { return uint64(max(int64(now-then), 0)) }

func lateccNanoseconds(ticks uint64) int64 { return int64(float64(ticks) * lateccTicks.nanoseconds) }

// lateccStampNow reads the clocks. A thread can be interrupted between two of
// them, so it keeps the closest of a few pairs.
func lateccStampNow() (stamp lateccStamp) {
	closest := ^uint64(0)
	for range 3 {
		before := lateccNow()
		monotonic := nanotime()
		if gap := lateccSince(before, lateccNow()); gap < closest {
			closest, stamp.Tick, stamp.Monotonic = gap, before+gap/2, monotonic
		}
	}
	// The process's clock leaves out what running threads have used since the kernel's last tick.
	for pp := lateccFirstProcessor(); pp != nil; pp = pp.latecc.next.ptr() {
		if tid := pp.latecc.tid; pp.status == _Prunning && tid != 0 {
			lateccReadClock(lateccThreadClock(tid))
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
	if header.BeatCount > 0 {
		lateccNoteJump(lateccLastBeat(), stamp)
	}
	header.Beats[(header.BeatCount+1)%2] = stamp
	lateccBeforeFlippingBeats.reach()
	atomic.Xadd(&header.BeatCount, 1)

	ticks := lateccSince(header.Start.Tick+uint64(header.ClockSlip), stamp.Tick)
	t := &lateccTicks
	t.nanoseconds = float64(max(stamp.Monotonic-header.Start.Monotonic, 1)) / float64(max(ticks, 1))
	ms := max(uint64(1e6/t.nanoseconds), 1000)
	t.perMillisecond = ms
	if t.slowCall == 0 {
		t.slowCall, t.shortSyscall, t.parked, t.longWait = ms/100, ms/25, ms/10, ms
		t.longestStep, t.longestHandler, t.longestSlowPath = 10*ms, ms/10, ms/5
		t.mostCredit = int64(ms / 10)
	}
}

func lateccLastBeat() lateccStamp {
	for header := lateccFile.header; ; {
		count := atomic.Load(&header.BeatCount)
		if stamp := header.Beats[count%2]; atomic.Load(&header.BeatCount) == count {
			return stamp
		}
	}
}

// lateccNoteJump compares the two clocks between two stamps. Across a suspend the
// kernel's stands still, while the counter runs on or starts again.
func lateccNoteJump(last, next lateccStamp) {
	expected := float64(next.Monotonic-last.Monotonic) / lateccTicks.nanoseconds
	slip := float64(int64(next.Tick-last.Tick)) - expected
	// The first estimate of the rate can be off by a percent, and NTP slews the kernel's clock.
	if abs(slip) > expected/10+float64(lateccTicks.perMillisecond) {
		// The whole slip is stored, as the watcher and the exit path may note the same jump.
		header := lateccFile.header
		kept := float64(next.Monotonic-header.Start.Monotonic) / lateccTicks.nanoseconds
		atomic.Storeint64(&header.ClockSlip, int64(next.Tick-header.Start.Tick)-int64(kept))
		lateccNoteFault(lateccFaultClockJump)
	}
}

// lateccCounterKeepsTime reports whether the CPU's counter has one rate on all
// cores and at all times. The kernel lists it as a clock for as long as it finds so.
func lateccCounterKeepsTime() bool {
	if GOARCH == "arm64" {
		return lateccCounterIsInvariant()
	}
	var buffer [128]byte
	read := func(path string) string {
		text := lateccReadFile(path, buffer[:])
		return lateccString(unsafe.SliceData(text), len(text))
	}
	const folder = "/sys/devices/system/clocksource/clocksource0/"
	if read(folder+"current_clocksource\x00") == "tsc\n" {
		return true
	}
	available := read(folder + "available_clocksource\x00")
	return (available == "" || stringslite.HasPrefix(available, "tsc ") || stringslite.Index(available, " tsc ") >= 0) && lateccCounterIsInvariant()
}
