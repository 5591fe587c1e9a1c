//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"
)

// A lateccActivation is a timed call under way. It is kept for the goroutine's next call at that depth.
type lateccActivation struct {
	_             sys.NotInHeap
	parent, child *lateccActivation
	start         uint64
	// described is the position of its Entering in the log.
	described uint64
	function  uint32
	height    uint32 // of the entry SP below the stack's top, which survives a move
	depth     uint32
	// frames counts its callers, up to the parent. They are in near, or if too many for that, in far.
	frames uint8
	class  lateccClass
	waited bool  // waits is not all zero
	labels uint8 // how many of the goroutine's callLabels are its own
	near   [lateccNearCallers]lateccPC
	far    *lateccFar
	waits  [lateccWaitClasses]uint64
}

const lateccNearCallers = 10

// A lateccFar has what few activations need.
type lateccFar struct {
	_        sys.NotInHeap
	pcs      [lateccMaxFrames]lateccPC
	labels   *lateccCallLabels
	shortcut *lateccShortcut
}

func (a *lateccActivation) ensureFar() *lateccFar {
	if a.far == nil {
		a.far = (*lateccFar)(lateccPersistent(unsafe.Sizeof(*a.far)))
	}
	return a.far
}

// lateccLargestTimingFrame is in bytes.
const lateccLargestTimingFrame = 208

// spareActivation returns the one below the innermost open one, or nil if that is too deep.
func (gr *lateccGoroutine) spareActivation() *lateccActivation {
	link, depth := &gr.bottom, uintptr(0)
	if gr.top != nil {
		link, depth = &gr.top.child, uintptr(gr.top.depth)+1
	}
	if depth*lateccLargestTimingFrame > maxstackceiling/4 || depth*unsafe.Sizeof(**link) > uintptr(lateccFile.limit) {
		return nil
	}
	if *link == nil {
		a := (*lateccActivation)(lateccPersistent(unsafe.Sizeof(**link)))
		a.parent, a.depth = gr.top, uint32(depth)
		*link = a
	}
	return *link
}

func (gr *lateccGoroutine) pop(gp *g) *lateccActivation {
	a := gr.top
	if gr.top, gp.lateccTimedSP = a.parent, 0; a.parent != nil {
		gp.lateccTimedSP = gp.stack.hi - uintptr(a.parent.height)
	}
	return a
}

func (a *lateccActivation) addWait(class lateccWait, ticks uint64) {
	a.waits[class] += ticks
	a.waited = true
}

// callers may be read beside the goroutine.
func (a *lateccActivation) callers() []lateccPC {
	if frames, far := int(a.frames), a.far; frames > len(a.near) && far != nil {
		return far.pcs[:min(frames, len(far.pcs))]
	}
	return a.near[:min(int(a.frames), len(a.near))]
}

func (a *lateccActivation) takeCallers(c *lateccEntry) {
	callers := &lateccScratch().stack
	callers.pushEntry(c)
	if a.frames = uint8(callers.depth); callers.depth > len(a.near) {
		a.ensureFar()
	}
	copy(a.callers(), callers.frames())
}

// size is that of its Entering.
func (a *lateccActivation) size() uintptr {
	return alignUp(unsafe.Sizeof(lateccEntering{})+4*uintptr(a.frames), 8)
}

// offsetOf returns where in the current page a position is, or 0 if it is in another.
func (l *lateccLog) offsetOf(position uint64) uint16 {
	if offset := position - l.start; offset < lateccPageSize && l.page != 0 {
		return uint16(offset)
	}
	return 0
}

// describe sees to it that the page has a goroutine's labels and a call of it, which may be nil, and then
// still has size bytes of room. It returns their offsets. Callers that it lacks come along.
func (l *lateccLog) describe(gp *g, gr *lateccGoroutine, a *lateccActivation, size uintptr) (call, labels uint16, ok bool) {
	if a != nil {
		call = l.offsetOf(a.described)
	}
	if labels = l.offsetOf(gr.labelsAt); (call != 0 || a == nil) && (labels != 0 || gp.labels == nil) && l.next+size <= l.end {
		return call, labels, true
	}
	set := &lateccScratch().labels
	set.read(gp)
	return l.describeWith(set.text(), &gr.labelsAt, a, size)
}

// describeWith is describe for a label set whose position is kept somewhere.
func (l *lateccLog) describeWith(set string, position *uint64, a *lateccActivation, size uintptr) (call, labels uint16, ok bool) {
	if set != "" {
		size += alignUp(8+uintptr(len(set)), 8)
	}
	outermost, need, whole := l.undescribed(a)
	if l.next+size+need > l.end {
		if !l.turn() {
			return 0, 0, false
		}
		outermost, _, whole = l.undescribed(a)
	}
	if labels = l.offsetOf(*position); labels == 0 && set != "" {
		w := l.take(8 + uintptr(len(set)))
		w.next(unsafe.Sizeof(lateccEvent{}))
		w.text(set)
		w.commit(lateccEventLabels, 0)
		labels = uint16(w.start - l.page)
		*position = l.start + uint64(labels)
	}
	for b := outermost; b != nil && b.parent != a; b, whole = b.child, false {
		l.writeContext(b, labels, whole)
	}
	if a != nil {
		call = l.offsetOf(a.described)
	}
	return call, labels, true
}

// undescribed returns the outermost of the calls from a outward that the page needs, and their size.
// Where they are too many, that one is to be described with all of its callers.
func (l *lateccLog) undescribed(a *lateccActivation) (outermost *lateccActivation, size uintptr, whole bool) {
	const most, sizeOfWhole = 768, unsafe.Sizeof(lateccEntering{}) + 4*lateccMaxFrames
	for ; a != nil && l.offsetOf(a.described) == 0; outermost, a = a, a.parent {
		if size+a.size() > most {
			return a, size + sizeOfWhole, true
		}
		size += a.size()
	}
	return outermost, size, false
}

func (l *lateccLog) writeContext(a *lateccActivation, labels uint16, whole bool) {
	callers, parent := a.callers(), uint16(0)
	if whole {
		all := &lateccScratch().stack
		a.makeShortcuts()
		all.pushCallers(a)
		callers = all.frames()
	} else if a.parent != nil {
		parent = l.offsetOf(a.parent.described)
	}
	w := l.take(unsafe.Sizeof(lateccEntering{}) + 4*uintptr(len(callers)))
	l.writeEnter(&w, a, callers, parent, labels)
	w.commit(lateccEventContext, 0)
}

func (l *lateccLog) writeEnter(w *lateccWriter, a *lateccActivation, callers []lateccPC, parent, labels uint16) *lateccEntering {
	a.described = l.start + uint64(w.start-l.page)
	enter := (*lateccEntering)(w.next(unsafe.Sizeof(lateccEntering{})))
	enter.Function, enter.Parent, enter.Labels = a.function, parent, labels
	if w.pcs(callers); len(callers)%2 != 0 {
		*(*lateccPC)(w.next(4)) = lateccNoPC
	}
	return enter
}

// logRan gives running time to a call, which may be nil.
func (l *lateccLog) logRan(gp *g, gr *lateccGoroutine, a *lateccActivation, ticks uint64) {
	if ticks == 0 {
		return
	}
	if call, labels, ok := l.describe(gp, gr, a, unsafe.Sizeof(lateccRan{})); ok {
		w := l.take(unsafe.Sizeof(lateccRan{}))
		ran := (*lateccRan)(w.next(unsafe.Sizeof(lateccRan{})))
		ran.Call, ran.Labels, ran.Ticks = call, labels, ticks
		w.commit(lateccEventRan, 0)
	}
}

// lateccArena is the address of the next free byte in a block of lateccArenaSize.
var lateccArena atomic.Uintptr

const lateccArenaSize = 1 << 20

// lateccPersistent returns zeroed cache lines that are never freed. Go's own allocator for such takes a lock.
func lateccPersistent(size uintptr) unsafe.Pointer {
	for size = alignUp(size, lateccCacheLine); ; {
		next := lateccArena.Load()
		if next != 0 && next%lateccArenaSize+size < lateccArenaSize {
			if lateccArena.CompareAndSwap(next, next+size) {
				return lateccPointer(next)
			}
		} else if block := lateccAnonymous(2 * lateccArenaSize); !lateccArena.CompareAndSwap(next, alignUp(uintptr(block), lateccArenaSize)) {
			munmap(block, 2*lateccArenaSize)
		}
	}
}
