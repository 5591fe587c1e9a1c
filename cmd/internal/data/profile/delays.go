package profile

import (
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A SlowCall is one of a function's longest timed calls.
type SlowCall struct {
	recording.CallTimes
	Process int // index in Profile.Processes
	Stack   *Stack
	Labels  []recording.Label
	Callees []Callee // longest first
	// WaitedAt is the place of the LongestWait, and Waker who ended it. Either may be nil.
	WaitedAt, Waker *Stack
}

// A Callee is the time that one call spent in timed calls of one function.
type Callee struct {
	Function *Function
	Wall     float64
}

// Names of the wakers that are no goroutine of the program.
const (
	Timer     = "[timer]"
	Deadline  = "[deadline]" // of a context or a connection
	Poller    = "[poller]"
	Collector = "[gc]"
)

// A Wake is the part of some waits that one place ended. For a lock, that is the unlock
// of whoever held it meanwhile. Its Entry has the waiter's stack, and Wall and Waits.
type Wake struct {
	Entry
	Waker *Stack
	// Drawn is Wall before it was scaled to the waits' own sum. Unlike Wall, it never falls from one reading to the next.
	Drawn float64
}

// A Flight is what one process's flight recorder has.
type Flight struct {
	// Timeline is nil if it has nothing.
	Timeline *recording.Timeline
	Excerpts []*recording.Timeline
	// Places is indexed by an Event's Place.
	Places []Place
	// Wall is how long the process ran.
	Wall float64
	// These are the recording's.
	WaitsForCores bool
	Quota         recording.Quota
}

// A Place is a recording.Place with the profile's stacks, which are nil where unknown.
type Place struct {
	Stack, Waker *Stack
	Labels       *recording.LabelSet
	Wait         layout.Wait
	Brief        bool
	Reason       string
}

// ForOthers reports whether a kind of wait is one that goroutines end for each other.
func ForOthers(wait layout.Wait) bool {
	switch wait {
	case layout.WaitLock, layout.WaitSend, layout.WaitReceive, layout.WaitSelect, layout.WaitCond, layout.WaitGroup, layout.WaitCoroutine, layout.WaitOther:
		return true
	}
	return false
}
