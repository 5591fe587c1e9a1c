//go:build latecc

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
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

// lateccBlockMapOf returns the Text of a function's map, which is the same each time, or 0.
func lateccBlockMapOf(f funcInfo) lateccRef {
	data := lateccDataOf(f, lateccBlockMapData)
	if data == "" {
		return 0
	}
	ref := lateccFileName(data, lateccEssential)
	if ref == 0 {
		lateccNoteFault(lateccFaultBlocksLost)
	}
	return ref
}

// lateccDescribeBlocks fills in the header of a -blocks build.
func lateccDescribeBlocks(header *lateccHeader) {
	if lateccLinkedBlocks == "" {
		return
	}
	eachList := func(visit func(names string)) {
		module := &firstmoduledata
		for _, entry := range module.ftab[:len(module.ftab)-1] {
			visit(lateccDataOf(funcInfo{(*_func)(unsafe.Pointer(&module.pclntable[entry.funcoff])), module}, lateccUncountedData))
		}
	}
	length := 0
	eachList(func(names string) { length += len(names) })
	ref, text := lateccNewText(length, lateccEssential)
	length = 0
	eachList(func(names string) { length += copy(text[length:], names) })
	if header.Uncounted, header.GoRoot = ref, lateccStoreText(defaultGOROOT, lateccEssential); ref == 0 || header.GoRoot == 0 {
		header.Faults |= lateccFaultBlocksLost
	}
}

// lateccNoteBlocks passes the counters on to a benchmark's twins. Each call that is under way
// counts as stopped, so in the timed part it begins and ends where the timer found it.
func lateccNoteBlocks() {
	if !lateccCountingBlocks() {
		return
	}
	header := lateccFile.header
	for f := lateccFunctionAt(lateccLoad(&header.Functions)); f != nil; f = lateccFunctionAt(f.Next) {
		if f.BlockMap == 0 {
			continue
		}
		// A map starts with its revision and its number of counters.
		counters, _ := lateccVarint(uintptr(unsafe.Pointer(unsafe.StringData(lateccTextAt(f.BlockMap)))) + 1)
		for p := lateccFollow[lateccProcessor](&header.Processors); p != nil; p = lateccFollow[lateccProcessor](&p.Next) {
			for i := range counters {
				lateccNoteIntegers((*uint64)(lateccAt(p.Cells + lateccRef(f.Cell+1+i))))
			}
		}
	}
	for ref := lateccLoad(&header.Stops); ref != 0; ref = (*lateccStop)(lateccAt(ref)).Next {
		calls := &(*lateccStop)(lateccAt(ref)).Calls
		lateccNote(unsafe.Pointer(calls), lateccGrowthSigned, uint64(atomic.Loadint64(calls)))
	}
	underWay := func(s *lateccStop) { lateccNote(unsafe.Pointer(&s.Calls), lateccGrowthSigned, 1) }
	for i := range atomic.Loaduintptr(&allglen) {
		if gp := lateccGAt(i); gp == getg().m.curg {
			lateccVisitFrames(gp, ^uintptr(0), underWay)
		} else if lateccHold(gp) {
			lateccVisitFrames(gp, ^uintptr(0), underWay)
			gp.atomicstatus.Store(readgstatus(gp) &^ _Gscan)
		}
	}
}
