//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// The pass gives probes to the functions whose names start like this one's.
//
//go:noinline
func lateccProbed() {}

// lateccCalibrate measures what the probes cost in this process. It runs on
// the main goroutine before any other probed code, for some 0.1 ms.
func lateccCalibrate() {
	// It swaps the log of its P, so it must keep that P.
	gp, mp := getg(), acquirem()
	var lp *lateccP
	systemstack(func() { lp = lateccPreparedP() })
	if lp.states == nil {
		releasem(mp)
		return
	}
	costs := &lateccFile.header.Costs
	start := lateccReadClock(lateccClockThreadCPU)
	// Count mode is calibrated as auto, which a reader may raise it to. The events go nowhere.
	mode, log, t := lateccModeNow(), lp.log, mp.latecc
	page := uintptr(lateccPersistent(lateccPageSize))
	lp.log = lateccLog{page: page, start: 1 << 62, next: page + lateccPageHeaderSize, end: page + lateccPageRoom}
	lateccActiveMode.Store(uint32(max(mode, lateccModeAuto)))
	lateccFollowing, lp.quick, t.folding = true, lateccMayBeQuick(), true
	lateccProbedCaller(&lp.log)
	lateccActiveMode.Store(uint32(mode))
	lateccFollowing, lp.quick, lp.log = lateccSampling(), lateccMayBeQuick(), log
	costs.Unprobed, costs.Counted = lateccCountingCost()
	systemstack(func() {
		if t.folding = false; !lateccSampling() {
			t.disarm()
			t.setCPUTimer()
		}
	})
	lateccGoroutineOf(gp).since = lateccNow()
	t.chargedCPU, t.chargedAt = lateccReadClock(lateccClockThreadCPU), lateccNow()
	costs.SetUp += t.chargedCPU - start
	releasem(mp)
}

// lateccProbedCaller times calls from within a timed call, as most are made.
//
//go:noinline
func lateccProbedCaller(log *lateccLog) {
	const calls = 32
	lateccProbed()
	costs, first := &lateccFile.header.Costs, log.next
	whole, inside := ^uint64(0), ^uint64(0)
	for range 8 {
		log.next = first
		start := lateccNow()
		for range calls {
			lateccProbed()
		}
		whole = min(whole, lateccSince(start, lateccNow()))
		var sum uint64
		for size, i := (log.next-first)/calls, uintptr(1); i <= calls && size > 0; i++ {
			sum += uint64((*lateccReturn)(lateccPointer(first + i*size - unsafe.Sizeof(lateccReturn{}))).Wall)
		}
		inside = min(inside, sum)
	}
	costs.TimedInside, costs.TimedAround = inside*lateccCostScale/calls, lateccSince(inside, whole)*lateccCostScale/calls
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
	t.calibrating = true
	fastest := lateccTicks.LongWait / 10
	for range 3 {
		t.cost = 0
		start := lateccNow()
		t.wallTimer.set(lateccClockMonotonicID, lateccWallMark, 1, 0)
		for t.cost == 0 && lateccSince(start, lateccNow()) < lateccTicks.LongWait/5 {
			procyield(1)
		}
		fastest = min(fastest, lateccSince(start+t.cost, lateccNow()))
	}
	lateccDeliveryTicks = fastest
	atomic.Store64(&lateccFile.header.Costs.Signal, fastest*lateccCostScale)
}
