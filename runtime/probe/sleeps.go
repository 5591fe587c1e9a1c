//go:build latecc

package runtime

// Go's runtime puts a thread to sleep while its goroutine counts as running: for one of its own locks,
// or until the other Ps have stopped. The wall timer wakes such a thread on time, so the sample
// looks like one of running. Instead it stands for what the clocks measured of the sleeps since the last such.

type lateccSleeps struct {
	// The tick and the CPU clock at which the one under way began.
	since    uint64
	sinceCPU int64
	// The ns that no sample has stood for yet.
	cpu, offCPU int64
}

// lateccThreadSleeping reports whether lateccThreadAwake must follow. It spares a thread that has
// nothing to run the wall timer's wake-up. It is nosplit because futexsleep is.
//
//go:nosplit
//go:nowritebarrierrec
func lateccThreadSleeping() (measured bool) {
	t := getg().m.latecc
	if t == nil || !t.armed {
		return false
	}
	measured = t.activity == lateccThreadRunning
	systemstack(func() {
		if measured {
			t.fallAsleep()
		} else {
			t.disarm()
		}
	})
	return measured
}

//go:nosplit
//go:nowritebarrierrec
func lateccThreadAwake() {
	systemstack(func() {
		t := getg().m.latecc
		t.wake()
		t.keepArmed() // a sample within wake finds no run to arm it for
	})
}

func (t *lateccThread) fallAsleep() {
	t.sleeps.sinceCPU, t.sleeps.since = lateccReadClock(lateccClockThreadCPU), lateccNow()
	t.stopRunning(t.sleeps.since)
	t.activity = lateccThreadAsleep
}

// wake reports whether the thread was asleep.
func (t *lateccThread) wake() bool {
	if t.activity != lateccThreadAsleep {
		return false
	}
	t.activity = lateccThreadBetween // a signal must not wake it a second time
	s, cpu, now := &t.sleeps, lateccReadClock(lateccClockThreadCPU)-t.sleeps.sinceCPU, lateccNow()
	s.cpu, s.offCPU, t.cpu = s.cpu+cpu, s.offCPU+lateccNanoseconds(lateccSince(s.since, now))-cpu, t.cpu+cpu
	t.runningSince, t.activity = now, lateccThreadRunning
	return true
}
