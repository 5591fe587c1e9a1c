//go:build latecc

// These files join package runtime. They keep the recording, a file that is
// mapped into the process and that other processes read while it changes.
//
// # Who runs this code
//
//   - A probe's slow path, on the system stack of a thread that holds a P.
//   - A scheduler hook, on the thread that is changing a goroutine's status.
//   - The signal handler, which can interrupt any of the others on its thread.
//   - The watcher, latecc's one thread, which has no P.
//   - The exit path, on any thread, perhaps in a signal handler, while all others run on.
//
// Once main has started none of them takes a lock, uses the Go heap or has a
// write barrier; go:nowritebarrierrec on each entry point enforces the last. None
// waits for another, but as the table says. So any of them may stall, be killed or
// be abandoned (detach.go) at any instruction.
//
// inuse.go is the exception. It takes Go's own locks to mark a sampled object, and to start a
// collection for a reader, but never touches the recording while it holds one.
//
// # What they read of Go's runtime
//
// A slow path, a hook and the handler read only their own g, m and p. The watcher
// and the exit path read what is never freed: a g; and a p, through latecc's own
// list, since allp is not safe without its lock. They also read what may have been
// freed but stays mapped: allgs and a parked stack, which they check afterwards
// (parked.go), and a P's spans, for an estimate. They write only g.lateccRecord,
// and send no signal to another thread, though the watcher gives a timer to one that C started (csampler.go).
//
// A -blocks build is the exception. To note where each call stands, its exit path asks
// the running goroutines to stop, waits 10 ms at most, and holds the others by their
// scan bits (stops.go). A benchmark's timer holds each for a moment.
//
// # Shared words
//
// All else has one writer. Cells, Timings and Calls belong to the thread that
// holds their P; a Goroutine and its Activations to whoever may change the g's
// status; a lateccThread to its thread and that thread's handler (threads.go).
//
//	Word                 Writers          Transitions and races
//
//	Header.Used          anyone           Grows by CAS. The loser tries again.
//	lateccFile.reserved  anyone           Grows by CAS, after the blocks exist. Asking
//	                                      for the same blocks twice is harmless.
//	a list's head        anyone           CAS, once the record is whole.
//	a tree's branch,     anyone           From 0 to a whole record, by CAS, once. The loser
//	lateccFunctions[i],                   takes the winner's record and never links its own.
//	Sample.Longest,
//	Sample.InUse,
//	g.lateccRecord
//	Sample's sums,       anyone           Atomic additions. A reader may see one of an
//	Function.Laps,                        observation's sums before another.
//	Stop.Calls,
//	Losses, Faults
//	Function.Flags       slow paths,      Atomic or, and. A race costs a few calls that are
//	                     handler, watcher timed or not, and the reader sees which were.
//	Function.Calls,      slow paths,      Atomic additions, and a halving that may lose one.
//	.Nanoseconds,        handler, watcher They only steer the policy.
//	a budget's balance
//	Goroutine.Booked     owner, looker    0 → the wait's start → later ticks → 0. The owner
//	                                      makes the first and last step, a looker the others
//	                                      by CAS. Whoever moves it books the time between.
//	                                      A looker starts a wait that no hook saw begin, and
//	                                      takes that back if the goroutine has gone on.
//	Goroutine.Seen,      looker           Count only while SeenAt equals Booked, so a late
//	.SeenAt                               looker's are ignored.
//	Goroutine.Sighting,  looker           Plain stores. Of two lookers', either is true.
//	.SightedID, Census
//	InUse                allocator,       A change by CAS, then an atomic addition. In between,
//	                     sweeper          a reader is off by that one sample.
//	HeapState.Swept      anyone           Grows by CAS.
//	SlowCall, LongWait   the P; anyone    Plain stores under a hash. A reader skips a torn one,
//	                                      and the next writer replaces it.
//	Ring.Written, Event  anyone           An atomic addition claims a slot. Plain stores under a hash
//	                                      fill it, and a reader skips a torn one. A chunk's Ref is
//	                                      a tree's branch; Capacity only shrinks.
//	Excerpt              watcher          Plain stores under a hash.
//	a waiter's holders   an unlocker      Under the lock of the semaphore's queue, which Go holds.
//	Header.Beats         watcher          The older is rewritten, then BeatCount flips them.
//	Header.ClockSlip     watcher,         Stored whole, so both may note one jump.
//	                     exit path
//	Header.End, .Heap    exit path        Whoever takes lateccEnded writes them, and then sets
//	                                      Ending. The loser waits 10 ms at most.
//	lateccCoarseClock    anyone           Stores of the time. A late one sets it back a little.
//	lateccActiveMode     watcher, handler Count ⇄ auto by the watcher's CAS, with lateccFollowing
//	                                      set first. Any → off, for good, on detaching.
//	lateccEpoch          watcher          Grows. Each P restarts its countdowns when it next
//	                                      runs a goroutine, which sysmon forces in 20 ms.
//	lateccCThreads.ring  handlers; watcher, A slot is stored whole, and taken by a swap.
//	                     exit path
//	its .booked          watcher,         Grows by CAS. Whoever moves it books the difference.
//	                     exit path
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
	lateccBeforeInserting
	lateccBeforeNamingFunction
	lateccBeforeReadingBounds
	lateccBeforeWalkingParked
	lateccBeforeBookingParked
	lateccBeforePublishingSeen
	lateccBeforeEndingWait
	lateccWithinSlowCall
	lateccBeforeFlippingBeats
	lateccWithinThreadStart
	lateccWithinTimerChange
	lateccWithinEnding
	lateccWithinEvent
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
