//go:build latecc

package runtime

const (
	lateccSysFstat        = 5
	lateccSysPread        = 17
	lateccSysWritev       = 20
	lateccSysMadvise      = 28
	lateccSysFcntl        = 72
	lateccSysFlock        = 73
	lateccSysFtruncate    = 77
	lateccSysFchmod       = 91
	lateccSysGetrusage    = 98
	lateccSysGeteuid      = 107
	lateccSysGetdents     = 217
	lateccSysClockGettime = 228
	lateccSysOpenat       = 257
	lateccSysMkdirat      = 258
	lateccSysFstatat      = 262
	lateccSysUnlinkat     = 263
	lateccSysSymlinkat    = 266
	lateccSysReadlinkat   = 267
	lateccSysFallocate    = 285
	lateccSysPrlimit      = 302

	lateccODirectory = 0x10000
	lateccONofollow  = 0x20000
)

type lateccStat struct {
	device, inode, links uint64
	mode, owner          uint32
	_                    [2]uint64
	size                 uint64
	_                    [88]byte
}

// lateccReturnFrom has an interrupted thread go on as if the frame at sp had returned.
func lateccReturnFrom(c *sigctxt, sp, callerPC, callerSP uintptr) {
	registers := c.regs()
	if callerSP-sp > 8 {
		registers.rbp = *(*uint64)(lateccPointer(callerSP - 16))
	}
	registers.rip, registers.rsp = uint64(callerPC), uint64(callerSP)
	registers.fpstate._xmm[15] = xmmreg1{} // Go keeps it zero, except within memmove
}
