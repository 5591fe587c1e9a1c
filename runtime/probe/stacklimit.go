//go:build latecc

package runtime

import (
	"internal/goarch"
	"internal/runtime/sys"
)

// Timing frames do not count towards the program's limit on a stack, so it overflows just
// where it does in a plain build. A stack can then have a size that is no power of two. It is
// the upper part of one that has.

// lateccStackLimit returns the largest stack of a plain build, plus the timing frames on this one.
func lateccStackLimit(gp *g) uintptr {
	size := lateccWholeStack(maxstacksize+1) / 2
	for a := lateccGoroutineOf(gp).top; a != nil; a = a.parent {
		pc := *(*uintptr)(lateccPointer(gp.stack.hi - uintptr(a.height)))
		if f := findfunc(pc); f.valid() && lateccIsTimingFrame(f) {
			size += uintptr(funcspdelta(f, pc)) + goarch.PtrSize
		}
	}
	return size
}

//go:nosplit
func lateccWholeStack(size uintptr) uintptr { return 1 << sys.Len64(uint64(size-1)) }

// lateccExtendStack reports whether a full stack was still below its limit, and has grown to that.
func lateccExtendStack(gp *g) bool {
	limit := lateccStackLimit(gp)
	if gp.stack.hi-gp.stack.lo >= limit {
		return false
	}
	casgstatus(gp, _Grunning, _Gcopystack)
	if lateccWholeStack(gp.stack.hi-gp.stack.lo) < limit {
		copystack(gp, limit)
	}
	gp.stack.lo = gp.stack.hi - limit
	gp.stackguard0 = gp.stack.lo + stackGuard
	casgstatus(gp, _Gcopystack, _Grunning)
	return true
}
