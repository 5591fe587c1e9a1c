//go:build latecc

package runtime

import "unsafe"

// Before the log forgets them, the watcher copies what surrounded the slowest call of each function and label set in a
// period, and the slowest of all. That may add a 400th to the work, so a call that fills many pages must wait until it has.
type lateccExcerpts struct {
	excerptsSpent int64 // ns
	// excerpted has the longest call that has had one, by function. slowest has those of any, and fades with each period.
	excerpted []uint64
	slowest   [32]uint64
	around    []uintptr
}

// leastOfSlowest returns the one that a call must beat.
func (x *lateccExcerpts) leastOfSlowest() *uint64 {
	least := &x.slowest[0]
	for i := range x.slowest {
		if x.slowest[i] < *least {
			least = &x.slowest[i]
		}
	}
	return least
}

func (x *lateccExcerpts) fadeSlowest() {
	for i := range x.slowest {
		x.slowest[i] -= x.slowest[i] / 16
	}
}

func (x *lateccExcerpts) forgetSlowest() {
	clear(x.excerpted)
	clear(x.slowest[:])
}

func (w *lateccWorker) keepExcerpts(worked int64) {
	const mostInPeriod, share, nsPerPage = 32, 400, 8_000
	// In ns: what it starts with, what it may save up, and the part of that which is for the slowest of all.
	const advance, savings, reserve = 4e6, 40e6, 24e6
	header := lateccFile.header
	w.excerptsSpent = max(w.excerptsSpent, worked/share+advance-savings)
	// What went on around a call is in the log only once that has ended too.
	after := func(wall uint64) uint64 { return min(max(wall, 10*lateccTicks.LongWait), 50*lateccTicks.LongWait) }
	pages, covered := float64(w.newest-w.oldest+uint64(w.opens)), float64(lateccSince(max(header.Forgotten, header.Start.Tick), lateccNow())+1)
	least := w.leastOfSlowest()
	wanted := func(x lateccExcerpt, calls float64) bool {
		wall := x.End - x.Start
		cost := int64(pages*min(float64(wall+after(wall))/covered, 1)) * nsPerPage
		if wall <= min(w.excerpted[x.Function], *least) {
			cost += reserve
		} else if calls >= 100 {
			cost -= min(lateccNanoseconds(wall)/4, reserve) // a stalled request is worth a debt
		}
		return w.excerptsSpent+cost <= worked/share+advance && lateccFunctionOf(x.Function).is(lateccFunctionOwn|lateccFunctionAsked)
	}
	for n := 0; header.Ring != 0 && w.Size() < w.room()/32 && n < mostInPeriod; n++ {
		x := w.NextExcerpt(header.Forgotten, mostInPeriod, *least, wanted)
		if x == nil {
			break
		}
		// By the CPU clock, since a busy machine would else use up the budget just when calls are slow.
		w.excerptsSpent -= lateccReadClock(lateccClockThreadCPU)
		w.Fill(x, header.Forgotten, w.pagesBetween(x.Start, x.End+after(x.End-x.Start)))
		w.excerpted[x.Function], *least = max(w.excerpted[x.Function], x.End-x.Start), max(*least, x.End-x.Start)
		least = w.leastOfSlowest()
		w.excerptsSpent += lateccReadClock(lateccClockThreadCPU)
	}
}

// pagesBetween returns those of the log that may have events which ended between two ticks.
func (w *lateccWorker) pagesBetween(from, to uint64) []*lateccPageBytes {
	count := 0
	offer := func(ref lateccRef) {
		if page := lateccPageAt(ref).Header(); ref != 0 && page.Check >= from && int32(page.Index-uint32(to>>lateccOpenedShift)) <= 0 {
			w.around[count] = uintptr(lateccAt(ref))
			count++
		}
	}
	for n := w.oldest; n < w.newest; n++ {
		offer(lateccRef(*w.done.at(n)))
	}
	for _, page := range w.open[:w.opens] {
		offer(page.ref)
	}
	return (*(*[]*lateccPageBytes)(unsafe.Pointer(&w.around)))[:count]
}
