// Package legacy reads recordings of formats 1 to 3, which held the runtime's own tables.
//
// Such a file is a header followed by records that point to each other, and were never moved or freed.
package legacy

import "latecc/runtime/layout"

// rawHeader starts the file. Before version 3 it ends with Heap.
type rawHeader struct {
	layout.Preamble

	// The heads of lists, linked by each record's Next.
	Processors, Functions, Calls, Samples, Goroutines, Symbols layout.Ref

	Costs  rawCosts
	Losses rawLosses
	Heap   layout.Heap // valid when Ending is set

	// A new LookAsked has the next beat take up every request, book the waits
	// that are under way and take a Census. The process then copies it to LookDone.
	LookAsked, LookDone uint64
	// ClockSlip is the ticks that the clock has gained on the kernel's in jumps.
	ClockSlip int64
	Faults    layout.Faults
	Names     layout.Ref // a Text: LATECC_TIME
	Requests  layout.Ref
	_         uint32

	Benchmarks     layout.Ref // the head of a list
	_              uint32
	LostBenchmarks uint64 // results that there was no room for

	// Of a -blocks build, in which Uncounted is never 0.
	Uncounted layout.Ref // a Text: a line for each function that also runs without block counters
	GoRoot    layout.Ref // a Text: what $GOROOT stands for in a BlockMap
	Stops     layout.Ref // the head of a list
	_         uint32

	Rings, Excerpts layout.Ref // the heads of lists

	_ [8]uint64

	HeapState rawHeapState
	Census    rawCensus
}

// rawCosts is what measuring costs, as calibrated in the recorded process.
// Per-event costs are in ticks times CostScale.
type rawCosts struct {
	Unprobed    uint64 // a call of a tiny function without probes
	Counted     uint64 // what probes add to a call that is only counted
	TimedInside uint64 // the part of a timed call's probes between its two clock reads
	TimedAround uint64 // the rest, which falls to the enclosing timed call
	Switch      uint64 // before version 3: following a goroutine off its thread and back
	Signal      uint64 // delivering a sample, without the handler

	SetUp        int64  // ns of CPU for opening the recording and calibrating
	HandlerTicks uint64 // in the sample handler, summed
	Signals      uint64 // samples delivered
}

// rawLosses counts what the recording could not keep.
type rawLosses struct {
	Folded      uint64 // calls and samples that kept only their innermost caller
	Calls       uint64 // calls that should have been timed
	Samples     uint64 // of CPU, waits and allocations
	LabelSets   uint64 // uses of label sets beyond MaxLabelSets
	Processors  uint64 // Ps whose counts are not in the file
	GrowthError uint64 // errno of the first failure to grow the file
}

// rawLink starts every record that the writer finds again by key. It is a node of
// a digital search tree, and of no use to a reader.
type rawLink struct {
	Key      uint64
	Branches [2]layout.Ref
}

// rawText is followed by Length bytes.
type rawText struct {
	Link   rawLink
	Length uint32
	_      uint32
}

// rawSymbol is a function, compiled or inlined.
type rawSymbol struct {
	Link      rawLink
	Next      layout.Ref
	Name      layout.Ref
	StartLine int32
	Flags     uint32
	Function  layout.Ref // if it has probes and was called
	// LinkName is set for a closure that inlining has copied. Name is then its original's.
	LinkName layout.Ref
}

// rawSite is a program counter. It is followed by Depth Frames, innermost first;
// all but the last were inlined.
type rawSite struct {
	Link  rawLink
	Depth uint32
	Chain uint32 // a hash of the frames' symbols
}

// rawNode is a call stack: its parent's, and one more site. A parent always lies
// earlier in the file. A node with no site stands for frames that were left out.
type rawNode struct {
	Link     rawLink
	Parent   layout.Ref
	Site     layout.Ref
	Children layout.Ref
	Calls    layout.Ref
	Alias    layout.Ref // the shorter stack that this recursive one folds into
	Symbol   layout.Ref // the compiled function that holds Site
	Chain    uint32
	Novel    uint32 // 1 if no ancestor has the same Chain
}

// rawLapBits is the size of a lap, the unit in which a Function keeps the high part of its count.
const rawLapBits = 20

// rawProcessor is what one of the scheduler's Ps owns.
type rawProcessor struct {
	Next       layout.Ref
	Cells      layout.Ref
	CellCount  uint32
	Timings    layout.Ref // the head of a list
	ProbeTicks uint64     // slow-path time that was measured outside any timed call
	_          [5]uint64
}

// rawFunction is a probed function that has been called. Its count is the sum of
// its Cell on each Processor.
type rawFunction struct {
	Next layout.Ref
	// Symbol is the function whose calls these are. For a wrapper, that is the one inlined into it.
	Symbol layout.Ref
	File   layout.Ref
	Cell   uint32 // an index into each Processor's Cells
	Laps   uint64 // whole laps of its cells' Issued, which may lag by one for each
	Flags  uint32
	// BlockMap is a Text, as package blockmap encodes it. The counters are the 64-bit words after the Cell.
	BlockMap layout.Ref

	// The writer's own: how long its calls seem to take.
	Calls, Nanoseconds uint64
}

// Function.Flags.
const (
	rawFunctionMain  = 1 << iota // of the main module
	rawFunctionTimed             // in the timed set now
	rawFunctionNamed             // in it now because a user named it
	rawFunctionAsked             // named by a user at any time
	rawFunctionBrief             // its calls have proved so short that only the slow ones are Events
)

// rawStop counts the calls of a function that got only so far: the instructions that start
// below Offset ran. A recovered call that goes on from there counts as -1.
type rawStop struct {
	Link     rawLink
	Next     layout.Ref
	BlockMap layout.Ref // the same as its Function's
	Offset   uint32
	_        uint32
	Calls    int64
}

// rawOctave counts the calls in each of its buckets. Octave 0 has the times below
// OctaveBuckets ticks; octave n starts at OctaveBuckets<<(n-1).
type rawOctave [layout.OctaveBuckets]uint64

// rawTiming holds the times of one Function's calls that returned on one Processor.
type rawTiming struct {
	Next     layout.Ref
	Function layout.Ref
	MaxTicks uint64
	Slowest  layout.Ref

	// The writer's own.
	UnreviewedCalls uint32
	UnreviewedTicks uint64
	SlowTicks       uint64 // a call must take longer to enter Slowest

	Octaves [layout.Octaves]layout.Ref
}

// rawCall sums the calls of one Function in one context on one Processor.
type rawCall struct {
	Link      rawLink
	Next      layout.Ref
	Caller    layout.Ref // a Node, down to the call site
	Function  layout.Ref
	Labels    layout.Ref
	Processor layout.Ref
	Timing    layout.Ref

	// Of the calls that began here and were timed or drawn. Each has the weight of
	// the calls since the one before it.
	Weight   uint64
	Variance uint64 // the sum of w(w-1) over the weights

	// Of the timed calls that returned here.
	Timed    uint64
	Self     uint64 // running, outside timed callees
	Probes   uint64 // the part of Self that slow paths measured as theirs
	Children uint64 // timed calls made directly from Self

	Recursive  uint32     // 1 if Caller has the function too
	LastBucket layout.Ref // the writer's own: where in its Timing the last call went
}

// rawState is what a goroutine has been doing since its Mark: one of these, or a Wait.
type rawState uint32

// The states that are no Wait.
const (
	rawStateRunning   rawState = 64 + iota
	rawStateGCWork             // running, for the collector
	rawStateIdle               // one of the runtime's own, with nothing to do
	rawStateUntracked          // dead, or not followed in this mode
)

// rawGoroutine belongs to one of the runtime's reusable g structures.
type rawGoroutine struct {
	Next   layout.Ref
	Top    layout.Ref // the innermost open Activation
	Bottom layout.Ref // the outermost Activation, open or spare
	State  rawState
	Mark   uint64 // tick at which State began, or running time was last booked
	Self   uint64 // running outside any timed call
	Labels layout.Ref
	Stale  uint32 // Labels must be looked up again

	// The writer's own, for choosing its clock. Coarse is 0 on the real one.
	Coarse, Switches uint32

	// Of the wait under way.
	Woken  uint64     // tick since which it has been runnable, or 0
	Booked uint64     // tick up to which Samples have it, or 0 if there is none
	SeenAt uint64     // Seen holds if this equals Booked
	Seen   layout.Ref // its Sample

	// Sighting is 0 if a looker found it ended, or one of the runtime's own.
	Sighting layout.Ref

	ID   uint64
	Born uint64 // the tick at which it was first followed

	// The writer's own.
	CountedSince uint64
	Patience     uint32
	// Who ended the wait under way: a SampleWaker, the low half of an ID, and for a lock a record of its holders.
	Waker   layout.Ref
	WakerID uint32
	Holders layout.Ref

	SightedID uint64 // the ID of the goroutine that Sighting is of
}

// rawActivation is a timed call under way.
type rawActivation struct {
	Parent    layout.Ref
	Child     layout.Ref // kept for reuse after it returns
	Call      layout.Ref
	Caller    layout.Ref
	Height    uint32 // of the entry SP below the stack's top, which survives a move
	Depth     uint32
	Start     uint64
	Self      uint64
	Probes    uint64
	Children  uint32
	Eventful  uint32 // Breakdown is not all zero
	Breakdown rawBreakdown
}

// rawBreakdown says where one call's time went.
type rawBreakdown struct {
	Waits       [layout.WaitClasses]uint64
	Callees     [3]rawCallee
	LongestWait layout.Ref // a SampleWait or SampleWoken; before version 3, a Node
	LongestSpan uint32     // that wait's length, in SpanUnits
}

// rawCallee is the time spent in timed calls of one function.
type rawCallee struct {
	Symbol layout.Ref
	Span   uint32 // in SpanUnits
}

// rawSpanUnit is the number of ticks in one step of a span.
const rawSpanUnit = 1024

// rawSlowest keeps a Timing's longest calls.
type rawSlowest struct {
	Ever   [3]rawSlowCall
	Recent [3]rawSlowCall // those that ended after Header.WindowStart
}

// rawSlowCall is one call.
type rawSlowCall struct {
	Wall      uint64
	Start     uint64
	Goroutine uint64
	Caller    layout.Ref
	Labels    layout.Ref
	// Check is the SlowCallCheck. Before version 3 it is 1 for a call that was
	// not timed, of which only one wait is known.
	Check     uint64
	Breakdown rawBreakdown
}

// rawLongestWaits keeps a Sample's longest waits.
type rawLongestWaits struct {
	Ever   rawLongWait
	Recent rawLongWait // of those that ended after Header.WindowStart
}

// rawLongWait is one wait.
type rawLongWait struct {
	Wall, Start, Goroutine uint64
	Check                  uint64 // the LongWaitCheck
}

// rawSample sums equal observations. Their stack is Caller, then Stack, whose
// outermost frame is in Function, the innermost timed call. Outside any timed
// call, Stack is the whole of it.
//
// An observation that was drawn with probability p adds its value over p to
// Amount, and an estimate of what that adds to the variance of Amount.
type rawSample struct {
	Link     rawLink
	Count    uint64
	Amount   float64
	Variance float64
	// Extra is, for a wait, the number that the observations stand for. For CPU it
	// is the ns that the kernel kept the thread off the CPU.
	Extra float64

	Next     layout.Ref
	Kind     layout.SampleKind
	Wait     layout.Wait
	Caller   layout.Ref
	Function layout.Ref // a Symbol
	Stack    layout.Ref
	Labels   layout.Ref
	Longest  layout.Ref // LongestWaits
	Waker    layout.Ref // a SampleWaker
	Size     uint64
	InUse    layout.Ref // of allocations
	_        uint32
}

// This file has the records of what a process holds: memory and goroutines.

// A cycle is the time from one end of the collector's marking to the next. They are numbered
// from 0, so collection n starts cycle n, and the garbage that it found is freed in that cycle.

// rawHeapState says which collection the figures of memory in use are of.
type rawHeapState struct {
	// Swept is 1 more than the last collection whose garbage has all been freed.
	Swept       uint64
	Collections [2]rawCollection // collection n is at n%2
	Rate        int64            // runtime.MemProfileRate

	// A reader may write CollectAsked. A new value has the process collect garbage, and then copy it to CollectDone.
	CollectAsked, CollectDone uint64
}

// rawCollection is the end of one collection's marking.
type rawCollection struct {
	Tick   uint64
	Marked uint64 // bytes
}

// rawInUse counts those of an allocation Sample's objects that have not been freed.
//
// Some of them are garbage. But all that a collection leaves, of what was allocated before
// it, was in use then. So a free counts towards the last collection and an allocation towards the
// next, and a reader takes back the changes that count towards one whose sweeping is not over.
type rawInUse struct {
	Objects int64
	Changes [2]rawInUseChange // that towards collection n is at n%2
}

// rawInUseChange is replaced with one store.
type rawInUseChange struct {
	Collection uint32
	Objects    int32
}

// rawCensus is the last look at all goroutines.
type rawCensus struct {
	Tick   uint64 // at its end
	Missed uint64 // goroutines that there was no room to describe
	// LookBegun is the last LookAsked that was taken up. With many goroutines, LookDone can take seconds to follow.
	LookBegun uint64
}

// rawSighting is what a looker saw of a goroutine. Those that look alike share one.
type rawSighting struct {
	Link    rawLink
	Sample  layout.Ref // for its stack and labels alone; 0 if nothing is known of those
	Start   layout.Ref // the Site at which it began
	Creator layout.Ref // the Site of its go statement
	State   layout.Ref // a Text, as in Go's tracebacks
	Wait    layout.Wait
	// Whole is 0 if the stack could not be read, so that Sample ends with the innermost timed call.
	Whole uint16
	_     uint32
}

// rawBenchmark is one result of a Go benchmark: its last round, as far as its timer was on.
// It is followed by GrowthCount Growths.
type rawBenchmark struct {
	Next          layout.Ref
	Name, Package layout.Ref // Texts
	Procs         uint32
	Operations    uint64
	// First and Last are the ticks at which the timer first started and last stopped.
	First, Last uint64
	// Package testing measured these two.
	Nanoseconds     int64
	Heap            layout.Heap
	CPU, WatcherCPU int64 // as in a Stamp
	GrowthCount     uint64
	_               [2]uint64
}

// rawGrowth is how much a sum in another record grew while a benchmark's timer was on.
type rawGrowth struct {
	Amount uint64
	At     layout.Ref
	Kind   rawGrowthKind
}

// rawGrowthKind says what a Growth is at, and so how to read its Amount.
type rawGrowthKind uint32

// The kinds of Growth.
const (
	rawGrowthInteger rawGrowthKind = iota // a uint64
	rawGrowthFloat                        // a float64
	rawGrowthCalls                        // a Function, whose count is spread over Cells
	rawGrowthSigned                       // an int64, which can fall
)

// rawCellSum adds up one Function's Cells.
type rawCellSum struct {
	Calls uint32 // exact, modulo 2³²
	// withinLaps is the calls beyond the cells' whole laps.
	withinLaps int64
}

// Add adds the cell of one more Processor.
func (s *rawCellSum) Add(cell layout.Cell) {
	s.Calls += cell.Issued - uint32(cell.Countdown)
	s.withinLaps += int64(cell.Issued%(1<<rawLapBits)) - int64(cell.Countdown)
}

// Count returns the number that has the exact low bits, and is nearest to what the laps say.
func (s rawCellSum) Count(laps uint64) uint64 {
	about := int64(laps<<rawLapBits) + s.withinLaps
	return uint64(max(about+int64(int32(s.Calls-uint32(about))), 0))
}

// A rawRing holds the latest Events of one Processor. It is followed by a Ref for each of
// its chunks, which are made as they are first needed.
type rawRing struct {
	Next layout.Ref
	// Capacity is in events. It shrinks to what there is if a chunk cannot be made.
	Capacity uint32
	Written  uint64 // event n is in slot n%Capacity
}

// A ring's chunks double in size from the first to the last of these, in events.
const (
	rawFirstChunk = 32
	rawLastChunk  = 2048
)

// rawChunkOf returns the chunk that holds a slot, its first slot and its size.
func rawChunkOf(slot uint32) (chunk, first, size uint32) {
	const smallChunks = 7
	if slot >= rawLastChunk {
		return smallChunks - 1 + slot/rawLastChunk, slot - slot%rawLastChunk, rawLastChunk
	}
	for size = rawFirstChunk; slot >= first+size; size = first {
		chunk, first = chunk+1, first+size
	}
	return chunk, first, size
}

// rawEvent is a stretch of one goroutine's time, or of the process's. It is written as it ends.
type rawEvent struct {
	End    uint64
	Length float32
	Queued float32 // the end of Length, in which the goroutine was runnable
	// The low halves of goroutine IDs. Waker is 0 if no goroutine ended the wait.
	Goroutine, Waker uint32
	Place            layout.Ref
	Kind             layout.EventKind
	Wait             uint8
	Check            uint16 // the EventCheck
}

// rawEventCheck does for an event what SlowCallCheck does for a call.
func rawEventCheck(e *rawEvent) uint16 {
	hash := layout.Mix(e.End, uint64(e.Goroutine)<<32|uint64(e.Waker))
	hash = layout.Mix(hash+uint64(int64(e.Length+e.Queued)), uint64(e.Place)<<16|uint64(e.Kind)<<8|uint64(e.Wait))
	return uint16(hash >> 48)
}

// An rawExcerpt keeps what the rings had around one slow call. It is followed by room for
// rawExcerptEvents events.
type rawExcerpt struct {
	Next     layout.Ref
	Function layout.Ref
	// The call, and the tick from which the rings still had it.
	Start, End, Goroutine, From uint64
	// Shorter events were left out: of the call's goroutine and those that it waited for, and of the others.
	Shortest, ShortestOther uint64
	Recent                  uint32 // 1 if it is the slowest of a window, and not of the run
	Count                   uint32
	Check                   uint64 // the ExcerptCheck
}

// rawExcerptEvents is the most events in an Excerpt.
const rawExcerptEvents = 2048

// rawExcerptCheck does for an excerpt what SlowCallCheck does for a call.
func rawExcerptCheck(x *rawExcerpt, events []rawEvent) uint64 {
	hash := layout.Mix(layout.Mix(layout.Mix(layout.Mix(1, x.Start), x.End), x.From), x.Goroutine)
	for i := range events {
		hash = layout.Mix(hash, events[i].End)
	}
	return hash
}

// rawSlowCallCheck is a hash of the call. A reader copies the file while the writer
// replaces calls, and skips one that does not match its hash.
func rawSlowCallCheck(c *rawSlowCall) uint64 {
	b := &c.Breakdown
	hash := layout.Mix(layout.Mix(layout.Mix(1, c.Wall), c.Start), c.Goroutine)
	hash = layout.Mix(layout.Mix(hash, uint64(c.Caller)<<32|uint64(c.Labels)), uint64(b.LongestWait)<<32|uint64(b.LongestSpan))
	for _, ticks := range &b.Waits {
		hash = layout.Mix(hash, ticks)
	}
	for _, callee := range &b.Callees {
		hash = layout.Mix(hash, uint64(callee.Symbol)<<32|uint64(callee.Span))
	}
	return hash
}

// rawLongWaitCheck does for a wait what SlowCallCheck does for a call.
func rawLongWaitCheck(w *rawLongWait) uint64 {
	return layout.Mix(layout.Mix(layout.Mix(1, w.Wall), w.Start), w.Goroutine)
}
