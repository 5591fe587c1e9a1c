// Package profile holds counts, timed calls, samples and waits in one table whose parts
// add up. Every view and export is a sum over it. Its folders fill the table, each with
// one subject, and merge runs them in order.
//
// Times are in nanoseconds.
package profile

import (
	"fmt"
	"slices"
	"strings"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// Options are what a user may ask of a profile.
type Options struct {
	// Instances keeps those of a generic function apart, under the linker's names for their shapes.
	Instances bool
	// ByProcess gives all that a process did a label with ProcessKey, and its name.
	ByProcess bool
	// ByProcessIfSeveral does so unless there is only one.
	ByProcessIfSeveral bool
	SourceSearch       SourceSearch
}

// ProcessKey is that of the label which ByProcess adds.
const ProcessKey = "process"

// A SourceSearch says where the source of a program that was built elsewhere is.
type SourceSearch struct {
	// Folders hold the source, at its recorded paths less one of the Prefixes.
	Folders, Prefixes []string
}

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
	// HasPeriods is false if one is from before format 4, and so has no latencies by labels.
	HasPeriods bool
	// Part is nil unless the profile is of only some periods, and then the time that they cover.
	Part *recording.Range
	// History parallels Processes, and Bounds are for a request. Each is there if it was asked for.
	History [][]Period
	Bounds  []Bound
	// AllocationsUnknown says that a process took next to no heap samples, though it allocated much.
	AllocationsUnknown bool
	// Dropped counts the events that the recordings could not keep whole.
	Dropped uint64
	// WideKeys are those of labels that had too many values to sum by.
	WideKeys []string
	// Warnings are the caveats that any view must show.
	Warnings []string
	// Filtered says that Entries are a part of the whole, so that the counts and
	// latencies of Functions do not describe them.
	Filtered bool
	// Benchmarks are the recordings' results. TimedParts says that the profile holds nothing else.
	Benchmarks []*recording.Benchmark
	TimedParts bool

	Functions []*Function // indexed by ID
	Stacks    []*Stack    // indexed by ID; callers come first
	Entries   []Entry
	Code      []*Code
	Origins   []Origin
	// InSpans are there if they were asked for.
	InSpans []SpanSample
	// Wakes say who ended the waits in Entries.
	Wakes []Wake
	// Flights parallels Processes. Filters do not cut them; see Keeps.
	Flights []Flight
	// Work is nil unless every process was built with -blocks. Filters do not cut it.
	Work *Work
	Resources
	// Interval is the CPU that a typical sample stands for.
	Interval float64
	// EmptyCall is what a call of a tiny function took, without probes.
	EmptyCall float64
	// WaitWeight is the time that a drawn wait stands for.
	WaitWeight float64

	// filters are those that have cut Entries.
	filters []func(*Entry) bool
	// keepsLabels is their part that goes by labels, or nil. cut has the functions of which they drop calls by stack.
	keepsLabels func(*recording.LabelSet) bool
	cut         []bool
	// firstOutermost starts the list of the stacks that have no caller.
	firstOutermost stackRef
	spareStacks    []Stack // allocated in bulk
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
// The scheduler's hooks count twice more, since they mark a program whose caches are cold at each switch.
func (p *Profile) MostOverheadRatio() (ratio float64, known bool) {
	ratio, known = p.OverheadRatio()
	seen, switching := ratio-1, p.Overhead.Switching/max(p.ProgramCPU(), 1)
	return ratio + min(seen, 0.1+seen/4) + 2*switching + 0.05, known
}

// ModeName spells a mode as LATECC_MODE does.
func ModeName(mode layout.Mode) string {
	return [...]string{"off", "count", "auto", "full"}[mode%4]
}

// OversubscribedWarning starts the warning of a profile that is Oversubscribed.
const OversubscribedWarning = "the machine was oversubscribed, or the process throttled or stopped"

// Oversubscribed reports whether threads waited for a core long enough to
// inflate wall times.
func (p *Profile) Oversubscribed() bool { return p.OffCPU > p.CPU/10 && p.OffCPU > 10e6 }

// Warn adds a warning, unless the profile has it.
func (p *Profile) Warn(message string) {
	if !slices.Contains(p.Warnings, message) {
		p.Warnings = append(p.Warnings, message)
	}
}

// WideKeysText says why some keys of labels have no sums.
func WideKeysText(keys []string) string {
	return fmt.Sprintf("time is not summed by %s, which took over %d values in ten seconds; -slowest shows it on single calls, and -request finds those by it", strings.Join(keys, " or "), fold.MostValues)
}
