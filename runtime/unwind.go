//go:build latecc

package runtime

import (
	"internal/abi"
	"internal/goarch"
	"unsafe"
)

// Every stack is taken only as far as the goroutine's innermost timed call, whose
// Activation has the rest.

// lateccMaxFrames is the most that are kept of one stack; deep.go folds a deeper one.
const lateccMaxFrames = 192

// A lateccStack is a run of frames, innermost first. Each PC lies within the
// instruction in question, not after it. A PC of 0 is a gap.
type lateccStack struct {
	depth int
	// cut says that outer frames are missing, and dropped counts those that were folded away.
	cut     bool
	dropped int
	pcs     [lateccMaxFrames]uintptr
}

func (s *lateccStack) push(pc uintptr) bool {
	if s.depth == len(s.pcs) && !s.makeRoom() {
		return false
	}
	s.pcs[s.depth] = pc
	s.depth++
	return true
}

// follow pushes the rest of a chain, and returns where that ended.
func (s *lateccStack) follow(frames lateccFrames) lateccFrames {
	for frames.more() && (s.depth < len(s.pcs) || s.makeRoom()) {
		s.pcs[s.depth] = frames.next() - 1
		s.depth++
	}
	s.finish()
	return frames
}

// lateccFrames follows frame pointers up to the enclosing timed call. It stops
// at a callback from C, whose chain leaves the goroutine's stack.
type lateccFrames struct{ fp, low, high uintptr }

func (f *lateccFrames) more() bool {
	return f.fp < f.high && f.fp >= f.low && lateccFrameEndsBelow(f.fp, f.high)
}

// next returns the return address of the current frame and moves to its caller.
func (f *lateccFrames) next() uintptr {
	frame := (*[2]uintptr)(lateccPointer(f.fp))
	f.low, f.fp = f.fp+goarch.PtrSize, frame[0]
	return frame[1]
}

// walk takes the frames of a goroutine that stopped at a call, by frame pointers.
// It reports false, and marks the stack as cut, if the chain left the stack.
func (s *lateccStack) walk(pc, fp uintptr, bounds stack, high uintptr) bool {
	s.push(pc - 1)
	frames := s.follow(lateccFrames{fp: fp, low: bounds.lo, high: high})
	whole := frames.fp == 0 || frames.fp >= frames.low && frames.fp < bounds.hi
	s.cut = s.cut || !whole
	return whole
}

// captureStopped takes the frames of a goroutine that this thread owns, where it began to wait.
func (s *lateccStack) captureStopped(gp *g, wait lateccWait) {
	switch wait {
	case lateccWaitSyscall:
		s.walk(gp.syscallpc, gp.syscallbp, gp.stack, lateccTimedFP(gp))
	case lateccWaitRunnable, lateccWaitGC:
		// It may have been preempted in a prologue, or in a leaf that has no frame.
		var u unwinder
		u.init(gp, unwindSilentErrors)
		// One that stopped in a function's stack check has not begun that call yet.
		if u.valid() && funcspdelta(u.frame.fn, u.frame.pc) == 0 && gp.syscallsp == 0 {
			if u.next(); u.valid() && lateccIsTimingFrame(u.frame.fn) {
				u.next()
			}
		}
		const framesOfPreemption = 2
		s.unwind(&u, gp, framesOfPreemption+lateccCarefulFrames)
	default:
		s.walk(gp.sched.pc, gp.sched.bp, gp.stack, lateccTimedFP(gp))
	}
}

// capture takes the frames of an interrupted thread, and says what it was doing.
// owner is the goroutine whose time this is, if any.
func (s *lateccStack) capture(mp *m, gp *g, c *sigctxt, owner *g) lateccSampleKind {
	var u unwinder
	kind, culprit := lateccSampleCode, c.sigpc()
	switch pc := c.sigpc(); {
	case mp.vdsoSP != 0:
		u.initAt(mp.vdsoPC, mp.vdsoSP, 0, gp, unwindSilentErrors|unwindJumpStack)
	case findfunc(pc).valid():
		// An interrupt arrives after the instruction that took the time.
		f := findfunc(pc)
		if pc > f.entry() {
			table := lateccExtraTable(f, lateccProbeTable)
			before, here := lateccTableValue(f, table, pc-1), lateccTableValue(f, table, pc)
			if before >= 0 {
				kind = lateccSampleFastProbe
			} else if GOARCH == "amd64" && f.flag&abi.FuncFlagAsm == 0 && before == here {
				culprit = pc - 1 // no branch leads here
			}
		}
		if lateccIsInlinedHook(f, culprit) {
			return lateccSampleHook
		}
		u.initAt(pc, c.sigsp(), c.siglr(), gp, unwindSilentErrors|unwindTrap|unwindJumpStack)
	}
	if !s.unwind(&u, owner, lateccCarefulFrames) {
		return lateccKindOfOwnCode(&u)
	}
	if s.depth > 0 && s.pcs[0] == c.sigpc() {
		s.pcs[0] = culprit
	}
	// A sample that waited behind a preemption signal is of the code that was preempted.
	if s.depth > 1 && c.sigpc() == abi.FuncPCABI0(asyncPreempt) {
		s.depth = copy(s.pcs[:], s.pcs[1:s.depth])
	}
	if s.depth == 0 {
		// Foreign code without a change of status, such as the race detector.
		s.push(abi.FuncPCABIInternal(_ExternalCode))
	}
	return kind
}

// lateccCarefulFrames get the unwinder, which copes with prologues, assembly and
// other stacks. Beyond them frame pointers are ten times cheaper.
const lateccCarefulFrames = 2

// unwind adds frames up to and including the innermost timed call of gp, which may
// be nil. It reports false if they turn out to be latecc's own.
func (s *lateccStack) unwind(u *unwinder, gp *g, careful int) bool {
	for steps := 0; u.valid(); {
		frame := &u.frame
		if s.depth > 0 && lateccIsTimingFrame(frame.fn) {
			u.next()
			continue
		}
		if lateccIsOwnCode(frame.fn) {
			return false
		}
		if !s.push(u.symPC()) {
			return true
		}
		own := gp != nil && u.g.ptr() == gp
		if steps++; own && lateccMayHideFrame(frame.fn) {
			slot := lateccReturnSlot(frame, gp.stack)
			if slot == 0 {
				s.cut = true
				break
			}
			if frame.lr == 0 || slot != frame.fp-goarch.PtrSize {
				u.initAt(*(*uintptr)(lateccPointer(slot)), slot+goarch.PtrSize, 0, gp, u.flags&^unwindTrap)
				continue
			}
		}
		if gp != nil && lateccIsTimedFrame(frame, gp) || own && steps >= careful && frame.fn.funcID == abi.FuncIDNormal && s.followFramePointers(frame, gp) {
			break
		}
		// The scheduler's frames lie on those that the goroutine before this one left.
		if !own && frame.fn.entry() == abi.FuncPCABIInternal(execute) {
			u.flags &^= unwindJumpStack
		}
		u.next()
	}
	s.finish()
	return true
}

// lateccIsTimedFrame reports whether an unwinder has come to gp's innermost timed
// call. A frame's top is at or just above the SP at its entry.
func lateccIsTimedFrame(frame *stkframe, gp *g) bool {
	return gp.lateccTimedSP != 0 && frame.fp >= gp.lateccTimedSP && frame.fp <= gp.stack.hi
}

// followFramePointers adds the callers of frame, as unwind would. It changes
// nothing and reports false if the chain does not lead all the way.
func (s *lateccStack) followFramePointers(frame *stkframe, gp *g) bool {
	if GOARCH != "amd64" || frame.fp-frame.sp <= goarch.PtrSize || frame.fn.flag&abi.FuncFlagAsm != 0 {
		return false
	}
	depth := s.depth
	frames := s.follow(lateccFrames{fp: frame.varp, low: gp.stack.lo, high: min(lateccTimedFP(gp), gp.stack.hi-16)})
	if s.cut || frames.fp == frames.high || frames.fp == 0 && gp.lateccTimedSP == 0 {
		return true
	}
	if s.dropped != 0 {
		s.cut = true // folding cannot be undone
		return true
	}
	s.depth = depth
	return false
}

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
