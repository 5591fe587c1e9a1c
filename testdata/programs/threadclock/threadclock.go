// Package threadclock lets a program measure its own CPU. Its goroutine must be locked to its thread.
package threadclock

import (
	"syscall"
	"time"
	"unsafe"
)

// Now returns the thread's CPU time, which a busy machine does not stretch.
// It makes a raw call, which the scheduler does not see.
func Now() time.Duration {
	const threadClock = 3
	var now syscall.Timespec
	if _, _, errno := syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, threadClock, uintptr(unsafe.Pointer(&now)), 0); errno != 0 {
		panic(errno)
	}
	return time.Duration(now.Nano())
}

// Interruptions runs undisturbed for d in all, and returns the share of the thread's CPU
// that went to something else meanwhile, such as a profiler's signals. It reads the wall
// clock without pause, so any interruption shows as a gap.
func Interruptions(d time.Duration) float64 {
	const gap = 2 * time.Microsecond
	var last, undisturbed time.Duration
	cpu := Now()
	for start := time.Now(); undisturbed < d; {
		now := time.Since(start)
		if now-last < gap {
			undisturbed += now - last
		}
		last = now
	}
	return max(1-float64(undisturbed)/float64(Now()-cpu), 0)
}
