//go:build latecc

package runtime

import (
	"internal/abi"
	"internal/goarch"
	"internal/runtime/atomic"
	"unsafe"
)

// lateccSignalled runs first in the signal handler. It reports whether the
// signal was a sample and nothing else, which the program must never see.
//
// Samples share SIGURG with preemption: it is always handled, never fatal, and
// debuggers pass it on. Two pending SIGURGs merge, so each does the other's work.
func lateccSignalled(sig uint32, info *siginfo, ctxt unsafe.Pointer, gp *g) bool {
	mp := getg().m
	if sig != sigPreempt || mp.latecc == nil {
		return false
	}
	c := &sigctxt{info, ctxt}
	ours := (*lateccSignalInfo)(unsafe.Pointer(info)).isSample()
	if ours || mp.latecc.aim.Load() == lateccAimSent {
		lateccTakeSample(mp, gp, c)
	}
	if ours && mp.signalPending.Load() != 0 && debug.asyncpreemptoff == 0 {
		doSigPreempt(gp, c)
	}
	return ours
}

func lateccTakeSample(mp *m, gp *g, c *sigctxt) {
	t := mp.latecc
	start := lateccNow()
	t.aim.CompareAndSwap(lateccAimSent, lateccAimNone)
	activity := t.activity.Load()
	offCPU := t.timeOffCPU()
	var lp *lateccP
	if mp.p != 0 {
		lp = mp.p.ptr().latecc // nil while the P is first being taken
	}
	switch {
	case t.calibrating:
		t.calibrationTicks += lateccSince(start, lateccNow())
		return
	case activity == lateccThreadRunning && mp.curg != nil:
		if lp == nil || !lp.measuring {
			var stack lateccStack
			kind := stack.capture(mp, gp, c)
			lateccRecordSample(mp.curg, kind, &stack, 0, offCPU)
		}
	case activity == lateccThreadBetween && mp.p != 0 && !mp.blocked:
		var stack lateccStack
		kind := lateccSampleScheduler
		if stack.capture(mp, gp, c) == lateccSampleHook {
			kind = lateccSampleHook
		}
		lateccRecordSample(nil, kind, &stack, 0, 0)
	}
	if lp != nil && activity != lateccThreadSyscall {
		lp.budget.samples++
	}
	t.scheduleSample(activity)
	costs := &lateccFile.header.Costs
	atomic.Xadd64(&costs.Signals, 1)
	atomic.Xadd64(&costs.HandlerTicks, int64(min(lateccSince(start, lateccNow()), lateccTicks.longestHandler)))
}

// capture fills s from an interrupted thread, and says what it was doing.
func (s *lateccStack) capture(mp *m, gp *g, c *sigctxt) lateccSampleKind {
	var u unwinder
	kind := lateccSampleCode
	if mp.vdsoSP != 0 {
		u.initAt(mp.vdsoPC, mp.vdsoSP, 0, gp, unwindSilentErrors|unwindJumpStack)
	} else {
		// An interrupt arrives after the instruction that took the time.
		pc := c.sigpc()
		if f := findfunc(pc); f.valid() && pc > f.entry() && lateccTableValue(f, lateccExtraTable(f, lateccProbeTable), pc-1) >= 0 {
			kind = lateccSampleFastProbe
		}
		u.initAt(pc, c.sigsp(), c.siglr(), gp, unwindSilentErrors|unwindTrap|unwindJumpStack)
	}
	if !s.unwind(&u, mp.curg) {
		return lateccKindOfOwnCode(&u)
	}
	if s.depth == 0 && mp.curg != nil {
		// Foreign code without a change of status, such as the race detector.
		s.push(abi.FuncPCABIInternal(_ExternalCode))
	}
	return kind
}

// unwind adds frames up to and including gp's innermost timed call. It reports
// false if they turn out to be latecc's own.
func (s *lateccStack) unwind(u *unwinder, gp *g) bool {
	for steps := 0; u.valid(); u.next() {
		if lateccIsOwnCode(u.frame.fn) {
			return false
		}
		if !s.push(u.symPC()) {
			break
		}
		// The frame's top is at or just above the SP at its entry.
		if gp != nil && gp.lateccTimedSP != 0 && u.frame.fp >= gp.lateccTimedSP && u.frame.fp <= gp.stack.hi {
			break
		}
		if steps++; steps >= lateccCarefulFrames && gp != nil && u.g.ptr() == gp && u.frame.fn.funcID == abi.FuncIDNormal && s.followFramePointers(&u.frame, gp) {
			break
		}
	}
	return true
}

// lateccCarefulFrames get the unwinder, which copes with prologues, assembly and
// other stacks. Beyond them frame pointers are ten times cheaper.
const lateccCarefulFrames = 2

// followFramePointers adds the callers of frame, as unwind would. It changes
// nothing and reports false if the chain does not lead all the way.
func (s *lateccStack) followFramePointers(frame *stkframe, gp *g) bool {
	if GOARCH != "amd64" || frame.fp-frame.sp <= goarch.PtrSize || frame.fn.flag&abi.FuncFlagAsm != 0 {
		return false
	}
	depth := s.depth
	frames := lateccFrames{fp: frame.varp, low: gp.stack.lo, high: lateccTimedFP(gp)}
	for frames.more() && s.push(frames.next()-1) {
	}
	if s.cut || frames.fp == frames.high || frames.fp == 0 && gp.lateccTimedSP == 0 {
		return true
	}
	s.depth = depth
	return false
}

// lateccIsOwnCode knows latecc's functions and methods by their names.
func lateccIsOwnCode(f funcInfo) bool {
	name := f.datap.funcnametab[f.nameOff:]
	for _, prefix := range [...]string{"runtime.latecc", "runtime.(*latecc"} {
		if len(name) > len(prefix) && string(name[:len(prefix)]) == prefix {
			return true
		}
	}
	return false
}

// lateccKindOfOwnCode tells whether a probe or the runtime called the frame that u is at.
func lateccKindOfOwnCode(u *unwinder) lateccSampleKind {
	for ; u.valid() && lateccIsOwnCode(u.frame.fn); u.next() {
		// Only the probes' entry points change stacks.
		if u.frame.fn.flag&abi.FuncFlagSPWrite != 0 {
			return lateccSampleSlowProbe
		}
	}
	return lateccSampleHook
}

// lateccRecordSample counts one observation of gp, which is this thread's
// goroutine, or nil for the scheduler.
func lateccRecordSample(gp *g, kind lateccSampleKind, stack *lateccStack, size, amount uint64) {
	sample := lateccSample{Kind: kind, Size: size}
	if gp != nil && gp.lateccRecord != 0 {
		gr := lateccGoroutineOf(gp)
		if gr.Stale != 0 {
			gr.lookUpLabels(gp)
		}
		sample.Labels = gr.Labels
		if gr.Top != 0 {
			top := (*lateccActivation)(lateccAt(gr.Top))
			sample.Caller = top.Caller
			sample.Function = top.function()
		}
	}
	if kind == lateccSampleSlowProbe || kind == lateccSampleHook {
		sample.Caller, sample.Labels, stack.depth, stack.cut = 0, 0, 0, false
	}

	sample.Stack = stack.under(lateccRoots.tails, false)
	ref := sample.intern(lateccDetail)
	if ref == 0 {
		sample.Caller, sample.Stack = 0, stack.innermostOnly()
		ref = sample.intern(lateccCoarse)
	}
	if ref == 0 {
		lateccCountLoss(&lateccFile.header.Losses.Samples)
		return
	}
	kept := (*lateccSample)(lateccAt(ref))
	atomic.Xadd64(&kept.Amount, int64(amount))
	atomic.Xadd64(&kept.Count, 1)
}

func (s *lateccSample) intern(priority lateccPriority) lateccRef {
	if s.Stack == 0 {
		return 0
	}
	key := lateccMix(uint64(s.Kind)<<56|s.Size, 0)
	key = lateccMix(key, uint64(s.Caller)<<32|uint64(s.Function))
	key = lateccMix(key, uint64(s.Stack)<<32|uint64(s.Labels)) | lateccKeyHashed
	if ref := lateccFind(lateccTreeFor(key), key); ref != 0 {
		return ref
	}
	ref := lateccAllocate(unsafe.Sizeof(*s), lateccRefUnit, priority)
	if ref == 0 {
		return 0
	}
	kept := (*lateccSample)(lateccAt(ref))
	*kept = *s
	winner := lateccInsert(lateccTreeFor(key), key, ref)
	if winner == ref {
		lateccPush(&lateccFile.header.Samples, &kept.Next, ref)
	}
	return winner
}

// lateccRecordHere samples the current goroutine from the system stack, with
// the frames from pc and sp up.
func lateccRecordHere(gp *g, pc, sp uintptr, kind lateccSampleKind, size, amount uint64) {
	var stack lateccStack
	var u unwinder
	u.initAt(pc, sp, 0, gp, unwindSilentErrors)
	stack.unwind(&u, gp)
	lateccRecordSample(gp, kind, &stack, size, amount)
}
