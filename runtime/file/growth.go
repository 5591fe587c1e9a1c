//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// Only the thread that folds changes the file's size, or the first one before there are others.

// lateccSpace returns the bytes that are taken, and those that have disk blocks behind them.
func lateccSpace() (taken, reserved uint64) {
	space := lateccFile.space.Load()
	return uint64(uint32(space)) * lateccRefUnit, space >> 32 * lateccRefUnit
}

// lateccGrowBy sees to it that so many bytes are reserved and not taken, as far as it can. Touching
// a page without a block behind it would be SIGBUS on a full disk.
func lateccGrowBy(bytes uintptr) {
	f := &lateccFile
	taken, reserved := lateccSpace()
	step := max(uintptr(16<<10), physPageSize)
	size := min(uint64(alignUp(uintptr(taken)+bytes, step)), f.limit)
	if size <= reserved || f.full.Load() {
		return
	}
	lateccBeforeReserving.reach()
	errno := lateccBackWithBlocks(reserved, size)
	// A disk that is nearly full may still have room for less.
	for errno != 0 && size > reserved+uint64(step) {
		size = reserved + uint64(alignUp(uintptr(size-reserved)/2, physPageSize))
		errno = lateccBackWithBlocks(reserved, size)
	}
	if errno != 0 {
		f.header.GrowthError, size = uint64(errno), reserved
	}
	atomic.Store64(&f.header.Used, size)
	f.space.Add(int64((size - reserved) / lateccRefUnit << 32))
	f.full.Store(errno != 0 || size == f.limit)
	lateccOfferRoom()
}

// lateccSpare is for room beyond what is needed now. Other threads run on as a process ends, and nothing would give it back again.
func lateccSpare(bytes uintptr) uintptr {
	if lateccFile.givenBack.Load() {
		return 0
	}
	return bytes
}

// lateccGiveBack shortens the file to what is taken, as the process ends.
func lateccGiveBack() {
	f := &lateccFile
	f.givenBack.Store(true)
	f.wanted.Store(0)
	for {
		old := f.space.Load()
		size := uint64(alignUp(uintptr(uint32(old))*lateccRefUnit, physPageSize))
		if size >= old>>32*lateccRefUnit || f.full.Load() {
			return
		}
		if f.space.CompareAndSwap(old, size/lateccRefUnit<<32|uint64(uint32(old))) {
			atomic.Store64(&f.header.Used, size)
			if lateccResize(size, size) == 0 {
				f.sparse = false
			}
			return
		}
	}
}

// lateccResize sets the file's length, unless it has been truncated below least: no zeros may stand in for its records.
func lateccResize(length, least uint64) (errno uintptr) {
	file := lateccFile.lateccKeptFile
	now, kept := file.length()
	isOpen := kept
	if !kept {
		if file.fd, errno = lateccSyscall(lateccSysOpenat, lateccAtCwd, lateccFile.path.address(), lateccOAgain, 0); errno != 0 {
			return errno
		}
		now, isOpen = file.length()
	}
	if errno = lateccEIO; isOpen && now >= least {
		_, errno = lateccSyscall(lateccSysFtruncate, file.fd, uintptr(length), 0, 0)
	}
	if !kept {
		closefd(int32(file.fd))
	}
	return errno
}

func lateccBackWithBlocks(from, to uint64) (errno uintptr) {
	f := &lateccFile
	if !f.sparse {
		// What follows costs more, but needs neither a descriptor nor a file system with fallocate.
		if errno = lateccExtend(from, to); errno != lateccEBADF && errno != lateccEOPNOTSUPP && errno != lateccENOSYS {
			return errno
		}
		if errno = lateccResize(f.limit, from); errno != 0 {
			return errno
		}
		f.sparse = true
	}
	_, errno = lateccSyscall(lateccSysMadvise, f.base+uintptr(from), uintptr(to-from), lateccMadvPopulateWrite, 0)
	if errno == lateccEINVAL {
		return 0 // a kernel before 5.14 cannot tell
	}
	return errno
}

// lateccZeros is never written.
var lateccZeros [8 << 10]byte

// lateccAppendZeros returns the size that the file should have afterwards. Written at once, zeros enter the page cache as large
// folios. First touched through the mapping, each page takes a fault and a trip through the file system, at five times the cost.
func lateccAppendZeros(from, to uint64) (size uint64) {
	const piece = uint64(len(lateccZeros))
	var pieces [128]struct{ start, length uintptr }
	for i := range pieces {
		pieces[i].start, pieces[i].length = uintptr(unsafe.Pointer(&lateccZeros)), uintptr(piece)
	}
	// A truncation can come just before a write, which must be too short to hide it.
	most := uint64(len(pieces))
	if from != 0 {
		most = min(max(from/2/piece, 1), most)
	}
	for size = from; size+piece <= to; {
		if now, isOpen := lateccFile.length(); !isOpen || now != size {
			break
		}
		n, errno := lateccSyscall(lateccSysWritev, lateccFile.fd, uintptr(noescape(unsafe.Pointer(&pieces))), uintptr(min((to-size)/piece, most)), 0)
		if errno != 0 {
			break // fallocate says why
		}
		size += uint64(n)
	}
	return size
}

func lateccExtend(from, to uint64) uintptr {
	const keepSize = 1
	var mode uintptr
	size := lateccAppendZeros(from, to)
	// A later truncation must not be undone.
	if size == to {
		mode = keepSize
	}
	for {
		if now, isOpen := lateccFile.length(); !isOpen {
			return lateccEBADF
		} else if now < size {
			// It was truncated, and may have had zeros appended since.
			lateccResize(0, 0)
			return lateccEIO
		}
		if _, errno := lateccSyscall(lateccSysFallocate, lateccFile.fd, mode, uintptr(from), uintptr(to-from)); errno == lateccEOPNOTSUPP && mode != 0 {
			mode = 0 // as on NFS
		} else if errno != _EINTR {
			if errno != 0 {
				lateccResize(from, from)
			}
			return errno
		}
	}
}

// lateccMapFile makes the new, empty file the recording.
func lateccMapFile(limit uint64) (errno uintptr) {
	f, fd := &lateccFile, lateccFile.fd
	base, err := mmap(nil, uintptr(limit), _PROT_READ|_PROT_WRITE, lateccMapShared, int32(fd), 0)
	if err != 0 {
		return uintptr(err)
	}
	f.base, f.limit = uintptr(base), limit
	f.path.addPathOf(fd)
	// This lasts until the watcher has started.
	first := uint64(192 << 10)
	if errno = lateccBackWithBlocks(0, first); errno != 0 {
		munmap(base, uintptr(limit))
		return errno
	}
	f.space.Store(first/lateccRefUnit<<32 | uint64(unsafe.Sizeof(*f.header))/lateccRefUnit)
	f.header = (*lateccHeader)(base)
	f.header.Used, f.header.Limit = first, limit
	return 0
}
