//go:build latecc

package runtime

import (
	"internal/bytealg"
	"unsafe"
)

// lateccCreateRecording opens and maps a new file, or says on stderr why it cannot.
func lateccCreateRecording(s *lateccSettings, unixSeconds int64) bool {
	lateccReadLineage()
	var folder lateccDirectory
	errno := uintptr(lateccENOENT)
	// latecc clean may remove the folder while it is still empty.
	for attempt := 0; errno == lateccENOENT && attempt < 3; attempt++ {
		if folder, errno = s.chooseFolder(); errno == 0 {
			errno = lateccCreateIn(folder.fd, s, unixSeconds)
			closefd(int32(folder.fd))
		}
	}
	if errno != 0 && lateccIsFirstToFail(errno) {
		var root, number lateccBuffer
		name, cause := s.folder, "it must be this user's own folder, with mode 0700, and no link"
		if folder.private {
			root.addPrivateRoot()
			name = root.text()
		}
		if errno != lateccNotPrivate {
			cause = lateccErrorText(errno, &number)
		}
		lateccWarn("not recording: cannot write to ", name, ": ", cause, "; set LATECC_OUT to a writable folder")
	}
	return errno == 0
}

// lateccIsFirstToFail reports whether no running ancestor has warned of this cause.
// No file may be writable, so whoever warns leaves the mark in its descriptors:
// it keeps its own /proc/PID/comm open, under a number that tells the cause.
func lateccIsFirstToFail(errno uintptr) bool {
	mark := lateccHighDescriptor + errno
	for _, ancestor := range lateccLineage[1:] {
		var link, comm lateccBuffer
		link.addProcPath(ancestor.PID, "fd/")
		link.addNumber(uint64(mark))
		comm.addProcPath(ancestor.PID, "comm")
		var target [32]byte
		if ancestor.PID != 0 && lateccReadLink(link.text(), target[:]) == comm.text() {
			return false
		}
	}
	if fd, errno := lateccSyscall(lateccSysOpenat, lateccAtCwd, lateccCString("/proc/self/comm\x00"), _O_CLOEXEC, 0); errno == 0 {
		lateccSyscall(lateccSysFcntl, fd, lateccDupFdCloexec, mark, 0)
		closefd(int32(fd))
	}
	return true
}

func (s *lateccSettings) permissions() (file, folder uintptr) {
	if s.groupMayRead {
		return 0o660, 0o750
	}
	return 0o600, 0o700
}

func lateccCreateIn(folder uintptr, s *lateccSettings, unixSeconds int64) uintptr {
	// Growing past this limit would raise SIGXFSZ.
	var fileSize [2]uint64
	if _, errno := lateccSyscall(lateccSysPrlimit, 0, lateccRlimitFsize, 0, uintptr(noescape(unsafe.Pointer(&fileSize)))); errno == 0 {
		s.limit = min(s.limit, fileSize[0])
	}
	if s.limit &^= 64<<10 - 1; s.limit < 256<<10 {
		return lateccEFBIG
	}
	if !lateccInitWork(s.limit) {
		return _ENOMEM
	}

	program := "program"
	if len(argslice) > 0 && argslice[0] != "" {
		program = argslice[0][bytealg.LastIndexByteString(argslice[0], '/')+1:]
	}
	var name lateccBuffer
	permissions, _ := s.permissions()
	fd, errno := uintptr(0), uintptr(lateccEEXIST)
	// Containers share PIDs, and exec keeps one.
	for attempt := uint64(0); errno == lateccEEXIST && attempt < 1000; attempt++ {
		name = lateccBuffer{}
		name.add(program[:min(len(program), 100)])
		for _, n := range [...]uint64{uint64(unixSeconds), uint64(getpid()), attempt} {
			name.add("-")
			name.addNumber(n)
		}
		name.add(".latecc")
		fd, errno = lateccSyscall(lateccSysOpenat, folder, name.address(), lateccONewFile|lateccOAppend, permissions)
	}
	if errno != 0 {
		return errno
	}
	if s.groupMayRead {
		lateccSyscall(lateccSysFchmod, fd, permissions, 0, 0)
	}
	// The lock tells a reader that the process is alive, in any PID namespace.
	lateccSyscall(lateccSysFlock, fd, lateccLockExclusive, 0, 0)
	lateccFile.lateccKeptFile = lateccKeep(fd)
	if errno = lateccMapFile(s.limit); errno != 0 {
		closefd(int32(lateccFile.fd))
		lateccSyscall(lateccSysUnlinkat, folder, name.address(), 0, 0)
	}
	return errno
}
