//go:build latecc

package runtime

// A goroutine seems to run on while a quota, a stop or another process has taken its thread's core.
// So wherever a long run ends, or a timed call in it does, the thread holds its CPU clock against the time.

// A lateccCoreWatch has a reading of the CPU clock from at most a millisecond before the run was last checked.
type lateccCoreWatch struct {
	cpu               int64
	readAt, checkedAt uint64
}

func (w *lateccCoreWatch) begin(now uint64) {
	if w.checkedAt = now; now > w.readAt+lateccTicks.LongWait {
		w.cpu, w.readAt = lateccReadClock(lateccClockThreadCPU), now
	}
}

// checkCore makes a wait of the time that the running goroutine has just gone without a core, and returns that.
func (t *lateccThread) checkCore(gp *g, gr *lateccGoroutine, now uint64) (lost uint64) {
	if t.activity == lateccThreadRunning && gr.state == lateccStateRunning && now > t.core.checkedAt+lateccTicks.LongWait/2 {
		return t.core.logLost(gp, gr, now)
	}
	return 0
}

func (w *lateccCoreWatch) logLost(gp *g, gr *lateccGoroutine, now uint64) (lost uint64) {
	last := *w
	if *w = (lateccCoreWatch{lateccReadClock(lateccClockThreadCPU), now, now}); !lateccSampling() || lateccFile.header.Faults&lateccFaultCoarseCPU != 0 {
		return 0
	}
	if lost = lateccSince(last.checkedAt+uint64(float64(w.cpu-last.cpu)/lateccTickLength), now); gr.top != nil {
		lost = min(lost, lateccSince(gr.top.start, now))
	}
	if lost < lateccTicks.LongWait/2 {
		return 0
	}
	if gr.top != nil {
		gr.top.addWait(lateccWaitRunnable, lost)
	}
	lateccLogStretch(lateccEventWait, lateccWaitOffCPU, gp.goid, 0, now-lost, now, now)
	return lost
}
