//go:build latecc

package runtime

import "internal/runtime/atomic"

// lateccEnded is 1 while a thread is stamping the end.
var lateccEnded atomic.Uint32

// lateccEnds books the open waits and stamps the header as the process ends. A
// recording opens without it, but its last moments are then unknown.
//
// It is nosplit because syscall_Exit is.
//
//go:nosplit
//go:nowritebarrierrec
func lateccEnds(ending lateccEnding) {
	if lateccModeNow() == lateccModeOff {
		return
	}
	systemstack(func() {
		lateccAllowBusErrors()
		header := lateccFile.header
		if !lateccEnded.CompareAndSwap(0, 1) {
			// This thread may be the one that ends the process, so it gives the other a moment.
			for i := 0; i < 100 && lateccEnded.Load() != 0; i++ {
				usleep(100)
			}
			return
		}
		if lateccSampling() {
			if gp := getg().m.curg; gp != nil && ending != lateccEndingSignal {
				now := lateccNow()
				lateccLog(lateccEvent{Kind: lateccEventExit, Goroutine: uint32(gp.goid)}, now, now)
			}
			lateccAdvanceCoarse()
			lateccLookAtParked(0, ^uintptr(0), 0)
		}
		lateccTakeCensus()
		lateccNoteHeap()
		lateccBookCThreads()
		lateccWithinEnding.reach()
		beat := lateccLastBeat()
		header.End, header.Heap = lateccStampNow(), lateccHeapTotals()
		lateccNoteJump(beat, header.End)
		atomic.Store((*uint32)(&header.Ending), uint32(ending))
		lateccEnded.Store(0)
	})
}

// lateccGoesOn takes back the ending when exec has failed.
func lateccGoesOn() {
	if lateccModeNow() != lateccModeOff {
		atomic.Store((*uint32)(&lateccFile.header.Ending), uint32(lateccEndingNone))
	}
}
