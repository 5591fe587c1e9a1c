package layout

// Text is followed by Length bytes.
type Text struct{ Length uint32 }

// PC is an instruction: 1 plus its offset in the program's code, after which comes that of
// any modules that were added. In a stack it lies within the call, not after it.
type PC uint32

const (
	// Gap stands for frames that were left out.
	Gap PC = 0
	// NoPC fills an event up to a multiple of 8 bytes.
	NoPC PC = 1<<32 - 1
	// Unstarted is where a goroutine waits for its first run. Its caller is the entry of the goroutine's
	// function, and beyond that may be the user's call that had a library start it.
	Unstarted = NoPC - 1
)

// Symbol is a function, compiled or inlined. Those with one Key are the same.
type Symbol struct {
	Key       uint64
	Next      Ref
	Name      Ref
	StartLine int32
	Flags     uint32
	// LinkName is set for a closure that inlining has copied. Name is then its original's.
	LinkName Ref
	// File is set for a function that was called through probes.
	File Ref
}

// Symbol.Flags.
const (
	SymbolWrapper  = 1 << iota // made by the compiler, and hidden in tracebacks
	SymbolInlined              // inlined into a function that ran
	SymbolPureLeaf             // probed, with no calls and nothing inlined into it
	SymbolProbed               // called through probes of its own
)

// Site names a PC. It is followed by Depth Frames, innermost first; all but the last were inlined.
type Site struct {
	Next  Ref
	PC    PC
	Depth uint32
}

// Frame is a line of a function.
type Frame struct {
	Symbol Ref
	File   Ref
	Line   int32
}

// ChainOf hashes the functions of a site's frames.
func ChainOf(frames []Frame) uint32 {
	var chain uint64
	for _, frame := range frames {
		chain = Mix(chain, uint64(frame.Symbol))
	}
	return uint32(chain) | 1
}

// Cell is what the entry probe counts down. The calls so far, modulo 2³², are
// Issued-Countdown. A refill replaces both halves with one store, so the count
// is right whenever the process stops.
type Cell struct {
	Countdown int32
	Issued    uint32
}

// Calls returns the cell's count, modulo 2³².
//
//go:nosplit
func (c Cell) Calls() uint32 { return c.Issued - uint32(c.Countdown) }

// Processor is followed, in the next cache line, by the Cells of one of the scheduler's Ps.
type Processor struct {
	Next      Ref
	Cells     Ref
	CellCount uint32
}

// Function is a probed function that has been called. Its count is the sum of its Cell on
// each Processor. Elsewhere a function is known by its number, which is that of its Cell plus 1.
type Function struct {
	Next Ref
	// Symbol is the function whose calls these are. For a wrapper, that is the one inlined into it.
	Symbol     Ref
	Cell       uint32
	Entry, End PC
	Flags      uint32
	// BlockMap is a Text, as package blockmap encodes it. The Counters are the 64-bit words after the Cell.
	BlockMap Ref
	Counters uint32
	// Heavy sums the calls that came thousands at a time. It tells how often the cells have wrapped around.
	Heavy uint64
}

// CountNear returns the count that has some low bits, and is nearest to an estimate.
func CountNear(about uint64, low uint32) uint64 {
	return uint64(max(int64(about)+int64(int32(low-uint32(about))), 0))
}

// Function.Flags.
const (
	FunctionOwn   = 1 << iota // the user's own code
	FunctionNamed             // timed now because a user named it
	FunctionAsked             // named by a user at any time
)

// PageSize is that of a Page with what follows it.
const PageSize = 4096

// Page is followed by events, or by a part of a segment. Pages stay in their list as they change use.
type Page struct {
	Next Ref
	Kind PageKind // written last, and cleared first
	// Serial numbers the pages of the log, and the segments, each in order.
	Serial uint64

	// Of the log: the tick at which the last folded event ended. Of a segment: the hash of all of it.
	Check uint64
	// Of a segment: which page of it this is, and its length in bytes. Of the log: Index
	// is the writer's own, and Length counts the folded events.
	Index, Length uint32
}

// PageKind says what a Page holds.
type PageKind uint32

// The kinds of Page.
const (
	PageFree PageKind = iota
	PageLog
	PageSegment
)

// PageHeaderSize is the offset at which a page's content starts.
const PageHeaderSize = 32

// Benchmark is one result of a Go benchmark: its last round, as far as its timer was on.
type Benchmark struct {
	Next          Ref
	Name, Package Ref // Texts
	Procs         uint32
	Operations    uint64
	// Part is the number of the segments that have its sums.
	Part uint64
	// First and Last are the ticks at which the timer first started and last stopped.
	First, Last uint64
	// Package testing measured these two.
	Nanoseconds     int64
	Heap            Heap
	CPU, WatcherCPU int64 // as in a Stamp
	_               [2]uint64
}
