//go:build latecc

package runtime

const (
	lateccSysFcntl        = 25
	lateccSysFlock        = 32
	lateccSysMkdirat      = 34
	lateccSysUnlinkat     = 35
	lateccSysSymlinkat    = 36
	lateccSysFtruncate    = 46
	lateccSysFallocate    = 47
	lateccSysFchmod       = 52
	lateccSysOpenat       = 56
	lateccSysGetdents     = 61
	lateccSysWritev       = 66
	lateccSysReadlinkat   = 78
	lateccSysFstatat      = 79
	lateccSysFstat        = 80
	lateccSysClockGettime = 113
	lateccSysGeteuid      = 175
	lateccSysMadvise      = 233
	lateccSysPrlimit      = 261

	lateccODirectory = 0x4000
	lateccONofollow  = 0x8000
)

type lateccStat struct {
	device, inode      uint64
	mode, links, owner uint32
	_                  [5]uint32
	size               uint64
	_                  [72]byte
}

// lateccProbeInstructions run in a call that is only counted.
const lateccProbeInstructions = 10

// Every function has exit probes here.
func lateccReturnsToTimingFrame(uintptr) bool { return false }

// lateccReturnSlack is taken from a callee's entry SP to make it lower than
// its caller's SP. That gives the caller's frame pointer.
const lateccReturnSlack = 8

// lateccTimedFP returns where the search for a calling context ends: the top
// of the frame of gp's innermost timed call.
func lateccTimedFP(gp *g) uintptr {
	if gp.lateccTimedSP == 0 {
		return gp.stack.hi
	}
	return gp.lateccTimedSP - lateccReturnSlack
}

// lateccFrameEndsBelow reports whether all of the frame at fp lies below limit,
// given that fp does. Here a frame pointer is at its frame's bottom, and the
// caller's at its top. A goroutine's first frame has no caller's.
func lateccFrameEndsBelow(fp, limit uintptr) bool {
	callerFP := *(*uintptr)(lateccPointer(fp))
	return fp < callerFP && callerFP < limit
}

// lateccCellOrigin is what the offsets in probes count from. No relocation puts
// an offset into an instruction, so they hold a cell's whole address.
//
//go:nosplit
func lateccCellOrigin() uintptr { return 0 }

// The architecture gives its counter one rate on all cores.
func lateccCounterIsInvariant() bool { return true }

// lateccReturnFrom has an interrupted thread go on as if the frame at sp had returned.
func lateccReturnFrom(c *sigctxt, sp, callerPC, callerSP uintptr) {
	registers := c.regs()
	if callerSP != sp {
		registers.regs[29] = *(*uint64)(lateccPointer(sp - 8))
	}
	registers.pc, registers.sp = uint64(callerPC), uint64(callerSP)
}

// There is no segment register here: probes load the table from the g.

func lateccInitSegment() {}

//go:nosplit
func lateccSetSegment(uintptr) {}

const lateccSegmentInstructions, lateccUsesSegment, lateccLacksSegment = false, false, false

func lateccReadGS() uintptr { return 0 }

//go:nosplit
func lateccLeftC(*m) {}
