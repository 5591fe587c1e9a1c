package layout

// A page of the log stands alone. Its events follow one another, each a multiple of 8 bytes
// long, and refer only to earlier ones in the same page. A page is zero until it is written,
// and an Event is written after what follows it, so whoever finds one may read the rest.

// Event starts every entry of the log.
type Event struct {
	Kind EventKind
	// Detail is a Wait, a Class or a SampleKind, as the kind says.
	Detail uint8
	Size   uint16 // in bytes, with all that follows
}

// EventKind says what an Event is.
type EventKind uint8

// The first kinds are stretches of time, of which timelines are made.
const (
	// EventCall is a Return, whose Detail is a Class.
	EventCall EventKind = iota + 1
	// EventWait is a Stretch: a wait, and the time in the run queue after it. Work for the
	// collector is a WaitGC. If it was drawn, a Drawn and a Place follow.
	EventWait
	// EventSample is a CPUSample. In a timeline it also stands for waits too brief to be events.
	EventSample
	// EventStart is like an EventWait: a new goroutine's time in the run queue.
	EventStart
	// EventCoarse is a Stretch on the coarse clock, in which the goroutine has no events but samples.
	EventCoarse
	// EventMark is a Stretch: the collector's mark phase.
	EventMark
	// EventStop is a Stretch in which the world was stopped. A Text with the reason follows.
	EventStop
	// EventExit is a Stretch from the moment at which a goroutine ended the process, to the stamp of that.
	EventExit
	EventKinds
)

// The other kinds.
const (
	// EventEnter is an Entering: a timed call begins.
	EventEnter EventKind = iota + 32
	// EventContext is an Entering that describes a call under way once more, for a new page.
	EventContext
	// EventLabels is followed by a Text, which holds a label set.
	EventLabels
	// EventRan is a Ran.
	EventRan
	// EventDraw is a Draw.
	EventDraw
	// EventAllocation is an Object that was sampled, with a Place.
	EventAllocation
	// EventFree is an Object that the collector freed.
	EventFree
	// EventAbandoned is an Abandoned.
	EventAbandoned
	// EventGoroutine is no event of the log. In a look it is a goroutine that is in no known wait.
	EventGoroutine
	// EventEnd ends a page.
	EventEnd
)

// Class says why a function is timed.
type Class uint8

// The classes.
const (
	ClassUntimed Class = iota
	ClassLibrary
	ClassOwn
	ClassExact // a user asked for it, whatever it costs
	Classes
)

// Entering is followed by the PCs of the callers, innermost first, up to the timed call that is its Parent.
type Entering struct {
	Event
	Function uint32
	// Offsets in the page of an Entering and an EventLabels, or 0.
	Parent, Labels uint16
	// Ran is the ticks that the parent has run since its last event.
	Ran uint32
}

// Return ends a timed call. One that waited, or whose Wall does not fit, has a Waited after it.
// Its Labels are all that were set while it ran. Where the goroutine now has others, Ran is 0.
type Return struct {
	Event
	Call, Labels uint16 // as in Entering
	Goroutine    uint64
	End          uint64
	Wall, Ran    uint32
}

// Waited is the rest of a Return.
type Waited struct {
	Wall  uint64
	Waits [WaitClasses]uint64
}

// Ran gives running time to a timed call under way, as its labels change. Call may be 0.
type Ran struct {
	Event
	Call, Labels uint16
	Ticks        uint64
}

// Place says where a goroutine stands. It is followed by the PCs of its Stack, which ends in
// Function, the innermost timed call, and then by those of that call's callers, innermost first.
// Last come the labels, filled up to a multiple of 4 bytes.
type Place struct {
	Function               uint32
	Stack, Context, Labels uint16 // lengths
	_                      uint16
}

// A label set is keys and values, each a 16-bit length and at most MaxLabelBytes.
// Labels that would make it longer than MaxLabelSetBytes are left out.
const (
	MaxLabelBytes    = 256
	MaxLabelSetBytes = 1536
)

// Draw is a call of an untimed function that stands for Weight calls. A Place with its callers follows.
type Draw struct {
	Event
	Weight uint32
}

// Stretch is a part of one goroutine's time, or of the process's.
type Stretch struct {
	Event
	Lock              uint32 // tells the lock of a WaitLock from most others
	Goroutine, Waker  uint64 // Waker is 0 if neither a goroutine nor a timer ended the wait
	Start, Woken, End uint64
}

// ByTimer is the Waker of a goroutine that a timer woke or started. The end of a sleep has none.
const ByTimer = 1<<64 - 1

// Drawn says what a wait stands for. Each of its two parts was kept if it was as long as
// Threshold, and else with a probability in proportion to its length. After the wait's Place
// come its Wakers: for each a float32, its share of the wait, and a Place. A last float32 is the variance of a share.
type Drawn struct {
	Threshold  uint64
	Booked     uint64 // ticks at its start that are in the sums already
	SyscallCPU int64  // ns that samples found in it
	// Switches is the number of waits that this one stands for on the coarse clock.
	Switches uint32
	Flags    uint16
	Wakers   uint16
}

// Drawn.Flags.
const (
	DrawnWait   = 1 << iota // the part until it was woken
	DrawnQueue              // the part in the run queue
	DrawnCoarse             // it is a step of the coarse clock, and no one wait
)

// CPUSample is followed by a Place and a Charge. Its Detail is a SampleKind.
type CPUSample struct {
	Event
	Wait Wait
	// Signals counts the signals that were delivered for it.
	Signals        uint16
	Goroutine, End uint64
	Weight, OffCPU int64  // ns
	Cost           uint32 // ticks beyond Costs.Signal, of the thread's previous signal
	Ran            uint32 // ticks that the goroutine has run since its last event
}

// Charge is the thread's CPU by the kernel's clock since its last CPUSample, and the time that passed meanwhile, in µs.
type Charge struct{ CPU, Wall uint32 }

// Object is a sampled object of the heap. A cycle is the time from one end of the collector's
// marking to the next, so collection n starts cycle n, and frees its garbage in that cycle.
type Object struct {
	Event
	Cycle     uint32
	ID, Bytes uint64
	Rate      float64
}

// Abandoned adds Calls to a RowStop.
type Abandoned struct {
	Event
	PC    PC
	Calls int32
}
