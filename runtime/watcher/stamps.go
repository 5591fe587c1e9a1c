//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"internal/stringslite"
	"unsafe"
)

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
	stamp.WatcherCPU += lateccWatcher.helped
	return stamp
}

// lateccBeat publishes a stamp. The watcher alone calls it, once it has started.
func lateccBeat(stamp lateccStamp) {
	header := lateccFile.header
	if header.BeatCount > 0 {
		lateccNoteJump(lateccLastBeat(), stamp)
	}
	header.Beats[(header.BeatCount+1)%2] = stamp
	lateccBeforeFlippingBeats.reach()
	atomic.Xadd(&header.BeatCount, 1)

	ticks := lateccSince(header.Start.Tick+uint64(header.ClockSlip), stamp.Tick)
	lateccTickLength = float64(max(stamp.Monotonic-header.Start.Monotonic, 1)) / float64(max(ticks, 1))
	if header.BeatCount <= 2 {
		lateccTicks = lateccDurationsAt(max(uint64(1e6/lateccTickLength), 1000))
		lateccWork.Ticks = lateccTicks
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
	expected := float64(next.Monotonic-last.Monotonic) / lateccTickLength
	slip := float64(int64(next.Tick-last.Tick)) - expected
	// The first estimate of the rate can be off by a percent, and NTP slews the kernel's clock.
	if abs(slip) > expected/10+float64(lateccTicks.LongWait) {
		// The whole slip is stored, as the watcher and the exit path may note the same jump.
		header := lateccFile.header
		kept := float64(next.Monotonic-header.Start.Monotonic) / lateccTickLength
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
