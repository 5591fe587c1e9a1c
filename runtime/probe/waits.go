//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// A wait has two parts: until the goroutine is woken, and from then until it runs.
// Both are logged when it runs again, by the thread that then owns its stack.

func (t *lateccThread) endWait(gp *g, gr *lateccGoroutine, now uint64) {
	now = max(now, gr.mark)
	woken := now
	if gr.woken != 0 {
		woken = min(max(gr.woken, gr.mark), now)
	}
	first, queued := woken-gr.mark, now-woken
	if gr.top != nil {
		gr.top.addWait(lateccClassOf(lateccWait(gr.state)), first)
		gr.top.addWait(lateccWaitRunnable, queued)
	}
	threshold, lottery := gr.lottery()
	d := lateccDrawn{Threshold: threshold}
	long := first+queued >= lateccTicks.ShortSyscall
	if !long {
		gr.since += first + queued
	} else {
		// A look may have booked the start of the wait, and then all of it counts as it is.
		atomic.Xadd64(&gr.since, int64(first+queued))
		lateccBeforeEndingWait.reach()
		if d.Booked = min(lateccSince(gr.mark, atomic.Xchg64(&gr.booked, now)), first+queued); d.Booked != 0 {
			d.Threshold = 0
		}
	}
	if lottery.draw(&gr.bar, first, d.Threshold) {
		d.Flags |= lateccDrawnWait
	}
	if lottery.draw(new(uint16), queued, d.Threshold) {
		d.Flags |= lateccDrawnQueue
	}
	if t.syscallCPU != 0 {
		d.SyscallCPU = atomic.Xchgint64(&t.syscallCPU, 0)
	}
	if d.Flags != 0 || d.SyscallCPU != 0 {
		gr.logDrawn(gp, &d, woken, now)
	} else if (long || gr.waker != 0 || lateccIsNew(gp)) && gr.coarse == 0 {
		if w := lateccReserve(unsafe.Sizeof(lateccStretch{})); w.start != 0 {
			w.wait(gp, gr, woken, now)
			w.commit(lateccWaitEvent(gp), uint8(gr.state))
		}
	}
	if gr.waker != 0 || gr.wakers.turns[0].place != 0 {
		gr.waker, gr.wakers = 0, lateccWakers{}
	}
}

// endWaitBeforeCall ends a wait in the stack check of the innermost timed call. The probe
// comes first, but the call has not begun, so the wait is its caller's. Otherwise every
// preemption of a loop would be a slow call of whatever the loop calls.
func (t *lateccThread) endWaitBeforeCall(gp *g, gr *lateccGoroutine, now uint64) {
	sp := gp.lateccTimedSP
	a := gr.pop(gp)
	t.endWait(gp, gr, now)
	a.start += lateccSince(gr.mark, now)
	gr.top, gp.lateccTimedSP = a, sp
}

func (gr *lateccGoroutine) logDrawn(gp *g, d *lateccDrawn, woken, now uint64) {
	at := lateccScratch()
	var wakers [len(gr.wakers.turns)]lateccWakerPlace
	at.stack.captureStopped(gp, lateccWait(gr.state))
	at.within(gp, gr)
	size := unsafe.Sizeof(lateccStretch{}) + unsafe.Sizeof(*d) + at.size() + unsafe.Sizeof(gr.wakers.variance)
	for _, turn := range gr.wakers.turns {
		if waker := &wakers[d.Wakers]; d.Flags&lateccDrawnWait != 0 && waker.find(turn) {
			size += 4 + unsafe.Sizeof(lateccPlace{}) + 4*uintptr(waker.depth)
			d.Wakers++
		}
	}
	if gr.coarse != 0 {
		d.Flags |= lateccDrawnCoarse
	}
	w := lateccReserve(size)
	if w.start == 0 {
		return
	}
	w.wait(gp, gr, woken, now)
	*(*lateccDrawn)(w.next(unsafe.Sizeof(*d))) = *d
	w.spot(at)
	for i := range wakers[:d.Wakers] {
		*(*float32)(w.next(4)) = wakers[i].share
		w.place(0, wakers[i].pcs[:wakers[i].depth], nil, "")
	}
	*(*float32)(w.next(4)) = gr.wakers.variance
	w.commit(lateccWaitEvent(gp), uint8(gr.state))
}

func (w *lateccWriter) wait(gp *g, gr *lateccGoroutine, woken, now uint64) {
	if w.stretch(gp.goid, gr.waker, gr.mark, woken, now); gr.state == lateccState(lateccWaitLock) {
		(*lateccStretch)(lateccPointer(w.start)).Lock = uint32(gr.lock)
	}
}

func lateccWaitEvent(gp *g) lateccEventKind {
	if lateccIsNew(gp) {
		return lateccEventStart
	}
	return lateccEventWait
}
