//go:build latecc

package runtime

import _ "unsafe" // for go:linkname

// lateccClockIsMonotonic is set where the CPU's counter does not keep time.
var lateccClockIsMonotonic bool

// lateccClockOffset lets a test make the monotonic clock jump, as a counter can.
//
//go:linkname lateccClockOffset
var lateccClockOffset int64

// lateccTicks and lateccTickLength, in ns, rest on a quick estimate of the clock's rate. A reader uses the header's stamps.
var (
	lateccTicks      lateccDurations
	lateccTickLength float64
)

// lateccReadCounter reads the CPU's counter, without waiting for earlier instructions.
func lateccReadCounter() uint64

// lateccNow is nosplit for the scheduler's hooks.
//
//go:nosplit
func lateccNow() uint64 {
	if lateccClockIsMonotonic {
		return uint64(nanotime() + lateccClockOffset)
	}
	return lateccReadCounter()
}

// lateccSince is now-then, or 0 if the clock has stepped back or two cores disagree.
//
//go:nosplit
func lateccSince(then, now uint64) uint64 { return uint64(max(int64(now-then), 0)) }

func lateccNanoseconds(ticks uint64) int64 { return int64(float64(ticks) * lateccTickLength) }
