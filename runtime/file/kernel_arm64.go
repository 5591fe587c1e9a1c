//go:build latecc

package runtime

const (
	lateccSysFcntl        = 25
	lateccSysFlock        = 32
	lateccSysMkdirat      = 34
	lateccSysUnlinkat     = 35
	lateccSysSymlinkat    = 36
	lateccSysFtruncate    = 46
	lateccSysFallocate    = 47
	lateccSysFchmod       = 52
	lateccSysOpenat       = 56
	lateccSysGetdents     = 61
	lateccSysWritev       = 66
	lateccSysPread        = 67
	lateccSysReadlinkat   = 78
	lateccSysFstatat      = 79
	lateccSysFstat        = 80
	lateccSysClockGettime = 113
	lateccSysGetrusage    = 165
	lateccSysGeteuid      = 175
	lateccSysMadvise      = 233
	lateccSysPrlimit      = 261

	lateccODirectory = 0x4000
	lateccONofollow  = 0x8000
)

type lateccStat struct {
	device, inode      uint64
	mode, links, owner uint32
	_                  [5]uint32
	size               uint64
	_                  [72]byte
}

// lateccReturnFrom has an interrupted thread go on as if the frame at sp had returned.
func lateccReturnFrom(c *sigctxt, sp, callerPC, callerSP uintptr) {
	registers := c.regs()
	if callerSP != sp {
		registers.regs[29] = *(*uint64)(lateccPointer(sp - 8))
	}
	registers.pc, registers.sp = uint64(callerPC), uint64(callerSP)
}
