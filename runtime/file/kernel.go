//go:build latecc

package runtime

import (
	"internal/runtime/syscall/linux"
	"unsafe"
)

// Linux's numbers, where both architectures agree.
const (
	lateccEPERM        = 1
	lateccENOENT       = 2
	lateccEIO          = 5
	lateccEBADF        = 9
	lateccEEXIST       = 17
	lateccENODEV       = 19
	lateccENOTDIR      = 20
	lateccEINVAL       = 22
	lateccENFILE       = 23
	lateccEMFILE       = 24
	lateccEFBIG        = 27
	lateccENOSPC       = 28
	lateccEROFS        = 30
	lateccENAMETOOLONG = 36
	lateccENOSYS       = 38
	lateccELOOP        = 40
	lateccEOPNOTSUPP   = 95
	lateccENOTCONN     = 107
	lateccESTALE       = 116
	lateccEDQUOT       = 122

	lateccAtCwd             = ^uintptr(99)
	lateccAtNofollow        = 0x100
	lateccONewFile          = 0x2 | _O_CREAT | 0x80 | _O_CLOEXEC               // O_RDWR and O_EXCL, which follows no link
	lateccOAgain            = 0x2 | lateccONofollow | _O_NONBLOCK | _O_CLOEXEC // whatever may have taken the name
	lateccOAppend           = 0x400
	lateccMadvRemove        = 9
	lateccMapShared         = 1
	lateccMadvPopulateWrite = 23
	lateccMapNoReserve      = 0x4000
	lateccLockExclusive     = 2
	lateccUnlock            = 8
	lateccDupFdCloexec      = 1030
	lateccRlimitFsize       = 1
	lateccRlimitSigpending  = 11

	lateccClockMonotonicID = 1
	lateccClockProcessCPU  = 2
	lateccClockThreadCPU   = 3

	lateccSignalFromTimer = -2
)

// lateccSyscall is nosplit because its arguments may be addresses on the stack.
//
//go:nosplit
func lateccSyscall(number, a, b, c, d uintptr) (result, errno uintptr) {
	result, _, errno = linux.Syscall6(number, a, b, c, d, 0, 0)
	return result, errno
}

func lateccErrorText(errno uintptr, scratch *lateccBuffer) string {
	switch errno {
	case lateccEPERM, _EACCES:
		return "permission denied"
	case lateccENOENT:
		return "no such folder"
	case lateccENOTDIR:
		return "not a folder"
	case lateccEROFS:
		return "read-only file system"
	case lateccENOSPC:
		return "no space left on device"
	case lateccEDQUOT:
		return "disk quota exceeded"
	case lateccEIO:
		return "input/output error"
	case lateccEMFILE, lateccENFILE:
		return "too many open files"
	case lateccEINVAL, lateccEOPNOTSUPP, lateccENOSYS:
		return "its file system does not support it"
	case lateccESTALE, lateccENOTCONN:
		return "its file system is disconnected"
	case lateccEEXIST:
		return "every name for a recording is taken"
	case lateccEFBIG:
		return "the file size limit is too low"
	case lateccELOOP:
		return "it is, or leads through, a symbolic link that someone else could have made"
	case lateccENAMETOOLONG:
		return "name too long"
	case lateccENODEV:
		return "its file system cannot map files"
	case _ENOMEM:
		return "no address space for LATECC_LIMIT"
	}
	scratch.add("errno ")
	scratch.addNumber(uint64(errno))
	return scratch.text()
}

// A lateccBuffer builds a path or a message without the heap. It always ends in NUL.
type lateccBuffer struct {
	bytes  [2048]byte
	length int
}

// add reports whether all of s fitted.
func (b *lateccBuffer) add(s string) bool {
	n := copy(b.bytes[b.length:len(b.bytes)-1], s)
	b.length += n
	return n == len(s)
}

func (b *lateccBuffer) addNumber(n uint64) {
	var digits [20]byte
	b.length += copy(b.bytes[b.length:len(b.bytes)-1], itoa(digits[:], n))
}

func (b *lateccBuffer) address() uintptr { return uintptr(noescape(unsafe.Pointer(&b.bytes))) }

func (b *lateccBuffer) text() string {
	return lateccString((*byte)(noescape(unsafe.Pointer(&b.bytes))), b.length)
}

func lateccCString(s string) uintptr { return uintptr(noescape(unsafe.Pointer(unsafe.StringData(s)))) }

// lateccReadFile returns the start of a file, or nothing. path ends in NUL. Beside the program, prefer a lateccKeptFile.
func lateccReadFile(path string, buffer []byte) []byte {
	fd, errno := lateccSyscall(lateccSysOpenat, lateccAtCwd, lateccCString(path), _O_CLOEXEC, 0)
	if errno != 0 {
		return nil
	}
	n := read(int32(fd), noescape(unsafe.Pointer(&buffer[0])), int32(len(buffer)))
	closefd(int32(fd))
	return buffer[:max(n, 0)]
}

func lateccReadLink(path string, buffer []byte) string {
	n, errno := lateccSyscall(lateccSysReadlinkat, lateccAtCwd, lateccCString(path), uintptr(noescape(unsafe.Pointer(&buffer[0]))), uintptr(len(buffer)))
	if errno != 0 {
		return ""
	}
	return lateccString(&buffer[0], int(n))
}

func (s *lateccStat) isLink() bool { return s.mode&0o170000 == 0o120000 }

func (s *lateccStat) identity() [2]uint64 { return [2]uint64{s.device, s.inode} }

// lateccStatusOf returns zeros if fd is not open.
func lateccStatusOf(fd uintptr) (status lateccStat) {
	lateccSyscall(lateccSysFstat, fd, uintptr(noescape(unsafe.Pointer(&status))), 0, 0)
	return status
}

// lateccReadClock returns a clock's nanoseconds, or 0.
func lateccReadClock(clock uintptr) int64 {
	var now timespec
	lateccSyscall(lateccSysClockGettime, clock, uintptr(noescape(unsafe.Pointer(&now))), 0, 0)
	return now.tv_sec*1e9 + now.tv_nsec
}

// lateccChargedCPU returns what the thread's CPU clock was at its last switch, or the kernel's last tick.
func lateccChargedCPU() int64 {
	const thread = 1
	var usage struct {
		user, system timeval
		_            [14]int64
	}
	lateccSyscall(lateccSysGetrusage, thread, uintptr(noescape(unsafe.Pointer(&usage))), 0, 0)
	return (usage.user.tv_sec+usage.system.tv_sec)*1e9 + (usage.user.tv_usec+usage.system.tv_usec)*1e3
}

// lateccThreadClock names the CPU clock of a thread of this process.
func lateccThreadClock(tid int32) uintptr { return uintptr(^int(tid)<<3 | 6) }

// These values tell each timer's samples from any other SIGURG.
const (
	lateccWallMark = 0x6c617465636300 + iota
	lateccCPUMark
	lateccCThreadMark
)

// lateccSignalInfo is siginfo, as it is for a timer's signal.
type lateccSignalInfo struct {
	number, errno, code, _ int32
	_, overruns            uint32
	value                  uintptr
	_                      [96]byte
}

// sampleMark returns one of those values, or 0.
func (info *lateccSignalInfo) sampleMark() uintptr {
	if info.code == lateccSignalFromTimer && info.value >= lateccWallMark && info.value <= lateccCThreadMark {
		return info.value
	}
	return 0
}

// lateccString is unsafe.String without its check, whose panic has write barriers.
func lateccString(start *byte, length int) string {
	return *(*string)(unsafe.Pointer(&stringStruct{unsafe.Pointer(start), length}))
}

// lateccBytes returns bytes that must not be written.
func lateccBytes(s string) []byte {
	return *(*[]byte)(unsafe.Pointer(&slice{unsafe.Pointer(unsafe.StringData(s)), len(s), len(s)}))
}
