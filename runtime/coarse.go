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

// lateccAdvanceCoarse leaves out small steps, since every thread reads the word.
// Racing stores can set it back a little, which is harmless.
//
// It is nosplit for wirep.
//
//go:nosplit
//go:nowritebarrierrec
func lateccAdvanceCoarse() {
	if !lateccFollowing {
		return
	}
	if now := lateccNow(); now-lateccCoarseClock.now.Load() > lateccTicks.parked {
		lateccCoarseClock.now.Store(now)
	}
}

// now returns the time by the goroutine's clock. It is nosplit for the scheduler's hooks.
//
//go:nosplit
func (gr *lateccGoroutine) now() uint64 {
	if gr.Coarse != 0 {
		return max(lateccCoarseClock.now.Load(), gr.Mark)
	}
	return lateccNow()
}

// timeless reports whether no time has passed, by the coarse clock, since the Mark.
//
//go:nosplit
func (gr *lateccGoroutine) timeless() bool {
	return gr.Coarse != 0 && lateccCoarseClock.now.Load() <= gr.Mark
}

// The next two are the whole of a switch that takes no time, and report whether it was
// one. They are small enough to be inlined into the hooks. Steps come every few
// milliseconds, which is soon enough for all that they leave out.

//go:nosplit
func (gr *lateccGoroutine) pauseTimeless(t *lateccThread, state lateccState, activity uint32) bool {
	if gr == nil || t.activity != lateccThreadCoarse || gr.Stale != 0 || lateccCoarseClock.now.Load() > gr.Mark {
		return false
	}
	t.activity = activity
	gr.State, gr.Woken = state, 0
	if state < lateccState(lateccWaitKinds) {
		gr.Booked = gr.Mark
	}
	return true
}

//go:nosplit
func (gr *lateccGoroutine) resumeTimeless(t *lateccThread) bool {
	if gr == nil || gr.Switches >= gr.Coarse || t.armed || gr.State == lateccStateUntracked || lateccCoarseClock.now.Load() > gr.Mark {
		return false
	}
	gr.Switches++
	gr.State = lateccStateRunning
	gr.Booked = 0
	t.activity = lateccThreadCoarse
	return true
}

// lateccFewestSwitches must come in a row before a goroutine goes on the coarse clock.
const lateccFewestSwitches = 2048

// chooseClock runs as gp resumes after many switches, or after a step of the coarse
// clock. It returns the time by the clock that it chooses.
func (t *lateccThread) chooseClock(gp *g) uint64 {
	gr, now := lateccGoroutineOf(gp), lateccNow()
	switches := uint64(gr.Switches)
	// Reading the clock adds about 2% to switches that are this far apart. The first few
	// on the coarse clock are slow while a partner on the real one still arms the wall timer.
	dense := lateccSince(gr.CountedSince, now) < switches*lateccTicks.slowCall/4+2*uint64(lateccTicks.mostCredit)
	if gr.Coarse != 0 && gr.Coarse <= gr.Switches && gr.State < lateccState(lateccWaitKinds) {
		// Steps find waits by their length. This finds them by their number.
		var stack lateccStack
		stack.captureStopped(gp, lateccWait(gr.State))
		kind := lateccSampleWait
		if gr.State == lateccState(lateccWaitSyscall) {
			kind = lateccSampleShortWait
		}
		if s := lateccSampleOf(gr, kind, lateccWait(gr.State), &stack, 0); s != nil {
			lateccAddFloat(&s.Extra, float64(switches))
		}
	}
	if gr.Coarse != 0 && (!dense || gr.Coarse <= gr.Switches) {
		gr.logCoarse(now)
	}
	switch {
	case !dense:
		gr.Coarse, gr.Switches, gr.CountedSince = 0, 0, now
	case gr.Coarse == 0:
		// This wait ends by the real clock, on which it began.
		gr.Switches, gr.CountedSince = 0, now
		t.goesCoarse = true
	case gr.Coarse <= gr.Switches:
		gr.Coarse, gr.Switches, gr.CountedSince = t.switchesToNextCount(), 0, now
	}
	if gr.Coarse != 0 {
		return gr.now()
	}
	return now
}

func (gr *lateccGoroutine) logCoarse(now uint64) {
	lateccLog(lateccEvent{Kind: lateccEventCoarse, Goroutine: uint32(gr.ID)}, gr.CountedSince, now)
}

// switchesToNextCount is random, since a fixed number could fall in step with a loop.
func (t *lateccThread) switchesToNextCount() uint32 {
	return lateccFewestSwitches/2 + uint32(t.random.below(lateccFewestSwitches))
}

// noteStep records that a step of the coarse clock fell to a running goroutine.
func (gr *lateccGoroutine) noteStep(ticks uint64) {
	var stack lateccStack
	if s := lateccSampleOf(gr, lateccSampleClockStep, lateccNoWait, &stack, 0); s != nil {
		ns := float64(lateccNanoseconds(min(ticks, lateccTicks.longestStep)))
		lateccAddFloat(&s.Amount, ns)
		lateccAddFloat(&s.Variance, ns*ns)
	}
}

// usePreciseClock runs as a timed call begins or ends. It is nosplit only for speed.
//
//go:nosplit
func (gr *lateccGoroutine) usePreciseClock(now uint64) {
	if gr.Switches = 0; gr.Coarse != 0 {
		gr.leaveCoarse(now)
	}
}

func (gr *lateccGoroutine) leaveCoarse(now uint64) {
	// A goroutine that began since the last step has a Mark from before its birth.
	if gr.Mark == gr.Born {
		gr.Mark = now
	}
	gr.noteStep(lateccSince(gr.Mark, now))
	gr.logCoarse(now)
	gr.Coarse, gr.Patience = 0, min(gr.Patience+1, 16)
	getg().m.latecc.startRunning(now)
}
