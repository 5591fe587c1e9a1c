//go:build latecc

package runtime

import (
	"internal/abi"
	"internal/goarch"
	"internal/stringslite"
)

// Assembly can move SP in ways that its table does not know of: it aligns the stack, or
// was translated from C and pushes with raw bytes. What the table gives as its return
// address is then any word. So that step is checked against the call instruction, and
// if it fails, the stack is searched. Only amd64 keeps return addresses there.

// lateccLargestHiddenFrame bounds that search, in bytes.
const lateccLargestHiddenFrame = 16 << 10

// lateccMayHideFrame is false for the runtime's own assembly, whose tables are true. Some
// of that, such as gogo, has no package in its name, and is known by its place among the rest.
func lateccMayHideFrame(f funcInfo) bool {
	return GOARCH == "amd64" && f.flag&abi.FuncFlagAsm != 0 && f.entry() > abi.FuncPCABI0(goexit) && !stringslite.HasPrefix(funcname(f), "runtime.")
}

// lateccReturnSlot returns where the return address of a frame of assembly is, or 0 if that is in doubt.
func lateccReturnSlot(frame *stkframe, bounds stack) (found uintptr) {
	if frame.sp < bounds.lo || frame.sp >= bounds.hi {
		return 0
	}
	listed := frame.fp - goarch.PtrSize
	plausible := frame.lr != 0 && lateccChainHolds(frame.fn, listed, frame.fp, bounds)
	if plausible && lateccFollowsCallOf(frame.lr, frame.fn) {
		return listed
	}
	// A frame can hold what is left of earlier calls. A chain of those seldom leads through the live frames.
	end := min(frame.sp+lateccLargestHiddenFrame, bounds.hi)
	for slot := alignUp(frame.sp, goarch.PtrSize); slot < end; slot += goarch.PtrSize {
		if lateccFollowsCallOf(*(*uintptr)(lateccPointer(slot)), frame.fn) && lateccChainHolds(frame.fn, slot, end, bounds) {
			if found != 0 {
				return 0
			}
			found = slot
		}
	}
	if found == 0 && plausible {
		return listed // it was jumped to, or called through a register
	}
	return found
}

// lateccFollowsCallOf reports whether a word is the address after a direct call of f.
func lateccFollowsCallOf(word uintptr, f funcInfo) bool {
	return word >= f.datap.minpc+lateccCallLength && word <= f.datap.maxpc && lateccCalledBefore(word) == f.entry()
}

const lateccCallLength = 5

// lateccCalledBefore returns the target of a direct call that ends at after, or 0.
func lateccCalledBefore(after uintptr) uintptr {
	const opcode = 0xe8
	if *(*byte)(lateccPointer(after - lateccCallLength)) != opcode {
		return 0
	}
	return after + uintptr(*(*int32)(lateccPointer(after - 4)))
}

// lateccChainHolds reports whether slot has the address after a call of callee, and
// likewise for its callers, up to the first whose slot is at end or above.
func lateccChainHolds(callee funcInfo, slot, end uintptr, bounds stack) bool {
	for first := true; slot < bounds.hi; first = false {
		after := *(*uintptr)(lateccPointer(slot))
		caller := findfunc(after - 1)
		if !caller.valid() || first && lateccIsTimingFrame(caller) {
			return false
		}
		size := lateccTableValue(caller, caller.pcsp, after-1)
		switch {
		// No instruction calls a goroutine's function, a panic after a fault, or a callback from C.
		case !first && (caller.funcID == abi.FuncID_goexit || callee.funcID != abi.FuncIDNormal && callee.funcID != abi.FuncIDWrapper):
			return true
		case size < 0 || !lateccFollowsCall(after, caller, callee):
			return false
		case slot >= end:
			return true
		}
		callee, slot = caller, slot+uintptr(size)+goarch.PtrSize
	}
	return false
}

// lateccFollowsCall reports whether the amd64 instruction of caller that ends at after can have led to callee.
func lateccFollowsCall(after uintptr, caller, callee funcInfo) bool {
	const group5, indirectCall = 0xff, 2
	before := func(n uintptr) byte { return *(*byte)(lateccPointer(after - n)) }
	room := after - caller.entry()
	if room >= lateccCallLength {
		address := lateccCalledBefore(after)
		if target := findfunc(address); target.valid() && target.entry() == address {
			return address == callee.entry() || lateccMayJumpTo(target, callee)
		}
	}
	for _, length := range [...]uintptr{2, 3, 4, 6, 7} {
		if room >= length && before(length) == group5 && before(length-1)>>3&7 == indirectCall {
			return true
		}
	}
	return false
}

// lateccMayJumpTo reports whether to can take over the return address of from.
func lateccMayJumpTo(from, to funcInfo) bool {
	if lateccIsTimingFrame(to) {
		return lateccExtraTable(from, lateccProbeTable) != 0
	}
	return from.flag&to.flag&abi.FuncFlagAsm != 0 || from.funcID == abi.FuncIDWrapper && lateccTableMaximum(from, from.pcsp) == 0
}
