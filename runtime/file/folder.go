//go:build latecc

package runtime

import (
	"internal/bytealg"
	"internal/stringslite"
	"unsafe"
)

// These reasons to refuse a folder travel as errnos, and lie beyond Linux's own.
const (
	lateccInModuleCache = 200 + iota
	lateccNotPrivate
)

// A lateccDirectory is open for a recording to be made in it.
type lateccDirectory struct {
	fd      uintptr
	private bool // reached through the private root
}

// chooseFolder keeps recordings from where they could change a result: a test's
// working directory, those of its descendants, and the module cache.
func (s *lateccSettings) chooseFolder() (folder lateccDirectory, errno uintptr) {
	if !s.folderIsGiven {
		if fd, ok := lateccOpenInherited(); ok {
			return lateccDirectory{fd, true}, 0
		}
		if s.isTest {
			return lateccMakeStandIn(s.folder)
		}
	}
	folder.fd, errno = s.makeFolder()
	switch {
	case errno == lateccInModuleCache:
		if fd, ok := lateccOpenInherited(); ok {
			return lateccDirectory{fd, true}, 0
		}
		return lateccMakeStandIn(s.folder)
	case errno == 0 && s.isTest:
		lateccBequeath(folder.fd)
	}
	return folder, errno
}

// makeFolder makes and opens the folder one name at a time, so that no
// link on the way is followed unseen.
func (s *lateccSettings) makeFolder() (fd, errno uintptr) {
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
	if errno != 0 {
		return 0, errno
	}
	if lateccIsInModuleCache(fd) {
		closefd(int32(fd))
		return 0, lateccInModuleCache
	}
	lateccIgnoreInGit(fd)
	return fd, 0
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
	var status, around lateccStat
	mkdirErrno := uintptr(lateccEEXIST)
	if _, errno := lateccSyscall(lateccSysFstatat, parent, path.address(), uintptr(noescape(unsafe.Pointer(&status))), lateccAtNofollow); errno != 0 {
		if lateccIsInModuleCache(parent) {
			return 0, lateccInModuleCache
		}
		_, mkdirErrno = lateccSyscall(lateccSysMkdirat, parent, path.address(), permissions, 0)
	}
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
	case errno == lateccENOENT && mkdirErrno != 0 && mkdirErrno != lateccEEXIST:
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

// lateccIsInModuleCache knows the cache by its shape, since the environment need
// not name it: a folder with cache/download in it. Only a path that could be
// the cache's costs a search.
func lateccIsInModuleCache(folder uintptr) bool {
	var path lateccBuffer
	path.addPathOf(folder)
	path.add("/")
	rest := path.text()
	if stringslite.Index(rest, "@v") < 0 && stringslite.Index(rest, "/pkg/mod/") < 0 {
		return false
	}
	for end := len(rest) - 1; end > 0; end = bytealg.LastIndexByteString(rest[:end], '/') {
		var downloads lateccBuffer
		var status lateccStat
		downloads.add(rest[:end])
		if downloads.add("/cache/download/") {
			if _, errno := lateccSyscall(lateccSysFstatat, lateccAtCwd, downloads.address(), uintptr(noescape(unsafe.Pointer(&status))), 0); errno == 0 {
				return true
			}
		}
	}
	return false
}

// addPathOf adds the absolute path of an open file or folder, which has no links.
func (b *lateccBuffer) addPathOf(folder uintptr) {
	var link lateccBuffer
	if folder == lateccAtCwd {
		link.add("/proc/self/cwd")
	} else {
		link.add("/proc/self/fd/")
		link.addNumber(uint64(folder))
	}
	b.length += len(lateccReadLink(link.text(), b.bytes[b.length:len(b.bytes)-1]))
}
