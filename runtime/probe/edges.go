//go:build latecc

package runtime

// At the edge of a timed call, a slow path may read the CPU clock or wake the watcher. Both invite the kernel
// to run another thread, so edges lose far more time than their share. The clock gives that time to the caller.
// A sample cannot tell on which side of an edge it is, so the slow path logs the loss itself.

type lateccEdge struct {
	open bool
	// offCPU is the ns that were found lost within edges, and are not logged yet.
	offCPU int64
}

// exchange takes the time that a sample has found lost, and returns what that sample is to log.
func (e *lateccEdge) exchange(found int64) (offCPU int64) {
	if e.offCPU += found; !e.open {
		offCPU, e.offCPU = e.offCPU, 0
	}
	return offCPU
}

// closeEdge follows the entry or return of a call, which took so many ticks. The caller must be the innermost open call.
func (t *lateccThread) closeEdge(gp *g, gr *lateccGoroutine, call *lateccActivation, ticks uint64) {
	if ticks > lateccTicks.LongWait/5 && lateccSampling() && !t.folding {
		t.logHoldUp(gp, gr, call, lateccNanoseconds(ticks))
	}
	t.edge.open = false
}

// logHoldUp leaves what was lost before the edge to the next sample.
func (t *lateccThread) logHoldUp(gp *g, gr *lateccGoroutine, call *lateccActivation, most int64) {
	if t.armed {
		t.edge.exchange(t.readCPU())
	}
	e := lateccCPUSample{Wait: lateccNoWait, Goroutine: gp.goid, End: lateccNow(), OffCPU: min(t.edge.offCPU, most)}
	if e.OffCPU <= 0 {
		return
	}
	t.edge.offCPU -= e.OffCPU
	at := lateccScratch()
	for _, pc := range call.callers() {
		at.stack.push(pc)
	}
	at.within(gp, gr)
	lateccLogSample(&e, lateccSampleCode, at, lateccCharge{})
}
