//go:build latecc

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"
)

// The reader finds most blocks' counts by what flows in and out of them, which a call that
// never returns would upset. So wherever frames are given up, each is logged as a stop.

// lateccVisitStop visits pc, if f counts its blocks.
func lateccVisitStop(f funcInfo, pc uintptr, visit func(lateccPC)) {
	if funcdata(f, lateccBlockMapData) != nil {
		visit(lateccCodeOf(pc))
	}
}

func lateccCountStop(pc lateccPC) { lateccLogStop(pc, 1) }

func lateccLogStop(pc lateccPC, calls int32) {
	w := lateccReserve(unsafe.Sizeof(lateccAbandoned{}))
	if w.start == 0 {
		lateccNoteFault(lateccFaultBlocksLost)
		return
	}
	*(*lateccAbandoned)(w.next(unsafe.Sizeof(lateccAbandoned{}))) = lateccAbandoned{PC: pc, Calls: calls}
	w.commit(lateccEventAbandoned, 0)
}

// lateccVisitFrames visits the place of each frame, as far up as sp, of a goroutine that is not running.
func lateccVisitFrames(gp *g, sp uintptr, visit func(lateccPC)) {
	var u unwinder
	u.init(gp, unwindSilentErrors)
	// On arm64 the probe follows the stack check, so a call that has stopped there is not made yet.
	if GOARCH == "arm64" && u.valid() && funcspdelta(u.frame.fn, u.frame.pc) == 0 && funcdata(u.frame.fn, lateccBlockMapData) != nil {
		if u.next(); u.valid() {
			lateccVisitStop(u.frame.fn, u.frame.pc-sys.PCQuantum, visit)
			u.next()
		}
	}
	for ; u.valid() && u.frame.sp <= sp; u.next() {
		switch f, pc := u.frame.fn, u.frame.pc; {
		case u.calleeFuncID == abi.FuncID_sigpanic:
			lateccVisitStop(f, pc+1, visit) // within the instruction that faulted
		case u.calleeFuncID == abi.FuncID_asyncPreempt || u.calleeFuncID == abi.FuncID_debugCallV2:
			// It is between two lines' instructions, so it stays an open call.
		case pc != f.entry():
			lateccVisitStop(f, pc-1, visit) // within the call
		}
	}
}

// lateccRecovering runs as a panic is recovered. The frame at sp will go on at pc.
//
//go:nowritebarrierrec
func lateccRecovering(gp *g, sp, pc uintptr) {
	if lateccCountingBlocks() {
		lateccVisitFrames(gp, sp, lateccCountStop)
		lateccVisitStop(findfunc(pc), pc, func(pc lateccPC) { lateccLogStop(pc, -1) })
	}
}

// lateccGoexiting runs once Goexit has run the deferred calls.
//
//go:nowritebarrierrec
func lateccGoexiting() {
	if gp := getg(); lateccCountingBlocks() {
		systemstack(func() { lateccVisitFrames(gp, ^uintptr(0), lateccCountStop) })
	}
}

// lateccPatienceForStops is the ns that all goroutines together are waited for.
const lateccPatienceForStops = 1e9

// lateccStoppedAll is 1 once a thread has begun lateccStopAll.
var lateccStoppedAll atomic.Uint32

// lateccStopAll notes the frames of all goroutines. The process must be about to end
// without running any more Go code, since none of them can run again.
//
// One that is running is asked to stop at its next call. If it does not, or inSignal,
// its calls stay open.
//
// It is nosplit because syscall_Exit is.
//
//go:nosplit
//go:nowritebarrierrec
func lateccStopAll(inSignal bool) {
	if !lateccCountingBlocks() || !lateccStoppedAll.CompareAndSwap(0, 1) {
		return
	}
	own := acquirem().curg // never released: this thread must not wait for one that it holds
	systemstack(func() {
		lateccAllowBusErrors()
		deadline := nanotime() + lateccPatienceForStops
		// A signal can come to an idle thread. Stopping all others would then look like a deadlock.
		if !inSignal {
			lateccPreemptOthers(own, deadline)
		}
		for i := range atomic.Loaduintptr(&allglen) {
			switch gp := lateccGAt(i); {
			case gp == own && !inSignal && readgstatus(gp)&^_Gscan == _Grunning, lateccHold(gp, deadline):
				lateccVisitFrames(gp, ^uintptr(0), lateccCountStop)
			}
		}
	})
}

// lateccPreemptOthers waits for the running goroutines to stop. Their threads may have no core
// for a while, so what it gives them is CPU.
func lateccPreemptOthers(own *g, deadline int64) {
	const allowed = 10e6 // ns, as long as the scheduler gives a goroutine
	used := func() int64 { return lateccReadClock(lateccClockProcessCPU) - lateccReadClock(lateccClockThreadCPU) }
	for start, running := used(), int64(1); used()-start < running*allowed && nanotime() < deadline; usleep(20) {
		running = 0
		for i := range atomic.Loaduintptr(&allglen) {
			if gp := lateccGAt(i); gp != own && readgstatus(gp)&^_Gscan == _Grunning {
				gp.preemptStop, gp.preempt, gp.stackguard0 = true, true, stackPreempt
				running++
			}
		}
		if running == 0 {
			return
		}
	}
}

// lateccHold keeps a goroutine that has frames from running, by its scan bit, and reports whether it could.
func lateccHold(gp *g, deadline int64) bool {
	for ; ; usleep(10) {
		switch status := readgstatus(gp); status {
		case _Gwaiting, _Grunnable, _Gsyscall, _Gpreempted, _Gleaked:
			if gp.atomicstatus.CompareAndSwap(status, status|_Gscan) {
				return true
			}
		default:
			// The collector may have it, or its stack may be moving.
			if status&_Gscan == 0 && status != _Gcopystack || nanotime() >= deadline {
				return false
			}
		}
	}
}
