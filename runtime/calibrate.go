//go:build latecc

package runtime

import "internal/runtime/atomic"

// lateccCalibratingTimed has every call timed, during calibration.
var lateccCalibratingTimed bool

// The pass gives probes to the functions whose names start like this one's.
//
//go:noinline
func lateccProbed() {}

// lateccCalibrate measures what the probes cost in this process. It runs on
// the main goroutine before any other probed code, for some 0.1 ms.
func lateccCalibrate() {
	gp := getg()
	lp := gp.m.p.ptr().latecc
	if lp.record == nil {
		return
	}
	costs := &lateccFile.header.Costs
	start, budget := lateccReadClock(lateccClockThreadCPU), lp.budget

	// Count mode is calibrated as auto, which a reader may raise it to.
	mode := lateccModeNow()
	lateccActiveMode.Store(uint32(max(mode, lateccModeAuto)))
	lateccCalibratingTimed = true
	lateccProbedCaller(gp, lp)
	lateccCalibratingTimed = false
	lateccActiveMode.Store(uint32(mode))

	costs.Unprobed, costs.Counted = lateccCountingCost()
	lateccTicks.timedCall = (costs.TimedInside + costs.TimedAround) / lateccCostScale
	lp.budget, lp.record.ProbeTicks, lp.record.Switches = budget, 0, 0
	costs.SetUp += lateccReadClock(lateccClockThreadCPU) - start
	if gr := lateccGoroutineOf(gp); gr != nil {
		gr.Self, gr.Mark = 0, lateccNow()
		if !lateccTiming() {
			lateccPause(gp, lateccStateUntracked)
		}
	}
}

// lateccProbedCaller times calls from within a timed call, as most are made.
//
//go:noinline
func lateccProbedCaller(gp *g, lp *lateccP) {
	const calls = 32
	lateccProbed()
	gr := lateccGoroutineOf(gp)
	if gr == nil || gr.Top == 0 {
		return
	}
	costs, caller := &lateccFile.header.Costs, (*lateccActivation)(lateccAt(gr.Top))
	costs.TimedInside, costs.TimedAround = ^uint64(0), ^uint64(0)
	for range 8 {
		before, measured, outside := lateccNow(), lp.record.ProbeTicks, caller.Self
		gr.Mark = before
		for range calls {
			lateccProbed()
		}
		whole := lateccSince(before+lp.record.ProbeTicks-measured, gr.Mark)
		around := caller.Self - outside
		costs.TimedAround = min(costs.TimedAround, around*lateccCostScale/calls)
		costs.TimedInside = min(costs.TimedInside, lateccSince(around, whole)*lateccCostScale/calls)
	}
	costs.Switch = lateccSwitchCost(gp)
}

func lateccSwitchCost(gp *g) uint64 {
	const trips = 16
	gr := lateccGoroutineOf(gp)
	// A trip through the scheduler changes a goroutine's state three times.
	return lateccFastest(trips, func() {
		for range trips {
			lateccPause(gp, lateccState(lateccWaitBlocked))
			gr.become(lateccState(lateccWaitRunnable), lateccNow())
			lateccResume(gp, 0)
		}
	})
}

// lateccFastest returns the cost of one of the events in batch, from the least
// disturbed of a few runs.
func lateccFastest(events uint64, batch func()) uint64 {
	fastest := ^uint64(0)
	for range 8 {
		start := lateccNow()
		batch()
		fastest = min(fastest, lateccNow()-start)
	}
	return fastest * lateccCostScale / events
}

// lateccCalibrateSignal has the watcher sample itself, to learn what the kernel
// takes to deliver a signal and return from it.
func lateccCalibrateSignal() {
	t := getg().m.latecc
	if t == nil {
		return
	}
	t.calibrating = true
	fastest := ^uint64(0)
	for range 3 {
		t.calibrationTicks = 0
		start := lateccNow()
		lateccSendSample(t.tid.Load())
		fastest = min(fastest, lateccSince(start+t.calibrationTicks, lateccNow()))
	}
	t.calibrating = false
	atomic.Store64(&lateccFile.header.Costs.Signal, fastest*lateccCostScale)
}
