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

// A Spike is one or more periods in a row that stand out.
type Spike struct {
	recording.Range
	// Outliers has the furthest of each series, largest first.
	Outliers []Outlier
}

// Spikes returns them, largest first.
func (h *History) Spikes() (spikes []Spike) {
	var last *Period
	for i := range h.Periods {
		period := &h.Periods[i]
		if !period.IsStep() {
			continue
		}
		if len(period.StandsOut) > 0 {
			if last == nil || !isAlike(last, period) {
				spikes = append(spikes, Spike{Range: period.Range()})
			}
			spike := &spikes[len(spikes)-1]
			spike.Until, spike.Outliers = period.Range().Until, append(spike.Outliers, period.StandsOut...)
		}
		last = period
	}
	for i := range spikes {
		slices.SortStableFunc(spikes[i].Outliers, largestFirst)
		seen := map[*Series]bool{}
		spikes[i].Outliers = slices.DeleteFunc(spikes[i].Outliers, func(o Outlier) (again bool) {
			again, seen[o.Series] = seen[o.Series], true
			return again
		})
	}
	slices.SortStableFunc(spikes, func(a, b Spike) int { return largestFirst(a.Outliers[0], b.Outliers[0]) })
	return spikes
}

// isAlike reports whether two periods stand out in one series, in the same way.
func isAlike(a, b *Period) bool {
	return slices.ContainsFunc(a.StandsOut, func(x Outlier) bool {
		return slices.ContainsFunc(b.StandsOut, func(y Outlier) bool { return x.Series == y.Series && x.Value > x.Usual == (y.Value > y.Usual) })
	})
}
