package history

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

const step = 10 * time.Second

// historyOf has a period for each value of its series.
func historyOf(series ...*Series) *History {
	h := &History{Series: series}
	for i := range int64(len(series[0].Values)) {
		h.Periods = append(h.Periods, Period{FromUnixNS: i * int64(step), ToUnixNS: (i + 1) * int64(step)})
	}
	h.findOutliers()
	return h
}

// periodsOf returns the first, and the one after the last.
func periodsOf(s Spike) [2]int {
	return [2]int{int(s.Since.UnixNano() / int64(step)), int(s.Until.UnixNano() / int64(step))}
}

func TestASpikeLeavesOutTheRushBeforeIt(t *testing.T) {
	rate := &Series{Metric: Rate, least: 10, Values: []float64{1500, 1500, 600, 600, 600, 600, 600, 600}}
	lock := &Series{Metric: "lock", least: 0.1, Values: []float64{0, 1.4, 2.6, 0, 0, 0, 0, 0}}
	spikes := historyOf(rate, lock).Spikes()
	if len(spikes) != 2 {
		t.Fatalf("the spikes are %+v", spikes)
	}
	for i, want := range []struct {
		series  *Series
		periods [2]int
	}{{lock, [2]int{1, 3}}, {rate, [2]int{0, 1}}} {
		if lead := spikes[i].Outliers[0]; lead.Series != want.series || periodsOf(spikes[i]) != want.periods {
			t.Errorf("spike %d is of %s in periods %v, want %s in %v", i, lead.Metric, periodsOf(spikes[i]), want.series.Metric, want.periods)
		}
	}
}

func TestEachPeriodThatStandsOutIsInOneSpikeOfItsKind(t *testing.T) {
	const periods = 24
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 200 {
		series := []*Series{{Metric: CPU}, {Metric: "lock"}, {Metric: Rate}}
		for _, s := range series {
			s.least = 0.1
			for range periods {
				s.Values = append(s.Values, []float64{1, 1, 1, 1, 1, 1, random.Float64() / 3, 3 + 50*random.Float64()}[random.IntN(8)])
			}
		}
		h := historyOf(series...)
		spikes := h.Spikes()
		if !slices.IsSortedFunc(spikes, func(a, b Spike) int { return largestFirst(a.Outliers[0], b.Outliers[0]) }) {
			t.Errorf("round %d: a smaller spike comes before a larger", round)
		}
		var covered [periods]int
		for _, spike := range spikes {
			lead := spike.Outliers[0]
			for i := periodsOf(spike)[0]; i < periodsOf(spike)[1]; i++ {
				if covered[i]++; !slices.ContainsFunc(h.Periods[i].StandsOut, lead.isLike) {
					t.Errorf("round %d: period %d is in a spike of %s, which does not stand out so there", round, i, lead.Metric)
				}
			}
		}
		for i, period := range h.Periods {
			if covered[i] != min(len(period.StandsOut), 1) {
				t.Errorf("round %d: period %d has %d outliers, and is in %d spikes", round, i, len(period.StandsOut), covered[i])
			}
		}
	}
}
