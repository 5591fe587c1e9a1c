//go:build latecc

package runtime

import (
	"internal/runtime/gc"
	"internal/runtime/sys"
	"internal/stringslite"
	"unsafe"
)

// lateccAskedHeapRate is Go's usual rate, or that of GODEBUG.
var lateccAskedHeapRate int

// lateccSampleAllocations keeps the runtime's heap sampling on. The linker
// turns it off in a program that cannot read the heap profile.
func lateccSampleAllocations() {
	if disableMemoryProfiling {
		MemProfileRate = lateccAskedHeapRate
	}
}

// lateccAllocationSampled runs for each allocation that the runtime samples.
// It reports whether the runtime's own profile has no use for it.
func lateccAllocationSampled(object unsafe.Pointer, size uintptr) bool {
	if c := getMCache(getg().m); c.latecc.due {
		lateccAllocated(sys.GetCallerPC(), sys.GetCallerSP(), object, size, float64(max(MemProfileRate, 1)), size == maxTinySize)
	}
	return disableMemoryProfiling
}

// A lateccAllocator is what latecc adds to each P's cache of spans.
type lateccAllocator struct {
	// untilTiny counts down the tiny allocations to the next sample, drawn when MemProfileRate was rate.
	untilTiny, rate int
	due             bool
	// opening is the ID of a sampled tiny object that is about to get a new block, and
	// untilSample is the cache's nextSample meanwhile.
	opening     uint64
	untilSample int64
	tracked     lateccTracked
}

// noteSample tells a sample from the first allocation after a change of the rate. The
// runtime takes that too, and it would stand for as many bytes.
func (a *lateccAllocator) noteSample(c *mcache, size uintptr) {
	a.due = MemProfileRate > 0 && (c.nextSample < 0 && MemProfileRate == c.memProfRate || int64(size) > nextSample())
}

// The runtime packs small objects without pointers into blocks of 16 bytes, and samples only
// the blocks. It never sees an object that fits in an open one, so those have their own samples.

// lateccTinyWeight is the bytes of other objects that are as likely to be sampled as one tiny
// object. It gives a million of them 60 samples.
const lateccTinyWeight = 32

// tinyDue runs when the countdown is over or the rate has changed. The object is
// size bytes long, and goes at offset in the open block if it fits.
//
//go:noinline
func (a *lateccAllocator) tinyDue(c *mcache, offset, size uintptr) {
	if a.rate != MemProfileRate || a.rate <= 0 {
		a.rate = MemProfileRate
		if a.untilTiny = a.nextTiny() - 1; a.untilTiny > 0 {
			return
		}
	}
	a.untilTiny = a.nextTiny()
	// An object pays for the room that it uses up, so that together they have the blocks' bytes.
	used, block := uintptr(maxTinySize), unsafe.Pointer(nil)
	switch {
	case c.tiny != 0 && offset+size <= maxTinySize:
		used, block = offset+size-c.tinyoffset, lateccPointer(c.tiny)
	case raceenabled:
	case c.tiny == 0:
		used = size
	case size < c.tinyoffset:
		used = size + maxTinySize - c.tinyoffset
	}
	rate := 1.0
	if gap := a.rate / lateccTinyWeight; gap > 1 {
		rate = float64(gap) * float64(used) // as if objects of this size were sampled by their bytes
	}
	if id := lateccAllocated(sys.GetCallerPC(), sys.GetCallerSP(), block, used, rate, false); id != 0 && block == nil {
		// The object is in use for as long as its block. To learn of that, make it seem due for a sample.
		a.opening, a.untilSample, c.nextSample = id, c.nextSample, 0
	}
}

// blockOpened reports whether the runtime would have sampled the block by itself.
func (a *lateccAllocator) blockOpened(c *mcache, block unsafe.Pointer) bool {
	systemstack(func() { lateccTrack(block, a.opening) })
	a.opening = 0
	c.nextSample += a.untilSample
	return c.nextSample < 0 || MemProfileRate != c.memProfRate
}

func (a *lateccAllocator) nextTiny() int {
	switch gap := a.rate / lateccTinyWeight; {
	case a.rate <= 0:
		return 1 << 62
	case gap > 1:
		return int(fastexprand(gap))
	}
	return 1
}

// lateccAllocated logs a sample of the allocation that the function at pc is making, and
// returns its ID, if any. Without an object, the caller must track that.
func lateccAllocated(pc, sp uintptr, object unsafe.Pointer, size uintptr, rate float64, mayBeBlock bool) (id uint64) {
	if gp := getg(); lateccModeNow() != lateccModeOff {
		systemstack(func() {
			e := lateccObject{Cycle: lateccCycle.Load(), Bytes: uint64(size), Rate: rate}
			// Tiny objects of one block share a special, as a span's list is searched from its start.
			last := &getMCache(getg().m).latecc.tracked
			shared := object != nil && last.object == uintptr(object) && last.cycle == e.Cycle
			if e.ID = last.id; !shared {
				e.ID = lateccLastObject.Add(1)
			}
			if lateccLogAllocation(&e, gp, pc, sp, mayBeBlock) {
				if id = e.ID; object != nil && !shared {
					lateccTrack(object, id)
				}
			}
		})
	}
	return id
}

//go:nowritebarrierrec
func lateccLogAllocation(e *lateccObject, gp *g, pc, sp uintptr, mayBeBlock bool) bool {
	// The runtime allocates on the system stack too: for the goroutine, as in a go statement, or for itself.
	owner := gp.m.curg
	if owner != nil && gp != owner && readgstatus(owner) != _Grunning {
		owner = nil
	}
	var at lateccSpot
	var u unwinder
	u.initAt(pc, sp, 0, gp, unwindSilentErrors|unwindJumpStack)
	at.stack.unwind(&u, owner, lateccCarefulFrames)
	if mayBeBlock && at.stack.isInTinyAllocator() {
		return false
	}
	if owner != nil && u.g.ptr() == owner {
		at.within(owner, lateccGoroutineOf(owner))
	}
	w := lateccReserve(unsafe.Sizeof(*e) + at.size())
	if w.start != 0 {
		*(*lateccObject)(w.next(unsafe.Sizeof(*e))) = *e
		w.spot(&at)
		w.commit(lateccEventAllocation, 0)
	}
	return w.start != 0
}

func (s *lateccStack) isInTinyAllocator() bool {
	const framesOfSampling = 2
	for _, pc := range s.pcs[:min(s.depth, framesOfSampling+1)] {
		if stringslite.HasPrefix(funcname(findfunc(lateccAddressOf(pc))), "runtime.mallocgcTiny") {
			return true
		}
	}
	return false
}

// lateccHeapTotals counts as ReadMemStats does, but without stopping the world,
// so it may miss what other threads allocate at this moment.
func lateccHeapTotals() lateccHeap {
	heap := lateccHeap{Cycles: uint64(memstats.numgc)}
	addSmall := func(sizeClass int, objects uint64) {
		heap.Objects += objects
		heap.Bytes += objects * uint64(gc.SizeClassToSize[sizeClass])
	}
	for i := range memstats.heapStats.stats {
		stats := &memstats.heapStats.stats[i]
		heap.Objects += stats.tinyAllocCount + stats.largeAllocCount
		heap.Bytes += stats.largeAlloc
		for sizeClass, objects := range &stats.smallAllocCount {
			addSmall(sizeClass, objects)
		}
	}
	// The memory of a cache or a span is never unmapped, even once it has been freed.
	for pp := lateccFirstProcessor(); pp != nil; pp = pp.latecc.next.ptr() {
		cache := pp.mcache
		if cache == nil {
			continue
		}
		heap.Objects += uint64(cache.tinyAllocs)
		for class, span := range &cache.alloc {
			if span != nil && span.allocCount > span.allocCountBeforeCache {
				addSmall(int(spanClass(class).sizeclass()), uint64(span.allocCount-span.allocCountBeforeCache))
			}
		}
	}
	return heap
}
