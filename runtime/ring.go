//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// The flight recorder is a Ring for each P. A writer claims a slot by an atomic
// addition, since the signal handler and a thread that has lost the P write there too.

// lateccRingBytes is what LATECC_RING gives each P, or -1 for the default.
var lateccRingBytes int64

// lateccLog writes an event that ends at a tick. It must run on the system stack.
func lateccLog(e lateccEvent, start, end uint64) {
	ring := lateccRingHere()
	if ring == nil {
		return
	}
	n := atomic.Xadd64(&ring.Written, 1) - 1
	capacity := uint64(atomic.Load(&ring.Capacity))
	if n >= capacity {
		if capacity == 0 {
			return
		}
		n %= capacity
	}
	slot := ring.slot(uint32(n))
	if slot == nil {
		if slot = ring.grow(uint32(n)); slot == nil {
			return
		}
	}
	e.End, e.Length = end, float32(int64(lateccSince(start, end)))
	e.Check = lateccEventCheck(&e)
	slot.End = end
	lateccWithinEvent.reach()
	*slot = e
}

func lateccRingHere() *lateccRing {
	mp := getg().m
	pp := mp.p.ptr()
	if pp == nil {
		pp = mp.oldp.ptr()
	}
	if pp == nil {
		pp = lateccFirstProcessor()
	}
	if pp == nil || lateccRingBytes == 0 || !lateccSampling() {
		return nil
	}
	if lateccLoad(&pp.latecc.ring) == 0 {
		pp.latecc.makeRing()
	}
	return lateccFollow[lateccRing](&pp.latecc.ring)
}

func (lp *lateccP) makeRing() {
	// This holds a second of a P that serves 10,000 requests in it.
	const usual = 4 << 20
	procs := uint64(max(gomaxprocs, 1))
	bytes := min(usual, lateccFile.limit/8/procs)
	if lateccRingBytes > 0 {
		bytes = min(uint64(lateccRingBytes), lateccFile.limit/2/procs)
	}
	last, capacity, _ := lateccChunkOf(uint32(bytes / uint64(unsafe.Sizeof(lateccEvent{}))))
	ref := lateccAllocate(alignUp(unsafe.Sizeof(lateccRing{})+uintptr(last)*unsafe.Sizeof(lp.ring), lateccCacheLine), lateccCacheLine, lateccCoarse)
	if ref == 0 {
		lateccNoteFault(lateccFaultNoRing)
		return
	}
	ring := (*lateccRing)(lateccAt(ref))
	if ring.Capacity = capacity; atomic.Cas((*uint32)(&lp.ring), 0, uint32(ref)) {
		lateccPush(&lateccFile.header.Rings, &ring.Next, ref)
	}
}

func (r *lateccRing) chunk(i uint32) *lateccRef {
	return (*lateccRef)(unsafe.Add(unsafe.Pointer(r), unsafe.Sizeof(*r)+uintptr(i)*unsafe.Sizeof(r.Next)))
}

// slot returns nil if the chunk has not been made.
func (r *lateccRing) slot(n uint32) *lateccEvent {
	chunk, first, _ := lateccChunkOf(n)
	events := lateccFollow[[lateccLastChunk]lateccEvent](r.chunk(chunk))
	if events == nil {
		return nil
	}
	return &events[n-first]
}

// chunkUpTo returns so many slots at most, of which n is the last. It returns none if the chunk has not been made.
func (r *lateccRing) chunkUpTo(n uint32, most uint64) []lateccEvent {
	chunk, first, _ := lateccChunkOf(n)
	events := lateccFollow[[lateccLastChunk]lateccEvent](r.chunk(chunk))
	if events == nil {
		return nil
	}
	end := uint64(n-first) + 1
	return events[end-min(most, end) : end]
}

func (r *lateccRing) grow(n uint32) *lateccEvent {
	chunk, first, size := lateccChunkOf(n)
	ref := lateccAllocate(uintptr(size)*unsafe.Sizeof(lateccEvent{}), lateccCacheLine, lateccDetail)
	if atomic.Cas((*uint32)(r.chunk(chunk)), 0, uint32(ref)) && ref == 0 {
		atomic.Store(&r.Capacity, min(first, atomic.Load(&r.Capacity)))
	}
	return r.slot(n)
}

// lateccGCMarkedSince and lateccStoppedSince are written by whoever holds worldsema.
var lateccGCMarkedSince, lateccStoppedSince uint64

// lateccPhaseBegins runs in setGCPhase, with the world stopped. It is nosplit as that is.
//
//go:nosplit
//go:nowritebarrierrec
func lateccPhaseBegins(phase uint32) {
	if phase == _GCmark {
		lateccGCMarkedSince = lateccNow()
	} else if phase == _GCmarktermination && lateccFollowing {
		systemstack(func() { lateccLog(lateccEvent{Kind: lateccEventMark}, lateccGCMarkedSince, lateccNow()) })
	}
}

// lateccStopReasons holds a Text for each reason that has stopped the world.
var lateccStopReasons [len(stwReasonStrings)]lateccRef

//go:nowritebarrierrec
func lateccWorldStarts(reason stwReason) {
	if !lateccSampling() {
		return
	}
	if lateccStopReasons[reason] == 0 {
		lateccStopReasons[reason] = lateccStoreText(reason.String(), lateccCoarse)
	}
	lateccLog(lateccEvent{Kind: lateccEventStop, Place: lateccStopReasons[reason]}, lateccStoppedSince, lateccNow())
}
