//go:build latecc

package runtime

import (
	"internal/abi"
	"internal/goarch"
	"internal/runtime/sys"
)

// A stack is walked only as far as the goroutine's innermost timed call, whose activation has the rest.

// lateccMaxFrames is the most that are kept of one stack; deep.go folds a deeper one.
const lateccMaxFrames = 192

// A lateccStack is a run of frames, innermost first.
type lateccStack struct {
	depth int
	// dropped counts the frames that were folded away.
	dropped int
	pcs     [lateccMaxFrames]lateccPC
}

func (s *lateccStack) frames() []lateccPC { return s.pcs[:s.depth] }

// push reports false once the walk is long enough.
func (s *lateccStack) push(pc lateccPC) bool {
	if s.depth == len(s.pcs) && !s.makeRoom() {
		return false
	}
	s.pcs[s.depth] = pc
	s.depth++
	return true
}

// lateccCodeOf returns a Gap for an address that is in no module.
func lateccCodeOf(address uintptr) lateccPC {
	code := uintptr(1)
	for module := &firstmoduledata; module != nil; module = module.next {
		if address-module.minpc < module.maxpc-module.minpc {
			return lateccPC(code + address - module.minpc)
		}
		code += module.maxpc - module.minpc
	}
	return lateccGap
}

// pushCallers adds those of a timed call, which may be nil.
func (s *lateccStack) pushCallers(a *lateccActivation) {
	for a != nil {
		callers, next := a.callers(), a.parent
		if all := a.shortcut(); all != nil {
			callers, next, s.dropped = all.frames(), nil, max(s.dropped, min(all.dropped, 1))
		}
		for _, pc := range callers {
			if !s.push(pc) {
				return
			}
		}
		a = next
	}
	s.finish()
}

// pushEntry takes the callers of a call that is beginning.
func (s *lateccStack) pushEntry(c *lateccEntry) {
	if c.returnPC != lateccGoexitPC() && !s.walk(c.returnPC, c.callerFP, c.gp.stack, c.gp.lateccTimedSP) {
		s.unwindFrom(c.returnPC, c.sp+goarch.PtrSize-lateccReturnSlack, c.gp)
	}
}

func lateccGoexitPC() uintptr { return abi.FuncPCABI0(goexit) + sys.PCQuantum }

// walk takes the frames from a return address on, by frame pointers. It reports whether they lead
// all the way. They do not through a callback from C, or if assembly has overwritten the register.
func (s *lateccStack) walk(pc, fp uintptr, bounds stack, timedSP uintptr) bool {
	for low := bounds.lo; ; {
		code := lateccCodeOf(pc - 1)
		if code == lateccGap || !s.push(code) {
			return code != lateccGap
		}
		if fp < low || fp > bounds.hi-2*goarch.PtrSize || fp%goarch.PtrSize != 0 {
			return false
		}
		frame := (*[2]uintptr)(lateccPointer(fp))
		if outermost := frame[1] == lateccGoexitPC(); outermost || timedSP != 0 && lateccIsFrameOf(fp, timedSP) {
			s.finish()
			return !outermost || timedSP == 0 || timedSP >= bounds.hi-lateccFirstFrameRoom
		}
		pc, fp, low = frame[1], frame[0], fp+goarch.PtrSize
	}
}

// lateccFirstFrameRoom is the most that lies above the entry SP of a goroutine's function.
const lateccFirstFrameRoom = 64

// unwindFrom replaces the frames by those that Go's unwinder finds, which needs no frame pointer.
func (s *lateccStack) unwindFrom(pc, sp uintptr, gp *g) {
	var u unwinder
	u.initAt(pc, sp, 0, gp, unwindSilentErrors)
	s.depth, s.dropped = 0, 0
	s.unwind(&u, gp, lateccDeepestWalk)
}

// captureStopped takes the frames of a goroutine that this thread owns, where it began to wait.
func (s *lateccStack) captureStopped(gp *g, wait lateccWait) {
	switch {
	case lateccIsNew(gp):
		s.pushUnstarted(gp)
	case wait == lateccWaitSyscall:
		if !s.walk(gp.syscallpc, gp.syscallbp, gp.stack, gp.lateccTimedSP) {
			s.unwindFrom(gp.syscallpc, gp.syscallsp, gp)
		}
	case wait == lateccWaitRunnable || wait == lateccWaitGC:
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
		if !s.walk(gp.sched.pc, gp.sched.bp, gp.stack, gp.lateccTimedSP) {
			s.unwindFrom(gp.sched.pc, gp.sched.sp, gp)
		}
	}
}

func (s *lateccStack) pushUnstarted(gp *g) bool {
	gr := lateccGoroutineOf(gp)
	return s.push(lateccUnstarted) && s.push(lateccCodeOf(startPCForTrace(gp.startpc))) && (gr == nil || gr.creator == lateccGap || s.push(gr.creator))
}

func lateccIsParkedAt(pc uintptr) bool {
	f := findfunc(pc)
	return f.valid() && (f.entry() == abi.FuncPCABIInternal(gopark) || f.entry() == abi.FuncPCABIInternal(coroswitch))
}

// capture takes the frames of an interrupted thread, and says what it was doing.
// owner is the goroutine whose time this is, if any.
func (s *lateccStack) capture(mp *m, gp *g, c *sigctxt, owner *g) lateccSampleKind {
	var u unwinder
	kind, culprit := lateccSampleCode, c.sigpc()
	switch pc, f := c.sigpc(), findfunc(c.sigpc()); {
	case mp.vdsoSP != 0:
		u.initAt(mp.vdsoPC, mp.vdsoSP, 0, gp, unwindSilentErrors|unwindJumpStack)
	case f.valid():
		// An interrupt arrives after the instruction that took the time.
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
		s.depth = 0
		return lateccKindOfOwnCode(&u)
	}
	if s.depth > 0 && s.pcs[0] == lateccCodeOf(c.sigpc()) {
		s.pcs[0] = lateccCodeOf(culprit)
	}
	// A sample that waited behind a preemption signal is of the code that was preempted.
	if s.depth > 1 && c.sigpc() == abi.FuncPCABI0(asyncPreempt) {
		s.depth = copy(s.pcs[:], s.pcs[1:s.depth])
	}
	if s.depth == 0 {
		// Foreign code without a change of status, such as the race detector.
		s.push(lateccCodeOf(abi.FuncPCABIInternal(_ExternalCode)))
	}
	return kind
}

// lateccCarefulFrames get the unwinder, which copes with prologues, assembly and
// other stacks. Beyond them frame pointers are ten times cheaper.
const lateccCarefulFrames = 2

// unwind adds frames up to and including the innermost timed call of gp, which may
// be nil. It reports false if they turn out to be latecc's own.
func (s *lateccStack) unwind(u *unwinder, gp *g, careful int) bool {
	for steps := 0; u.valid() && u.frame.fn.funcID != abi.FuncID_goexit; {
		frame := &u.frame
		if s.depth > 0 && lateccIsTimingFrame(frame.fn) {
			u.next()
			continue
		}
		if lateccIsOwnCode(frame.fn) {
			return false
		}
		if !s.push(lateccCodeOf(u.symPC())) {
			return true
		}
		own := gp != nil && u.g.ptr() == gp
		if steps++; own && lateccMayHideFrame(frame.fn) {
			slot := lateccReturnSlot(frame, gp.stack)
			if slot == 0 {
				s.push(lateccGap)
				break
			}
			if frame.lr == 0 || slot != frame.fp-goarch.PtrSize {
				u.initAt(*(*uintptr)(lateccPointer(slot)), slot+goarch.PtrSize, 0, gp, u.flags&^unwindTrap)
				continue
			}
		}
		// A frame's top is at or just above the SP at its entry.
		if gp != nil && gp.lateccTimedSP != 0 && frame.fp >= gp.lateccTimedSP && frame.fp <= gp.stack.hi {
			break
		}
		if own && steps >= careful && frame.fn.funcID == abi.FuncIDNormal && s.followFramePointers(frame, gp) {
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

// followFramePointers adds the callers of frame, as unwind would. It changes
// nothing and reports false if the chain does not lead all the way.
func (s *lateccStack) followFramePointers(frame *stkframe, gp *g) bool {
	if GOARCH != "amd64" || frame.fp-frame.sp <= goarch.PtrSize || frame.fn.flag&abi.FuncFlagAsm != 0 || frame.varp < gp.stack.lo || frame.fp > gp.stack.hi {
		return false
	}
	depth, saved := s.depth, (*[2]uintptr)(lateccPointer(frame.varp))
	if saved[1] == lateccGoexitPC() || s.walk(saved[1], saved[0], stack{frame.fp, gp.stack.hi}, gp.lateccTimedSP) {
		return true
	}
	if s.dropped != 0 {
		s.push(lateccGap) // folding cannot be undone
		return true
	}
	s.depth = depth
	return false
}
