//go:build latecc

package runtime

import (
	"internal/abi"
	"unsafe"
)

// A -blocks build counts in more words of each function's cell, with no slow path. The
// runtime only passes on what the compiler has said of the blocks, and notes stops (stops.go).

// lateccLinkedBlocks is set by the linker in a -blocks build.
var lateccLinkedBlocks string

// The FUNCDATA that the pass adds.
const (
	lateccBlockMapData = abi.FUNCDATA_WrapInfo + 1 + iota
	lateccUncountedData
	lateccOriginsData
)

// lateccCountingBlocks is nosplit because wirep and syscall_Exit are.
//
//go:nosplit
func lateccCountingBlocks() bool { return lateccLinkedBlocks != "" && lateccModeNow() != lateccModeOff }

func lateccDataOf(f funcInfo, index uint8) string {
	data := funcdata(f, index)
	if data == nil {
		return ""
	}
	return lateccString((*byte)(unsafe.Add(data, 4)), int(*(*uint32)(data)))
}

// addBlockMap copies what the compiler has said of a function's blocks, if anything.
func (f *lateccFunction) addBlockMap(code funcInfo) {
	data := lateccDataOf(code, lateccBlockMapData)
	if data == "" {
		return
	}
	// A map starts with its revision and its number of counters.
	f.Counters, _ = lateccVarint(uintptr(unsafe.Pointer(unsafe.StringData(data))) + 1)
	if f.BlockMap = lateccStoreText(data); f.BlockMap == 0 {
		lateccNoteFault(lateccFaultBlocksLost)
	}
}

// lateccDescribeBlocks fills in the header of a -blocks build.
func lateccDescribeBlocks(header *lateccHeader) {
	if lateccLinkedBlocks == "" {
		return
	}
	header.Uncounted, header.GoRoot = lateccJoinText(lateccUncountedNames), lateccStoreText(defaultGOROOT)
	if header.Uncounted == 0 || header.GoRoot == 0 {
		header.Faults |= lateccFaultBlocksLost
	}
}

func lateccUncountedNames(add func(string)) {
	module := &firstmoduledata
	for _, entry := range module.ftab[:len(module.ftab)-1] {
		add(lateccDataOf(funcInfo{(*_func)(unsafe.Pointer(&module.pclntable[entry.funcoff])), module}, lateccUncountedData))
	}
}

// stopCalls adds a stop to the period for each call that is under way, so that in a benchmark's
// timed part it begins and ends where the timer found it. The other part gets the opposite.
func (w *lateccWorker) stopCalls(other uint64) {
	if !lateccCountingBlocks() {
		return
	}
	underWay := func(pc lateccPC) {
		part := w.Part
		w.Row(&lateccKey{Kind: lateccRowStop, Size: uint64(pc)}).Count++
		w.Part = other
		w.Row(&lateccKey{Kind: lateccRowStop, Size: uint64(pc)}).Count--
		w.Part = part
	}
	deadline := nanotime() + lateccPatienceForStops
	w.eachGoroutine(func(gp *g) {
		if gp == getg().m.curg {
			lateccVisitFrames(gp, ^uintptr(0), underWay)
		} else if lateccHold(gp, deadline) {
			lateccVisitFrames(gp, ^uintptr(0), underWay)
			gp.atomicstatus.Store(readgstatus(gp) &^ _Gscan)
		}
	})
}
