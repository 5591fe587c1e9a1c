//go:build latecc

package runtime

import "internal/runtime/atomic"

// lateccStore keeps segments in pages of the recording.
type lateccStore struct {
	// links has the next page of each, by its place in the file.
	links []lateccRef
	// free is what replaced segments have left, oldest first. They stay readable until it is used again.
	free   lateccSaved
	made   int // pages
	serial uint64
	buffer []byte
}

// A lateccSaved is a list of pages.
type lateccSaved struct {
	first, last lateccRef
	pages       int
}

const lateccPagePayload = lateccPageSize - lateccPageHeaderSize

func (w *lateccWorker) link(page lateccRef) *lateccRef {
	return &w.links[page/(lateccPageSize/lateccRefUnit)]
}

// join moves all pages of one list to the end of another.
func (w *lateccWorker) join(to, from *lateccSaved) {
	switch {
	case from.pages == 0:
		return
	case to.pages == 0:
		to.first = from.first
	default:
		*w.link(to.last) = from.first
	}
	to.last, to.pages, *from = from.last, to.pages+from.pages, lateccSaved{}
}

func (w *lateccWorker) release(s *lateccSaved) { w.join(&w.free, s) }

// takePage leaves the latest free pages alone if it can, since a reader may be copying them.
func (w *lateccWorker) takePage() (ref lateccRef) {
	latest := 2 * (w.current.pages + w.lastLook.pages + w.savedObjects.pages)
	if lateccFile.header.Ending != lateccEndingNone {
		latest = 0
	}
	if w.free.pages <= latest && w.made*lateccPageSize < w.room() {
		if ref = lateccNewPage(0); ref != 0 {
			w.made++
			return ref
		}
	}
	if w.free.pages == 0 {
		return 0
	}
	ref = w.free.first
	w.free.first, w.free.pages = *w.link(ref), w.free.pages-1
	return ref
}

// replace saves a table in place of a segment, which may be empty. It reports false if there is no
// room. The old one is whole until the new one is, unless there is room for only one.
func (w *lateccWorker) replace(old *lateccSaved, t *lateccTable) bool {
	length := t.Encode(w.buffer)
	if length > len(w.buffer) {
		return false
	}
	w.serial++
	var s lateccSaved
	head := lateccPage{Serial: w.serial, Check: lateccHashOf(w.buffer[:length]), Length: uint32(length)}
	for rest := w.buffer[:length]; len(rest) > 0; head.Index++ {
		ref := w.takePage()
		if ref == 0 && old.pages > 0 {
			w.release(old)
			ref = w.takePage()
		}
		if ref == 0 {
			w.release(&s)
			return false
		}
		page := lateccPageAt(ref)
		h := page.Header()
		atomic.Store((*uint32)(&h.Kind), uint32(lateccPageFree))
		h.Serial, h.Check, h.Index, h.Length = head.Serial, head.Check, head.Index, head.Length
		rest = rest[copy(page[lateccPageHeaderSize:], rest):]
		lateccWithinSaving.reach()
		atomic.Store((*uint32)(&h.Kind), uint32(lateccPageSegment))
		w.join(&s, &lateccSaved{ref, ref, 1})
	}
	w.release(old)
	*old = s
	return true
}

// load returns a segment's bytes, which are valid until the next is loaded or saved.
func (w *lateccWorker) load(s *lateccSaved) []byte {
	if s.pages == 0 {
		return nil
	}
	data := w.buffer[:min(int(lateccPageAt(s.first).Header().Length), len(w.buffer))]
	for i, ref := 0, s.first; i < s.pages; i, ref = i+1, *w.link(ref) {
		copy(data[min(i*lateccPagePayload, len(data)):], lateccPageAt(ref)[lateccPageHeaderSize:])
	}
	return data
}
