package profile

import (
	"cmp"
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

// Add takes in a tally, less the probe time that each of its calls includes.
func (l *Latency) Add(tally *recording.Tally, probe float64) {
	l.Buckets = slices.Grow(l.Buckets, len(tally.Latency))
	for _, b := range tally.Latency {
		b.Low, b.High = max(b.Low-probe, 0), max(b.High-probe, 0)
		l.Buckets, l.Calls = append(l.Buckets, b), l.Calls+b.Calls
	}
	l.Max = max(l.Max, tally.Max-probe)
}

// Sort orders the buckets, once all have been added.
func (l *Latency) Sort() {
	slices.SortFunc(l.Buckets, func(a, b recording.Bucket) int { return cmp.Compare(a.Low, b.Low) })
}

// Quantile returns the time that a share q of the calls stayed within.
func (l *Latency) Quantile(q float64) float64 {
	rank := q * l.Calls
	for i, b := range l.Buckets {
		if rank -= b.Calls; rank > 0 {
			continue
		}
		if i == len(l.Buckets)-1 && b.Calls == 1 {
			break // the one call whose time is known exactly
		}
		return min((b.Low+b.High)/2, l.Max)
	}
	return l.Max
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
	return 1000
}

// Percentile returns the quantile q of f's latency, or its maximum for 1.
func (f *Function) Percentile(q float64) (time float64, known bool) {
	if !f.LatencyKnown() {
		return 0, false
	}
	if time = f.Latency.Max; q < 1 {
		time = f.Latency.Quantile(q)
	}
	if time < f.Latency.resolution() {
		return 0, false
	}
	return time, true
}
