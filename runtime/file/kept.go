//go:build latecc

package runtime

import "unsafe"

// An open takes the lowest free descriptor, which the program may be counting on. So what latecc
// reads or writes beside the program is opened before that starts, and kept under a high number.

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

func lateccOpenKept(path, flags uintptr) lateccKeptFile {
	if fd, errno := lateccSyscall(lateccSysOpenat, lateccAtCwd, path, flags|_O_CLOEXEC, 0); errno == 0 {
		return lateccKeep(fd)
	}
	return lateccKeptFile{}
}

func (k *lateccKeptFile) exists() bool { return k.identity != [2]uint64{} }

// isOpen is false once the program has closed the descriptor, as some do with all that they inherit.
func (k *lateccKeptFile) isOpen() bool {
	status := lateccStatusOf(k.fd)
	return k.exists() && status.identity() == k.identity
}

// A lateccKernelFile is one of /proc or /sys, whose text is new at each reading.
type lateccKernelFile struct {
	lateccKeptFile
	path lateccBuffer
}

// open takes the parts of a path, and reports whether there is such a file.
func (k *lateccKernelFile) open(parts ...string) bool {
	k.path = lateccBuffer{}
	for _, part := range parts {
		k.path.add(part)
	}
	k.reopen()
	return k.exists()
}

func (k *lateccKernelFile) reopen() { k.lateccKeptFile = lateccOpenKept(k.path.address(), 0) }

// read returns the start of the text, or nothing.
func (k *lateccKernelFile) read(buffer []byte) string {
	if k.exists() && !k.isOpen() {
		k.reopen()
	}
	if !k.exists() {
		return ""
	}
	n, errno := lateccSyscall(lateccSysPread, k.fd, uintptr(noescape(unsafe.Pointer(&buffer[0]))), uintptr(len(buffer)), 0)
	if errno != 0 {
		return ""
	}
	return lateccString(&buffer[0], int(n))
}

// These are the process's own, in /proc.
var lateccStatusFile, lateccMemoryFile lateccKernelFile

func lateccOpenKernelFiles() {
	lateccStatusFile.open("/proc/self/status")
	lateccMemoryFile.open("/proc/self/statm")
	lateccWork.quota.find()
}
