package profile

import (
	"math"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// The clock splits a goroutine's running time exactly into regions: the time in
// which one timed call was the innermost. Samples only split each region further,
// between the function's own lines, its inlined and untimed callees, the runtime
// and the probes. So a timed function's total has no sampling error, and what
// samples estimate still adds up to what the clock measured.

// A ledger turns one recording's times into entries.
type ledger struct {
	*builder
	r        *recording.Recording
	overhead Overhead
	// charged is the CPU that the entries and the overhead must add up to. It leaves out C's threads.
	charged float64
	// interval is the CPU that a typical sample stands for, and sampleCost what taking one does.
	interval, sampleCost float64

	pools []*pool
	// The entries from first on are this recording's times. Those before firstClocked
	// are waits, and CPU outside any region.
	first, firstClocked int
}

// stages run in this order. Each says what holds after it.
var stages = []func(*ledger){
	(*ledger).addWaits,              // every wait is an entry
	(*ledger).addSyscallCPU,         // the CPU of system calls is in entries, and no more than they lasted
	(*ledger).addScheduler,          // so is the CPU between goroutines
	(*ledger).gatherRegions,         // each region has its clocked time, and its samples
	(*ledger).takeOutMeasuredProbes, // that time is only what samples could hit
	(*ledger).takeOutOffCPU,         // a region's time is CPU, and all CPU together is at most what was charged
	(*ledger).takeOutMeasuring,      // it is the program's CPU, but for the inline probes
	(*ledger).splitRegions,          // it is in entries, by stack
	(*ledger).takeOutCounting,       // the entries have only the program's CPU
	(*ledger).balance,               // entries and overhead add up to what was charged
}

// addTime adds the entries that hold a recording's CPU and waits, and its overhead.
func (b *builder) addTime(r *recording.Recording) {
	var inCThreads float64
	if r.Timed {
		inCThreads = b.addCThreads(r)
	}
	l := &ledger{builder: b, r: r, first: len(b.Entries), charged: r.CPU - inCThreads}
	l.overhead = Overhead{SetUp: r.Costs.SetUp, Sampling: r.WatcherCPU}
	for i := range r.Tallies {
		l.overhead.Counting += float64(r.Tallies[i].Count) * r.Costs.Counted
	}
	if r.Timed {
		l.interval = typicalInterval(r.Samples)
		l.sampleCost = r.Costs.Signal + r.Costs.Handlers/float64(max(r.Costs.Signals, 1))
		b.interval = max(b.interval, l.interval)
		for _, stage := range stages {
			stage(l)
		}
	} else {
		l.overhead.Timing = r.OutsideProbes
	}
	b.CPU += l.charged + inCThreads
	b.Overhead.add(l.overhead, min(1, l.charged/max(l.overhead.Total(), 1)))
}

func (o *Overhead) add(other Overhead, factor float64) {
	o.Counting += other.Counting * factor
	o.Timing += other.Timing * factor
	o.Sampling += other.Sampling * factor
	o.Switching += other.Switching * factor
	o.SetUp += other.SetUp * factor
}

// shortestInterval is the sampler's mean interval at its highest rate.
const shortestInterval = 900e3

// typicalInterval is the weight of the sample that a random moment of running falls to.
func typicalInterval(samples []recording.Sample) float64 {
	var sum, squares float64
	for i := range samples {
		if s := &samples[i]; s.Kind == layout.SampleCode {
			sum, squares = sum+s.Amount, squares+s.Variance
		}
	}
	return max(squares/max(sum, 1), shortestInterval)
}

// addScheduler adds the CPU of threads that ran no goroutine, which only samples know.
func (l *ledger) addScheduler() {
	for i := range l.r.Samples {
		switch s := &l.r.Samples[i]; {
		case s.Kind == layout.SampleSchedulerHook:
			l.overhead.Switching += s.Amount
		case s.Kind == layout.SampleScheduler && s.Amount > 0:
			l.Samples += s.Count
			l.Entries = append(l.Entries, Entry{
				Stack: l.join(s.Location), Values: Values{CPU: s.Amount, Wall: s.Amount}, Wait: layout.NoWait,
				evidence: evidence{cpuVariance: narrow(s.Variance), wallVariance: narrow(s.Variance)},
			})
		}
	}
	l.firstClocked = len(l.Entries)
}

func cpuOf(entries []Entry) (cpu, variance float64) {
	for i := range entries {
		cpu, variance = cpu+entries[i].CPU, variance+float64(entries[i].evidence.cpuVariance)
	}
	return cpu, variance
}

// scaleCPU leaves wall time as it passed, unless samples were all that told it.
func scaleCPU(entries []Entry, factor float64) {
	for i := range entries {
		e := &entries[i]
		if e.CPU *= factor; e.evidence.stratum == nil && e.Wait == layout.NoWait && e.OffCPU == 0 {
			e.Wall = e.CPU
		}
	}
}

// balance gives what nothing accounts for to runtime._System. An excess is left
// only by rounding, by an estimate of overhead that is too high, or by damage.
// It is scaled away so that totals add up, and noted so that a check can tell which.
func (l *ledger) balance() {
	entries := l.Entries[l.first:]
	cpu, _ := cpuOf(entries)
	l.Excess.CPU += max(cpu+l.overhead.Total()-l.charged, 0)
	l.Excess.OverheadError += z95 * calibrationError * l.overhead.Total()
	rest := math.Max(l.charged-l.overhead.Total(), 0)
	if cpu > rest {
		scaleCPU(entries, rest/cpu)
	} else if rest > cpu {
		l.Entries = append(l.Entries, Entry{Stack: l.system(), Values: Values{CPU: rest - cpu, Wall: rest - cpu}, Wait: layout.NoWait})
	}
}
