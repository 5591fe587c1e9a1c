//go:build latecc

package runtime

// A goroutine seems to run on while a quota, a stop or another process has taken its thread's core.
// So wherever a long run ends, or a timed call in it does, the thread holds its CPU clock against the time.

type lateccCoreWatch struct {
	// busy is the ticks in which the thread cannot have slept, since lateccThread.cpu was read.
	busy int64
	// lost is the ticks of this run without a core that samples have found since checkedAt.
	lost, checkedAt uint64
}

// checkCore makes a wait of the time that the running goroutine has just gone without a core, and returns that.
func (t *lateccThread) checkCore(gp *g, gr *lateccGoroutine, now uint64) (lost uint64) {
	if t.activity == lateccThreadRunning && gr.state == lateccStateRunning && now > t.core.checkedAt+lateccTicks.LongWait/2 {
		return t.logLost(gp, gr, now)
	}
	return 0
}

func (t *lateccThread) logLost(gp *g, gr *lateccGoroutine, now uint64) (lost uint64) {
	since := t.core.checkedAt
	if t.core.checkedAt = now; !lateccSampling() || t.cpuPeriod == 0 || lateccFile.header.Faults&lateccFaultCoarseCPU != 0 {
		return 0
	}
	if getg() != getg().m.gsignal {
		t.noteLost(lateccReadClock(lateccClockThreadCPU), now)
	}
	if gr.top != nil {
		since = max(since, gr.top.start)
	}
	if lost, t.core.lost = min(t.core.lost, lateccSince(since, now)), 0; lost < lateccTicks.LongWait/2 {
		return 0
	}
	if gr.top != nil {
		gr.top.addWait(lateccWaitRunnable, lost)
	}
	lateccLogStretch(lateccEventWait, lateccWaitOffCPU, gp.goid, 0, now-lost, now, now)
	return lost
}

// noteLost takes a reading of the CPU clock while a goroutine runs.
func (t *lateccThread) noteLost(cpu int64, now uint64) {
	lost := max(t.core.busy+int64(lateccSince(t.runningSince, now))-int64(float64(cpu-t.cpu)/lateccTickLength), 0)
	t.core.busy, t.core.lost = t.core.busy-lost, t.core.lost+uint64(lost)
}
