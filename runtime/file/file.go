//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// lateccFile is the recording, mapped once at its greatest size. Any thread takes
// space from what is reserved, and only the one that folds reserves more (growth.go).
var lateccFile struct {
	base   uintptr
	header *lateccHeader
	// space has the end of what is reserved above the end of what is taken, both as Refs.
	space atomic.Uint64
	// wanted is the size of a record that a thread is waiting to make.
	wanted   atomic.Uint64
	full     atomic.Bool // it will grow no more
	detached atomic.Uint32
	limit    uint64
	lateccKeptFile
	path   lateccBuffer
	sparse bool // it is as long as its limit, and gets its blocks through the mapping
	// givenBack says that the process is ending, and has shortened the file.
	givenBack atomic.Bool
}

const lateccCacheLine = 64

// lateccAt returns the record at ref.
//
//go:nosplit
func lateccAt(ref lateccRef) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(lateccFile.header), uintptr(ref)*lateccRefUnit)
}

// lateccAllocate returns size zeroed bytes, or 0 if that would leave less than spare reserved.
func lateccAllocate(size, align, spare uintptr) lateccRef {
	for space := &lateccFile.space; ; {
		old := space.Load()
		start := alignUp(uintptr(uint32(old))*lateccRefUnit, align)
		end := alignUp(start+size, lateccRefUnit)
		if end+spare > uintptr(old>>32)*lateccRefUnit {
			return 0
		}
		lateccBeforeClaimingSpace.reach()
		if space.CompareAndSwap(old, old>>32<<32|uint64(end/lateccRefUnit)) {
			return lateccRef(start / lateccRefUnit)
		}
	}
}

// lateccAllocateOrAsk has the file grow if it must: at once on the thread that folds, and else for the next try.
func lateccAllocateOrAsk(size, align, spare uintptr) lateccRef {
	spare = lateccSpare(spare)
	ref := lateccAllocate(size, align, spare)
	if ref == 0 && lateccIsFolding() && getg() != getg().m.gsignal {
		lateccGrowBy(size + align + spare + lateccSpare(128<<10))
		return lateccAllocate(size, align, spare)
	} else if ref == 0 {
		lateccFile.wanted.Store(uint64(size + align + spare))
	}
	return ref
}

// lateccClaim is for what counts need. It waits for room.
func lateccClaim(size, align uintptr) (ref lateccRef) {
	lateccAwaitRoom(func() bool {
		ref = lateccAllocateOrAsk(size, align, 0)
		return ref != 0 || lateccFile.full.Load()
	})
	return ref
}

// lateccNewPage leaves room for some more counts, in case the disk is about to fill.
func lateccNewPage(spare uintptr) lateccRef {
	ref := lateccAllocateOrAsk(lateccPageSize, lateccCacheLine, spare+16<<10+min(lateccCellCount*lateccCellSize, uintptr(lateccFile.limit)/16))
	if ref != 0 {
		lateccPush(&lateccFile.header.Pages, &(*lateccPage)(lateccAt(ref)).Next, ref)
	}
	return ref
}

// lateccPush publishes a whole record at the head of a list.
func lateccPush(head, next *lateccRef, record lateccRef) {
	for {
		*next = lateccLoad(head)
		lateccBeforePushing.reach()
		if atomic.Cas((*uint32)(head), uint32(*next), uint32(record)) {
			return
		}
	}
}

//go:nosplit
func lateccLoad(ref *lateccRef) lateccRef { return lateccRef(atomic.Load((*uint32)(ref))) }

func lateccCount(counter lateccCounter) { atomic.Xadd64(&lateccFile.header.Counters[counter], 1) }

// lateccNewText returns a Text and its bytes, to be filled.
func lateccNewText(length int) (lateccRef, []byte) {
	ref := lateccClaim(unsafe.Sizeof(lateccText{})+uintptr(length), lateccRefUnit)
	if ref == 0 {
		return 0, nil
	}
	text := (*lateccText)(lateccAt(ref))
	text.Length = uint32(length)
	return ref, (*[1 << 32]byte)(unsafe.Add(unsafe.Pointer(text), unsafe.Sizeof(*text)))[:length]
}

func lateccStoreText(s string) lateccRef {
	ref, bytes := lateccNewText(len(s))
	copy(bytes, s)
	return ref
}

// lateccJoinText stores the pieces that a function passes on, each time the same. It is for start-up.
func lateccJoinText(pieces func(add func(string))) (ref lateccRef) {
	j := &lateccJoining
	add := func(piece string) {
		j := &lateccJoining
		copy(j.bytes[min(j.length, len(j.bytes)):], piece)
		j.length += len(piece)
	}
	j.bytes, j.length = nil, 0
	pieces(add)
	ref, j.bytes = lateccNewText(j.length)
	j.length = 0
	pieces(add)
	return ref
}

// lateccJoining spares a closure, which would need the heap.
var lateccJoining struct {
	bytes  []byte
	length int
}

func lateccTextAt(ref lateccRef) string {
	if ref == 0 {
		return ""
	}
	text := (*lateccText)(lateccAt(ref))
	return lateccString((*byte)(unsafe.Add(unsafe.Pointer(text), unsafe.Sizeof(*text))), int(text.Length))
}

// lateccMapRoom maps zeroed memory of which little may ever be touched, or returns nil. It is shared, with nobody,
// since private memory would use up a limit on the program's data even untouched.
func lateccMapRoom(size uintptr) unsafe.Pointer {
	memory, err := mmap(nil, size, _PROT_READ|_PROT_WRITE, _MAP_ANON|lateccMapShared|lateccMapNoReserve, -1, 0)
	if err != 0 {
		return nil
	}
	return memory
}

// lateccAnonymous maps zeroed memory that no reader needs.
func lateccAnonymous(size uintptr) unsafe.Pointer {
	memory, err := mmap(nil, size, _PROT_READ|_PROT_WRITE, _MAP_ANON|_MAP_PRIVATE|lateccMapNoReserve, -1, 0)
	if err != 0 {
		throw("latecc: out of address space")
	}
	if size >= 1<<20 {
		madvise(memory, size, _MADV_NOHUGEPAGE)
	}
	return memory
}

// lateccPointer turns an address outside the heap into a pointer. Arithmetic on
// nil would let the compiler assume that the result is never nil.
//
//go:nosplit
func lateccPointer(address uintptr) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}
