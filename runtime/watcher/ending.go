//go:build latecc

package runtime

import "internal/runtime/atomic"

// lateccEnds books what is under way, saves the period and stamps the header as the process
// ends. A recording opens without it, but its last moments are then unknown.
//
// It is nosplit because syscall_Exit is.
//
//go:nosplit
//go:nowritebarrierrec
func lateccEnds(ending lateccEnding) {
	if lateccModeNow() != lateccModeOff {
		systemstack(func() { lateccEnd(ending) })
	}
}

func lateccEnd(ending lateccEnding) {
	lateccAllowBusErrors()
	header, mp, began := lateccFile.header, getg().m, lateccNow()
	stamp := func(end lateccStamp) {
		if gp, t := mp.curg, mp.latecc; gp != nil && ending != lateccEndingSignal && lateccSampling() {
			if gr := lateccGoroutineOf(gp); gr != nil && t.hasRunLong(gr, end.Tick) {
				t.core.logLost(gp, gr, end.Tick, lateccReadClock(lateccClockThreadCPU))
			}
			lateccLogStretch(lateccEventExit, 0, gp.goid, 0, began, end.Tick, end.Tick)
		}
		lateccNoteJump(lateccLastBeat(), end)
		header.End, header.Heap = end, lateccHeapTotals()
		lateccWithinEnding.reach()
		atomic.Store((*uint32)(&header.Ending), uint32(ending))
	}
	helped := false
	lateccHelp(func() {
		w := &lateccWork
		lateccAdvanceCoarse()
		lateccBookCThreads()
		stamp(lateccStampNow())
		w.look(header.End, true)
		if w.quota.noted {
			w.quota.note()
		}
		w.save(header.End, false)
		lateccGiveBack()
		lateccBookHelp()
		last := lateccStampNow()
		header.End.CPU, header.End.WatcherCPU, helped = last.CPU, last.WatcherCPU, true
	})
	// The signal has come to the thread that was folding. The reader will do the rest.
	if !helped {
		stamp(lateccStampNow())
	}
}

// lateccGoesOn takes back the ending when exec has failed.
func lateccGoesOn() {
	if lateccModeNow() != lateccModeOff {
		atomic.Store((*uint32)(&lateccFile.header.Ending), uint32(lateccEndingNone))
		lateccFile.givenBack.Store(false)
	}
}
