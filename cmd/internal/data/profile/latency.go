package profile

import (
	"cmp"
	"math"
	"slices"

	"latecc/cmd/internal/data/recording"
)

// Latency is the distribution of one call's wall time, over the timed calls
// that returned.
type Latency struct {
	// Buckets ascend, and are at most a sixteenth wide. Those of different
	// processes may overlap.
	Buckets []recording.Bucket
	Max     float64
	// Calls is the number in the buckets.
	Calls float64
	// Asked says that the user wanted these times, however short.
	Asked bool
}

// Known reports whether any timed call returned.
func (l *Latency) Known() bool { return len(l.Buckets) > 0 }

// Add takes in some calls, less the probe time that each includes.
func (l *Latency) Add(buckets []recording.Bucket, longest, probe float64) {
	l.Buckets = slices.Grow(l.Buckets, len(buckets))
	for _, b := range buckets {
		b.Low, b.High = max(b.Low-probe, 0), max(b.High-probe, 0)
		l.Buckets, l.Calls = append(l.Buckets, b), l.Calls+b.Calls
	}
	l.Max = max(l.Max, longest-probe)
}

// Mean is right to a thirtieth at worst, and far better for calls that differ.
func (l *Latency) Mean() (mean, deviation float64) {
	var squares float64
	for _, b := range l.Buckets {
		middle := min((b.Low+b.High)/2, l.Max)
		mean, squares = mean+middle*b.Calls/l.Calls, squares+middle*middle*b.Calls/l.Calls
	}
	return mean, math.Sqrt(max(squares-mean*mean, 0))
}

// Sort orders the buckets, once all have been added.
func (l *Latency) Sort() {
	slices.SortFunc(l.Buckets, func(a, b recording.Bucket) int { return cmp.Compare(a.Low, b.Low) })
}

// Quantile returns the time that a share q of the calls stayed within.
func (l *Latency) Quantile(q float64) float64 {
	return recording.Quantile(l.Buckets, l.Calls, l.Max, q)
}

// LatencyKnown reports whether all of f's calls but one in a hundred were timed.
// Any smaller share is not drawn evenly: it is the first calls, or the last.
func (f *Function) LatencyKnown() bool {
	returned := float64(f.Calls+f.OpenBefore) - float64(f.Open)
	return f.Latency.Known() && min(f.Latency.Calls, float64(f.Timed+f.OpenBefore)) >= 0.99*returned
}

// resolution is the shortest time that says more of the function than of its probes.
// Those are off by some tens of nanoseconds, and by hundreds while the caches are cold.
// So if the median is lost in them, a tail of hundreds is theirs too.
func (l *Latency) resolution() float64 {
	switch {
	case l.Asked:
		return 0
	case l.Calls >= 1000 && l.Quantile(0.5) >= 100:
		return 100
	}
	return CoarsestResolution
}

// CoarsestResolution is that of a few calls, in ns.
const CoarsestResolution = 1000

// Percentile returns the quantile q, or the maximum for 1.
func (l *Latency) Percentile(q float64) (time float64, known bool) {
	if time = l.Max; q < 1 {
		time = l.Quantile(q)
	}
	if !l.Known() || time < l.resolution() {
		return 0, false
	}
	return time, true
}

// Percentile is that of all of f's calls.
func (f *Function) Percentile(q float64) (time float64, known bool) {
	if !f.LatencyKnown() {
		return 0, false
	}
	return f.Latency.Percentile(q)
}

// A LabelledLatency is that of a function's calls in one process that had some labels.
type LabelledLatency struct {
	Labels *recording.LabelSet
	// Process is an index.
	Process int
	Latency
}

// LatencyWith returns that of the calls whose labels keep accepts. It has none unless f's is known.
func (f *Function) LatencyWith(keep func(*recording.LabelSet) bool) *Latency {
	sum := &Latency{Asked: f.Latency.Asked}
	for i := 0; i < len(f.ByLabels) && f.LatencyKnown(); i++ {
		if l := &f.ByLabels[i]; keep(l.Labels) {
			sum.Add(l.Buckets, l.Max, 0)
		}
	}
	sum.Sort()
	return sum
}

// LatencyOf returns that of the calls of f that the filters keep. It is nil if that is not known.
func (p *Profile) LatencyOf(f *Function) *Latency {
	switch {
	case !f.LatencyKnown() || p.cut != nil && (f.ID >= len(p.cut) || p.cut[f.ID]):
		return nil
	case p.keepsLabels == nil:
		return &f.Latency
	case !p.HasPeriods:
		return nil
	}
	return f.LatencyWith(p.keepsLabels)
}

// LatencyBy returns that of the calls with each value of a key, and of those without it. They have none unless f's is known.
func (f *Function) LatencyBy(key string) (byValue map[string]*Latency, without *Latency) {
	byValue, without = map[string]*Latency{}, &Latency{Asked: f.Latency.Asked}
	for i := 0; i < len(f.ByLabels) && f.LatencyKnown(); i++ {
		l, sum := &f.ByLabels[i], without
		if value, has := l.Labels.Value(key); has && l.Known() {
			byValue[value] = cmp.Or(byValue[value], &Latency{Asked: f.Latency.Asked})
			sum = byValue[value]
		}
		sum.Add(l.Buckets, l.Max, 0)
	}
	without.Sort()
	for _, l := range byValue {
		l.Sort()
	}
	return byValue, without
}
