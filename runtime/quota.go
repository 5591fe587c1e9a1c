//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"internal/stringslite"
	"unsafe"
)

// Each timer holds one of the pending signals that a user may have, over all processes. With
// none left, real-time signals fail, and Setuid and its like wait for one for ever.
// So latecc makes timers only while the user has three quarters of them to spare.

// lateccTimers counts this process's timers. It may have so many before it asks the kernel again.
var lateccTimers struct{ held, allowed atomic.Int64 }

// lateccReserveTimer reports whether there is room for another timer, and if so counts it.
func lateccReserveTimer() bool {
	others := lateccTimers.held.Add(1) - 1
	if others < lateccTimers.allowed.Load() {
		return true
	}
	// A small part of the room at a time, as other processes have seen the same room.
	const parts = 256
	if room := lateccSignalLimit()/4 - max(lateccPendingSignals(), others); room > 0 {
		lateccTimers.allowed.Store(others + 1 + room/parts)
		return true
	}
	lateccReleaseTimer()
	return false
}

// lateccReleaseTimer is nosplit because lateccThreadEnding is.
//
//go:nosplit
func lateccReleaseTimer() { lateccTimers.held.Add(-1) }

// lateccSignalLimit takes 0 for no limit, as gVisor means it. Linux then refuses every timer itself.
func lateccSignalLimit() int64 {
	const unlimited = 1 << 32
	var limits [2]uint64
	lateccSyscall(lateccSysPrlimit, 0, lateccRlimitSigpending, 0, uintptr(noescape(unsafe.Pointer(&limits))))
	if limits[0] == 0 {
		return unlimited
	}
	return int64(min(limits[0], unlimited))
}

// lateccPendingSignals returns how many the user holds, or 0 if /proc does not say.
func lateccPendingSignals() int64 {
	var scratch [2048]byte
	status := lateccReadFile("/proc/self/status\x00", scratch[:])
	_, queue, _ := stringslite.Cut(lateccString(unsafe.SliceData(status), len(status)), "\nSigQ:\t")
	return int64(lateccLeadingNumber(queue, 10))
}
