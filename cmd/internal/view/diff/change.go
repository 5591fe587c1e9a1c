package diff

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
)

// A Verdict says whether a difference is one.
type Verdict string

// The verdicts.
const (
	Same   Verdict = "same"
	Noise  Verdict = "noise"
	Grew   Verdict = "grew"
	Shrank Verdict = "shrank"
)

// A Change is one metric on both sides, as medians over the repeats.
type Change struct {
	Before  float64 `json:"before"`
	After   float64 `json:"after"`
	Verdict Verdict `json:"verdict"`

	before, after series
}

// Real reports whether the difference is more than noise.
func (c *Change) Real() bool { return c.Verdict == Grew || c.Verdict == Shrank }

// A series is one metric over a side's repeats.
type series struct {
	values []float64 // ascending
	margin float64   // of their median
	rough  bool
}

func newSeries(readings []reading) (s series, known bool) {
	for _, r := range readings {
		if !r.known {
			return s, false
		}
		s.values, s.margin = append(s.values, r.value), s.margin+r.margin*r.margin
		s.rough = s.rough || r.rough
	}
	slices.Sort(s.values)
	s.margin = math.Sqrt(s.margin) / float64(len(readings))
	return s, true
}

func (s series) least() float64 { return s.values[0] }
func (s series) most() float64  { return s.values[len(s.values)-1] }
func (s series) median() float64 {
	return (s.values[(len(s.values)-1)/2] + s.values[len(s.values)/2]) / 2
}

const (
	// EnoughRepeats is the fewest on each side with which a rank test can reach 5%.
	EnoughRepeats = 4
	// Without that many, nothing measures how much the machine's speed drifts
	// between runs, so a generous share is allowed for it.
	unmeasuredDrift, measuredDrift = 0.2, 0.02
)

// newChange returns nil unless the metric is known in every repeat.
func newChange(metric Metric, before, after []reading) *Change {
	a, knownBefore := newSeries(before)
	b, knownAfter := newSeries(after)
	if !knownBefore || !knownAfter {
		return nil
	}
	c := &Change{Before: math.Round(a.median()), After: math.Round(b.median()), before: a, after: b}
	switch {
	case c.Before == c.After:
		c.Verdict = Same
	case !distinct(metric, a, b):
		c.Verdict = Noise
	case c.After > c.Before:
		c.Verdict = Grew
	default:
		c.Verdict = Shrank
	}
	return c
}

func distinct(metric Metric, a, b series) bool {
	apart := a.most() < b.least() || b.most() < a.least()
	if metric == Calls || metric == Instructions {
		return apart && math.Abs(a.median()-b.median()) > a.margin+b.margin
	}
	drift, ranked := unmeasuredDrift, min(len(a.values), len(b.values)) >= EnoughRepeats
	if ranked || metric == Allocated {
		drift = measuredDrift
	}
	if math.Abs(a.median()-b.median()) <= math.Hypot(a.margin, b.margin)+drift*max(a.median(), b.median()) {
		return false
	}
	if apart || !ranked {
		return apart && (ranked || !a.rough && !b.rough)
	}
	sample := func(s series) *benchmath.Sample { return benchmath.NewSample(s.values, &benchmath.DefaultThresholds) }
	test := benchmath.AssumeNothing.Compare(sample(a), sample(b))
	return test.P < test.Alpha
}
