//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"
)

// Each P has a log, to which only the thread that holds it appends. The signal handler and threads
// without a P share another. A log is the one page that is being filled; the watcher
// folds the pages, and hands them out again.

// A lateccLog's zero value has no room.
type lateccLog struct {
	next, end uintptr // addresses
	page      uintptr
	// start is the position of the page. Positions are never used twice.
	start uint64
}

// lateccPageRoom leaves a word for the EventEnd.
const lateccPageRoom = lateccPageSize - 8

// lateccSharedLog has a page's Ref above the offset of its next event.
var lateccSharedLog atomic.Uint64

// lateccSupply is where writers get pages.
var lateccSupply struct {
	// The watcher puts zeroed pages into ready at tail, and writers take them at head. While
	// there are none, they may make so many fresh ones of the room that it has reserved.
	head, tail atomic.Uint64
	fresh      atomic.Int64
	// A writer puts its page into opened at its serial, which is how the watcher learns of it.
	serial        atomic.Uint64
	ready, opened lateccRing
	// The watcher often takes the core of the thread that wakes it, then or soon after, which the functions that
	// write most would pay for. So a sample wakes it, at a random place, and a writer only if pages run short first.
	bySample, byWriter lateccAlarm
}

// A lateccAlarm is the serial of the page from which the watcher wants to be woken, once.
type lateccAlarm struct{ at atomic.Uint64 }

func (a *lateccAlarm) ringIfDue() {
	if at := a.at.Load(); lateccSupply.serial.Load() >= at && a.at.CompareAndSwap(at, ^uint64(0)) {
		lateccWakeWatcher()
	}
}

// A lateccRing has room for all of the log's pages.
type lateccRing struct{ refs, mask uintptr }

func (r lateccRing) at(n uint64) *uint32 {
	return (*uint32)(lateccPointer(r.refs + uintptr(n)&r.mask*4))
}

// The signal handler and the thread that folds cannot wait, so the others leave them the last pages.
// Beyond those, the handler's next sample makes up.
const lateccPagesForHandler = 4

// lateccTakePage returns 0 if the watcher has not kept up.
func lateccTakePage() lateccRef {
	s := &lateccSupply
	var ref lateccRef
	left, inHandler := uint64(lateccPagesForHandler), getg() == getg().m.gsignal
	if inHandler || lateccIsFolding() {
		left = 0
	}
	lateccAwaitRoom(func() bool {
		for head := s.head.Load(); ref == 0 && head+left < s.tail.Load(); head = s.head.Load() {
			if ready := atomic.Load(s.ready.at(head)); s.head.CompareAndSwap(head, head+1) {
				ref = lateccRef(ready)
			}
		}
		if ref == 0 && s.fresh.Load() > int64(left) {
			if ref = lateccNewPage(uintptr(left) * lateccPageSize); ref != 0 {
				s.fresh.Add(-1)
			}
		}
		return ref != 0
	})
	if ref == 0 {
		if !inHandler {
			lateccCount(lateccLostEvents)
		}
		return 0
	}
	page := (*lateccPage)(lateccAt(ref))
	page.Serial = s.serial.Add(1)
	atomic.Store((*uint32)(&page.Kind), uint32(lateccPageLog))
	lateccBeforeOpeningPage.reach()
	atomic.Store(s.opened.at(page.Serial), uint32(ref))
	s.byWriter.ringIfDue()
	return ref
}

// lateccCommit makes an event visible. It must be whole.
//
//go:nosplit
func lateccCommit(at uintptr, kind lateccEventKind, detail uint8, size uintptr) {
	event, word := (*uint32)(lateccPointer(at)), uint32(kind)|uint32(detail)<<8|uint32(size)<<16
	// Stores keep their order on amd64, where Go's StoreRel is a full fence that waits for every cache miss.
	if GOARCH == "amd64" {
		*event = word
	} else {
		atomic.StoreRel(event, word)
	}
}

func lateccEndPage(at uintptr) { lateccCommit(at, lateccEventEnd, 0, 8) }

// turn reports whether there is a new page.
func (l *lateccLog) turn() bool {
	ref := lateccTakePage()
	if ref == 0 {
		return false
	}
	if l.page != 0 {
		lateccEndPage(l.next)
	}
	l.page, l.start = uintptr(lateccAt(ref)), (*lateccPage)(lateccAt(ref)).Serial*lateccPageSize
	l.next, l.end = l.page+lateccPageHeaderSize, l.page+lateccPageRoom
	// The page has long left the caches. Fetched at once, its lines' misses overlap.
	for line := l.next; line < l.end; line += lateccCacheLine {
		sys.Prefetch(line)
	}
	return true
}

// A lateccWriter fills one event.
type lateccWriter struct{ start, at, size uintptr }

// take needs size bytes of room.
func (l *lateccLog) take(size uintptr) lateccWriter {
	w := lateccWriter{l.next, l.next, alignUp(size, 8)}
	l.next += w.size
	return w
}

// lateccReserve returns a writer for an event that stands alone. Its start is 0 if there is no room.
func lateccReserve(size uintptr) lateccWriter {
	mp := getg().m
	// In a system call the P can be taken away at any moment. One that has run no probed code is not worth a page.
	if getg() == mp.gsignal || mp.p == 0 || mp.p.ptr().latecc.states == nil || mp.curg != nil && readgstatus(mp.curg)&^_Gscan == _Gsyscall {
		return lateccReserveShared(alignUp(size, 8))
	}
	if l := &mp.p.ptr().latecc.log; l.next+size <= l.end || l.turn() {
		return l.take(size)
	}
	return lateccWriter{}
}

func lateccReserveShared(size uintptr) lateccWriter {
	for {
		old := lateccSharedLog.Load()
		at := uintptr(lateccAt(lateccRef(old>>32))) + uintptr(uint32(old))
		if old != 0 && uintptr(uint32(old))+size <= lateccPageRoom {
			if lateccSharedLog.CompareAndSwap(old, old+uint64(size)) {
				return lateccWriter{at, at, size}
			}
			continue
		}
		ref := lateccTakePage()
		if ref == 0 {
			return lateccWriter{}
		}
		if !lateccSharedLog.CompareAndSwap(old, uint64(ref)<<32|lateccPageHeaderSize) {
			lateccEndPage(uintptr(lateccAt(ref)) + lateccPageHeaderSize)
		} else if old != 0 {
			lateccEndPage(at)
		}
	}
}

// next returns the place of the event's next part, which is zero.
func (w *lateccWriter) next(size uintptr) unsafe.Pointer {
	at := w.at
	w.at += alignUp(size, 4)
	return lateccPointer(at)
}

func (w *lateccWriter) pcs(pcs []lateccPC) {
	copy((*[lateccPageSize]lateccPC)(w.next(4 * uintptr(len(pcs))))[:len(pcs)], pcs)
}

func (w *lateccWriter) bytes(text string) {
	copy((*[lateccPageSize]byte)(w.next(uintptr(len(text))))[:len(text)], text)
}

func (w *lateccWriter) text(text string) {
	(*lateccText)(w.next(4)).Length = uint32(len(text))
	w.bytes(text)
}

func (w *lateccWriter) commit(kind lateccEventKind, detail uint8) {
	lateccWithinEvent.reach()
	lateccCommit(w.start, kind, detail, w.size)
}

// stretch writes all but the Event.
func (w *lateccWriter) stretch(goroutine, waker, start, woken, end uint64) {
	s := (*lateccStretch)(w.next(unsafe.Sizeof(lateccStretch{})))
	s.Goroutine, s.Waker, s.Start, s.Woken, s.End = goroutine, waker, min(start, end), min(max(woken, start), end), end
}

// lateccLogStretch must run on the system stack.
func lateccLogStretch(kind lateccEventKind, wait lateccWait, goroutine, waker, start, woken, end uint64) {
	if w := lateccReserve(unsafe.Sizeof(lateccStretch{})); w.start != 0 {
		w.stretch(goroutine, waker, start, woken, end)
		w.commit(kind, uint8(wait))
	}
}
