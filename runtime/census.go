//go:build latecc

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"unsafe"
)

// A census gives each of the program's goroutines a Sighting, and takes it from those
// that have ended. It looks from outside, as parked.go does, so the scheduler pays nothing
// for it. The world is not stopped: one that starts or ends meanwhile may count or not.

func lateccTakeCensus() {
	if !lateccMayLook() {
		return
	}
	census := &lateccFile.header.Census
	var missed uint64
	for i := range atomic.Loaduintptr(&allglen) {
		missed += uint64(bool2int(!lateccSight(lateccGAt(i))))
	}
	census.Missed = missed
	atomic.Store64(&census.Tick, lateccNow())
}

// lateccSightIfNew notes who created a goroutine that has lasted, in case the process is killed.
func lateccSightIfNew(gp *g, age uint64) {
	gr := lateccGoroutineOf(gp)
	if gr != nil && gr.State != lateccStateUntracked && gr.SightedID != gr.ID && lateccSince(gr.Born, lateccNow()) >= age {
		lateccSight(gp)
	}
}

// lateccSight reports false if there was no room.
func lateccSight(gp *g) bool {
	status, id := readgstatus(gp)&^_Gscan, gp.goid
	gr, sighting := lateccGoroutineOf(gp), lateccRef(0)
	counts := status != _Gidle && status != _Gdead && status != _Gdeadextra && !isSystemGoroutine(gp, false)
	if counts {
		if gr = lateccEnsureRecord(gp); gr != nil {
			sighting = gr.sight(gp, status)
		}
	}
	if gr != nil && (gr.Sighting != sighting || gr.SightedID != id) {
		gr.Sighting, gr.SightedID = sighting, id
	}
	return !counts || sighting != 0
}

func (gr *lateccGoroutine) sight(gp *g, status uint32) lateccRef {
	s, state, start, creator := lateccSighting{Wait: lateccWaitRunnable}, "runnable", gp.startpc, gp.gopc
	pc, fp := gp.sched.pc, gp.sched.bp
	switch status {
	case _Gsyscall:
		s.Wait, state, pc, fp = lateccWaitSyscall, "syscall", gp.syscallpc, gp.syscallbp
	case _Gwaiting, _Gleaked:
		reason := gp.waitreason
		if s.Wait, state = lateccWaitGC, reason.String(); lateccStateWhile(reason) < lateccState(lateccWaitKinds) {
			s.Wait = lateccWait(lateccStateWhile(reason))
		}
	case _Grunning, _Gcopystack:
		state, fp = "running", 0
	}
	if pc == start && status != _Grunning {
		state = lateccNotStarted
	}

	var sample *lateccSample
	if gr.State == lateccState(s.Wait) || gr.State == lateccStateUntracked {
		sample = gr.seen(atomic.Load64(&gr.Booked))
	}
	// Anywhere else it was preempted, and frame pointers may not hold.
	if f := findfunc(pc); sample == nil && fp != 0 && (status == _Gsyscall || f.valid() && f.entry() == abi.FuncPCABIInternal(gopark)) {
		var stack lateccStack
		if stack.walkParked(gp, status, pc, fp) {
			sample = lateccSampleOf(gr, lateccSampleWait, s.Wait, &stack, 0)
		}
	}
	if s.Whole = uint16(bool2int(sample != nil)); sample == nil && gr.State != lateccStateUntracked {
		var none lateccStack
		sample = lateccSampleOf(gr, lateccSampleWait, s.Wait, &none, 0)
	}
	if sample != nil {
		s.Sample = sample.ref()
	}

	key := lateccMix(lateccMix(lateccMixText(uint64(s.Sample)<<32|uint64(s.Wait)<<16|uint64(s.Whole), state), uint64(start)), uint64(creator)) | lateccKeyHashed
	if ref := lateccFind(lateccTreeFor(key), key); ref != 0 {
		return ref
	}
	s.Start, s.State = lateccSiteAt(startPCForTrace(start), lateccCoarse), lateccFileName(state, lateccCoarse)
	if findfunc(start).valid() && findfunc(start).funcID != abi.FuncID_runtime_main {
		s.Creator = lateccSiteAt(creator-1, lateccCoarse)
	}
	ref := lateccAllocate(unsafe.Sizeof(s), lateccRefUnit, lateccCoarse)
	if ref == 0 {
		return 0
	}
	*(*lateccSighting)(lateccAt(ref)) = s
	return lateccInsert(lateccTreeFor(key), key, ref)
}
