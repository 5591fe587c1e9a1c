//go:build latecc

package runtime

import "internal/runtime/atomic"

// lateccTimedCallCost is what a timed call costs beyond what its slow paths measure, in ns.
var lateccTimedCallCost uint64

// The pass gives probes to the functions whose names start like this one's.
//
//go:noinline
func lateccProbed() {}

// lateccCalibrate measures what the probes cost in this process. It runs on
// the main goroutine before any other probed code, for some 0.1 ms.
func lateccCalibrate() {
	gp := getg()
	var lp *lateccP
	systemstack(func() { lp = lateccPreparedP() })
	if lp.ref == 0 {
		return
	}
	costs := &lateccFile.header.Costs
	start := lateccReadClock(lateccClockThreadCPU)

	// Count mode is calibrated as auto, which a reader may raise it to.
	mode := lateccModeNow()
	lateccActiveMode.Store(uint32(max(mode, lateccModeAuto)))
	lateccFollowing = true
	lateccProbedCaller(gp)
	lateccActiveMode.Store(uint32(mode))

	costs.Unprobed, costs.Counted = lateccCountingCost()
	lateccTimedCallCost = uint64(lateccNanoseconds((costs.TimedInside + costs.TimedAround) / lateccCostScale))
	if gr := lateccGoroutineOf(gp); gr != nil {
		if !lateccSampling() {
			lateccPause(gp, lateccStateUntracked)
			systemstack(func() {
				gp.m.latecc.disarm()
				gp.m.latecc.setCPUTimer()
			})
		}
		gr.Self, gr.Mark = 0, lateccNow()
	}
	lateccFollowing = lateccSampling()
	lp.record().ProbeTicks = 0
	costs.SetUp += lateccReadClock(lateccClockThreadCPU) - start
}

// lateccProbedCaller times calls from within a timed call, as most are made.
//
//go:noinline
func lateccProbedCaller(gp *g) {
	const calls = 32
	lateccProbed()
	gr := lateccGoroutineOf(gp)
	if gr == nil || gr.Top == 0 {
		return
	}
	costs, caller := &lateccFile.header.Costs, (*lateccActivation)(lateccAt(gr.Top))
	costs.TimedInside, costs.TimedAround = ^uint64(0), ^uint64(0)
	for range 8 {
		before, measured, outside := lateccNow(), caller.Probes, caller.Self
		gr.Mark = before
		for range calls {
			lateccProbed()
		}
		whole := lateccSince(before+caller.Probes-measured, gr.Mark)
		around := lateccSince(outside+caller.Probes-measured, caller.Self)
		costs.TimedAround = min(costs.TimedAround, around*lateccCostScale/calls)
		costs.TimedInside = min(costs.TimedInside, lateccSince(around, whole)*lateccCostScale/calls)
	}
}

// lateccFastest returns the cost of one of the events in batch, from the least
// disturbed of a few runs.
func lateccFastest(events uint64, batch func()) uint64 {
	fastest := ^uint64(0)
	for range 8 {
		start := lateccNow()
		batch()
		fastest = min(fastest, lateccSince(start, lateccNow()))
	}
	return fastest * lateccCostScale / events
}

// lateccCalibrateSignal has the watcher sample itself, to learn what the kernel
// takes to set a timer, fire it, deliver its signal and return.
func lateccCalibrateSignal() {
	t := getg().m.latecc
	fastest := ^uint64(0)
	for range 3 {
		t.calibrationTicks = 0
		start := lateccNow()
		t.wallTimer.set(lateccClockMonotonicID, lateccWallSample, 1, 0)
		for t.calibrationTicks == 0 && lateccSince(start, lateccNow()) < lateccTicks.longestSlowPath {
			procyield(1)
		}
		fastest = min(fastest, lateccSince(start+t.calibrationTicks, lateccNow()))
	}
	atomic.Store64(&lateccFile.header.Costs.Signal, min(fastest, lateccTicks.longestHandler)*lateccCostScale)
}
