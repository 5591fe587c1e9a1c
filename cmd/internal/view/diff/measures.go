package diff

import (
	"math"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/profile"
)

// A Metric is one thing that is compared.
type Metric int

// The metrics. Wall is of whole runs only.
const (
	Instructions Metric = iota
	Calls
	Self
	Total
	P50
	P99
	Allocated
	Wall
	metricCount
)

var metrics = [metricCount]struct {
	key, title string
	format     func(float64) string
}{
	Instructions: {"instructions", "instructions", display.Count},
	Calls:        {"calls", "calls", display.Count},
	Self:         {"self_ns", "self CPU", display.Duration},
	Total:        {"total_ns", "total CPU", display.Duration},
	P50:          {"p50_ns", "p50 of one call", display.Duration},
	P99:          {"p99_ns", "p99 of one call", display.Duration},
	Allocated:    {"alloc_bytes", "allocated", display.Bytes},
	Wall:         {"wall_ns", "wall", display.Duration},
}

// A reading is one run's value, with its margin of error within that run. A
// margin is three standard errors, since thousands of readings are compared.
type reading struct {
	value, margin float64
	known         bool
	// rough says that the margin may be far too small, and only repeats can tell.
	rough bool
}

type measures [metricCount]reading

const (
	// heapSampleRate is the runtime's usual mean distance between heap samples, in bytes.
	heapSampleRate = 512 << 10
	// leastTime is about two samples: less than that can come and go unseen.
	leastTime = 2e6
)

func timeReading(ns, error95 float64) reading {
	return reading{value: ns, margin: max(1.5*error95, leastTime), known: true}
}

// allocationReading has the error of a Poisson count of samples.
func allocationReading(bytes float64) reading {
	return reading{value: bytes, margin: 3 * math.Sqrt((bytes+heapSampleRate)*heapSampleRate), known: true}
}

// latencyReading takes its margin from the quantiles that the timed calls cannot tell from q.
func latencyReading(f *profile.Function, q float64) reading {
	// A bucket is a sixteenth wide, and the clock is read in steps of some nanoseconds.
	const resolution, clockStep = 1.0 / 16, 20
	timed := f.Latency.Calls
	if _, known := f.Percentile(q); !known || timed*(1-q) < 10 {
		return reading{}
	}
	value, spread := f.Latency.Quantile(q), 3*math.Sqrt(q*(1-q)/timed)
	margin := max(f.Latency.Quantile(q+spread)-value, value-f.Latency.Quantile(q-spread))
	return reading{value: value, margin: margin + value*resolution + clockStep, known: true, rough: !f.AlwaysTimed()}
}

// absent is a function that a run did not see.
func (r *repeat) absent() *observed {
	var o observed
	o.measures[Instructions].known = r.counted != nil
	if r.timed() {
		o.measures[Allocated] = allocationReading(0)
		o.measures[Self], o.measures[Total] = timeReading(0, 0), timeReading(0, 0)
	}
	return &o
}

func measure(p *profile.Profile) repeat {
	r := repeat{functions: map[string]*observed{}, scale: 1}
	var calls, allocated float64
	for _, s := range p.Summaries() {
		o := &observed{pkg: s.Package()}
		o.measures[Calls] = reading{value: float64(s.Calls), known: s.Probed}
		if p.Timed {
			o.measures[Allocated] = allocationReading(s.Self.AllocatedBytes)
			o.measures[Self], o.measures[Total] = timeReading(s.Self.CPU, s.SelfError), timeReading(s.Total.CPU, s.TotalError)
			o.measures[P50], o.measures[P99] = latencyReading(s.Function, 0.5), latencyReading(s.Function, 0.99)
		}
		r.functions[s.Name] = o
		calls, allocated = calls+float64(s.Calls), allocated+s.Self.AllocatedBytes
	}
	r.totals[Calls], r.totals[Wall] = reading{value: calls, known: true}, timeReading(p.Wall, 0)
	if p.Timed {
		r.totals[Total], r.totals[Allocated] = timeReading(p.ProgramCPU(), 0), allocationReading(allocated)
	}
	for _, b := range p.Benchmarks {
		r.operations += float64(b.Operations)
	}
	if p.Work != nil {
		r.measureWork(p)
	}
	return r
}

func (r *repeat) measureWork(p *profile.Profile) {
	r.counted, r.sampledBytes = newCounted(p), map[string]map[place]float64{}
	r.totals[Instructions] = reading{value: float64(p.Work.Instructions.Steady()), known: true}
	for _, f := range p.Functions {
		if r.functions[f.Name] == nil && f.Work.Self.All > 0 {
			r.functions[f.Name] = r.absent()
			r.functions[f.Name].pkg = f.Package()
		}
		if o := r.functions[f.Name]; o != nil {
			o.measures[Instructions] = reading{value: float64(f.Work.Self.Steady()), known: true}
		}
	}
	for i := range p.Entries {
		if e := &p.Entries[i]; e.AllocatedBytes > 0 {
			name := r.counted.names[e.Stack.Function]
			if r.sampledBytes[name] == nil {
				r.sampledBytes[name] = map[place]float64{}
			}
			r.sampledBytes[name][place{name, e.Stack.File, e.Stack.Line}] += e.AllocatedBytes
		}
	}
}

func (r *repeat) timed() bool { return r.totals[Total].known }
