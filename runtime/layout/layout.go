// Package layout declares the recording's format, once, for writer and reader.
//
// The reader imports it. For the writer, the wrapper compiles its files into
// package runtime with "latecc" put before each top-level name, so it may
// import nothing.
//
// A recording is a Header followed by little-endian records that point to each
// other with Refs. Records are never moved or freed. A record is linked into a
// list or tree only once it is whole, so a reader can follow any Ref at any
// time. Times are in ticks of the clock that the header's stamps calibrate.
//
// Spare fields are zero. A feature for which zero means "not recorded" can take
// one without a new Version.
package layout

const (
	// Magic is "\x7fLATECC\n". It is written last, when the header is whole.
	Magic = 0x0a43434554414c7f
	// Version changes whenever a reader would misread the files made before.
	Version = 3
	// OldestVersion is the first that was released.
	OldestVersion = 1
	// RefUnit is the number of bytes in one step of a Ref.
	RefUnit = 8
)

// Ref is a record's offset in the file, in RefUnits. Zero means none.
type Ref uint32

// Mode says which calls are timed.
type Mode uint32

// The modes of LATECC_MODE.
const (
	ModeOff Mode = iota
	ModeCount
	ModeAuto
	ModeFull
)

// Ending says how the process ended.
type Ending uint32

// A process that is alive, or was killed without notice, has EndingNone.
const (
	EndingNone Ending = iota
	EndingExit
	EndingCrash
	EndingSignal
	EndingExec
)

// Header starts the file. Before version 3 it ends with Heap.
type Header struct {
	Magic   uint64
	Version uint32
	Mode    Mode   // as the process started
	Used    uint64 // bytes handed out to records
	Limit   uint64 // bytes that the file may grow to

	// A reader may write these two, LookAsked and the Requests.
	RaiseUntil  uint64 // tick until which a process in count mode runs in auto mode
	WindowStart uint64 // tick from which the recent slow calls and waits are kept

	Start      Stamp
	Beats      [2]Stamp // the newer is Beats[BeatCount%2]
	End        Stamp    // valid when Ending is set
	BeatCount  uint32
	Ending     Ending
	ActiveMode Mode   // Mode, or auto while raised
	Clock      uint32 // ClockCounter or ClockMonotonic
	StartUnix  int64  // nanoseconds since 1970, at Start

	Lineage [8]ProcessID // this process, then its ancestors
	CPUs    uint32

	// Texts. Arguments are separated by NUL.
	Executable, Arguments, Directory, BuildID, GoVersion, BuildInfo, Arch Ref

	// The heads of lists, linked by each record's Next.
	Processors, Functions, Calls, Samples, Goroutines, Symbols Ref

	Costs  Costs
	Losses Losses
	Heap   Heap // valid when Ending is set

	// A new LookAsked has the next beat take up every request, book the waits
	// that are under way and take a Census. The process then copies it to LookDone.
	LookAsked, LookDone uint64
	// ClockSlip is the ticks that the clock has gained on the kernel's in jumps.
	ClockSlip int64
	Faults    Faults
	Names     Ref // a Text: LATECC_TIME
	Requests  Ref
	_         uint32

	Benchmarks     Ref // the head of a list
	_              uint32
	LostBenchmarks uint64 // results that there was no room for

	// Of a -blocks build, in which Uncounted is never 0.
	Uncounted Ref // a Text: a line for each function that also runs without block counters
	GoRoot    Ref // a Text: what $GOROOT stands for in a BlockMap
	Stops     Ref // the head of a list
	_         uint32

	Rings, Excerpts Ref // the heads of lists

	_ [8]uint64

	HeapState HeapState
	Census    Census
}

// Faults is a set of what the system did to the recording.
type Faults uint32

// The members of Faults.
const (
	FaultDetached   Faults = 1 << iota // the file system refused a write, which ended the recording
	FaultClockJump                     // the clock jumped, as in a suspend
	FaultCoarseCPU                     // the CPU clocks advance in steps of a millisecond or more
	FaultNoTimer                       // a thread could get no timer, and has no samples
	FaultBlocksLost                    // there was no room for a BlockMap or a Stop
	FaultNoRing                        // there was no room for a Ring
)

// DetachedExcess is how a writer that cannot reach its header sets FaultDetached: it
// makes the file so much longer than the whole pages that it otherwise has.
const DetachedExcess = 1

// Requests holds the names of functions that readers want timed.
type Requests [4]Request

// Request has a process time every call of some functions for a while.
type Request struct {
	Until uint64     // tick
	Names [1016]byte // as in LATECC_TIME, up to the first NUL
}

// Heap is the runtime's own count of the process's allocations and collections.
type Heap struct {
	Objects, Bytes, Cycles uint64
}

// The clocks that ticks can come from.
const (
	ClockCounter   = 0 // the CPU's constant-rate counter
	ClockMonotonic = 1 // nanoseconds from the kernel
)

// Stamp ties ticks to the kernel's clocks at one moment.
type Stamp struct {
	Tick       uint64
	Monotonic  int64 // ns
	CPU        int64 // ns that the kernel has charged to the process
	WatcherCPU int64 // the part of CPU spent by latecc's own thread
}

// ProcessID names a process beyond the reuse of its PID.
type ProcessID struct {
	PID     uint64
	Started uint64 // the kernel's start time, in jiffies since boot
}

// Costs is what measuring costs, as calibrated in the recorded process.
// Per-event costs are in ticks times CostScale.
type Costs struct {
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

// CostScale gives Costs a fraction of a tick.
const CostScale = 256

// Losses counts what the recording could not keep.
type Losses struct {
	Folded      uint64 // calls and samples that kept only their innermost caller
	Calls       uint64 // calls that should have been timed
	Samples     uint64 // of CPU, waits and allocations
	LabelSets   uint64 // uses of label sets beyond MaxLabelSets
	Processors  uint64 // Ps whose counts are not in the file
	GrowthError uint64 // errno of the first failure to grow the file
}

// Link starts every record that the writer finds again by key. It is a node of
// a digital search tree, and of no use to a reader.
type Link struct {
	Key      uint64
	Branches [2]Ref
}

// Text is followed by Length bytes.
type Text struct {
	Link   Link
	Length uint32
	_      uint32
}

// Symbol is a function, compiled or inlined.
type Symbol struct {
	Link      Link
	Next      Ref
	Name      Ref
	StartLine int32
	Flags     uint32
	Function  Ref // if it has probes and was called
	// LinkName is set for a closure that inlining has copied. Name is then its original's.
	LinkName Ref
}

// Symbol.Flags.
const (
	SymbolWrapper  = 1 << iota // made by the compiler, and hidden in tracebacks
	SymbolInlined              // inlined into a function that ran
	SymbolPureLeaf             // probed, with no calls and nothing inlined into it
)

// Site is a program counter. It is followed by Depth Frames, innermost first;
// all but the last were inlined.
type Site struct {
	Link  Link
	Depth uint32
	Chain uint32 // a hash of the frames' symbols
}

// Frame is a line of a function.
type Frame struct {
	Symbol Ref
	File   Ref
	Line   int32
}

// Node is a call stack: its parent's, and one more site. A parent always lies
// earlier in the file. A node with no site stands for frames that were left out.
type Node struct {
	Link     Link
	Parent   Ref
	Site     Ref
	Children Ref
	Calls    Ref
	Alias    Ref // the shorter stack that this recursive one folds into
	Symbol   Ref // the compiled function that holds Site
	Chain    uint32
	Novel    uint32 // 1 if no ancestor has the same Chain
}

// Cell is what the entry probe counts down. The calls so far, modulo 2³², are
// Issued-Countdown. A refill replaces both halves with one store, so the count
// is right whenever the process stops.
type Cell struct {
	Countdown int32
	Issued    uint32
}

// LapBits is the size of a lap, the unit in which a Function keeps the high part of its count.
const LapBits = 20

// Processor is what one of the scheduler's Ps owns.
type Processor struct {
	Next       Ref
	Cells      Ref
	CellCount  uint32
	Timings    Ref    // the head of a list
	ProbeTicks uint64 // slow-path time that was measured outside any timed call
	_          [5]uint64
}

// Function is a probed function that has been called. Its count is the sum of
// its Cell on each Processor.
type Function struct {
	Next Ref
	// Symbol is the function whose calls these are. For a wrapper, that is the one inlined into it.
	Symbol Ref
	File   Ref
	Cell   uint32 // an index into each Processor's Cells
	Laps   uint64 // whole laps of its cells' Issued, which may lag by one for each
	Flags  uint32
	// BlockMap is a Text, as package blockmap encodes it. The counters are the 64-bit words after the Cell.
	BlockMap Ref

	// The writer's own: how long its calls seem to take.
	Calls, Nanoseconds uint64
}

// Function.Flags.
const (
	FunctionMain  = 1 << iota // of the main module
	FunctionTimed             // in the timed set now
	FunctionNamed             // in it now because a user named it
	FunctionAsked             // named by a user at any time
	FunctionBrief             // its calls have proved so short that only the slow ones are Events
)

// Stop counts the calls of a function that got only so far: the instructions that start
// below Offset ran. A recovered call that goes on from there counts as -1.
type Stop struct {
	Link     Link
	Next     Ref
	BlockMap Ref // the same as its Function's
	Offset   uint32
	_        uint32
	Calls    int64
}

// A latency histogram has one Octave for each power of two of ticks, split evenly.
const (
	Octaves       = 48
	OctaveBuckets = 16
)

// Octave counts the calls in each of its buckets. Octave 0 has the times below
// OctaveBuckets ticks; octave n starts at OctaveBuckets<<(n-1).
type Octave [OctaveBuckets]uint64

// Timing holds the times of one Function's calls that returned on one Processor.
type Timing struct {
	Next     Ref
	Function Ref
	MaxTicks uint64
	Slowest  Ref

	// The writer's own.
	UnreviewedCalls uint32
	UnreviewedTicks uint64
	SlowTicks       uint64 // a call must take longer to enter Slowest

	Octaves [Octaves]Ref
}

// Call sums the calls of one Function in one context on one Processor.
type Call struct {
	Link      Link
	Next      Ref
	Caller    Ref // a Node, down to the call site
	Function  Ref
	Labels    Ref
	Processor Ref
	Timing    Ref

	// Of the calls that began here and were timed or drawn. Each has the weight of
	// the calls since the one before it.
	Weight   uint64
	Variance uint64 // the sum of w(w-1) over the weights

	// Of the timed calls that returned here.
	Timed    uint64
	Self     uint64 // running, outside timed callees
	Probes   uint64 // the part of Self that slow paths measured as theirs
	Children uint64 // timed calls made directly from Self

	Recursive  uint32 // 1 if Caller has the function too
	LastBucket Ref    // the writer's own: where in its Timing the last call went
}

// Wait is a reason for a goroutine not to be running its own code.
type Wait uint16

// The kinds of Wait. A Breakdown has only the first WaitClasses, with the rest in WaitOther.
const (
	WaitRunnable Wait = iota
	WaitOther
	WaitSyscall
	WaitGC
	WaitLock
	WaitSend
	WaitReceive
	WaitSelect
	WaitSleep
	WaitNetwork
	WaitKinds

	WaitClasses = WaitLock
	// NoWait is the Wait of a sample of the program's own code.
	NoWait Wait = 1<<16 - 1
)

// State is what a goroutine has been doing since its Mark: one of these, or a Wait.
type State uint32

// The states that are no Wait.
const (
	StateRunning   State = 64 + iota
	StateGCWork          // running, for the collector
	StateIdle            // one of the runtime's own, with nothing to do
	StateUntracked       // dead, or not followed in this mode
)

// Goroutine belongs to one of the runtime's reusable g structures.
type Goroutine struct {
	Next   Ref
	Top    Ref // the innermost open Activation
	Bottom Ref // the outermost Activation, open or spare
	State  State
	Mark   uint64 // tick at which State began, or running time was last booked
	Self   uint64 // running outside any timed call
	Labels Ref
	Stale  uint32 // Labels must be looked up again

	// The writer's own, for choosing its clock. Coarse is 0 on the real one.
	Coarse, Switches uint32

	// Of the wait under way.
	Woken  uint64 // tick since which it has been runnable, or 0
	Booked uint64 // tick up to which Samples have it, or 0 if there is none
	SeenAt uint64 // Seen holds if this equals Booked
	Seen   Ref    // its Sample

	// Sighting is 0 if a looker found it ended, or one of the runtime's own.
	Sighting Ref

	ID   uint64
	Born uint64 // the tick at which it was first followed

	// The writer's own.
	CountedSince uint64
	Patience     uint32
	// Who ended the wait under way: a SampleWaker, the low half of an ID, and for a lock a record of its holders.
	Waker   Ref
	WakerID uint32
	Holders Ref

	SightedID uint64 // the ID of the goroutine that Sighting is of
}

// Activation is a timed call under way.
type Activation struct {
	Parent    Ref
	Child     Ref // kept for reuse after it returns
	Call      Ref
	Caller    Ref
	Height    uint32 // of the entry SP below the stack's top, which survives a move
	Depth     uint32
	Start     uint64
	Self      uint64
	Probes    uint64
	Children  uint32
	Eventful  uint32 // Breakdown is not all zero
	Breakdown Breakdown
}

// Breakdown says where one call's time went.
type Breakdown struct {
	Waits       [WaitClasses]uint64
	Callees     [3]Callee
	LongestWait Ref    // a SampleWait or SampleWoken; before version 3, a Node
	LongestSpan uint32 // that wait's length, in SpanUnits
}

// Callee is the time spent in timed calls of one function.
type Callee struct {
	Symbol Ref
	Span   uint32 // in SpanUnits
}

// SpanUnit is the number of ticks in one step of a span.
const SpanUnit = 1024

// Slowest keeps a Timing's longest calls.
type Slowest struct {
	Ever   [3]SlowCall
	Recent [3]SlowCall // those that ended after Header.WindowStart
}

// SlowCall is one call.
type SlowCall struct {
	Wall      uint64
	Start     uint64
	Goroutine uint64
	Caller    Ref
	Labels    Ref
	// Check is the SlowCallCheck. Before version 3 it is 1 for a call that was
	// not timed, of which only one wait is known.
	Check     uint64
	Breakdown Breakdown
}

// LongestWaits keeps a Sample's longest waits.
type LongestWaits struct {
	Ever   LongWait
	Recent LongWait // of those that ended after Header.WindowStart
}

// LongWait is one wait.
type LongWait struct {
	Wall, Start, Goroutine uint64
	Check                  uint64 // the LongWaitCheck
}

// SampleKind says what a Sample saw.
type SampleKind uint16

// The kinds of Sample. Unless one says otherwise, its Amount is CPU in ns.
const (
	SampleCode          SampleKind = iota // a goroutine in the program's code
	SampleFastProbe                       // a goroutine in inline probe instructions
	SampleSlowProbe                       // a goroutine in a slow path that did not measure itself
	SampleScheduler                       // a thread between goroutines
	SampleSyscall                         // a goroutine in a long system call or C call
	SampleAllocation                      // Size bytes; Amount sums the sampling rate in force
	SampleHook                            // a goroutine in latecc's part of the scheduler or the allocator
	SampleShortSyscall                    // a goroutine in a call that proved short
	SampleWait                            // a goroutine that waited; Amount is in ticks
	SampleShortWait                       // the same for a short system call or C call
	SampleSchedulerHook                   // a thread between goroutines, in latecc's part of the scheduler
	SampleClockStep                       // running time that a coarse clock measured; it tells only the Variance of that
	SampleCThreads                        // all threads that C started, outside their callbacks, by the kernel's clocks
	SampleCCode                           // such a thread, at the signed offset Size from runtime.text, or 0 for code far from it
	SampleWaker                           // a place at which waits were ended; it has no sums, and no stack for a timer
	SampleWoken                           // the part of a SampleWait, whose place it has, that its Waker ended
	SampleKinds
)

// Sample sums equal observations. Their stack is Caller, then Stack, whose
// outermost frame is in Function, the innermost timed call. Outside any timed
// call, Stack is the whole of it.
//
// An observation that was drawn with probability p adds its value over p to
// Amount, and an estimate of what that adds to the variance of Amount.
type Sample struct {
	Link     Link
	Count    uint64
	Amount   float64
	Variance float64
	// Extra is, for a wait, the number that the observations stand for. For CPU it
	// is the ns that the kernel kept the thread off the CPU.
	Extra float64

	Next     Ref
	Kind     SampleKind
	Wait     Wait
	Caller   Ref
	Function Ref // a Symbol
	Stack    Ref
	Labels   Ref
	Longest  Ref // LongestWaits
	Waker    Ref // a SampleWaker
	Size     uint64
	InUse    Ref // of allocations
	_        uint32
}

// MaxLabelSets bounds the distinct pprof label sets in a recording. A label set
// is a Text of keys and values, each a 16-bit length and at most MaxLabelBytes.
const (
	MaxLabelSets  = 4096
	MaxLabelBytes = 256
)
