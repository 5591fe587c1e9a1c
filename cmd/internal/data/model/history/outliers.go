package history

import (
	"cmp"
	"math"
	"slices"
	"time"

	"latecc/cmd/internal/base/stats"
	"latecc/cmd/internal/data/recording"
)

// An Outlier is a value that is far from its series' usual one.
type Outlier struct {
	Metric Metric `json:"metric"`
	// Function is empty for a metric of the whole process.
	Function string  `json:"function,omitzero"`
	Value    float64 `json:"value"`
	Usual    float64 `json:"usual"`

	Series *Series `json:"-"`
}

// size is how many times the usual value it is, or that is of it.
func (o *Outlier) size() float64 {
	return max(o.Value, o.Usual) / (min(o.Value, o.Usual) + o.Series.least/4)
}

// IsStep reports whether a period is of about the usual length. Others are not held against each other.
func (p *Period) IsStep() bool { return !p.Merged && p.ToUnixNS-p.FromUnixNS >= int64(2*time.Second) }

// findOutliers takes a value for one if it is twice or half the median, and five robust deviations from that.
func (h *History) findOutliers() {
	const fewestPeriods, ratio, deviations, madToDeviation = 3, 2, 5, 1.48
	for _, s := range h.Series {
		var values, distances []float64
		counts := func(i int) bool { return h.Periods[i].IsStep() && !math.IsNaN(s.Values[i]) }
		for i, x := range s.Values {
			if counts(i) {
				values = append(values, x)
			}
		}
		s.Usual = stats.Median(values)
		for _, x := range values {
			distances = append(distances, math.Abs(x-s.Usual))
		}
		least := max(deviations*madToDeviation*stats.Median(distances), s.least)
		for i, x := range s.Values {
			if counts(i) && len(values) >= fewestPeriods && math.Abs(x-s.Usual) > least && (x > ratio*s.Usual || s.Metric == Rate && x < s.Usual/ratio) {
				o := Outlier{Metric: s.Metric, Value: x, Usual: s.Usual, Series: s}
				if s.Function != nil {
					o.Function = s.Function.Name
				}
				h.Periods[i].StandsOut = append(h.Periods[i].StandsOut, o)
			}
		}
	}
	for i := range h.Periods {
		slices.SortStableFunc(h.Periods[i].StandsOut, largestFirst)
	}
}

func largestFirst(a, b Outlier) int { return cmp.Compare(b.size(), a.size()) }

// isLike reports whether both are of one series, and on the same side of its usual value.
func (o Outlier) isLike(other Outlier) bool {
	return o.Series == other.Series && o.Value > o.Usual == (other.Value > other.Usual)
}

// A Spike is one or more periods in a row, all of which stand out as its first outlier does.
type Spike struct {
	recording.Range
	// Outliers has the furthest of each series, largest first.
	Outliers []Outlier
}

// Spikes returns them, largest first. The larger one gets a period that two could have.
func (h *History) Spikes() (spikes []Spike) {
	var steps []*Period
	var peaks []int
	for step, i := range h.Steps() {
		if steps = append(steps, &h.Periods[i]); len(h.Periods[i].StandsOut) > 0 {
			peaks = append(peaks, step)
		}
	}
	slices.SortStableFunc(peaks, func(a, b int) int { return largestFirst(steps[a].StandsOut[0], steps[b].StandsOut[0]) })
	taken := make([]bool, len(steps))
	for _, peak := range peaks {
		take := func(i int) bool {
			if i < 0 || i == len(steps) || taken[i] {
				return false
			}
			taken[i] = slices.ContainsFunc(steps[i].StandsOut, steps[peak].StandsOut[0].isLike)
			return taken[i]
		}
		if !take(peak) {
			continue
		}
		first, last := peak, peak
		for take(first - 1) {
			first--
		}
		for take(last + 1) {
			last++
		}
		spikes = append(spikes, spikeOver(steps[first:last+1]))
	}
	return spikes
}

func spikeOver(periods []*Period) Spike {
	spike := Spike{Range: periods[0].Range()}
	for _, period := range periods {
		spike.Until, spike.Outliers = period.Range().Until, append(spike.Outliers, period.StandsOut...)
	}
	slices.SortStableFunc(spike.Outliers, largestFirst)
	seen := map[*Series]bool{}
	spike.Outliers = slices.DeleteFunc(spike.Outliers, func(o Outlier) (again bool) {
		again, seen[o.Series] = seen[o.Series], true
		return again
	})
	return spike
}
