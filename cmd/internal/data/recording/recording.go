// Package recording is what one process recorded, whatever the version of its file. Its folders
// decode those, and package profile says what the numbers mean.
package recording

import (
	"cmp"
	"fmt"
	"path"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"latecc/runtime/layout"
)

// A Recording is one process, as far as it had got when it was read. Times are
// in nanoseconds.
type Recording struct {
	Process
	// Wall is from start-up to the last sign of life.
	Wall float64
	// CPU is what the kernel had charged at the last stamp, WatcherCPU included, and what threads' clocks show after it.
	CPU, WatcherCPU float64
	// UnstampedCPU is the most that CPU lacks, from between the last reading of a clock and the process's death.
	UnstampedCPU float64
	// Timed says that the process was timing calls and taking samples.
	Timed bool
	// WaitsHaveStacks is false before format 3, which knew only the timed call that a wait was in.
	WaitsHaveStacks bool
	// WaitsForCores is false before format 4, in whose slow calls and timelines time without a core is running.
	WaitsForCores bool
	// HasPeriods is false before format 4, which also kept no latencies by labels.
	HasPeriods bool
	// Part says that this is only some of the run's periods. History has them if it was asked for.
	Part    bool
	History []Period
	// Bounds say which calls are kept. They are there if a request was asked for.
	Bounds []Bound
	// Quota is what the process's cgroup counted meanwhile.
	Quota Quota
	// Names are the functions that a user asked to have timed, as in LATECC_TIME.
	Names string
	// OwnRules say which code is the user's own; see layout.OwnCode.
	OwnRules string
	// WideKeys are those of labels that had too many values to sum by. They stay on slow calls.
	WideKeys []string

	Costs  Costs
	Losses Losses
	Faults layout.Faults
	// Heap is zero unless the process has ended with notice.
	Heap layout.Heap
	// Resources are those at the end. Earlier are those at a window's start, and otherwise nil.
	Resources
	Earlier *Resources
	// Baseline is nil in a window, and of a short run.
	Baseline *Baseline
	// NamelessCalls were counted for functions that there was no room to name.
	NamelessCalls uint64
	// Damage is the first fault found in a file that could be read only in part.
	Damage string

	// Benchmarks are the results that the process had, and LostBenchmarks those it had no room for.
	Benchmarks     []*Benchmark
	LostBenchmarks uint64
	// TimedPart says that this is only the timed part of its one Benchmark.
	TimedPart bool

	// Rate is LATECC_RATE, or 0.
	Rate float64
	// Code has the probed functions that ran, in order of address. It is empty before format 4.
	Code []Code

	Symbols []*Symbol
	Tallies []Tally
	Calls   []Call
	Samples []Sample
	// InSpans are single CPU samples, which Samples has too, with all of their labels. They are there if they were asked for.
	InSpans []Sample
	// Wakes are the parts of the waits in Samples that each Waker ended.
	Wakes []Sample
	// Timeline is nil if the process had no flight recorder. Excerpts surround its slowest calls.
	Timeline *Timeline
	Excerpts []*Timeline
	Places   []Place
	// CountsBlocks says that the program was built with -blocks. Uncounted names the
	// functions that then also run without counters, inlined or not.
	CountsBlocks bool
	Blocks       []Blocks
	Uncounted    []string
	// Outside is the time that goroutines ran outside any timed call, and
	// OutsideProbes the part of it that slow paths measured as theirs.
	Outside, OutsideProbes float64
}

// Process is the part of a recording that its header gives.
type Process struct {
	Path                           string // of the recording
	Replica                        string // the host and port that it came from, if any
	Executable, Directory, BuildID string
	Arguments                      []string
	GoVersion, Arch                string
	BuildInfo                      string // as debug.ParseBuildInfo reads it
	Lineage                        []layout.ProcessID
	// Seen is its last sign of life.
	Started, Seen time.Time
	// Uptime is the machine's monotonic clock at its start. Started is read apart, and can be a time slice late.
	Uptime time.Duration
	CPUs   int
	Mode   layout.Mode
	Ending layout.Ending
	Alive  bool
	// Cut says that the file is a snapshot of only some periods.
	Cut            bool
	MonotonicClock bool
	Limit          uint64
}

// PID is the process's ID in its own namespace.
func (p *Process) PID() uint64 { return p.Lineage[0].PID }

// Program names what ran, whatever its binary was called.
func (p *Process) Program() string {
	if info, err := debug.ParseBuildInfo(p.BuildInfo); err == nil && info.Path != "" {
		return info.Path
	}
	return path.Base(p.Executable)
}

// Identity is the same for every copy of a process's recording, and for no other.
func (p *Process) Identity() string { return fmt.Sprint(p.Lineage[0], p.Started.UnixNano()) }

// Name tells a process from the others of a profile.
func (p *Process) Name() string { return cmp.Or(p.Replica, fmt.Sprint(p.PID())) }

// Quota is a cgroup's count of the periods of its CPU quota, and of those in which it was throttled.
type Quota struct{ Periods, Throttled uint64 }

// Losses counts what the recording could not keep.
type Losses struct {
	Folded      uint64 // calls and samples that kept only their innermost caller
	Calls       uint64 // calls that should have been timed
	Samples     uint64 // of CPU, waits and allocations
	LabelSets   uint64 // uses of labels that count as none
	Processors  uint64 // Ps whose counts are not in the file
	GrowthError uint64 // errno of the first failure to grow the file
	Events      uint64 // of any kind, that found the log full
	Periods     uint64 // that could not be saved
	// Lowered is the time in which a reader had the process only count.
	Lowered float64
}

// Costs is what measuring cost the process.
type Costs struct {
	// Per event; see layout.Costs.
	Unprobed, Counted, TimedInside, TimedAround, Signal float64
	// In all.
	SetUp, Handlers float64
	Signals         uint64
}

// A Symbol is a function, or one instance of a generic one.
type Symbol struct {
	ID   uint64
	Name string
	// LinkName is set for a closure that inlining has copied. Name is then its original's.
	LinkName                   string
	StartLine                  int
	Wrapper, Inlined, PureLeaf bool
	// Probed says that it was called through probes of its own.
	Probed bool
}

// Code is where a compiled function lies. End includes the padding after it.
type Code struct {
	// Symbol is the function whose calls it counts. Name is the linker's, which differs for a wrapper.
	Symbol     *Symbol
	Name       string
	Entry, End layout.PC
}

// A Frame is a line of a function.
type Frame struct {
	Symbol *Symbol
	File   string
	Line   int
}

// A Stack is its Caller and one more place in a compiled function. The empty
// stack is nil.
type Stack struct {
	ID uint64
	// Index numbers a recording's stacks from 1, for tables by stack. It is 0 in one that the file does not hold.
	Index uint32
	// PC is the innermost place's instruction, or 0 before format 4.
	PC     layout.PC
	Caller *Stack
	// Frames are innermost first; all but the last were inlined. There are none
	// where frames were left out.
	Frames []Frame
}

// Compiled returns the function whose call the innermost place is part of, or nil.
// That is the outermost frame's, unless a wrapper has the probes of another.
func (s *Stack) Compiled() *Symbol {
	for i, frame := range slices.Backward(s.Frames) {
		if !frame.Symbol.Wrapper || i == len(s.Frames)-1 && !frame.Symbol.Probed {
			return frame.Symbol
		}
	}
	return nil
}

// Waits is indexed by the class of a layout.Wait.
type Waits [layout.WaitClasses]float64

// Add adds other, times factor.
func (w *Waits) Add(other Waits, factor float64) {
	for class := range w {
		w[class] += other[class] * factor
	}
}

// A Tally is one probed symbol, over all Ps.
type Tally struct {
	Symbol *Symbol
	File   string
	Count  uint64
	// Open calls have not returned. They are known from timed calls and parked stacks.
	Open uint64
	// OpenBefore were open as a window began, and are not in Count.
	OpenBefore uint64
	// Asked says that a user named it for timing.
	Asked   bool
	Max     float64
	Latency []Bucket // in ascending order
	// ByLabels parts the Latency. It is empty if no call had labels.
	ByLabels []Histogram
	Slowest  []SlowCall
}

// CallTimes are what is known of a slow call without its stacks, which a profile names anew.
type CallTimes struct {
	Start, Wall float64 // Start counts from the process's start
	Goroutine   uint64
	Waits       Waits
	// OnlyWait says that the call was not timed: Start and Wall are those of one wait in it.
	OnlyWait bool
	// LongestWait is its longest single wait of a millisecond or more, if there was one.
	// WaitedFor is that wait's kind, or layout.NoWait before format 3.
	LongestWait float64
	WaitedFor   layout.Wait
}

// A SlowCall is one of a function's longest timed calls.
type SlowCall struct {
	CallTimes
	Caller   *Stack
	Labels   *LabelSet
	Callees  []Callee
	WaitedAt Location
	Waker    *Location // nil if it is not known
}

// A Callee is the time that one call spent in timed calls of one function.
type Callee struct {
	Symbol *Symbol
	Wall   float64
}

// A Call sums the timed and drawn calls of one symbol in one context, open ones as
// far as they have got. See layout.RowCall. Probes is the part of Self that slow paths measured as theirs.
type Call struct {
	Caller                  *Stack
	Symbol                  *Symbol
	Labels                  *LabelSet
	Timed, Weight, Children uint64
	Variance, Self, Probes  float64
}

// A Location is a whole stack: Caller, then Stack, whose outermost frame is in
// Function, the innermost timed call. Without a Function, Stack is all of it.
type Location struct {
	Caller   *Stack
	Function *Symbol
	Stack    *Stack
}

// A Sample sums equal observations. See layout.SampleKind.
type Sample struct {
	// ID is 0 for one that the reader made, as for a wait whose stack nobody had looked at.
	ID   uint64
	Kind layout.SampleKind
	Wait layout.Wait
	Location
	Labels      *LabelSet
	Size, Count uint64
	// Amount is in ns, except for allocations.
	Amount, Variance float64
	// OffCPU is the time that the kernel kept a running thread off the CPU.
	OffCPU float64
	// Ended and Open are the number of waits. The first is an estimate.
	Ended, EndedVariance, Open float64
	// OpenTime is the part of Amount that the open ones have.
	OpenTime float64
	Longest  []LongWait
	// Waker is set in Wakes. It is the zero Location for a timer.
	Waker *Location
}

// IsWait reports whether the sample is of waiting, and not of CPU or allocations.
func (s *Sample) IsWait() bool {
	return s.Kind == layout.SampleWait || s.Kind == layout.SampleShortWait
}

// A LongWait is one of a Sample's longest waits.
type LongWait struct {
	Start, Wall float64 // Start counts from the process's start
	Goroutine   uint64
}

// Command is the start of the command line, without the program's folder.
func (p *Process) Command() string {
	command := strings.Join(append([]string{path.Base(p.Arguments[0])}, p.Arguments[1:]...), " ")
	if runes := []rune(command); len(runes) > 60 {
		return string(runes[:59]) + "…"
	}
	return command
}
