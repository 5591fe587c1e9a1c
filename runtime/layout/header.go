// Package layout declares the recording's format, once, for writer and reader.
//
// The reader imports it. For the writer, the wrapper compiles its files into
// package runtime with "latecc" put before each top-level name, so it may
// import nothing.
//
// A recording is a Header followed by little-endian records that point to each other
// with Refs. A record is linked into a list only once it is whole, and never moves.
// Counters and names stay for good. All else lies in Pages, which are used again: the
// log of events, and the segments that package fold makes of it.
//
// Times are in ticks of the clock that the header's stamps calibrate. Spare fields
// are zero, and a reader skips events and records of segments that it does not know. So
// a feature for which nothing means "not recorded" needs no new Version.
package layout

const (
	// Magic is "\x7fLATECC\n". It is written last, when the header is whole.
	Magic = 0x0a43434554414c7f
	// Version changes whenever a reader would misread the files made before.
	Version = 4
	// OldestVersion is the first that was released.
	OldestVersion = 1
	// RefUnit is the number of bytes in one step of a Ref.
	RefUnit = 8
)

// The watcher wakes at least once in so many ns: BusyBeat, unless it has found every P idle.
const BusyBeat, IdleBeat = 100_000_000, 250_000_000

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

// Preamble starts a recording of any version.
type Preamble struct {
	Magic   uint64
	Version uint32
	Mode    Mode   // as the process started
	Used    uint64 // bytes handed out to records
	Limit   uint64 // bytes that the file may grow to

	// A reader may write these two.
	RaiseUntil  uint64 // tick until which a process in count mode runs in auto mode
	WindowStart uint64 // a new value begins a period, with the detail of a new process

	Start      Stamp
	Beats      [2]Stamp // the newer is Beats[BeatCount%2]
	End        Stamp    // valid when Ending is set
	BeatCount  uint32
	Ending     Ending
	ActiveMode Mode   // Mode, unless a reader has raised or lowered it
	Clock      uint32 // ClockCounter or ClockMonotonic
	StartUnix  int64  // nanoseconds since 1970, at Start

	Lineage [8]ProcessID // this process, then its ancestors
	CPUs    uint32

	// Texts. Arguments are separated by NUL.
	Executable, Arguments, Directory, BuildID, GoVersion, BuildInfo, Arch Ref
}

// Header starts the file.
type Header struct {
	Preamble

	// A reader may write these three. A new LookAsked has the next beat take up every request,
	// look at all goroutines and save the period. A new CollectAsked has the process collect garbage.
	LookAsked, CollectAsked uint64
	LowerUntil              uint64 // tick until which the process only counts
	// Each of those is copied here. With many goroutines, LookDone can follow LookBegun by seconds.
	LookBegun, LookDone, CollectDone uint64

	// The heads of lists, linked by each record's Next.
	Processors, Functions, Symbols, Sites, Pages, Benchmarks Ref

	Requests Ref
	Names    Ref // a Text: LATECC_TIME
	Own      Ref // a Text: the user's own code, as OwnCode reads it
	// Of a -blocks build, in which Uncounted is never 0.
	Uncounted Ref // a Text: a line for each function that also runs without block counters
	GoRoot    Ref // a Text: what $GOROOT stands for in a block map

	Faults      Faults
	GrowthError uint64 // errno of the first failure to grow the file
	// ClockSlip is the ticks that the clock has gained on the kernel's in jumps.
	ClockSlip   int64
	Costs       Costs
	Heap        Heap // valid when Ending is set
	Counters    [16]uint64
	Collections Collections

	// Ring is the bytes of log that a timeline may use. The log lacks events that ended up to
	// the tick Forgotten, and has held ForgottenEvents more.
	Ring, Forgotten, ForgottenEvents uint64

	// A reader sets these in a copy that is to show only some periods: so many, from the first on.
	FirstPeriod, Periods uint64

	// Rate is LATECC_RATE, or 0.
	Rate uint64

	// A reader may write these two. LeaksAsked is a CollectAsked whose collection is to find leaked goroutines.
	LeaksAsked uint64
	// Pushed says, for a few receivers, how far a reader has sent them the periods.
	Pushed [3]Pushed

	_ [6]uint64
}

// Pushed has a hash of a receiver's address, and the first period that it lacks.
type Pushed struct{ Receiver, Next uint64 }

// Counter is an index into Header.Counters.
type Counter uint32

// What the recording could not keep, and what the process's cgroup counts of its CPU quota.
const (
	LostEvents     Counter = iota // found no room in the log
	LostCalls                     // should have been timed
	LostProcessors                // Ps whose counts are not in the file
	LostPeriods                   // could not be saved
	LostBenchmarks                // results
	LoweredTicks                  // in which a reader had the process only count
	QuotaPeriods
	ThrottledPeriods
	Counters
)

// Faults is a set of what the system did to the recording.
type Faults uint32

// The members of Faults.
const (
	FaultDetached   Faults = 1 << iota // the file system refused a write, which ended the recording
	FaultClockJump                     // the clock jumped, as in a suspend
	FaultCoarseCPU                     // the CPU clocks advance in steps of a millisecond or more
	FaultNoTimer                       // a thread could get no timer, and has no samples
	FaultBlocksLost                    // there was no room for a block map or a stop
	FaultNoRing                        // there was no room for a timeline
	FaultHeapLost                      // there was no room to follow a sampled object

	// A reader sets these in its copy of a running process's recording, which would otherwise look killed.
	CopiedAlive Faults = 1 << 31
	// CopiedAtLook says that the process had just saved its period, so the log adds nothing.
	CopiedAtLook Faults = 1 << 30
	// CopiedRaised says that a process in count mode ran in auto mode throughout the periods that the copy shows.
	CopiedRaised Faults = 1 << 29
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

// Collections says how far the collector has got.
type Collections struct {
	// Swept is the last whose garbage has all been freed, and Rate is runtime.MemProfileRate.
	Swept, Rate uint64
	// Last has when collection n ended its marking, and the bytes that it found, at n%4.
	Last [4]struct{ Tick, Marked uint64 }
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
	WatcherCPU int64 // the part of CPU spent by latecc's own thread, and on its work
}

// ProcessID names a process beyond the reuse of its PID.
type ProcessID struct {
	PID     uint64
	Started uint64 // the kernel's start time, in jiffies since boot
}

// Costs is what measuring costs, as calibrated in the recorded process, in ticks times CostScale.
type Costs struct {
	Unprobed    uint64 // a call of a tiny function without probes
	Counted     uint64 // what probes add to a call that is only counted
	TimedInside uint64 // the part of a timed call's probes between its two clock reads
	TimedAround uint64 // the rest, which falls to the enclosing timed call
	Signal      uint64 // delivering a sample, without the handler

	SetUp int64 // ns of CPU for opening the recording and calibrating
}

// CostScale gives Costs a fraction of a tick.
const CostScale = 256

// Mix adds a word to a hash. It is nosplit for the scheduler's hooks.
//
//go:nosplit
func Mix(hash, word uint64) uint64 {
	hash = (hash ^ word) * 0x9e3779b97f4a7c15
	return hash ^ hash>>32
}
