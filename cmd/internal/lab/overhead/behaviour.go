package overhead

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"latecc/cmd/internal/base/stats"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/lab/experiment"
	"latecc/runtime/layout"
)

// mostListed bounds the lists of functions in a result.
const mostListed = 50

// An observation is what the recordings of one variant's runs hold.
type observation struct {
	buildID string
	runs    int
	// heaps and estimates have a value for each run that gave one.
	heaps     []layout.Heap
	estimates []float64
	// halves has the samples of the even and of the odd runs.
	halves [2]histogram
	// probes are summed over the runs.
	probes map[string]Probe
}

func (r *Result) addRecordings(series []experiment.Series) error {
	observer, err := observe(series[observerVariant])
	if err != nil {
		return fmt.Errorf("observer: %w", err)
	}
	for i := range r.Modes {
		mode := &r.Modes[i]
		if mode.Mode == "off" {
			continue
		}
		seen, err := observe(series[firstModeVariant+i])
		if err != nil {
			return fmt.Errorf("%s mode: %w", mode.Mode, err)
		}
		r.BuildID, mode.Probes = seen.buildID, seen.costliestProbes()
		if len(seen.estimates) > 0 {
			mode.EstimatedRatio = new(stats.Median(seen.estimates))
		}
		b := &mode.Behaviour
		b.Objects = compareHeaps(observer, seen, func(h layout.Heap) uint64 { return h.Objects })
		b.Bytes = compareHeaps(observer, seen, func(h layout.Heap) uint64 { return h.Bytes })
		b.Cycles = compareHeaps(observer, seen, func(h layout.Heap) uint64 { return h.Cycles })
		b.Shift = shiftBetween(observer.halves, seen.halves)
	}
	return nil
}

func observe(series experiment.Series) (*observation, error) {
	const mostEstimates = 7
	o := &observation{runs: len(series), halves: [2]histogram{{}, {}}, probes: map[string]Probe{}}
	for i, run := range series {
		recordings, err := run.Recordings()
		if err != nil {
			return nil, err
		}
		o.buildID = recordings[0].BuildID
		var heap layout.Heap
		stamped := true
		for _, r := range recordings {
			stamped = stamped && r.Heap.Objects > 0
			heap = layout.Heap{Objects: heap.Objects + r.Heap.Objects, Bytes: heap.Bytes + r.Heap.Bytes, Cycles: heap.Cycles + r.Heap.Cycles}
			o.halves[i%2].addSamples(r)
			o.addProbes(r)
		}
		if stamped {
			o.heaps = append(o.heaps, heap)
		}
		if i < mostEstimates {
			if ratio, known := merge.Build(recordings...).OverheadRatio(); known {
				o.estimates = append(o.estimates, ratio)
			}
		}
	}
	return o, nil
}

// addProbes estimates the cost of each function's calls from the process's own calibration.
func (o *observation) addProbes(r *recording.Recording) {
	add := func(symbol *recording.Symbol, calls, timed uint64) {
		name := profile.TracebackName(symbol.Name)
		p := o.probes[name]
		p.Calls += float64(calls)
		p.TimedCalls += float64(timed)
		p.Cost += float64(calls)*r.Costs.Counted + float64(timed)*(r.Costs.TimedInside+r.Costs.TimedAround)
		o.probes[name] = p
	}
	for i := range r.Tallies {
		add(r.Tallies[i].Symbol, r.Tallies[i].Count, 0)
	}
	for i := range r.Calls {
		add(r.Calls[i].Symbol, 0, r.Calls[i].Timed)
	}
}

func (o *observation) costliestProbes() []Probe {
	probes, runs := []Probe{}, float64(o.runs)
	for name, p := range o.probes {
		if p.Calls > 0 {
			probes = append(probes, Probe{Name: name, Calls: p.Calls / runs, TimedCalls: p.TimedCalls / runs, Cost: p.Cost / runs, Flag: "-skip=" + name})
		}
	}
	slices.SortFunc(probes, func(a, b Probe) int {
		return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Name, b.Name))
	})
	return probes[:min(len(probes), mostListed)]
}

func compareHeaps(observer, instrumented *observation, field func(layout.Heap) uint64) *Count {
	var values [2][]float64
	for i, o := range []*observation{observer, instrumented} {
		if len(o.heaps) == 0 {
			return nil
		}
		for _, heap := range o.heaps {
			values[i] = append(values[i], float64(field(heap)))
		}
	}
	a, b := values[0], values[1]
	return &Count{
		Observer: stats.Median(a), Instrumented: stats.Median(b),
		WithinNoise: slices.Min(a) <= slices.Max(b) && slices.Min(b) <= slices.Max(a),
	}
}

// A histogram counts samples by the function, inlined or not, that they hit.
type histogram map[string]float64

// addSamples takes the raw samples, which both builds get in the same way, and
// not the profile, which in one of them has the clock's help. The slow paths are
// no part of the program. The inline probes count for their function, since they
// also collect its wait for the call.
func (h histogram) addSamples(r *recording.Recording) {
	for i := range r.Samples {
		s := &r.Samples[i]
		if s.Kind != layout.SampleCode && s.Kind != layout.SampleFastProbe {
			continue
		}
		if s.Count > 0 && s.Stack != nil && len(s.Stack.Frames) > 0 {
			h[profile.TracebackName(s.Stack.Frames[0].Symbol.Name)] += float64(s.Count)
		}
	}
}

func (h histogram) total() (sum float64) {
	for _, count := range h {
		sum += count
	}
	return sum
}

func (h histogram) plus(other histogram) histogram {
	sum := maps.Clone(h)
	for name, count := range other {
		sum[name] += count
	}
	return sum
}

func sharesOf(observer, instrumented histogram) (shares []Share) {
	before, after := observer.total(), instrumented.total()
	for name := range observer.plus(instrumented) {
		shares = append(shares, Share{name, observer[name] / before, instrumented[name] / after})
	}
	return shares
}

func (s Share) moved() float64 { return math.Abs(s.Instrumented - s.Observer) }

// distance is the total variation distance.
func distance(a, b histogram) (sum float64) {
	for _, share := range sharesOf(a, b) {
		sum += share.moved() / 2
	}
	return sum
}

// shiftBetween compares halves with halves: chance alone puts any two histograms
// apart, by more the fewer samples they have, so the control needs as many.
func shiftBetween(observer, instrumented [2]histogram) *Shift {
	const leastSamples = 50
	if min(observer[0].total(), observer[1].total(), instrumented[0].total(), instrumented[1].total()) < leastSamples {
		return nil
	}
	before, after := observer[0].plus(observer[1]), instrumented[0].plus(instrumented[1])
	shares := sharesOf(before, after)
	slices.SortFunc(shares, func(a, b Share) int { return cmp.Or(cmp.Compare(b.moved(), a.moved()), cmp.Compare(a.Name, b.Name)) })
	return &Shift{
		Moved:     (distance(observer[0], instrumented[1]) + distance(observer[1], instrumented[0])) / 2,
		Noise:     (distance(observer[0], observer[1]) + distance(instrumented[0], instrumented[1])) / 2,
		Samples:   int(before.total() + after.total()),
		Functions: shares[:min(len(shares), mostListed)],
	}
}
