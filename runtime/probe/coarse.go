//go:build latecc

package runtime

import "internal/runtime/atomic"

// A goroutine that switches, or calls the kernel or C, every microsecond would spend
// much of its time reading the clock. So it goes on a coarse clock: a word that is
// advanced now and then by whoever has just read the real one, which is a sample,
// sysmon, the watcher, or a thread that wakes up. Most of its switches then take no
// time and need no work. Each step of that clock falls to whatever the goroutine was
// doing when it came, so the sums are unbiased, and their variance is recorded.
//
// A timed call needs the real clock, so its entry or exit ends this. What has
// passed since the last step then counts as running. That is wrong, and is kept rare
// by asking twice as many switches of the goroutine before the next time.

var lateccCoarseClock struct {
	_   [lateccCacheLine]byte
	now atomic.Uint64
	_   [lateccCacheLine]byte
}

// lateccCoarseIsUsed spares most programs the steps. It is set as the first goroutine goes on that clock.
var lateccCoarseIsUsed bool

// lateccAdvanceCoarse leaves out small steps, since every thread reads the word.
// Racing stores can set it back a little, which is harmless.
//
// It is nosplit for wirep.
//
//go:nosplit
//go:nowritebarrierrec
func lateccAdvanceCoarse() {
	if !lateccCoarseIsUsed || !lateccFollowing {
		return
	}
	if now := lateccNow(); now-lateccCoarseClock.now.Load() > lateccTicks.LongWait/10 {
		lateccCoarseClock.now.Store(now)
	}
}

// now returns the time by the goroutine's clock.
func (gr *lateccGoroutine) now() uint64 {
	if gr.coarse != 0 {
		return max(lateccCoarseClock.now.Load(), gr.mark)
	}
	return lateccNow()
}

// inSameTick reports whether no time has passed, by the coarse clock, since the mark.
func (gr *lateccGoroutine) inSameTick() bool {
	return gr.coarse != 0 && lateccCoarseClock.now.Load() <= gr.mark
}

// The next two are the whole of a switch that takes no time, and report whether it was
// one. They are small enough to be inlined into the hooks. Steps come every few
// milliseconds, which is soon enough for all that they leave out.

//go:nosplit
func (gr *lateccGoroutine) pauseInSameTick(t *lateccThread, state lateccState, activity uint32) bool {
	if gr == nil || t.activity != lateccThreadCoarse || !state.isWait() || lateccCoarseClock.now.Load() > gr.mark {
		return false
	}
	t.activity, gr.state, gr.woken = activity, state, 0
	return true
}

//go:nosplit
func (gr *lateccGoroutine) resumeInSameTick(t *lateccThread) bool {
	if gr == nil || gr.switches >= uint32(gr.coarse) || t.armed || !gr.state.isWait() || lateccCoarseClock.now.Load() > gr.mark {
		return false
	}
	gr.switches++
	t.activity, gr.state = lateccThreadCoarse, lateccStateRunning
	return true
}

// lateccFewestSwitches must come in a row before a goroutine goes on the coarse clock.
const lateccFewestSwitches = 2048

// chooseClock runs as gp resumes after many switches, or after a step of the coarse clock. It returns the
// time by the clock that it chooses. A wait ends by the real clock if it began on that, so goesCoarse is for after it.
func (t *lateccThread) chooseClock(gp *g, gr *lateccGoroutine) (now uint64, goesCoarse bool) {
	now = lateccNow()
	// Reading the clock adds about 2% to switches that are this far apart. The first few
	// on the coarse clock are slow while a partner on the real one still arms the wall timer.
	dense := lateccSince(gr.countedSince, now) < uint64(gr.switches)*lateccTicks.SlowCall/4+lateccTicks.LongWait/5
	counted := gr.coarse != 0 && uint32(gr.coarse) <= gr.switches
	if counted && gr.state.isWait() {
		// Steps find waits by their length. This finds them by their number.
		gr.logDrawn(gp, &lateccDrawn{Switches: gr.switches}, gr.mark, gr.mark)
	}
	if counted || gr.coarse != 0 && !dense {
		lateccLogStretch(lateccEventCoarse, 0, gp.goid, 0, gr.countedSince, now, now)
	}
	if gr.coarse != 0 && dense && !counted {
		return gr.now(), false
	}
	goesCoarse = dense && gr.coarse == 0
	gr.coarse, gr.switches, gr.countedSince = 0, 0, now
	if counted && dense {
		// A fixed number could fall in step with a loop.
		gr.coarse = lateccFewestSwitches/2 + uint16(t.random.below(lateccFewestSwitches))
		now = gr.now()
	}
	return now, goesCoarse
}

// lateccLogStep records that a step of the coarse clock fell to a running goroutine.
func lateccLogStep(gr *lateccGoroutine, ticks uint64) {
	at := lateccScratch()
	if gr.top != nil {
		at.function = gr.top.function
	}
	lateccLogSample(&lateccCPUSample{Wait: lateccNoWait, Weight: lateccNanoseconds(min(ticks, lateccTicks.LongestStep))}, lateccSampleClockStep, at, lateccCharge{})
}

// usePreciseClock runs as a timed call begins or ends.
func (gr *lateccGoroutine) usePreciseClock(gp *g) {
	if gr.switches = 0; gr.coarse == 0 {
		return
	}
	now := lateccNow()
	// A goroutine that began since the last step has a mark from before its birth.
	if gr.mark == gr.born {
		gr.mark, gr.since = now, now
	}
	lateccLogStep(gr, lateccSince(gr.mark, now))
	lateccLogStretch(lateccEventCoarse, 0, gp.goid, 0, gr.countedSince, now, now)
	gr.coarse, gr.patience = 0, min(gr.patience+1, 16)
	gp.m.latecc.startRunning(now)
}
