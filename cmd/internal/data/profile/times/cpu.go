// Package times adds the counts, CPU and waits of a recording to a profile.
//
// The clock splits a goroutine's running time exactly into regions: the time in
// which one timed call was the innermost. Samples only split each region further,
// between the function's own lines, its inlined and untimed callees, the runtime
// and the probes. So a timed function's total has no sampling error, and what
// samples estimate still adds up to what the clock measured.
package times

import (
	"cmp"
	"math"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/intern"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// An attribution turns one recording's counts and times into entries.
type attribution struct {
	*intern.Table
	r        *recording.Recording
	overhead profile.Overhead
	// charged is the CPU that the entries and the overhead must add up to. It leaves out C's threads.
	charged float64
	// interval is the CPU that a typical sample stands for, and sampleCost what taking one does.
	interval, sampleCost float64

	// callsPerWeight turns a Call's weight into calls.
	callsPerWeight map[*recording.Symbol]float64

	pools   []*pool
	sorting []keyedRegion // kept for reuse
	// The entries from first on are this recording's times. Those before firstClocked
	// are waits, and CPU outside any region, which ends with the scheduler's.
	first, firstScheduler, firstClocked int
}

// stages run in this order. Each says what holds after it.
var stages = []func(*attribution){
	(*attribution).addWaits,              // every wait is an entry
	(*attribution).addSyscallCPU,         // the CPU of system calls is in entries, and no more than they lasted
	(*attribution).addScheduler,          // so is the CPU between goroutines
	(*attribution).gatherRegions,         // each region has its clocked time, and its samples
	(*attribution).takeOutMeasuredProbes, // that time is only what samples could hit
	(*attribution).takeOutOffCPU,         // a region's time is CPU, and all CPU together is at most what was charged
	(*attribution).takeOutMeasuring,      // it is the program's CPU, but for the inline probes
	(*attribution).splitRegions,          // it is in entries, by stack
	(*attribution).takeOutCounting,       // the entries have only the program's CPU
	(*attribution).makeUpScheduler,       // what is missing is no error of its samples
	(*attribution).balance,               // entries and overhead add up to what was charged
}

// Add adds a recording's counts, the entries that hold its calls, CPU and waits, and its overhead.
func Add(t *intern.Table, r *recording.Recording) {
	a := &attribution{Table: t, r: r}
	a.addCounts()
	var inCThreads float64
	if r.Timed {
		inCThreads = addCThreads(t, r)
	}
	a.first, a.charged = len(t.Entries), r.CPU-inCThreads
	a.overhead = profile.Overhead{SetUp: r.Costs.SetUp, Sampling: r.WatcherCPU}
	for i := range r.Tallies {
		a.overhead.Counting += float64(r.Tallies[i].Count) * r.Costs.Counted
	}
	if r.Timed {
		a.interval = typicalInterval(r)
		a.sampleCost = r.Costs.Signal + r.Costs.Handlers/float64(max(r.Costs.Signals, 1))
		t.Interval, t.EmptyCall = max(t.Interval, a.interval), cmp.Or(t.EmptyCall, r.Costs.Unprobed)
		for _, stage := range stages {
			stage(a)
		}
	} else {
		a.overhead.Timing = r.OutsideProbes
	}
	t.CPU += a.charged + inCThreads
	addOverhead(&t.Overhead, a.overhead, min(1, a.charged/max(a.overhead.Total(), 1)))
}

func addOverhead(o *profile.Overhead, other profile.Overhead, factor float64) {
	o.Counting += other.Counting * factor
	o.Timing += other.Timing * factor
	o.Sampling += other.Sampling * factor
	o.Switching += other.Switching * factor
	o.SetUp += other.SetUp * factor
}

// ShortestInterval is the sampler's mean interval at first, unless LATECC_RATE is set.
const ShortestInterval = 900e3

// typicalInterval is the weight of the sample that a random moment of running falls to.
func typicalInterval(r *recording.Recording) float64 {
	var sum, squares float64
	for i := range r.Samples {
		if s := &r.Samples[i]; s.Kind == layout.SampleCode {
			sum, squares = sum+s.Amount, squares+s.Variance
		}
	}
	return max(squares/max(sum, 1), ShortestInterval*fold.UsualRate/min(max(r.Rate, fold.UsualRate), 1e6))
}

// addScheduler adds the CPU of threads that ran no goroutine, which only samples know.
func (a *attribution) addScheduler() {
	var hooks, variance float64
	a.firstScheduler = len(a.Entries)
	for i := range a.r.Samples {
		switch s := &a.r.Samples[i]; {
		case s.Kind == layout.SampleSchedulerHook:
			hooks, variance = hooks+s.Amount, variance+s.Variance
		case s.Kind == layout.SampleScheduler && s.Amount > 0:
			a.Samples += s.Count
			a.Entries = append(a.Entries, profile.Entry{
				Stack: a.Join(s.Location), Values: profile.Values{CPU: s.Amount, Wall: s.Amount}, Wait: layout.NoWait,
				Evidence: profile.Evidence{CPUVariance: profile.Narrow(s.Variance), WallVariance: profile.Narrow(s.Variance)},
			})
		}
	}
	// One sample can stand for much of a short run. It counts by its precision, against what hooks usually cost.
	const usualShare = 0.1
	usual := usualShare * a.charged
	a.overhead.Switching += hooks * usual * usual / max(usual*usual+variance, 1)
	a.firstClocked = len(a.Entries)
}

func cpuOf(entries []profile.Entry) (cpu, variance float64) {
	for i := range entries {
		cpu, variance = cpu+entries[i].CPU, variance+float64(entries[i].Evidence.CPUVariance)
	}
	return cpu, variance
}

// scaleCPU leaves wall time as it passed, unless samples were all that told it.
func scaleCPU(entries []profile.Entry, factor float64) {
	for i := range entries {
		e := &entries[i]
		if e.CPU *= factor; e.Evidence.Stratum == nil && e.Wait == layout.NoWait && e.OffCPU == 0 {
			e.Wall = e.CPU
		}
	}
}

// makeUpScheduler gives it what the kernel charged beyond all the entries, if its samples can be
// that far short. With so few samples that they could be doubled, their stacks say too little.
func (a *attribution) makeUpScheduler() {
	scheduler := a.Entries[a.firstScheduler:a.firstClocked]
	sampled, variance := cpuOf(scheduler)
	cpu, _ := cpuOf(a.Entries[a.first:])
	if short, most := a.charged-a.overhead.Total()-cpu, 3*math.Sqrt(variance); short > 0 && short < most && most < sampled {
		scaleCPU(scheduler, 1+short/sampled)
	}
}

// balance gives what nothing accounts for to runtime._System. An excess is left
// only by rounding, by an estimate of overhead that is too high, or by damage.
// It is scaled away so that totals add up, and noted so that a check can tell which.
func (a *attribution) balance() {
	entries := a.Entries[a.first:]
	cpu, _ := cpuOf(entries)
	a.Excess.CPU += max(cpu+a.overhead.Total()-a.charged, 0)
	a.Excess.OverheadError += profile.Margin(math.Pow(calibrationError*a.overhead.Total(), 2))
	rest := math.Max(a.charged-a.overhead.Total(), 0)
	if cpu > rest {
		scaleCPU(entries, rest/cpu)
	} else if rest > cpu {
		a.Entries = append(a.Entries, profile.Entry{Stack: a.System(), Values: profile.Values{CPU: rest - cpu, Wall: rest - cpu}, Wait: layout.NoWait})
	}
}
