package comparison

import (
	"math"

	"latecc/cmd/internal/data/model/change"
	"latecc/cmd/internal/data/model/helpers"
	"latecc/cmd/internal/data/profile"
)

// A Metric is one thing that is compared.
type Metric int

// The metrics. The tables have Wall and Work of whole runs only.
const (
	Instructions Metric = iota
	Calls
	Self
	Total
	P50
	P99
	Allocated
	Wall
	Work
	MetricCount
)

var metricKeys = [MetricCount]string{"instructions", "calls", "self_ns", "total_ns", "p50_ns", "p99_ns", "alloc_bytes", "wall_ns", "work"}

// Key is the metric's name in JSON.
func (m Metric) Key() string { return metricKeys[m] }

// kind says what a metric varies with. What a service runs for a request depends on timing.
func (m Metric) kind(service bool) change.Kind {
	switch {
	case service && m == P99:
		return change.Tail
	case service && (m == P50 || m == Wall):
		return change.Queueing
	case service:
		return change.Speed
	case m == Instructions || m == Calls || m == Work:
		return change.Exact
	case m == Allocated:
		return change.Sampled
	}
	return change.Speed
}

// ofRequests has a reading of a service compared for each of its requests.
func (m Metric) ofRequests(r change.Reading, run *Repeat) change.Reading {
	// Counts of retries, slow paths and timers differ by this much between runs.
	const callsByChance, instructionsOfCall = 0.1, 100
	// A call may find its data in this core's cache throughout one run, and in another core's throughout the next.
	const cacheMisses = 1000
	switch m {
	case P50, P99:
		r.Margin += cacheMisses / math.Sqrt2
		return r
	case Self, Total, Wall:
		r.Margin += leastShare*run.totals[Total].Value/math.Sqrt2 + burstMargin(r.Aside)
	case Calls: // counts have no stacks to tell what they were for
		r.Margin, r.Aside = r.Margin+callsByChance*run.requests, r.Value
	case Instructions, Work:
		r.Margin, r.Aside = r.Margin+callsByChance*instructionsOfCall*run.requests, r.Value
	}
	r.Requests = run.requests
	return r
}

// burstMargin is the error of a service's time outside requests. A start lasts but a moment, and
// slow page faults can treble it. Over thousands of requests such moments even out.
func burstMargin(aside float64) float64 {
	const longestBurst = 100e6
	return min(aside, longestBurst)
}

type measures [MetricCount]change.Reading

// latencyReading takes its margin from the quantiles that the timed calls cannot tell from q.
func latencyReading(f *profile.Function, l *profile.Latency, q float64) change.Reading {
	// A bucket is a sixteenth wide, and the clock is read in steps of some nanoseconds.
	const resolution, clockStep = 1.0 / 16, 20
	timed := l.Calls
	if _, known := l.Percentile(q); !known || !f.LatencyKnown() || timed*(1-q) < 10 {
		return change.Reading{}
	}
	value, spread := l.Quantile(q), 3*math.Sqrt(q*(1-q)/timed)
	margin := max(l.Quantile(q+spread)-value, value-l.Quantile(q-spread))
	return change.Reading{Value: value, Margin: margin + value*resolution + clockStep, Known: true, Rough: !f.AlwaysTimed()}
}

// absent is a function that a run did not see.
func (r *Repeat) absent() *observed {
	var o observed
	o.measures[Instructions].Known = r.Counted != nil
	if r.timed() {
		o.measures[Allocated] = change.Allocated(0, 1)
		cpu, wall := change.Time(0, r.unseen.CPU*r.Scale), change.Time(0, math.Hypot(r.unseen.CPU, r.unseen.Wall)*r.Scale)
		o.measures[Self], o.measures[Total], o.measures[Wall] = cpu, cpu, wall
	}
	return &o
}

func measure(p *profile.Profile) Repeat {
	unhit, undrawn := p.UnseenVariances()
	r := Repeat{functions: map[string]*observed{}, Scale: 1, unseen: profile.Errors{CPU: profile.Margin(unhit), Wall: profile.Margin(undrawn)}}
	var calls, allocated float64
	for _, s := range p.Summaries() {
		o := &observed{pkg: s.Package()}
		o.measures[Calls] = change.Reading{Value: float64(s.Calls), Known: s.Probed}
		if p.Timed {
			o.measures[Allocated] = change.Allocated(s.Self.AllocatedBytes, 1)
			o.measures[Self], o.measures[Total] = change.Time(s.Self.CPU, s.SelfError), change.Time(s.Total.CPU, s.TotalError)
			o.measures[Wall] = change.Time(s.Total.Wall, s.WallError)
			o.measures[P50], o.measures[P99] = latencyReading(s.Function, &s.Latency, 0.5), latencyReading(s.Function, &s.Latency, 0.99)
		}
		r.functions[s.Name] = o
		calls, allocated = calls+float64(s.Calls), allocated+s.Self.AllocatedBytes
	}
	r.totals[Calls], r.totals[Wall] = change.Reading{Value: calls, Known: true}, change.Time(p.Wall, 0)
	if p.Timed {
		r.totals[Total], r.totals[Allocated] = change.Time(p.ProgramCPU(), 0), change.Allocated(allocated, 1)
	}
	for _, b := range p.Benchmarks {
		r.operations += float64(b.Operations)
	}
	if r.requests = requestsOf(p); p.Timed {
		places := placesOf(p)
		if r.costs = costsOf(p, r.requests, places); r.requests > 0 {
			r.setAside(p, places)
		}
	}
	if p.Work != nil {
		r.measureWork(p)
	}
	return r
}

// setAside notes how much of each figure came from outside requests.
func (r *Repeat) setAside(p *profile.Profile, places []place) {
	for i := range p.Entries {
		e := &p.Entries[i]
		if places[e.Stack.ID].inRequest {
			continue
		}
		r.totals[Total].Aside += e.CPU
		r.totals[Allocated].Aside += e.AllocatedBytes
		seen := map[*observed]bool{nil: true}
		for s := e.Stack; s != nil && e.CPU+e.Wall+e.AllocatedBytes > 0; s = s.Caller {
			if o := r.functions[s.Function.Name]; !seen[o] {
				seen[o] = true
				o.measures[Wall].Aside += e.Wall
				if o.measures[Total].Aside += e.CPU; s == e.Stack {
					o.measures[Self].Aside += e.CPU
					o.measures[Allocated].Aside += e.AllocatedBytes
				}
			}
		}
	}
}

func (r *Repeat) measureWork(p *profile.Profile) {
	r.Counted, r.SampledBytes = newCounted(p), map[string]map[Place]float64{}
	r.totals[Instructions] = change.Reading{Value: float64(p.Work.Instructions.Steady()), Known: true}
	r.totals[Work] = change.Count(helpers.Work(p))
	for _, f := range p.Functions {
		if r.functions[f.Name] == nil && f.Work.Self.All > 0 {
			r.functions[f.Name] = r.absent()
			r.functions[f.Name].pkg = f.Package()
		}
		if o := r.functions[f.Name]; o != nil {
			o.measures[Instructions] = change.Reading{Value: float64(f.Work.Self.Steady()), Known: true}
		}
	}
	for i := range p.Entries {
		if e := &p.Entries[i]; e.AllocatedBytes > 0 {
			name := r.Counted.Names[e.Stack.Function]
			if r.SampledBytes[name] == nil {
				r.SampledBytes[name] = map[Place]float64{}
			}
			r.SampledBytes[name][Place{name, e.Stack.File, e.Stack.Line}] += e.AllocatedBytes
		}
	}
}

func (r *Repeat) timed() bool { return r.totals[Total].Known }
