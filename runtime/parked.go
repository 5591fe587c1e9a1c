//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// A wait that has not ended is in no Sample yet. So the watcher and the exit path
// look at parked goroutines from outside, and book their waits as far as they have got.
//
// A looker takes no lock and no scan bit, so it can hold nobody up. It reads the
// stack while the goroutine may wake, or the collector move it. That is safe since
// the memory of a freed stack stays mapped, and a walk stays within the bounds that
// it read first. What it read counts only if the stack and the wait are still the
// same afterwards.

// lateccLookAtParked looks at up to count goroutines from the first on, and returns
// where to go on. It leaves waits that are shorter than age.
func lateccLookAtParked(first, count uintptr, age uint64) (next uintptr) {
	if !lateccMayLook() {
		return 0
	}
	length := atomic.Loaduintptr(&allglen)
	for range min(count, length) {
		gp := lateccGAt(first % length)
		if lateccLookAt(gp, age); count != ^uintptr(0) {
			lateccSightIfNew(gp, age)
		}
		first++
	}
	return first
}

// lateccMayLook is false under the settings that make freed memory fault.
func lateccMayLook() bool { return debug.efence == 0 && debug.harddecommit == 0 }

// lateccGAt returns allgs[i]. A looker's stack keeps nothing alive, so the collector
// frees the array once it has been outgrown, and an entry counts only if it has not.
func lateccGAt(i uintptr) *g {
	for {
		all, length := atomicAllG()
		gp := atomic.Loaduintptr((*uintptr)(add(unsafe.Pointer(all), i*unsafe.Sizeof(all))))
		if again, lengthAgain := atomicAllG(); again == all && lengthAgain == length {
			return guintptr(gp).ptr()
		}
	}
}

func lateccLookAt(gp *g, age uint64) {
	status := readgstatus(gp) &^ _Gscan
	state, pc, fp := lateccState(lateccWaitSyscall), gp.syscallpc, gp.syscallbp
	switch status {
	case _Gsyscall:
	case _Gwaiting, _Gleaked:
		state, pc, fp = lateccStateWhile(gp.waitreason), gp.sched.pc, gp.sched.bp
	default:
		return
	}
	// A goroutine that was preempted may be anywhere, where frame pointers do not hold.
	if state >= lateccState(lateccWaitKinds) || state == lateccState(lateccWaitGC) || fp == 0 {
		return
	}
	gr := lateccEnsureRecord(gp)
	if gr == nil {
		return
	}
	booked, now := atomic.Load64(&gr.Booked), gr.now()
	// One that parked before the process was raised has no wait yet, and starts one now.
	if gr.State != lateccStateUntracked && (gr.State != state || booked == 0 || lateccSince(gr.Mark, now) < age) {
		return
	}

	seen, bounds := gr.seen(booked), gp.stack
	if seen == nil {
		var stack lateccStack
		if !stack.walkParked(gp, status, pc, fp) || atomic.Load64(&gr.Booked) != booked {
			return
		}
		if seen = lateccSampleOf(gr, lateccSampleWait, lateccWait(state), &stack, 0); seen == nil {
			return
		}
	}
	lateccBeforeBookingParked.reach()
	if now <= booked || !atomic.Cas64(&gr.Booked, booked, now) {
		return
	}
	if booked != 0 {
		lateccAddFloat(&seen.Amount, float64(now-booked))
	} else if !lateccStillParked(gp, status, bounds, pc, fp) {
		// Booked is 0 again once the wait is over, so the swap proves nothing.
		atomic.Cas64(&gr.Booked, now, 0)
		return
	}
	lateccBeforePublishingSeen.reach()
	gr.Seen = seen.ref()
	atomic.Store64(&gr.SeenAt, now)
}

// walkParked takes the frames of a goroutine that stopped at pc, and reports whether they hold.
func (s *lateccStack) walkParked(gp *g, status uint32, pc, fp uintptr) bool {
	lateccBeforeReadingBounds.reach()
	bounds := gp.stack
	// By now the goroutine may have ended and have no stack, or be halfway to another.
	if span := spanOf(bounds.lo); span == nil || span != spanOf(bounds.hi-1) {
		return false
	}
	lateccBeforeWalkingParked.reach()
	whole := s.walk(pc, fp, bounds, min(lateccTimedFP(gp), bounds.hi-16))
	return (whole || status == _Gsyscall) && lateccStillParked(gp, status, bounds, pc, fp)
}

func lateccStillParked(gp *g, status uint32, bounds stack, pc, fp uintptr) bool {
	if readgstatus(gp)&^_Gscan != status || gp.stack != bounds {
		return false
	}
	if status == _Gsyscall {
		return gp.syscallpc == pc && gp.syscallbp == fp
	}
	return gp.sched.pc == pc && gp.sched.bp == fp
}

// seen returns the Sample that a looker found for the wait that is booked up to a tick, or nil.
func (gr *lateccGoroutine) seen(booked uint64) *lateccSample {
	if booked == 0 || atomic.Load64(&gr.SeenAt) != booked {
		return nil
	}
	return (*lateccSample)(lateccAt(gr.Seen))
}

// endUnfollowedWait books the rest of a wait that only a looker knew of.
func (gr *lateccGoroutine) endUnfollowedWait(now uint64) {
	if gr.Booked == 0 {
		return
	}
	booked := atomic.Xchg64(&gr.Booked, 0)
	if s := gr.seen(booked); s != nil {
		atomic.Xadd64(&s.Count, 1)
		lateccAddFloat(&s.Amount, float64(lateccSince(booked, now)))
		lateccAddFloat(&s.Extra, 1)
	}
}
