// Package change holds the one rule by which every comparison tells a change from noise.
package change

import (
	"cmp"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"latecc/cmd/internal/base/stats"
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

// A Kind says what a figure varies with, from one run of a program to the next.
type Kind int

// The kinds.
const (
	Exact    Kind = iota // nothing: a count
	Sampled              // only its samples, as allocations do, or times that were taken in turns
	Speed                // the machine's speed
	Queueing             // that, amplified by a service's queues
	Tail                 // a service's rare stalls
)

// EnoughRepeats is the fewest on each side with which a rank test can reach 5%.
const EnoughRepeats = 4

// Drift is the share of the larger figure that is allowed for, where there are too few repeats to measure it.
func (k Kind) Drift() float64 { return [...]float64{0, 0.02, 0.2, 0.4, 0.6}[k] }

// A Reading is one run's value, with its margin of error within that run. A
// margin is three standard errors, since thousands of readings are compared.
type Reading struct {
	Value, Margin float64
	// Requests is 0 unless the value is to be compared for each of so many.
	Requests float64
	// Aside is the part of Value that may not come from requests, such as the work of starting.
	Aside float64
	Known bool
	// Rough says that the margin may be far too small, and only repeats can tell.
	Rough bool
}

// Count is an exact reading.
func Count(n float64) Reading { return Reading{Value: n, Known: true} }

// Estimate takes the half-width of a 95% interval.
func Estimate(value, error95 float64) Reading {
	return Reading{Value: value, Margin: 1.5 * error95, Known: true}
}

// Time is an Estimate from samples, of which about two can come and go unseen.
func Time(ns, error95 float64) Reading {
	const leastTime = 2e6
	return Reading{Value: ns, Margin: max(1.5*error95, leastTime), Known: true}
}

// Allocated has the error of a Poisson count of the runtime's heap samples, in the mean of some runs.
func Allocated(bytes float64, runs int) Reading {
	const heapSampleRate = 512 << 10
	rate := heapSampleRate / float64(runs)
	return Reading{Value: bytes, Margin: 3 * math.Sqrt((bytes+rate)*rate), Known: true}
}

// A Change is one figure on both sides, as medians over the repeats.
type Change struct {
	Before  float64 `json:"before"`
	After   float64 `json:"after"`
	Verdict Verdict `json:"verdict"`
	// PerRequest is there if the verdict is of the figure for each request.
	PerRequest *Pair `json:"per_request,omitzero"`

	before, after series
}

// A Pair is a figure on both sides.
type Pair struct {
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

// Real reports whether the difference is more than noise.
func (c *Change) Real() bool { return c.Verdict == Grew || c.Verdict == Shrank }

// Judged returns the figures that the verdict is of.
func (c *Change) Judged() Pair { return *cmp.Or(c.PerRequest, &Pair{c.Before, c.After}) }

// Size is how far those are apart.
func (c *Change) Size() float64 { return math.Abs(c.Judged().After - c.Judged().Before) }

// Growth is from the worst repeat before to the best after, so that counts that vary
// from run to run have grown only when they surely have.
func (c *Change) Growth() float64 { return c.after.least() - c.before.most() }

// MostBefore is that worst repeat.
func (c *Change) MostBefore() float64 { return c.before.most() }

// A series is one figure over a side's repeats.
type series struct {
	values []float64 // ascending
	margin float64   // of their median
	whole  float64   // the median before it was divided by the requests
	rough  bool
	// aside and requests are means.
	aside, requests float64
}

func newSeries(readings []Reading) (s series, known bool) {
	var wholes []float64
	for _, r := range readings {
		if !r.Known {
			return s, false
		}
		per := cmp.Or(r.Requests, 1)
		s.values, s.margin, wholes = append(s.values, r.Value/per), math.Hypot(s.margin, r.Margin/per), append(wholes, r.Value)
		s.rough = s.rough || r.Rough
		s.aside, s.requests = s.aside+r.Aside/float64(len(readings)), s.requests+per/float64(len(readings))
	}
	slices.Sort(s.values)
	s.margin, s.whole = s.margin/float64(len(readings)), stats.Median(wholes)
	return s, true
}

func (s series) least() float64  { return s.values[0] }
func (s series) most() float64   { return s.values[len(s.values)-1] }
func (s series) median() float64 { return stats.Median(s.values) }

// New returns nil unless the figure is known in every repeat.
func New(kind Kind, before, after []Reading) *Change {
	a, knownBefore := newSeries(before)
	b, knownAfter := newSeries(after)
	if !knownBefore || !knownAfter {
		return nil
	}
	c := &Change{Before: math.Round(a.whole), After: math.Round(b.whole), before: a, after: b}
	if before[0].Requests > 0 {
		c.PerRequest = &Pair{a.median(), b.median()}
	}
	switch judged := c.Judged(); {
	case judged.Before == judged.After:
		c.Verdict = Same
	case !distinct(kind, a, b):
		c.Verdict = Noise
	case judged.After > judged.Before:
		c.Verdict = Grew
	default:
		c.Verdict = Shrank
	}
	return c
}

// Differ reports whether two single readings do, by more than noise.
func Differ(kind Kind, before, after Reading) bool {
	c := New(kind, []Reading{before}, []Reading{after})
	return c != nil && c.Real()
}

// unexplained is how far the medians are apart, beyond what comes of sharing the same fixed work among other numbers of requests.
func unexplained(a, b series) float64 {
	moved, shared := b.median()-a.median(), min(a.aside, b.aside)*(1/b.requests-1/a.requests)
	return max(moved-max(shared, 0), min(shared, 0)-moved, 0)
}

func distinct(kind Kind, a, b series) bool {
	apart, distance := a.most() < b.least() || b.most() < a.least(), unexplained(a, b)
	if kind == Exact {
		return apart && distance > a.margin+b.margin
	}
	ranked := min(len(a.values), len(b.values)) >= EnoughRepeats
	if ranked {
		kind = Sampled
	}
	if distance <= math.Hypot(a.margin, b.margin)+kind.Drift()*max(a.median(), b.median()) {
		return false
	}
	if apart || !ranked {
		return apart && (ranked || !a.rough && !b.rough)
	}
	sample := func(s series) *benchmath.Sample { return benchmath.NewSample(s.values, &benchmath.DefaultThresholds) }
	test := benchmath.AssumeNothing.Compare(sample(a), sample(b))
	return test.P < test.Alpha
}
