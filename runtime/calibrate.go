//go:build latecc

package runtime

import "internal/runtime/atomic"

// lateccCalibratingTimed has every call timed, during calibration.
var lateccCalibratingTimed bool

// The pass gives probes to the functions whose names start like this one's.
//
//go:noinline
func lateccProbed() {}

// An empty function hides its probes behind the call itself, so counting is
// measured on twins that keep the processor busy.

//go:noinline
func lateccProbedWork(w *[8]uint64, x uint64) { lateccWork(w, x) }

//go:noinline
func lateccUnprobedWork(w *[8]uint64, x uint64) { lateccWork(w, x) }

func lateccWork(w *[8]uint64, x uint64) {
	w[0], w[2], w[4], w[6] = w[1]+x, w[3]^x, w[5]-x, w[7]|x
	w[0], w[2], w[4], w[6] = w[0]^w[3], w[2]+w[5], w[4]&w[7], w[6]-w[1]
}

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

	lateccActiveMode.Store(uint32(lateccModeCount))
	costs.Unprobed, costs.Counted = lateccCountingCost()
	lateccActiveMode.Store(uint32(mode))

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

func lateccCountingCost() (unprobed, added uint64) {
	const rounds = 128
	var w [8]uint64
	// Several call sites even out the luck of alignment.
	probed := lateccFastest(4*rounds, func() {
		for i := range uint64(rounds) {
			lateccProbedWork(&w, i)
			lateccProbedWork(&w, i+1)
			lateccProbedWork(&w, i+2)
			lateccProbedWork(&w, i+3)
		}
	})
	unprobed = lateccFastest(4*rounds, func() {
		for i := range uint64(rounds) {
			lateccUnprobedWork(&w, i)
			lateccUnprobedWork(&w, i+1)
			lateccUnprobedWork(&w, i+2)
			lateccUnprobedWork(&w, i+3)
		}
	})
	return unprobed, lateccSince(unprobed, probed)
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
