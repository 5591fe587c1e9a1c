// Package profile joins a recording's counts, timed calls, samples and waits into
// one table whose parts add up. Every view and export is a sum over it.
//
// Times are in nanoseconds.
package profile

import (
	"iter"
	"slices"
	"strings"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A Profile is one or more processes, merged by function name.
type Profile struct {
	Options
	Processes []recording.Process
	// Wall is the time during which any of the processes ran.
	Wall float64
	// CPU is what the kernel charged: the entries' CPU plus the overhead.
	CPU      float64
	Overhead Overhead
	Excess   Excess
	// OffCPU is time that threads spent ready to run while the kernel ran others.
	OffCPU float64
	// Timed is false when calls were only counted, so that all times are unknown.
	Timed   bool
	Samples uint64
	// WaitsHaveStacks is false if a recording is from before format 3. Only the
	// functions that were always timed then have a wall time.
	WaitsHaveStacks bool
	// AllocationsUnknown says that a process took next to no heap samples, though it allocated much.
	AllocationsUnknown bool
	// Dropped counts the events that the recordings could not keep whole.
	Dropped uint64
	// WideKeys are those of labels that had too many values to sum by.
	WideKeys []string
	// Warnings are the caveats that any view must show.
	Warnings []string
	// Filtered says that Entries are a part of the whole, so that counts and
	// latencies, which are kept by function, do not describe them.
	Filtered bool
	// Benchmarks are the recordings' results. TimedParts says that the profile holds nothing else.
	Benchmarks []*recording.Benchmark
	TimedParts bool

	Functions []*Function // indexed by ID
	Stacks    []*Stack    // indexed by ID; callers come first
	Entries   []Entry
	// Wakes say who ended the waits in Entries.
	Wakes []Wake
	// Flights parallels Processes. Filters do not cut them; see Keeps.
	Flights []Flight
	// Work is nil unless every process was built with -blocks. Filters do not cut it.
	Work *Work
	Resources

	// filters are those that have cut Entries.
	filters []func(*Entry) bool
	// firstOutermost starts the list of the stacks that have no caller.
	firstOutermost stackRef
	spareStacks    []Stack // allocated in bulk
	// interval is the CPU that a typical sample stands for.
	interval float64
	// waitWeight is the time that a drawn wait stands for.
	waitWeight float64
}

// Overhead is the CPU that measuring took, by cause. It is in no Entry.
type Overhead struct {
	Counting  float64 // the inline probes
	Timing    float64 // the slow paths
	Sampling  float64 // signals, their handler and the watcher thread
	Switching float64 // following goroutines through the scheduler
	SetUp     float64
}

// Excess is how far the clocks, the samples and the estimate of overhead together
// went beyond what the kernel charged.
type Excess struct {
	// CPU was scaled away: from the entries, and once they had none, from the overhead.
	CPU float64
	// OverheadError is the half-width of the estimate's 95% interval, and explains that much.
	OverheadError float64
}

// Total is the sum of the causes.
func (o Overhead) Total() float64 { return o.Counting + o.Timing + o.Sampling + o.Switching + o.SetUp }

// ProgramCPU is the CPU without the overhead, of which shares are taken.
func (p *Profile) ProgramCPU() float64 { return max(p.CPU-p.Overhead.Total(), 0) }

// OverheadRatio estimates the run's CPU over that of a plain build.
func (p *Profile) OverheadRatio() (ratio float64, known bool) {
	if p.ProgramCPU() == 0 {
		return 0, false
	}
	return p.CPU / p.ProgramCPU(), true
}

// MostOverheadRatio adds what no sample shows: the cache misses and mispredictions that latecc causes in
// the program's own code. On the benchmark's programs that is at most as much again, and five points.
func (p *Profile) MostOverheadRatio() (ratio float64, known bool) {
	ratio, known = p.OverheadRatio()
	seen := ratio - 1
	return ratio + min(seen, 0.1+seen/4) + 0.05, known
}

// Inlining says how a function ran.
type Inlining string

// The ways that a function can have run.
const (
	NeverInlined  Inlining = "never"
	PartlyInlined Inlining = "partly"
	AlwaysInlined Inlining = "always"
)

// A Function is named as in Go's tracebacks, so generic instances are one unless the
// Options say otherwise. So are the copies of a closure.
type Function struct {
	ID        int
	Name      string
	File      string
	StartLine int
	// Own says that it is the user's own code.
	Own bool
	// Symbols are the linker's names for it.
	Symbols []string
	// Work is zero unless the profile has Work.
	Work FunctionWork

	// Probed says that the compiled function has probes and was called. The
	// fields that follow describe that copy alone, not the inlined ones.
	Probed             bool
	Calls, Timed, Open uint64
	Latency            Latency
	Slowest            []SlowCall // longest first

	ranInlined, ranCompiled bool
	// nearestLine is how far after its start the line is that gave it its File.
	nearestLine uint
	// body is its frame at no line in particular.
	body *Frame
	// openBefore is the calls that were under way as a window began.
	openBefore uint64
	// unplaced says that some calls are in no context, or in one by estimate.
	unplaced bool
	// unshared says that too few of its calls were drawn to share them among their contexts.
	unshared bool
	// opaque says that its compiled body holds time that is not its own.
	opaque bool
}

// Inlining says whether the function was inlined into functions that ran.
func (f *Function) Inlining() Inlining {
	switch {
	case !f.ranInlined:
		return NeverInlined
	case f.ranCompiled:
		return PartlyInlined
	}
	return AlwaysInlined
}

// AlwaysTimed reports whether every call was timed.
func (f *Function) AlwaysTimed() bool { return f.Probed && f.Timed >= f.Calls }

// CallersExact reports whether the context of every call is known, so that its
// calls by stack and label are counts and not estimates.
func (f *Function) CallersExact() bool { return f.AlwaysTimed() || f.Probed && !f.unplaced }

// Package returns the import path in the function's name.
func (f *Function) Package() string { return packageOf(f.Name) }

func packageOf(symbol string) string {
	name, _, _ := strings.Cut(symbol, "[")
	start := strings.LastIndexByte(name, '/') + 1
	if dot := strings.IndexByte(name[start:], '.'); dot >= 0 {
		return strings.ReplaceAll(name[:start+dot], "%2e", ".")
	}
	return ""
}

// Function returns the function of that name, or nil.
func (p *Profile) Function(name string) *Function {
	if i := slices.IndexFunc(p.Functions, func(f *Function) bool { return f.Name == name }); i >= 0 {
		return p.Functions[i]
	}
	return nil
}

// Names of the functions that stand for what has none.
const (
	// OmittedFrames stands for callers that a limit left out.
	OmittedFrames = "[omitted frames]"
	// SystemCPU holds the CPU that no goroutine or sample accounts for, such as
	// what each thread used after its last sample.
	SystemCPU = "runtime._System"
)

// A Frame is a line of a function. Equal frames are the same pointer.
type Frame struct {
	Function *Function
	File     string
	// Line is 0 for time that is known to be the function's, but not where.
	Line int
	// Inlined says that this copy was inlined into the frame above.
	Inlined bool
}

// A Stack is a frame and its callers. Equal stacks are the same pointer.
// Frames that tracebacks hide, such as wrappers, are left out.
type Stack struct {
	*Frame
	Caller *Stack
	ID     int32
	Depth  int32 // 1 for an outermost frame

	// Its callees form a list, newest first.
	firstCallee, sibling stackRef
}

// Frames yields the stack and its callers, innermost first.
func (s *Stack) Frames() iter.Seq[*Stack] {
	return func(yield func(*Stack) bool) {
		for at := s; at != nil && yield(at); at = at.Caller {
		}
	}
}

// An Entry is what happened with its stack's innermost frame on top. There can be millions.
type Entry struct {
	Stack  *Stack
	Labels *recording.LabelSet
	Values

	// Wait is what the entry's Wall was spent on, or layout.NoWait for running.
	Wait layout.Wait
	// Waits is the number of waits in Wall.
	Waits float32

	evidence evidence
}

// Values add up over any set of entries.
type Values struct {
	CPU float64
	// Wall is time as it passed, running or waiting, summed over goroutines. It
	// includes what measuring took. OffCPU is the part in which the goroutine seemed
	// to run, but the kernel ran another thread.
	Wall, OffCPU float64
	// Calls into the innermost frame's function, whatever its line; estimated unless CallersExact.
	Calls float64
	// Heap allocations, scaled up from the runtime's samples.
	AllocatedBytes, AllocatedObjects float64
}

// Add adds other to v.
func (v *Values) Add(other Values) {
	v.CPU += other.CPU
	v.Wall += other.Wall
	v.OffCPU += other.OffCPU
	v.Calls += other.Calls
	v.AllocatedBytes += other.AllocatedBytes
	v.AllocatedObjects += other.AllocatedObjects
}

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

// Filter returns the profile with only the entries that keep accepts.
func (p *Profile) Filter(keep func(*Entry) bool) *Profile {
	part := *p
	part.Filtered, part.Entries, part.Resources = true, nil, p.filter(keep)
	for i := range p.Entries {
		if keep(&p.Entries[i]) {
			part.Entries = append(part.Entries, p.Entries[i])
		}
	}
	part.Wakes = slices.DeleteFunc(slices.Clone(p.Wakes), func(w Wake) bool { return !keep(&w.Entry) })
	part.filters = append(slices.Clip(p.filters), keep)
	return &part
}

// Keeps reports whether the profile's filters would keep time at a stack, which may be nil.
func (p *Profile) Keeps(stack *Stack, labels *recording.LabelSet) bool {
	return !slices.ContainsFunc(p.filters, func(keep func(*Entry) bool) bool { return stack == nil || !keep(&Entry{Stack: stack, Labels: labels}) })
}
