//go:build latecc

package runtime

import "unsafe"

// Descriptors are the program's: it may count on the lowest free one, and its dup2 fails on one that is just
// being taken. So what latecc reads or writes beside the program is opened before that starts, and kept
// under a high number. If the program closes such a file, as some do with all that they inherit, no other is kept.

const lateccHighDescriptor = 250

// A lateccKeptFile's zero value has no file.
type lateccKeptFile struct {
	fd       uintptr
	identity [2]uint64 // device and inode
}

// lateccKeep takes over fd.
func lateccKeep(fd uintptr) lateccKeptFile {
	if high, errno := lateccSyscall(lateccSysFcntl, fd, lateccDupFdCloexec, lateccHighDescriptor, 0); errno == 0 {
		closefd(int32(fd))
		fd = high
	}
	status := lateccStatusOf(fd)
	return lateccKeptFile{fd, status.identity()}
}

// open takes the parts of a path, and reports whether there is such a file to read.
func (k *lateccKeptFile) open(parts ...string) bool {
	var path lateccBuffer
	for _, part := range parts {
		path.add(part)
	}
	fd, errno := lateccSyscall(lateccSysOpenat, lateccAtCwd, path.address(), _O_CLOEXEC, 0)
	if errno == 0 {
		*k = lateccKeep(fd)
	}
	return errno == 0
}

// length comes right before each use of the descriptor, which may have become another file's.
func (k lateccKeptFile) length() (bytes uint64, isOpen bool) {
	status := lateccStatusOf(k.fd)
	return status.size, k.identity != [2]uint64{} && status.identity() == k.identity
}

// read returns the start of the text, or nothing. In /proc and /sys it is new at each reading.
func (k lateccKeptFile) read(buffer []byte) string {
	if _, isOpen := k.length(); !isOpen {
		return ""
	}
	n, errno := lateccSyscall(lateccSysPread, k.fd, uintptr(noescape(unsafe.Pointer(&buffer[0]))), uintptr(len(buffer)), 0)
	if errno != 0 {
		return ""
	}
	return lateccString(&buffer[0], int(n))
}

// These are the process's own, in /proc.
var lateccStatusFile, lateccMemoryFile lateccKeptFile

func lateccOpenKernelFiles() {
	lateccStatusFile.open("/proc/self/status")
	lateccMemoryFile.open("/proc/self/statm")
	lateccWork.quota.find()
}
