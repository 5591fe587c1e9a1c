//go:build latecc

package runtime

import "unsafe"

// Probes count relative to GS, which neither Go nor the C library uses on Linux. Its
// base is the table of the P that the thread took last. A few C libraries keep a
// pointer of their own there, so theirs is put back for as long as C code runs.
//
// Some sandboxes leave the base at 0. A -portable build does without it. In any other, all
// threads then count in one table, which cannot be exact, so nothing is recorded.
//
// These functions are nosplit because wirep and cgocall are.

// lateccLinkedPortable is set by the linker in a -portable build.
var lateccLinkedPortable string

// In a -portable build neither is set.
var lateccUsesSegment, lateccLacksSegment bool

// lateccSegmentInstructions is set where the kernel lets a thread move its own
// base, as it does from 5.9 on. Elsewhere that takes a system call. A test clears it.
//
//go:linkname lateccSegmentInstructions
var lateccSegmentInstructions bool

func lateccReadGS() uintptr
func lateccWriteGS(base uintptr)

const (
	lateccSysArchPrctl = 158
	lateccArchSetGS    = 0x1001
	lateccArchGetGS    = 0x1004
)

func lateccInitSegment() {
	if int64(firstmoduledata.ecovctrs-lateccCellOrigin()) > 1<<31 {
		throw("latecc: the probes cannot count behind just under 1.5 GiB of global variables; add or remove a few MiB")
	}
	if lateccLinkedPortable != "" {
		return
	}
	lateccUsesSegment = true
	const atHwcap2, hwcap2FSGSBase = 26, 2
	for i := 0; i+1 < len(auxv); i += 2 {
		if auxv[i] == atHwcap2 {
			lateccSegmentInstructions = auxv[i+1]&hwcap2FSGSBase != 0
		}
	}
	if lateccSetSegment(lateccSpareTable); lateccSegment() != lateccSpareTable {
		lateccUsesSegment, lateccLacksSegment = false, true
		lateccMapTableAtZero()
	}
}

func lateccMapTableAtZero() {
	start := alignDown(lateccFirstCell, physPageSize)
	size := lateccFirstCell + lateccCellCount*lateccCellSize - start
	if got, _ := mmap(lateccPointer(start), size, _PROT_READ|_PROT_WRITE, _MAP_ANON|_MAP_PRIVATE, -1, 0); uintptr(got) != start {
		throw("latecc: " + lateccNoSegment)
	}
}

//go:nosplit
func lateccSetSegment(base uintptr) {
	if lateccSegmentInstructions {
		lateccWriteGS(base)
	} else if lateccUsesSegment {
		lateccSyscall(lateccSysArchPrctl, lateccArchSetGS, base, 0, 0)
	}
}

//go:nosplit
func lateccSegment() (base uintptr) {
	if lateccSegmentInstructions {
		return lateccReadGS()
	}
	lateccSyscall(lateccSysArchPrctl, lateccArchGetGS, uintptr(noescape(unsafe.Pointer(&base))), 0, 0)
	return base
}

// lateccLeftC puts the base back, and keeps what C has left there.
//
//go:nosplit
//go:nowritebarrierrec
func lateccLeftC(mp *m) {
	mp.lateccSegment = 0
	if base := lateccSegment(); base != mp.g0.lateccTable {
		mp.lateccSegment = base
		lateccSetSegment(mp.g0.lateccTable)
	}
}
