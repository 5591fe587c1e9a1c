//go:build latecc

package runtime

// A goroutine seems to run on while a quota, a stop or another process has taken its thread's core.
// So wherever a long run ends, or a timed call in it does, the thread holds its CPU clock against the time.

// A lateccCoreWatch knows what the CPU clock was shortly before the run was last checked: at most two milliseconds, and mostly under one.
type lateccCoreWatch struct {
	cpu, charged      int64
	readAt, checkedAt uint64
}

// begin does not read that clock. The kernel would then see whether the thread's turn is over, which gives a service a third more switches.
func (w *lateccCoreWatch) begin(now uint64) {
	if w.checkedAt = now; now <= w.readAt+lateccTicks.LongWait {
		return
	}
	if charged := lateccChargedCPU(); charged > w.charged {
		w.cpu, w.charged = charged, charged
	} else {
		w.cpu += lateccNanoseconds(now - w.readAt) // it has kept its core
	}
	w.readAt = now
}

func (t *lateccThread) hasRunLong(gr *lateccGoroutine, now uint64) bool {
	return t.activity == lateccThreadRunning && gr.state == lateccStateRunning && now > t.core.checkedAt+lateccTicks.LongWait/2
}

// isCoreCheckDue puts it off while the thread does latecc's own work, whose events may go nowhere.
func (t *lateccThread) isCoreCheckDue(gr *lateccGoroutine, now uint64) bool {
	return t.hasRunLong(gr, now) && !t.folding
}

// checkCore makes a wait of the time that the running goroutine has just gone without a core, and returns that.
func (t *lateccThread) checkCore(gp *g, gr *lateccGoroutine, now uint64) (lost uint64) {
	if t.isCoreCheckDue(gr, now) {
		return t.core.logLost(gp, gr, now, lateccReadClock(lateccClockThreadCPU))
	}
	return 0
}

func (w *lateccCoreWatch) logLost(gp *g, gr *lateccGoroutine, now uint64, cpu int64) (lost uint64) {
	last := *w
	if *w = (lateccCoreWatch{cpu, cpu, now, now}); !lateccSampling() || lateccFile.header.Faults&lateccFaultCoarseCPU != 0 {
		return 0
	}
	if lost = lateccSince(last.checkedAt+uint64(float64(max(cpu-last.cpu, 0))/lateccTickLength), now); gr.top != nil {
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
