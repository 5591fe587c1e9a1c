// Package layout declares the recording's format, once, for writer and reader.
//
// The reader imports it. For the writer, the wrapper compiles this file into
// package runtime with "latecc" put before each top-level name, so it may
// import nothing.
//
// A recording is a Header followed by little-endian records that point to each
// other with Refs. Records are never moved or freed. A record is linked into a
// list or tree only once it is whole, so a reader can follow any Ref at any
// time. Times are in ticks of the clock that the header's stamps calibrate.
package layout

const (
	// Magic is "\x7fLATECC\n". It is written last, when the header is whole.
	Magic = 0x0a43434554414c7f
	// Version changes whenever an old reader would misread a new file.
	Version = 2
	// OldestVersion is the first that still reads as this one. Version 2 adds SampleHook.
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

// Header starts the file.
type Header struct {
	Magic   uint64
	Version uint32
	Mode    Mode   // as the process started
	Used    uint64 // bytes handed out to records
	Limit   uint64 // bytes that the file may grow to

	// The two words that a reader may write.
	RaiseUntil  uint64 // tick until which a process in count mode runs in auto mode
	WindowStart uint64 // tick from which Slowest.Recent is kept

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
	Processors, Tallies, Calls, Samples, Goroutines, Symbols Ref

	Costs  Costs
	Losses Losses
	Heap   Heap // valid when Ending is set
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
	Switch      uint64 // following a goroutine off its thread and back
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
	Samples     uint64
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
	Tally     Ref // any one of its tallies, if it is probed and was called
	_         uint32
}

// Symbol.Flags.
const (
	SymbolWrapper = 1 << iota // made by the compiler, and hidden in tracebacks
	SymbolInlined             // inlined into a function that ran
	SymbolSolid               // probed, with no calls and nothing inlined into it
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

// Processor is what one of the scheduler's Ps owns.
type Processor struct {
	Next       Ref
	Cells      Ref
	CellCount  uint32
	_          uint32
	ProbeTicks uint64 // slow-path time that was measured, and is in no Self
	Switches   uint64
}

// A latency histogram has one Octave for each power of two of ticks, split evenly.
const (
	Octaves       = 48
	OctaveBuckets = 16
)

// Octave holds the calls that each of its buckets stands for. Octave 0 has the
// times below OctaveBuckets ticks; octave n starts at OctaveBuckets<<(n-1).
type Octave [OctaveBuckets]uint64

// Tally is one probed function on one Processor, which alone writes it.
type Tally struct {
	Next      Ref
	Processor Ref
	Site      Ref
	Symbol    Ref
	Cell      Ref
	Slowest   Ref
	Count     uint64 // calls as of the last refill; the Cell has the rest
	MaxTicks  uint64

	// The writer's own.
	SlowTicks  uint64 // a call must take longer to enter Slowest
	MeanTicks  uint64
	MeanGap    uint64
	LastRefill uint64

	Octaves [Octaves]Ref
}

// Wait is a reason for a goroutine not to be running its own code.
type Wait uint32

// The kinds of Wait index every Waits array.
const (
	WaitRunnable Wait = iota
	WaitBlocked
	WaitSyscall
	WaitGC
	WaitKinds
)

// Call sums the finished timed calls of one Tally in one context. A timed call
// has the weight of the calls since the one before it.
type Call struct {
	Link     Link
	Next     Ref
	Caller   Ref // a Node, down to the call site
	Tally    Ref
	Labels   Ref
	Timed    uint64
	Weight   uint64
	Self     uint64 // running, outside timed callees; not weighted
	Idle     uint64 // waiting, outside timed callees; not weighted
	Children uint64 // timed calls made directly from Self
	Wall     uint64 // weighted
	Waits    [WaitKinds]uint64
}

// State is what a goroutine has been doing since its Mark: one of these, or a Wait.
type State uint32

// The states that are no Wait.
const (
	StateRunning   = State(WaitKinds) + iota
	StateGCWork    // running, for the collector
	StateUntracked // dead, or not followed in this mode
)

// Goroutine belongs to one of the runtime's reusable g structures.
type Goroutine struct {
	Next       Ref
	Top        Ref // the innermost open Activation
	Bottom     Ref // the outermost Activation, open or spare
	State      State
	Mark       uint64 // tick up to which its time is accounted for
	Self       uint64 // running outside any timed call
	ID         uint64
	SyscallCPU uint64 // ns of CPU seen so far in the system call under way
	Labels     Ref
	Stale      uint32 // Labels must be looked up again
}

// Activation is a timed call under way.
type Activation struct {
	Parent   Ref
	Child    Ref // kept for reuse after it returns
	Call     Ref
	Caller   Ref
	Height   uint32 // of the entry SP below the stack's top, which survives a move
	Weight   uint32
	Start    uint64
	Self     uint64
	Idle     uint64
	Children uint32
	Eventful uint32 // Idle and Story are not all zero
	Story    Story
}

// Story says where one call's time went.
type Story struct {
	Waits       [WaitKinds]uint64
	Callees     [3]Callee
	LongestWait Ref    // a Node: the whole stack during the longest wait
	LongestSpan uint32 // that wait's length, in SpanUnits
}

// Callee is the time spent in timed calls of one function.
type Callee struct {
	Symbol Ref
	Span   uint32 // in SpanUnits
}

// SpanUnit is the number of ticks in one step of a span.
const SpanUnit = 1024

// Slowest keeps a Tally's longest calls.
type Slowest struct {
	Ever   [3]SlowCall
	Recent [3]SlowCall // those that ended after Header.WindowStart
}

// SlowCall is one call. Wall is zero while it is empty or being replaced.
type SlowCall struct {
	Wall      uint64
	Start     uint64
	Goroutine uint64
	Caller    Ref
	Labels    Ref
	OnlyWait  uint64 // 1 if the call was not timed, and all that is known is one wait in it
	Story     Story
}

// SampleKind says what a Sample saw.
type SampleKind uint32

// The kinds of Sample.
const (
	SampleCode       SampleKind = iota // a goroutine in the program's code
	SampleFastProbe                    // a goroutine in inline probe instructions
	SampleSlowProbe                    // a goroutine in a slow path, outside ProbeTicks
	SampleScheduler                    // a thread between goroutines
	SampleSyscall                      // CPU in a system call or C; Amount is in ns
	SampleAllocation                   // Size bytes; Amount sums the sampling rate in force
	SampleHook                         // a thread in latecc's part of the scheduler or the allocator
	SampleKinds
)

// Sample counts equal observations. Their stack is Caller, then Stack, whose
// outermost frame is in Function, the innermost timed call. Outside any timed
// call, Stack is the whole of it.
type Sample struct {
	Link     Link
	Next     Ref
	Kind     SampleKind
	Caller   Ref
	Function Ref // a Symbol
	Stack    Ref
	Labels   Ref
	Size     uint64
	Count    uint64
	Amount   uint64 // for the first three kinds, ns that the kernel kept the thread off the CPU
}

// MaxLabelSets bounds the distinct pprof label sets in a recording. A label set
// is a Text of keys and values, each a 16-bit length and at most MaxLabelBytes.
const (
	MaxLabelSets  = 4096
	MaxLabelBytes = 256
)
