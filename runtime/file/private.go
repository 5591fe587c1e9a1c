//go:build latecc

package runtime

// This file writes the private root, which layout/private.go describes.

func (b *lateccBuffer) addPrivateRoot() (user uintptr) {
	user, _ = lateccSyscall(lateccSysGeteuid, 0, 0, 0, 0)
	b.add(lateccPrivateRootPrefix)
	b.addNumber(uint64(user))
	return user
}

func (b *lateccBuffer) addEntryName(id lateccProcessID) {
	b.addNumber(id.PID)
	b.add("-")
	b.addNumber(id.Started)
}

// lateccOpenPrivateRoot refuses a root that someone else could have made, or could write to.
func lateccOpenPrivateRoot(create bool) (fd, errno uintptr) {
	var path lateccBuffer
	user := path.addPrivateRoot()
	var mkdirErrno uintptr
	if create {
		_, mkdirErrno = lateccSyscall(lateccSysMkdirat, lateccAtCwd, path.address(), 0o700, 0)
	}
	fd, errno = lateccSyscall(lateccSysOpenat, lateccAtCwd, path.address(), lateccODirectory|lateccONofollow|_O_CLOEXEC, 0)
	switch {
	case errno == lateccENOENT && mkdirErrno != 0:
		return 0, mkdirErrno
	case mkdirErrno == lateccEEXIST && (errno == lateccENOTDIR || errno == lateccELOOP || errno == _EACCES):
		return 0, lateccNotPrivate
	case errno != 0:
		return 0, errno
	}
	if status := lateccStatusOf(fd); uintptr(status.owner) != user || status.mode&0o777 != 0o700 {
		closefd(int32(fd))
		return 0, lateccNotPrivate
	}
	return fd, 0
}

// lateccOpenInherited opens the entry of the nearest ancestor that has one. The
// process itself comes first, since exec keeps its ID.
func lateccOpenInherited() (fd uintptr, ok bool) {
	root, errno := lateccOpenPrivateRoot(false)
	if errno != 0 {
		return 0, false
	}
	for i := 0; i < len(lateccLineage) && lateccLineage[i].Started != 0 && !ok; i++ {
		var name lateccBuffer
		name.addEntryName(lateccLineage[i])
		fd, errno = lateccSyscall(lateccSysOpenat, root, name.address(), lateccODirectory|_O_CLOEXEC, 0)
		ok = errno == 0
	}
	closefd(int32(root))
	return fd, ok
}

// lateccMakeStandIn makes this process's entry a folder that takes the place of another.
func lateccMakeStandIn(replaced string) (folder lateccDirectory, errno uintptr) {
	folder.private = true
	root, errno := lateccOpenPrivateRoot(true)
	if errno != 0 {
		return folder, errno
	}
	var name lateccBuffer
	name.addEntryName(lateccLineage[0])
	if _, errno = lateccSyscall(lateccSysMkdirat, root, name.address(), 0o700, 0); errno == 0 || errno == lateccEEXIST {
		folder.fd, errno = lateccSyscall(lateccSysOpenat, root, name.address(), lateccODirectory|_O_CLOEXEC, 0)
	}
	closefd(int32(root))
	if errno == 0 {
		var directory, target lateccBuffer
		directory.addPathOf(lateccAtCwd)
		target.add(replaced)
		lateccSyscall(lateccSysSymlinkat, target.address(), folder.fd, lateccCString(lateccReplacedLink+"\x00"), 0)
		lateccSyscall(lateccSysSymlinkat, directory.address(), folder.fd, lateccCString(lateccDirectoryLink+"\x00"), 0)
	}
	return folder, errno
}

// lateccBequeath makes this process's entry a link to the folder that it was
// given, for descendants that lose LATECC_OUT. A failure costs only them.
func lateccBequeath(folder uintptr) {
	if fd, ok := lateccOpenInherited(); ok {
		closefd(int32(fd))
		return
	}
	if root, errno := lateccOpenPrivateRoot(true); errno == 0 {
		var name, target lateccBuffer
		name.addEntryName(lateccLineage[0])
		target.addPathOf(folder)
		lateccSyscall(lateccSysSymlinkat, target.address(), root, name.address(), 0)
		closefd(int32(root))
	}
}
