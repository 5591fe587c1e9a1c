//go:build latecc

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"
)

// Touching the mapping raises SIGBUS if the file system cannot follow. Reserving
// blocks does not rule that out: a copy-on-write file system needs new ones for
// every change, a disk can fail, and someone may cut the file short. The recording
// is then detached. The file keeps what it had, and the program runs on.
//
// The records may be gone, so no thread can finish what it was doing with them. The
// whole mapping is made to fault, and each of latecc's routines that touches it is
// abandoned, which the protocol allows at any instruction. A probe in the program's
// own code cannot be, and gets a page of zeros to count in.

// lateccSurviveFault reports whether a signal was a fault of the recording's, and has
// been dealt with. It comes before Go's handler, which would pass a fault in a hook
// on to C's handler, or die of it, on a thread that it takes to be running C.
//
// It is nosplit because it runs on the signal stack, with another g or none.
//
//go:nosplit
//go:nowritebarrierrec
func lateccSurviveFault(sig uint32, info *siginfo, context unsafe.Pointer) bool {
	f := &lateccFile
	if sig != _SIGBUS && sig != _SIGSEGV || info.si_code <= 0 || f.header == nil {
		return false
	}
	// A routine that meets a probe's page of zeros may follow a nil record.
	inFile := info.si_addr-uint64(f.base) < f.limit
	if !inFile && (f.detached.Load() == 0 || info.si_addr >= uint64(minLegalPointer)) {
		return false
	}
	c := &sigctxt{info, context}
	gp := sigFetchG(c)
	if gp == nil || gp.m == nil {
		return false
	}
	// C may have put the thread on a signal stack of its own.
	const room = 16 << 10
	here := stackt{ss_size: room}
	var usual gsignalStack
	setSignalstackSP(&here, sys.GetCallerSP()-room)
	setg(gp.m.gsignal)
	setGsignalStack(&here, &usual)
	lateccDetach()
	survived := lateccAbandon(c, gp) || inFile && lateccMapZeros(uintptr(info.si_addr))
	restoreGsignalStack(&usual)
	setg(gp)
	return survived
}

func lateccDetach() {
	f := &lateccFile
	// Each time, as the watcher may have been raising the mode.
	lateccActiveMode.Store(uint32(lateccModeOff))
	lateccFollowing = false
	for pp := lateccFirstProcessor(); pp != nil; pp = pp.latecc.next.ptr() {
		pp.latecc.quick = false
	}
	if !f.detached.CompareAndSwap(0, 1) {
		return
	}
	mmap(lateccPointer(f.base), uintptr(f.limit), _PROT_NONE, _MAP_ANON|_MAP_PRIVATE|_MAP_FIXED, -1, 0)
	cause := "its file can no longer be written; free some disk space, or set LATECC_OUT to another file system"
	if length, isOpen := f.length(); isOpen {
		if _, reserved := lateccSpace(); length < reserved {
			cause = "its file was truncated"
		} else {
			// A file that takes no more data can still get longer.
			lateccSyscall(lateccSysFtruncate, f.fd, uintptr(length)+lateccDetachedExcess, 0, 0)
		}
		lateccSyscall(lateccSysFlock, f.fd, lateccUnlock, 0, 0) // it will change no more
	}
	lateccWarn("recording stopped: ", cause)
}

// lateccAbandon has the interrupted thread return at once from the outermost of
// latecc's routines that it is in, and reports whether there is one. Go has no
// callee-saved registers, and no result of such a routine matters any more.
func lateccAbandon(c *sigctxt, gp *g) bool {
	const mostHelpers = 4 // frames of memmove and the like, below latecc's own
	if !findfunc(c.sigpc()).valid() {
		return false
	}
	var u unwinder
	var outermost struct{ pc, sp, callerPC, callerSP uintptr }
	u.initAt(c.sigpc(), c.sigsp(), c.siglr(), gp, unwindSilentErrors|unwindTrap)
	for helpers := 0; u.valid() && helpers < mostHelpers; u.next() {
		// The handler still has a preemption to do, and the probes' assembly a stack to restore.
		f := u.frame.fn
		if lateccIsOwnCode(f) && f.flag&abi.FuncFlagAsm == 0 && f.entry() != abi.FuncPCABIInternal(lateccSignalled) {
			outermost.pc, outermost.sp, outermost.callerPC, outermost.callerSP = f.entry(), u.frame.sp, u.frame.lr, u.frame.fp
		} else if helpers++; outermost.pc != 0 {
			break
		}
	}
	if outermost.pc == 0 {
		return false
	}
	lateccReturnFrom(c, outermost.sp, outermost.callerPC, outermost.callerSP)
	if outermost.pc == abi.FuncPCABIInternal(lateccWatch) {
		c.pushCall(abi.FuncPCABIInternal(lateccRest), outermost.callerPC)
	}
	return true
}

// lateccRest takes the place of the watcher, which has nowhere to return to.
func lateccRest() {
	for never := uint32(0); ; {
		futexsleep((*uint32)(noescape(unsafe.Pointer(&never))), 0, -1)
	}
}

func lateccMapZeros(address uintptr) bool {
	page := lateccPointer(alignDown(address, physPageSize))
	_, errno := mmap(page, physPageSize, _PROT_READ|_PROT_WRITE, _MAP_ANON|_MAP_PRIVATE|_MAP_FIXED, -1, 0)
	return errno == 0
}

// lateccAllowBusErrors comes before a signal handler touches the recording. A
// handler runs with all signals blocked, and a blocked fault kills the process.
func lateccAllowBusErrors() {
	var set sigset
	sigaddset(&set, _SIGBUS)
	sigaddset(&set, _SIGSEGV) // once another thread has detached
	sigprocmask(_SIG_UNBLOCK, &set, nil)
}

func lateccNoteFault(fault lateccFaults) {
	atomic.Or((*uint32)(&lateccFile.header.Faults), uint32(fault))
}
