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
