//go:build latecc

package runtime

import (
	"internal/abi"
	"unsafe"
)

// lateccIsOwnCode knows latecc's functions and methods by their names.
func lateccIsOwnCode(f funcInfo) bool { return lateccIsOwnName(f.datap.funcnametab[f.nameOff:]) }

// lateccIsInlinedHook reports whether pc is in latecc's code, inlined into the runtime's.
func lateccIsInlinedHook(f funcInfo, pc uintptr) bool {
	if !lateccHasPrefix(f.datap.funcnametab[f.nameOff:], "runtime.") || lateccIsOwnCode(f) {
		return false
	}
	for table := lateccInliningTable(f); ; {
		index := lateccTableValue(f, table, pc)
		if index < 0 {
			return false
		}
		call := lateccInlinedCall(f, index)
		if lateccIsOwnName(f.datap.funcnametab[call.nameOff:]) {
			return true
		}
		pc = f.entry() + uintptr(call.parentPc)
	}
}

func lateccIsOwnName(name []byte) bool {
	return lateccHasPrefix(name, "runtime.latecc") || lateccHasPrefix(name, "runtime.(*latecc")
}

func lateccHasPrefix(name []byte, prefix string) bool {
	return len(name) > len(prefix) && string(name[:len(prefix)]) == prefix
}

// lateccIsTimingFrame reports whether f is the runtime's frame above a timed call.
func lateccIsTimingFrame(f funcInfo) bool {
	return f.funcID == abi.FuncIDWrapper && f.flag&abi.FuncFlagAsm != 0 && lateccIsOwnCode(f)
}

// lateccPastTimingFrames steps a walk by frame pointers over those that it would return to.
func lateccPastTimingFrames(fp unsafe.Pointer) unsafe.Pointer {
	for lateccReturnsToTimingFrame((*[2]uintptr)(fp)[1]) {
		fp = *(*unsafe.Pointer)(fp)
	}
	return fp
}

// lateccUnwindTimingFrames leaves u at a valid frame.
func lateccUnwindTimingFrames(u *unwinder) {
	for caller := *u; caller.valid(); caller.next() {
		if !lateccIsTimingFrame(caller.frame.fn) {
			*u = caller
			return
		}
	}
}

// lateccKindOfOwnCode tells whether a probe or the runtime called the frame that u is at.
func lateccKindOfOwnCode(u *unwinder) lateccSampleKind {
	for ; u.valid() && lateccIsOwnCode(u.frame.fn); u.next() {
		// Only the probes' entry points change stacks.
		if u.frame.fn.flag&abi.FuncFlagSPWrite != 0 || lateccIsTimingFrame(u.frame.fn) {
			return lateccSampleSlowProbe
		}
	}
	return lateccSampleHook
}
