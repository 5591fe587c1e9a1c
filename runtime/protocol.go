//go:build latecc

// These files join package runtime. They keep the recording, a file that is
// mapped into the process and that other processes read while it changes.
//
// # Who runs this code
//
// The program's threads count and append. They run what is in probe, heap and blocks:
//
//   - A probe's slow path, on the system stack of a thread that holds a P.
//   - A scheduler hook, on the thread that is changing a goroutine's status.
//   - The signal handler, which can interrupt either on its thread.
//
// The watcher, latecc's one thread, has no P. It runs what is in watcher and fold. The thread
// that ends the process, or switches a benchmark's timer, takes over that work for a moment.
//
// None of them uses the Go heap or has a write barrier; go:nowritebarrierrec on each entry point
// enforces the latter. Only inuse.go takes locks, Go's own, to mark a sampled object and to start a
// collection for a reader. A writer that finds no room waits for the watcher for a while, and
// then drops its event and counts that. So any thread may stall, be killed or be abandoned (detach.go)
// at any instruction.
//
// # What they read of Go's runtime
//
// A slow path, a hook and the handler read their own g, m and p, and the record of a goroutine that
// they wake. The watcher reads what is never freed: a g; and a p, through latecc's own list, since
// allp is not safe without its lock. It also reads what may have been freed but stays mapped: allgs,
// labels and a parked stack, which it checks afterwards (look.go).
//
// A -blocks build is the exception. To note where each call stands, its exit path asks
// the running goroutines to stop, gives each 10 ms of CPU, and holds the others by their
// scan bits (stops.go). A benchmark's timer holds each for a moment.
//
// # Shared words
//
// All else has one writer. Cells and a log belong to the thread that holds their P; a goroutine's
// record and activations to whoever may change the g's status; a lateccThread to its thread and
// that thread's handler; lateccWork to lateccWatcher.folder.
//
//	Word                 Writers          Transitions and races
//
//	Header.Used          anyone           Grows by CAS, within the room that the watcher has reserved.
//	a list's head        anyone           CAS, once the record is whole.
//	lateccFunctions[i],  anyone           From 0 to a whole record, by CAS, once. The loser
//	g.lateccRecord                        takes the winner's record and never links its own.
//	Header.Counters,     anyone           Atomic additions and ors.
//	.Faults, Function.Heavy, .Flags
//	an Event             its writer       Stored last, with release order. Until then it is zero,
//	                                      and the fold of its page stops there.
//	lateccSharedLog      anyone           A CAS claims room, or puts in a new page.
//	lateccSupply         writers, watcher Writers move head by CAS, and the watcher alone moves tail.
//	lateccRoom.round     watcher          Grows after it has made room. A writer reads it before it
//	                                      tries, and sleeps only while it is the same.
//	a Page's Kind        its owner        Cleared first and set last. A reader checks a segment's
//	                                      hash, and a log page's Serial after copying it.
//	a function's credit  its P, watcher   Plain stores. A race costs a few calls that are
//	and class                             timed or not, and the reader sees which were.
//	a function's lottery its P            A thread that leaves a system call may no longer hold the
//	                                      P. A race costs the balance of one draw.
//	a goroutine's since  owner, watcher   Whoever moves it books the time between: the watcher by
//	and booked                            CAS, and the owner by a swap once the time is long enough
//	                                      for the watcher to want it. The handler is the owner while
//	                                      it interrupts the program's code, and not latecc's.
//	a lock's history     an unlocker      Under the lock of the semaphore's queue, which Go holds.
//	lateccPolicy         watcher          Plain stores. Any mix of old and new will do.
//	Header.Beats         watcher          The older is rewritten, then BeatCount flips them.
//	Header.End, .Heap    exit path        Written before Ending.
//	lateccCoarseClock    anyone           Stores of the time. A late one sets it back a little.
//	lateccActiveMode     watcher, handler Count ⇄ auto by the watcher's CAS, with lateccFollowing
//	                                      set first. Any → off, for good, on detaching.
//	lateccEpoch          watcher          Grows. Each P restarts its countdowns when it next
//	                                      runs a goroutine, which sysmon forces in 20 ms.
//	the requests         readers          Read once a beat. A torn one holds for one beat.
//	lateccFile.detached  handler          0 → 1, once. The winner takes the mapping away. A loser's
//	                                      page of zeros may go with it, and is mapped again.
//
// A time is taken from two ticks only by lateccSince or after comparing them, since
// the clock can step back.
package runtime

import (
	"internal/runtime/atomic"
	_ "unsafe" // for go:linkname
)

// A lateccPoint is a place between two steps of the protocol.
type lateccPoint uint64

const (
	lateccBeforeClaimingSpace lateccPoint = iota
	lateccBeforeReserving
	lateccBeforePushing
	lateccBeforeOpeningPage
	lateccBeforeNamingFunction
	lateccBeforeReadingBounds
	lateccBeforeWalkingParked
	lateccBeforeBookingParked
	lateccBeforeEndingWait
	lateccBeforeFlippingBeats
	lateccWithinLeavingSyscall
	lateccWithinThreadStart
	lateccWithinTimerChange
	lateccWithinEnding
	lateccWithinEvent
	lateccWithinRecycling
	lateccWithinSaving
	lateccPoints
)

// lateccStalls lets a test force interleavings. With a seed, threads sleep at the
// points that it draws. Without one, a point costs a load and a branch.
//
//go:linkname lateccStalls
var lateccStalls struct {
	seed   uint64
	visits [lateccPoints]uint64
}

func (p lateccPoint) reach() {
	if lateccStalls.seed != 0 {
		p.stall()
	}
}

func (p lateccPoint) stall() {
	visit := atomic.Xadd64(&lateccStalls.visits[p], 1)
	draw := lateccMix(lateccMix(lateccStalls.seed, uint64(p)), visit)
	// Busy points stall ever more rarely, so that the program gets on.
	if draw%(1+visit/16) == 0 {
		usleep(uint32(draw >> 54))
	}
}
