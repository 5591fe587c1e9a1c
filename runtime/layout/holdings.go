package layout

// This file has the records of what a process holds: memory and goroutines.

// A cycle is the time from one end of the collector's marking to the next. They are numbered
// from 0, so collection n starts cycle n, and the garbage that it found is freed in that cycle.

// HeapState says which collection the figures of memory in use are of.
type HeapState struct {
	// Swept is 1 more than the last collection whose garbage has all been freed.
	Swept       uint64
	Collections [2]Collection // collection n is at n%2
	Rate        int64         // runtime.MemProfileRate

	// A reader may write CollectAsked. A new value has the process collect garbage, and then copy it to CollectDone.
	CollectAsked, CollectDone uint64
}

// Collection is the end of one collection's marking.
type Collection struct {
	Tick   uint64
	Marked uint64 // bytes
}

// InUse counts those of an allocation Sample's objects that have not been freed.
//
// Some of them are garbage. But all that a collection leaves, of what was allocated before
// it, was in use then. So a free counts towards the last collection and an allocation towards the
// next, and a reader takes back the changes that count towards one whose sweeping is not over.
type InUse struct {
	Objects int64
	Changes [2]InUseChange // that towards collection n is at n%2
}

// InUseChange is replaced with one store.
type InUseChange struct {
	Collection uint32
	Objects    int32
}

// Census is the last look at all goroutines.
type Census struct {
	Tick   uint64 // at its end
	Missed uint64 // goroutines that there was no room to describe
	// LookBegun is the last LookAsked that was taken up. With many goroutines, LookDone can take seconds to follow.
	LookBegun uint64
}

// Sighting is what a looker saw of a goroutine. Those that look alike share one.
type Sighting struct {
	Link    Link
	Sample  Ref // for its stack and labels alone; 0 if nothing is known of those
	Start   Ref // the Site at which it began
	Creator Ref // the Site of its go statement
	State   Ref // a Text, as in Go's tracebacks
	Wait    Wait
	// Whole is 0 if the stack could not be read, so that Sample ends with the innermost timed call.
	Whole uint16
	_     uint32
}

// NotStarted is the State of a goroutine that has never run.
const NotStarted = "not started"
