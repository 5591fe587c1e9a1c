//go:build latecc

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
	base      uintptr
	header    *lateccHeader
	reserved  atomic.Uint64 // bytes with disk blocks behind them
	optional  atomic.Uint64 // bytes of the records that counts do not need
	limit     uint64
	fd        uintptr
	path      lateccBuffer
	identity  [2]uint64     // device and inode, in case the program reuses fd
	appending atomic.Uint32 // 1 while a thread is in lateccAppendZeros
	detached  atomic.Uint32
	sparse    bool // the file system has no fallocate
}

// A lateccPriority says how close to the size limit a record may be made.
type lateccPriority int

const (
	lateccDetail    lateccPriority = iota // whole calling contexts
	lateccCoarse                          // what is kept once contexts are folded
	lateccEssential                       // what counts need
)

const (
	lateccCacheLine  = 64
	lateccFirstSize  = 32 << 10
	lateccGrowthStep = 256 << 10 // at most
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
	f := &lateccFile
	size = alignUp(size, lateccRefUnit)
	if f.detached.Load() != 0 || priority != lateccEssential && f.optional.Load()+uint64(size) > lateccRoomFor(priority) {
		return 0
	}
	for {
		old := atomic.Load64(&f.header.Used)
		start := uint64(alignUp(uintptr(old), align))
		end := start + uint64(size)
		ahead := min(end+lateccHeadroom(end, priority), f.limit)
		if end > f.limit || ahead > f.reserved.Load() && !lateccReserve(ahead) {
			return 0
		}
		lateccBeforeClaimingSpace.reach()
		if !atomic.Cas64(&f.header.Used, old, end) {
			continue
		}
		if priority != lateccEssential {
			f.optional.Add(int64(end - old))
		}
		return lateccRef(start / lateccRefUnit)
	}
}

// lateccHeadroom is how early a file of some size grows, which leaves room for the
// counts when the disk fills. A process that does almost nothing goes without.
func lateccHeadroom(size uint64, priority lateccPriority) uint64 {
	const almostNothing = 56 << 10
	if size <= almostNothing {
		return 0
	}
	return uint64(lateccEssential-priority) * (64<<10 + uint64(lateccCellCount()*lateccCellSize))
}

// lateccRoomFor returns what the records that counts do not need may take in all.
// The rest is kept for a cell on each P, and a name, for every function.
func lateccRoomFor(priority lateccPriority) uint64 {
	const bytesForName = 320
	limit := lateccFile.limit
	perFunction := bytesForName + uint64(lateccCellSize)*uint64(max(gomaxprocs, numCPUStartup))
	room := limit - min(uint64(lateccCellCount())*perFunction, limit/4*3)
	if priority == lateccDetail {
		return room / 4 * 3
	}
	return room
}

// lateccReserve puts disk blocks behind at least size bytes. Touching a page
// without one would be SIGBUS on a full disk.
func lateccReserve(size uint64) bool {
	f := &lateccFile
	if atomic.Load64(&f.header.Losses.GrowthError) != 0 {
		return false
	}
	old := f.reserved.Load()
	// A small file grows in small steps, so that a short process takes little disk.
	step := uintptr(8 << 10)
	for step < lateccGrowthStep && uint64(step) < size/8 {
		step *= 4
	}
	size = min(uint64(alignUp(uintptr(size), max(min(step, lateccGrowthStep), physPageSize))), f.limit)
	lateccBeforeReserving.reach()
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
	if status := lateccStatusOf(f.fd); status.identity() == f.identity {
		return lateccExtend(f.fd, status.size, from, to)
	}
	// The program has closed the descriptor, as some do with all that they inherit.
	fd, errno := lateccSyscall(lateccSysOpenat, lateccAtCwd, f.path.address(), lateccOAgain|lateccONofollow, 0)
	if errno != 0 {
		return lateccEBADF
	}
	errno = lateccEBADF
	if status := lateccStatusOf(fd); status.identity() == f.identity {
		errno = lateccExtend(fd, status.size, from, to)
	}
	closefd(int32(fd))
	return errno
}

func lateccExtend(fd uintptr, size, from, to uint64) uintptr {
	if size < from {
		return lateccEIO // it was truncated, and growing it would turn records into zeros
	}
	if size == from {
		lateccAppendZeros(fd, from, to)
	}
	for {
		if _, errno := lateccSyscall(lateccSysFallocate, fd, 0, uintptr(from), uintptr(to-from)); errno != _EINTR {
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
func lateccAppendZeros(fd uintptr, from, to uint64) {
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
	lateccSyscall(lateccSysWritev, fd, uintptr(noescape(unsafe.Pointer(&pieces))), count, 0)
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
	f.path.addPathOf(fd)
	first := uint64(max(lateccFirstSize, physPageSize))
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
	return 0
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

// lateccLinked is the set of records that the writer walks lists of.
type lateccLinked interface {
	lateccProcessor | lateccTiming | lateccOctave | lateccCall | lateccSample | lateccGoroutine | lateccActivation |
		lateccSlowest | lateccHolders | lateccRing | lateccExcerpt | [lateccLastChunk]lateccEvent
}

// lateccFollow returns the record that a link points to, or nil.
func lateccFollow[Record lateccLinked](link *lateccRef) *Record {
	if ref := lateccLoad(link); ref != 0 {
		return (*Record)(lateccAt(ref))
	}
	return nil
}

func lateccCountLoss(counter *uint64) { atomic.Xadd64(counter, 1) }

// lateccAnonymous maps zeroed memory that no reader needs.
func lateccAnonymous(size uintptr) unsafe.Pointer {
	memory, err := mmap(nil, size, _PROT_READ|_PROT_WRITE, _MAP_ANON|_MAP_PRIVATE|lateccMapNoReserve, -1, 0)
	if err != 0 {
		throw("latecc: out of address space")
	}
	return memory
}

// lateccPopulate takes the pages of a hash table at once. Even the smallest program touches
// most of them, each at the cost of two faults. A kernel before 5.14 refuses, which does no harm.
func lateccPopulate(table unsafe.Pointer, size uintptr) {
	lateccSyscall(lateccSysMadvise, alignDown(uintptr(table), physPageSize), size, lateccMadvPopulateWrite, 0)
}

// lateccPointer turns an address outside the heap into a pointer. Arithmetic on
// nil would let the compiler assume that the result is never nil.
//
//go:nosplit
func lateccPointer(address uintptr) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}
