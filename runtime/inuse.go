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
	inUse   lateccRef
	objects int32
}

var _ [unsafe.Sizeof(specialprofile{}) - unsafe.Sizeof(lateccSpecial{})]byte

// lateccCycle changes only while the world is stopped, so never during an allocation or a span's sweep.
var lateccCycle atomic.Uint32

// countInUse counts one more of the sample's objects, and returns its InUse, or 0 if there is no room.
func (s *lateccSample) countInUse() lateccRef {
	if lateccLoad(&s.InUse) == 0 {
		made := lateccAllocate(unsafe.Sizeof(lateccInUse{}), lateccRefUnit, lateccCoarse)
		if made == 0 {
			lateccCountLoss(&lateccFile.header.Losses.Samples)
			return 0
		}
		atomic.Cas((*uint32)(&s.InUse), 0, uint32(made))
	}
	lateccChangeInUse(s.InUse, lateccCycle.Load()+1, +1)
	return s.InUse
}

//go:nowritebarrierrec
func lateccChangeInUse(ref lateccRef, collection uint32, by int32) {
	inUse := (*lateccInUse)(lateccAt(ref))
	for word := (*uint64)(unsafe.Pointer(&inUse.Changes[collection%2])); ; {
		old := atomic.Load64(word)
		next := old
		change := (*lateccInUseChange)(noescape(unsafe.Pointer(&next)))
		if change.Collection != collection {
			*change = lateccInUseChange{Collection: collection}
		}
		if change.Objects += by; atomic.Cas64(word, old, next) {
			break
		}
	}
	atomic.Xaddint64(&inUse.Objects, int64(by))
}

// A lateccTracked is a P's latest special. It is not freed while the cycle stays the same.
type lateccTracked struct {
	special *lateccSpecial
	object  uintptr
	cycle   uint32
}

// lateccTrack has the sweeper report an object. It runs on the system stack.
func lateccTrack(object unsafe.Pointer, inUse lateccRef) {
	// Tiny objects of one block share a special where they can, as a span's list is searched from its start.
	last := &getMCache(getg().m).latecc.tracked
	if last.object == uintptr(object) && last.cycle == lateccCycle.Load() && last.special.inUse == inUse {
		last.special.objects++
		return
	}
	lock(&mheap_.speciallock)
	s := (*lateccSpecial)(mheap_.specialprofilealloc.alloc())
	unlock(&mheap_.speciallock)
	s.special.kind, s.inUse, s.objects = lateccSpecialKind, inUse, 1
	addspecial(object, &s.special, true) // a block of tiny objects can have several
	*last = lateccTracked{s, uintptr(object), lateccCycle.Load()}
}

func lateccFreed(s *special) {
	freed := (*lateccSpecial)(unsafe.Pointer(s))
	inUse, objects := freed.inUse, freed.objects
	lock(&mheap_.speciallock)
	mheap_.specialprofilealloc.free(unsafe.Pointer(s))
	unlock(&mheap_.speciallock)
	if lateccModeNow() != lateccModeOff {
		lateccChangeInUse(inUse, lateccCycle.Load(), -objects)
	}
}

// lateccMarked runs as sweeping begins, with the world stopped.
//
//go:nowritebarrierrec
func lateccMarked() {
	if cycle := lateccCycle.Add(1); lateccModeNow() != lateccModeOff {
		heap := &lateccFile.header.HeapState
		heap.raiseSwept(cycle - 1)
		heap.Collections[cycle%2] = lateccCollection{Tick: lateccNow(), Marked: work.bytesMarked}
	}
}

// lateccNoteHeap brings the HeapState up to date.
//
//go:nowritebarrierrec
func lateccNoteHeap() {
	if lateccModeNow() == lateccModeOff {
		return
	}
	heap := &lateccFile.header.HeapState
	heap.Rate = int64(MemProfileRate)
	// A cycle starts with sweeping to do, so in this order the answer is of that cycle or a later one.
	if cycle := lateccCycle.Load(); isSweepDone() || cycle == 0 {
		heap.raiseSwept(cycle)
	}
}

func (h *lateccHeapState) raiseSwept(collection uint32) {
	for old := atomic.Load64(&h.Swept); old <= uint64(collection) && !atomic.Cas64(&h.Swept, old, uint64(collection)+1); {
		old = atomic.Load64(&h.Swept)
	}
}

// A collection that a reader asks for is run by the goroutine that starts the periodic ones.
// Only sysmon may wake that, so the watcher passes the request on to sysmon.
var lateccCollecting struct{ asked, done atomic.Uint64 }

func lateccCollectionDue() bool {
	return lateccCollecting.asked.Load() != lateccCollecting.done.Load() && memstats.enablegc
}

func lateccTakeUpCollection() {
	heap := &lateccFile.header.HeapState
	atomic.Store64(&heap.CollectDone, lateccCollecting.done.Load())
	lateccCollecting.asked.Store(atomic.Load64(&heap.CollectAsked))
	if lateccCollectionDue() && sched.sysmonwait.Load() {
		lock(&sched.lock)
		if sched.sysmonwait.Load() {
			sched.sysmonwait.Store(false)
			notewakeup(&sched.sysmonnote)
		}
		unlock(&sched.lock)
	}
}

// lateccWakeCollector runs on sysmon.
func lateccWakeCollector() {
	if lateccCollectionDue() && forcegc.idle.Load() {
		lock(&forcegc.lock)
		forcegc.idle.Store(false)
		var woken gList
		woken.push(forcegc.g)
		injectglist(&woken)
		unlock(&forcegc.lock)
	}
}

func lateccCollectIfDue() {
	if asked := lateccCollecting.asked.Load(); lateccCollectionDue() {
		GC()
		lateccCollecting.done.Store(asked)
	}
}
