//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"
)

// The rings of a busy process forget a slow call within seconds. So the watcher copies
// what surrounded each function's slowest call to an Excerpt. It alone writes them.

// lateccMostExcerpts go to the functions with the slowest calls.
const lateccMostExcerpts = 32

var lateccExcerpting struct {
	// wanted is set by a P that has a new slow call.
	wanted atomic.Bool
	// done is the tick up to which calls have been looked at.
	done uint64
}

// lateccKeepExcerpts runs at each beat.
func lateccKeepExcerpts() {
	header, x := lateccFile.header, &lateccExcerpting
	filling := false
	for ring := lateccFollow[lateccRing](&header.Rings); ring != nil; ring = lateccFollow[lateccRing](&ring.Next) {
		filling = filling || atomic.Load64(&ring.Written) > uint64(ring.Capacity/4)
	}
	if !filling || !x.wanted.Load() {
		return
	}
	x.wanted.Store(false)
	// What went on around a call is in the rings only once that has ended too.
	until := lateccNow() - 10*lateccTicks.longWait
	for p := lateccFollow[lateccProcessor](&header.Processors); p != nil; p = lateccFollow[lateccProcessor](&p.Next) {
		for t := lateccFollow[lateccTiming](&p.Timings); t != nil; t = lateccFollow[lateccTiming](&t.Next) {
			slowest := lateccFollow[lateccSlowest](&t.Slowest)
			if slowest == nil || !lateccFunctionAt(t.Function).is(lateccFunctionMain|lateccFunctionAsked) {
				continue
			}
			for recent, calls := range [...]*[3]lateccSlowCall{&slowest.Ever, &slowest.Recent} {
				for _, call := range *calls {
					switch end := call.Start + call.Wall; {
					case end <= x.done || call.Wall < lateccTicks.longWait || call.Check != lateccSlowCallCheck(&call):
					case end > until:
						x.wanted.Store(true)
					default:
						if excerpt := lateccExcerptFor(t.Function, uint32(recent), call.Wall); excerpt != nil {
							excerpt.Start, excerpt.End, excerpt.Goroutine = call.Start, end, call.Goroutine
						}
					}
				}
			}
		}
	}
	// Several calls may have claimed one in turn, and only the last is worth a copy.
	for excerpt := lateccFollow[lateccExcerpt](&header.Excerpts); excerpt != nil; excerpt = lateccFollow[lateccExcerpt](&excerpt.Next) {
		if excerpt.End > x.done {
			excerpt.fill()
		}
	}
	x.done = until
}

// lateccExcerptFor returns the one to hold a function's call, or nil if slower calls have them.
func lateccExcerptFor(function lateccRef, recent uint32, wall uint64) *lateccExcerpt {
	header := lateccFile.header
	worth := func(x *lateccExcerpt) uint64 {
		if x.Recent != 0 && x.End < atomic.Load64(&header.WindowStart) {
			return 0
		}
		return x.End - x.Start
	}
	var least *lateccExcerpt
	free := lateccMostExcerpts
	for x := lateccFollow[lateccExcerpt](&header.Excerpts); x != nil; x = lateccFollow[lateccExcerpt](&x.Next) {
		if x.Function == function && x.Recent == recent {
			least, free = x, 0
			break
		}
		if free--; least == nil || worth(x) < worth(least) {
			least = x
		}
	}
	if size := unsafe.Sizeof(*least) + lateccExcerptEvents*unsafe.Sizeof(lateccEvent{}); free > 0 && (least == nil || worth(least) > 0) {
		if ref := lateccAllocate(size, lateccRefUnit, lateccDetail); ref != 0 {
			least = (*lateccExcerpt)(lateccAt(ref))
			lateccPush(&header.Excerpts, &least.Next, ref)
		}
	}
	// A window has the better claim, or the slowest calls of a long life would keep it out.
	if least == nil || worth(least) >= wall && least.Recent >= recent {
		return nil
	}
	least.Function, least.Recent = function, recent
	return least
}

// each visits the events that overlap the call, each ring's latest first, and sets From.
func (x *lateccExcerpt) each(visit func(lateccEvent)) {
	x.From = x.Start
	for ring := lateccFollow[lateccRing](&lateccFile.header.Rings); ring != nil; ring = lateccFollow[lateccRing](&ring.Next) {
		written, capacity, oldest := atomic.Load64(&ring.Written), uint64(atomic.Load(&ring.Capacity)), x.End
		for n, least := written, written-min(written, capacity); n > least && oldest >= x.Start; {
			events := ring.chunkUpTo(uint32((n-1)%capacity), n-least)
			for i := len(events) - 1; i >= 0 && oldest >= x.Start; i-- {
				// Most began after the call, and are not worth a check.
				if events[i].End-uint64(int64(events[i].Length)) > x.End {
					continue
				}
				// A goroutine on the coarse clock writes events that end in the past.
				if e := events[i]; e.Check == lateccEventCheck(&e) && e.Kind != 0 {
					if e.Kind != lateccEventWait {
						oldest = min(oldest, e.End)
					}
					if e.End >= x.Start && e.End-uint64(int64(e.Length)) <= x.End {
						visit(e)
					}
				}
			}
			n -= uint64(max(len(events), 1))
		}
		if written > capacity {
			x.From = max(x.From, oldest)
		}
	}
}

// fill copies the events. Where they are too many, the shortest are left out, and first
// those of goroutines that the call did not wait for.
func (x *lateccExcerpt) fill() {
	var related [32]uint32
	related[0] = uint32(x.Goroutine)
	known := 1
	isRelated := func(goroutine uint32) bool {
		for _, id := range related[:known] {
			if id == goroutine {
				return true
			}
		}
		return false
	}
	// Each round follows at least one more step of a chain of wakers.
	for before, rounds := 0, 0; before < known && known < len(related) && rounds < 4; rounds++ {
		before = known
		x.each(func(e lateccEvent) {
			if e.Waker != 0 && known < len(related) && isRelated(e.Goroutine) && !isRelated(e.Waker) {
				related[known], known = e.Waker, known+1
			}
		})
	}
	group := func(e lateccEvent) int {
		return bool2int(e.Kind != lateccEventSample && e.Goroutine != 0 && !isRelated(e.Goroutine))
	}
	var lengths [2][65]uint32 // by group and power of two
	x.each(func(e lateccEvent) { lengths[group(e)][sys.Len64(uint64(e.Length))]++ })
	var shortest [2]uint64
	room := uint32(lateccExcerptEvents)
	for i := range lengths {
		for power := len(lengths[i]) - 1; power >= 0 && shortest[i] == 0; power-- {
			if lengths[i][power] > room {
				shortest[i] = 1 << power
			} else {
				room -= lengths[i][power]
			}
		}
	}

	events := (*[lateccExcerptEvents]lateccEvent)(unsafe.Add(unsafe.Pointer(x), unsafe.Sizeof(*x)))
	x.Shortest, x.ShortestOther, x.Count = shortest[0], shortest[1], 0
	x.each(func(e lateccEvent) {
		if uint64(e.Length) < shortest[group(e)] {
			return
		}
		if x.Count == lateccExcerptEvents {
			x.ShortestOther = max(x.ShortestOther, uint64(e.Length)) // it has ended since the count
			return
		}
		events[x.Count] = e
		x.Count++
	})
	x.Check = lateccExcerptCheck(x, events[:x.Count])
}
