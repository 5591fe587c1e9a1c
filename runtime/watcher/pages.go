//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// lateccPages follows the log's pages. One is open until it has been folded to its end. It
// then stays, as the flight recorder, until its room is needed and a saved period has its events.
type lateccPages struct {
	unseen uint64 // the serial of the next page to be opened
	// windowSerial is that at which the last window began.
	windowSerial uint64
	open         []lateccOpenPage
	opens        int
	// done has the others, from oldest to newest, of which those before saved may go.
	done                  lateccRing
	oldest, saved, newest uint64
	count                 int // all that there may be
	// The frees of the collection swept have all been folded.
	lastFold, swept uint64
}

type lateccOpenPage struct {
	ref    lateccRef
	offset int32
}

// lateccRingBytes is what LATECC_RING gives each P, or -1 for the default.
var lateccRingBytes int64

func lateccPageAt(ref lateccRef) *lateccPageBytes { return (*lateccPageBytes)(lateccAt(ref)) }

// lateccLogSize returns the pages that the log may have, and how many of them are kept ready.
func lateccLogSize() (pages, ready int) {
	const usual = 4 << 20 // half a second of a P that serves 10,000 requests in one
	procs, limit := uint64(max(gomaxprocs, 1)), lateccFile.limit
	ring := min(usual*procs, limit/8)
	if lateccRingBytes >= 0 {
		ring = min(uint64(lateccRingBytes)*procs, limit/2)
	}
	lateccFile.header.Ring = ring
	// Each P holds one page however little it writes.
	ready = int(min(max(ring/8, 384<<10), limit/16) / lateccPageSize)
	return min(int(ring/lateccPageSize+procs)+1+ready, int(limit/lateccPageSize)*5/8), ready
}

// fold adds all that the log has to the period, and makes room for more.
func (w *lateccWorker) fold() {
	w.nameFunctions()
	lateccNoteSwept()
	swept := atomic.Load64(&lateccFile.header.Collections.Swept)
	for {
		ref := lateccRef(atomic.Xchg(lateccSupply.opened.at(w.unseen), 0))
		if ref == 0 {
			break
		}
		lateccPageAt(ref).Header().Index = uint32(w.lastFold >> lateccOpenedShift)
		w.open[w.opens] = lateccOpenPage{ref, lateccPageHeaderSize}
		w.unseen, w.opens = w.unseen+1, w.opens+1
	}
	w.lastFold = lateccNow()
	for i := range w.open[:w.opens] {
		page := &w.open[i]
		w.makeRoom()
		offset, ended := w.Fold(lateccPageAt(page.ref), int(page.offset))
		if page.offset = int32(offset); ended {
			*w.done.at(w.newest), page.ref = uint32(page.ref), 0
			w.newest++
		}
	}
	kept := 0
	for _, page := range w.open[:w.opens] {
		if page.ref != 0 {
			w.open[kept] = page
			kept++
		}
	}
	w.opens, w.swept = kept, swept
	w.budget.Note(&w.Activity)
	w.publishTerms()
	w.supply()
}

func (w *lateccWorker) publishTerms() {
	if terms := w.budget.Terms(&lateccTicks, lateccDeliveryTicks, gomaxprocs); terms != lateccPolicy {
		lateccPolicy = terms
	}
}

// lateccPagesPerWake is the fewest that the watcher is woken for.
const lateccPagesPerWake = 16

// A page's Index says when it was opened at the earliest, in units of so many bits of ticks.
const lateccOpenedShift = 20

func (w *lateccWorker) supply() {
	s, header := &lateccSupply, lateccFile.header
	pages, ready := lateccLogSize()
	if pages > w.count {
		s.fresh.Add(int64(pages - w.count))
		w.count = pages
	}
	fresh := int(min(max(s.fresh.Load(), 0), int64(ready)))
	// Names and a P's table come at any time too.
	ahead := uintptr(lateccFile.wanted.Swap(0)) + lateccSpare(uintptr(fresh)*lateccPageSize+64<<10+lateccCellCount*lateccCellSize)
	if taken, reserved := lateccSpace(); reserved-taken < uint64(ahead) {
		lateccGrowBy(ahead + lateccSpare(min(uintptr(taken)/2, 512<<10)))
	}
	if lateccFile.full.Load() {
		fresh = 0
	}
	for int(s.tail.Load()-s.head.Load())+fresh < ready && w.oldest < w.newest {
		if w.oldest == w.saved {
			w.saveForRoom()
		}
		ref := *w.done.at(w.oldest)
		page := lateccPageAt(lateccRef(ref))
		header.Forgotten, header.ForgottenEvents = max(header.Forgotten, page.Header().Check), header.ForgottenEvents+uint64(page.Header().Length)
		atomic.Store((*uint32)(&page.Header().Kind), uint32(lateccPageFree))
		lateccWithinRecycling.reach()
		clear(page[unsafe.Offsetof(lateccPage{}.Serial):])
		*s.ready.at(s.tail.Load()) = ref
		s.tail.Add(1)
		w.oldest++
	}
	// The policy needs news soon while it is young. Later, large batches spare the fold a cold start each time.
	left := s.tail.Load() - s.head.Load() + uint64(fresh)
	batch, most := max((w.unseen-w.windowSerial)/8, lateccPagesPerWake), left/2
	if !lateccSampling() {
		most = min(most, batch)
	}
	s.bySample.at.Store(w.unseen + min(batch, left*3/8))
	s.byWriter.at.Store(w.unseen + most)
	if left > lateccPagesForHandler {
		lateccOfferRoom()
	}
}

// notePositions has a table say how far the log is in it.
func (w *lateccWorker) notePositions(t *lateccTable) {
	t.Head.Unfolded = w.unseen
	t.Head.SetCollection(w.swept, &lateccFile.header.Collections)
	t.ClearPositions()
	for _, page := range w.open[:w.opens] {
		if page.ref != 0 {
			t.AddPosition(lateccPosition{lateccPageAt(page.ref).Header().Serial, uint64(page.offset)})
		}
	}
}
