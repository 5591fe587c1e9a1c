//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"
)

// A sampled object gets a special, as it does for Go's own profile, so that the sweeper
// says when it is freed. The two are of different kinds, and know nothing of each other.

const lateccSpecialKind = 64

// A lateccSpecial takes the room of a specialprofile.
type lateccSpecial struct {
	_       sys.NotInHeap
	special special
	id      uint64
}

var _ [unsafe.Sizeof(specialprofile{}) - unsafe.Sizeof(lateccSpecial{})]byte

// lateccCycle changes only while the world is stopped, so never during an allocation or a span's sweep.
var lateccCycle atomic.Uint32

// lateccLastObject is the ID of the latest that was sampled.
var lateccLastObject atomic.Uint64

// A lateccTracked is a P's latest special. It is not freed while the cycle stays the same.
type lateccTracked struct {
	object uintptr
	id     uint64
	cycle  uint32
}

// lateccTrack has the sweeper report an object. It runs on the system stack.
func lateccTrack(object unsafe.Pointer, id uint64) {
	lock(&mheap_.speciallock)
	s := (*lateccSpecial)(mheap_.specialprofilealloc.alloc())
	unlock(&mheap_.speciallock)
	s.special.kind, s.id = lateccSpecialKind, id
	addspecial(object, &s.special, true) // a block of tiny objects can have several
	getMCache(getg().m).latecc.tracked = lateccTracked{uintptr(object), id, lateccCycle.Load()}
}

func lateccFreed(s *special) {
	id := (*lateccSpecial)(unsafe.Pointer(s)).id
	lock(&mheap_.speciallock)
	mheap_.specialprofilealloc.free(unsafe.Pointer(s))
	unlock(&mheap_.speciallock)
	if lateccModeNow() != lateccModeOff {
		systemstack(func() { lateccLogFree(id) })
	}
}

//go:nowritebarrierrec
func lateccLogFree(id uint64) {
	w := lateccReserve(unsafe.Sizeof(lateccObject{}))
	if w.start == 0 {
		lateccNoteFault(lateccFaultHeapLost)
		return
	}
	*(*lateccObject)(w.next(unsafe.Sizeof(lateccObject{}))) = lateccObject{Cycle: lateccCycle.Load(), ID: id}
	w.commit(lateccEventFree, 0)
}

// lateccMarked runs as sweeping begins, with the world stopped.
//
//go:nowritebarrierrec
func lateccMarked() {
	if lateccModeNow() != lateccModeOff {
		cycle := lateccCycle.Add(1)
		lateccRaiseSwept(cycle - 1)
		last := &lateccFile.header.Collections.Last[cycle%4]
		last.Tick, last.Marked = lateccNow(), work.bytesMarked
	}
}

func lateccNoteSwept() {
	// A cycle starts with sweeping to do, so in this order the answer is of that cycle or a later one.
	if cycle := lateccCycle.Load(); lateccModeNow() != lateccModeOff && isSweepDone() {
		lateccRaiseSwept(cycle)
	}
}

func lateccRaiseSwept(collection uint32) {
	c := &lateccFile.header.Collections
	for old := atomic.Load64(&c.Swept); old < uint64(collection) && !atomic.Cas64(&c.Swept, old, uint64(collection)); {
		old = atomic.Load64(&c.Swept)
	}
	c.Rate = uint64(max(MemProfileRate, 0))
}
