//go:build latecc

package runtime

import (
	"internal/bytealg"
	"unsafe"
)

// lateccCreateRecording opens and maps a new file, or says on stderr why it cannot.
func lateccCreateRecording(s *lateccSettings, unixSeconds int64) bool {
	folder, errno := lateccOpenFolder(s)
	if errno == 0 {
		errno = lateccCreateIn(folder, s, unixSeconds)
		closefd(int32(folder))
	}
	if errno != 0 {
		var number lateccBuffer
		lateccWarn("not recording: cannot write to ", s.folder, ": ", lateccErrorText(errno, &number), "; set LATECC_OUT to a writable folder")
	}
	return errno == 0
}

func (s *lateccSettings) permissions() (file, folder uintptr) {
	if s.groupMayRead {
		return 0o660, 0o750
	}
	return 0o600, 0o700
}

// lateccOpenFolder makes and opens the folder one name at a time, so that no
// link on the way is followed unseen.
func lateccOpenFolder(s *lateccSettings) (fd, errno uintptr) {
	if len(s.folder) >= len(lateccBuffer{}.bytes) {
		return 0, lateccENAMETOOLONG
	}
	fd = lateccAtCwd
	for rest := s.folder; rest != "" && errno == 0; {
		end := 1 // a leading slash is a name of its own
		for rest[0] != '/' && end < len(rest) && rest[end] != '/' {
			end++
		}
		name := rest[:end]
		for rest = rest[end:]; rest != "" && rest[0] == '/'; {
			rest = rest[1:]
		}
		parent := fd
		fd, errno = s.enterFolder(parent, name, rest == "")
		if parent != lateccAtCwd {
			closefd(int32(parent))
		}
	}
	if errno == 0 {
		lateccIgnoreInGit(fd)
	}
	return fd, errno
}

func (s *lateccSettings) enterFolder(parent uintptr, name string, last bool) (fd, errno uintptr) {
	var path lateccBuffer
	path.add(name)
	const openPath = 0x200000 // O_PATH, which needs no right to list the folder
	permissions, flags := uintptr(0o755), uintptr(lateccODirectory|_O_CLOEXEC|lateccONofollow|openPath)
	if last {
		_, permissions = s.permissions()
		flags &^= openPath
	}
	_, mkdirErrno := lateccSyscall(lateccSysMkdirat, parent, path.address(), permissions, 0)

	var status, around lateccStat
	lateccSyscall(lateccSysFstatat, parent, path.address(), uintptr(noescape(unsafe.Pointer(&status))), lateccAtNofollow)
	if status.isLink() {
		// Follow a link only if the user named it, and they or root made it. One on
		// the way may be anyone's, unless it lies where anyone could have planted it.
		user, _ := lateccSyscall(lateccSysGeteuid, 0, 0, 0, 0)
		lateccSyscall(lateccSysFstatat, parent, lateccCString(".\x00"), uintptr(noescape(unsafe.Pointer(&around))), 0)
		if !s.folderIsGiven || status.owner != 0 && uintptr(status.owner) != user && (last || around.mode&0o002 != 0) {
			return 0, lateccELOOP
		}
		flags &^= lateccONofollow
	}
	fd, errno = lateccSyscall(lateccSysOpenat, parent, path.address(), flags, 0)
	switch {
	case errno == lateccENOENT && mkdirErrno != 0 && !status.isLink():
		return 0, mkdirErrno
	case errno == 0 && mkdirErrno == 0 && last && s.groupMayRead:
		lateccSyscall(lateccSysFchmod, fd, permissions, 0, 0) // whatever the umask
	}
	return fd, errno
}

// lateccIgnoreInGit keeps an empty folder out of git. One with files is the user's.
func lateccIgnoreInGit(folder uintptr) {
	const dotEntries = 2 * 24 // "." and "..", as getdents64 lays them out
	var entries [512]byte
	if n, _ := lateccSyscall(lateccSysGetdents, folder, uintptr(noescape(unsafe.Pointer(&entries))), uintptr(len(entries)), 0); n > dotEntries {
		return
	}
	const everything = "*\n"
	if fd, errno := lateccSyscall(lateccSysOpenat, folder, lateccCString(".gitignore\x00"), lateccONewFile, 0o644); errno == 0 {
		write(fd, unsafe.Pointer(unsafe.StringData(everything)), int32(len(everything)))
		closefd(int32(fd))
	}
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
	// A high number leaves the program the descriptors that it would have had.
	if high, errno := lateccSyscall(lateccSysFcntl, fd, lateccDupFdCloexec, 250, 0); errno == 0 {
		closefd(int32(fd))
		fd = high
	}
	if errno = lateccMapFile(fd, s.limit); errno == 0 && !lateccInitRoots() {
		errno = lateccENOSPC
	}
	if errno != 0 {
		closefd(int32(fd))
		lateccSyscall(lateccSysUnlinkat, folder, name.address(), 0, 0)
	}
	return errno
}
