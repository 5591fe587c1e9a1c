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
	header, mp := lateccFile.header, getg().m
	byGoroutine := mp.curg != nil && ending != lateccEndingSignal && lateccSampling()
	if byGoroutine {
		now := lateccNow()
		lateccLogStretch(lateccEventExit, 0, mp.curg.goid, 0, now, now, now)
	}
	stamp := func(end lateccStamp) {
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
		if w.quota.sought {
			w.quota.note(w.buffer)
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
	if byGoroutine && mp.curg.lateccRecord != 0 {
		mp.latecc.checkCore(mp.curg, lateccGoroutineOf(mp.curg), header.End.Tick)
	}
}

// lateccGoesOn takes back the ending when exec has failed.
func lateccGoesOn() {
	if lateccModeNow() != lateccModeOff {
		atomic.Store((*uint32)(&lateccFile.header.Ending), uint32(lateccEndingNone))
	}
}
