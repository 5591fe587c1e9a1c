//go:build latecc

// These files join package runtime. Nothing in them takes a lock, uses the Go
// heap or has a write barrier, so any of it may run in a signal handler.
package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// lateccFile is the recording, mapped once at its greatest size.
//
// Any thread takes space by advancing Header.Used. Whoever finds its space
// beyond reserved asks the file system for more. That request is idempotent,
// so racing threads need not wait for each other.
var lateccFile struct {
	base      uintptr // first, for assembly
	header    *lateccHeader
	reserved  atomic.Uint64 // bytes with disk blocks behind them
	ceilings  [lateccPriorities]atomic.Uint64
	limit     uint64
	fd        uintptr
	identity  [2]uint64     // device and inode, in case the program reuses fd
	appending atomic.Uint32 // 1 while a thread is in lateccAppendZeros
	sparse    bool          // the file system has no fallocate
}

// A lateccPriority says how close to the size limit a record may be made.
type lateccPriority int

const (
	lateccDetail    lateccPriority = iota // whole calling contexts
	lateccCoarse                          // what is kept once contexts are folded
	lateccEssential                       // what counts need
	lateccPriorities
)

const (
	lateccCacheLine  = 64
	lateccGrowthStep = 256 << 10
)

// lateccAt returns the record at ref.
//
//go:nosplit
func lateccAt(ref lateccRef) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(lateccFile.header), uintptr(ref)*lateccRefUnit)
}

func lateccRefOf(record unsafe.Pointer) lateccRef {
	return lateccRef((uintptr(record) - lateccFile.base) / lateccRefUnit)
}

// lateccAllocate returns size zeroed bytes, or 0 if there is no room.
func lateccAllocate(size, align uintptr, priority lateccPriority) lateccRef {
	used := &lateccFile.header.Used
	for {
		old := atomic.Load64(used)
		start := uint64(alignUp(uintptr(old), align))
		end := start + uint64(alignUp(size, lateccRefUnit))
		if end > lateccFile.ceilings[priority].Load() {
			return 0
		}
		// Growing early leaves room for the counts when the disk fills.
		ahead := min(end+lateccHeadroom(priority), lateccFile.limit)
		if ahead > lateccFile.reserved.Load() && !lateccReserve(ahead) {
			return 0
		}
		if atomic.Cas64(used, old, end) {
			return lateccRef(start / lateccRefUnit)
		}
	}
}

func lateccHeadroom(priority lateccPriority) uint64 {
	return uint64(lateccEssential-priority) * 64 << 10
}

// lateccReserve puts disk blocks behind at least size bytes. Touching a page
// without one would be SIGBUS on a full disk.
func lateccReserve(size uint64) bool {
	f := &lateccFile
	if atomic.Load64(&f.header.Losses.GrowthError) != 0 {
		return false
	}
	old := f.reserved.Load()
	size = min(uint64(alignUp(uintptr(size), lateccGrowthStep)), f.limit)
	if errno := lateccBackWithBlocks(old, size); errno != 0 {
		atomic.Store64(&f.header.Losses.GrowthError, uint64(errno))
		return false
	}
	for old < size && !f.reserved.CompareAndSwap(old, size) {
		old = f.reserved.Load()
	}
	return true
}

func lateccBackWithBlocks(from, to uint64) (errno uintptr) {
	f := &lateccFile
	if from >= to {
		return 0
	}
	if f.sparse {
		_, errno = lateccSyscall(lateccSysMadvise, f.base+uintptr(from), uintptr(to-from), lateccMadvPopulateWrite, 0)
		if errno == lateccEINVAL {
			return 0 // a kernel before 5.14 cannot tell
		}
		return errno
	}
	status := lateccStatusOf(f.fd)
	if status.identity() != f.identity {
		return lateccEBADF
	}
	if status.size == from {
		lateccAppendZeros(from, to)
	}
	for {
		if _, errno = lateccSyscall(lateccSysFallocate, f.fd, 0, uintptr(from), uintptr(to-from)); errno != _EINTR {
			return errno
		}
	}
}

// lateccZeros is never written.
var lateccZeros [8 << 10]byte

// lateccAppendZeros makes the next pages cheap to touch. Written at once, they
// enter the page cache as large folios; first touched through the mapping, each
// takes a fault and a trip through the file system, at five times the cost.
//
// It appends, since another thread may reserve and use the same range meanwhile.
// The zeros then land behind that range, so they need room below the limit.
func lateccAppendZeros(from, to uint64) {
	f := &lateccFile
	const slack = 8 * lateccGrowthStep
	if to+slack > f.limit || !f.appending.CompareAndSwap(0, 1) {
		return
	}
	var pieces [lateccGrowthStep / len(lateccZeros)]struct{ start, length uintptr }
	count := min(uintptr(to-from)/uintptr(len(lateccZeros)), uintptr(len(pieces)))
	for i := range pieces[:count] {
		pieces[i].start, pieces[i].length = uintptr(unsafe.Pointer(&lateccZeros)), uintptr(len(lateccZeros))
	}
	// If it fails, fallocate says why.
	lateccSyscall(lateccSysWritev, f.fd, uintptr(noescape(unsafe.Pointer(&pieces))), count, 0)
	f.appending.Store(0)
}

// lateccMapFile makes the new, empty file fd the recording.
func lateccMapFile(fd uintptr, limit uint64) (errno uintptr) {
	f := &lateccFile
	base, err := mmap(nil, uintptr(limit), _PROT_READ|_PROT_WRITE, lateccMapShared, int32(fd), 0)
	if err != 0 {
		return uintptr(err)
	}
	status := lateccStatusOf(fd)
	f.base, f.limit, f.fd, f.identity = uintptr(base), limit, fd, status.identity()
	const first = 64 << 10
	errno = lateccBackWithBlocks(0, first)
	if errno == lateccEOPNOTSUPP || errno == lateccENOSYS {
		f.sparse = true
		if _, errno = lateccSyscall(lateccSysFtruncate, fd, uintptr(limit), 0, 0); errno == 0 {
			errno = lateccBackWithBlocks(0, first)
		}
	}
	if errno != 0 {
		munmap(base, uintptr(limit))
		return errno
	}
	f.reserved.Store(first)
	f.header = (*lateccHeader)(base)
	f.header.Used = uint64(unsafe.Sizeof(*f.header))
	f.header.Limit = limit

	// Each P may yet need a table, and a tally and a name for each function.
	const bytesPerFunction = 384
	forCounts := min(uint64(lateccCellCount())*bytesPerFunction*uint64(max(numCPUStartup, 2)), limit/2)
	f.ceilings[lateccEssential].Store(limit)
	f.ceilings[lateccCoarse].Store(limit - forCounts)
	f.ceilings[lateccDetail].Store((limit - forCounts) / 4 * 3)
	return 0
}

// lateccPush publishes a whole record at the head of a list.
func lateccPush(head, next *lateccRef, record lateccRef) {
	for {
		*next = lateccLoad(head)
		if atomic.Cas((*uint32)(head), uint32(*next), uint32(record)) {
			return
		}
	}
}

//go:nosplit
func lateccLoad(ref *lateccRef) lateccRef { return lateccRef(atomic.Load((*uint32)(ref))) }

func lateccCountLoss(counter *uint64) { atomic.Xadd64(counter, 1) }

// lateccAnonymous maps zeroed memory that no reader needs.
func lateccAnonymous(size uintptr) unsafe.Pointer {
	memory, err := mmap(nil, size, _PROT_READ|_PROT_WRITE, _MAP_ANON|_MAP_PRIVATE, -1, 0)
	if err != 0 {
		throw("latecc: out of address space")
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
