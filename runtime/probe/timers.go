//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"internal/stringslite"
	"unsafe"
)

// A lateccTimer is a POSIX timer that signals one thread.
type lateccTimer struct {
	id           int32
	made, failed bool
}

// set starts a timer of the calling thread's, and first creates it if need be.
func (t *lateccTimer) set(clock int32, mark uintptr, first, period int64) bool {
	if !t.made && !t.failed && !t.create(clock, mark, int32(getg().m.procid)) {
		t.failed = true
		lateccNoteFault(lateccFaultNoTimer)
	}
	return t.start(first, period)
}

func (t *lateccTimer) create(clock int32, mark uintptr, tid int32) bool {
	if !lateccReserveTimer() {
		return false
	}
	var event sigevent
	event.notify, event.signo, event.value, event.sigev_notify_thread_id = _SIGEV_THREAD_ID, sigPreempt, mark, tid
	if t.made = timer_create(clock, &event, &t.id) == 0; !t.made {
		lateccReleaseTimer()
	}
	return t.made
}

func (t *lateccTimer) start(first, period int64) bool {
	var when itimerspec
	when.it_value.setNsec(first)
	when.it_interval.setNsec(period)
	return t.made && timer_settime(t.id, 0, &when, nil) == 0
}

func (t *lateccTimer) stop() { t.start(0, 0) }

//go:nosplit
func (t *lateccTimer) delete() {
	if t.made {
		timer_delete(t.id)
		lateccReleaseTimer()
	}
	*t = lateccTimer{}
}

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
	_, queue, _ := stringslite.Cut(lateccStatusFile.read(scratch[:]), "\nSigQ:\t")
	return int64(lateccLeadingNumber(queue, 10))
}
