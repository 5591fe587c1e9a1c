//go:build latecc

package runtime

import "internal/runtime/sys"

// lateccSampleAllocations keeps the runtime's heap sampling on. The linker
// turns it off in a program that cannot read the heap profile.
func lateccSampleAllocations() {
	if disableMemoryProfiling {
		MemProfileRate = 512 * 1024
	}
}

// lateccAllocationSampled runs for each allocation that the runtime samples.
// It reports whether the runtime's own profile has no use for it.
func lateccAllocationSampled(size uintptr) bool {
	if gp := getg(); lateccModeNow() != lateccModeOff && gp == gp.m.curg {
		pc, sp := sys.GetCallerPC(), sys.GetCallerSP()
		rate := uint64(max(MemProfileRate, 1))
		systemstack(func() { lateccRecordHere(gp, pc, sp, lateccSampleAllocation, uint64(size), rate) })
	}
	return disableMemoryProfiling
}
