//go:build latecc

package runtime

import "internal/abi"

const (
	lateccSysFstat        = 5
	lateccSysWritev       = 20
	lateccSysMadvise      = 28
	lateccSysFcntl        = 72
	lateccSysFlock        = 73
	lateccSysFtruncate    = 77
	lateccSysFchmod       = 91
	lateccSysGeteuid      = 107
	lateccSysGetdents     = 217
	lateccSysClockGettime = 228
	lateccSysOpenat       = 257
	lateccSysMkdirat      = 258
	lateccSysFstatat      = 262
	lateccSysUnlinkat     = 263
	lateccSysSymlinkat    = 266
	lateccSysReadlinkat   = 267
	lateccSysFallocate    = 285
	lateccSysPrlimit      = 302

	lateccODirectory = 0x10000
	lateccONofollow  = 0x20000
)

type lateccStat struct {
	device, inode, links uint64
	mode, owner          uint32
	_                    [2]uint64
	size                 uint64
	_                    [88]byte
}

// lateccProbeInstructions run in a call that is only counted. The count is a load and a store.
const lateccProbeInstructions = 3

// These serve the functions that have no exit probes.
func lateccWrap()
func lateccWrapFloat()
func lateccTimingFrame()
func lateccTimingFrameFloat()

// lateccReturnsToTimingFrame needs no look-up, as the tracer asks at every frame.
func lateccReturnsToTimingFrame(pc uintptr) bool {
	const pastCall = 16
	return pc-abi.FuncPCABIInternal(lateccTimingFrame) < pastCall || pc-abi.FuncPCABIInternal(lateccTimingFrameFloat) < pastCall
}

// lateccReturnSlack is taken from a callee's entry SP to make it lower than
// its caller's SP. Here the return address already does that.
const lateccReturnSlack = 0

// lateccTimedFP returns the frame pointer of gp's innermost timed call, which
// is where the search for a calling context ends.
func lateccTimedFP(gp *g) uintptr {
	if gp.lateccTimedSP == 0 {
		return gp.stack.hi - 16
	}
	return gp.lateccTimedSP - 8
}

// lateccFrameEndsBelow reports whether all of the frame at fp lies below limit,
// given that fp does. Here a frame pointer is at its frame's top.
func lateccFrameEndsBelow(fp, limit uintptr) bool { return true }

// lateccCellOrigin is what the offsets in probes count from: the start of the
// section that the cells are in, less the pass's cellBias. Behind enough variables
// an offset overflows, and the processor takes it for a negative one.
//
//go:nosplit
func lateccCellOrigin() uintptr {
	const bias = 512 << 20
	return firstmoduledata.covctrs - uintptr(int32(firstmoduledata.covctrs-firstmoduledata.noptrbss+bias))
}

func lateccCounterIsInvariant() bool

// lateccReturnFrom has an interrupted thread go on as if the frame at sp had returned.
func lateccReturnFrom(c *sigctxt, sp, callerPC, callerSP uintptr) {
	registers := c.regs()
	if callerSP-sp > 8 {
		registers.rbp = *(*uint64)(lateccPointer(callerSP - 16))
	}
	registers.rip, registers.rsp = uint64(callerPC), uint64(callerSP)
	registers.fpstate._xmm[15] = xmmreg1{} // Go keeps it zero, except within memmove
}
