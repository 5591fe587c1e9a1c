package profile

import (
	"testing"

	"latecc/cmd/internal/data/recording"
)

func TestAPercentileNeedsNearlyEveryCall(t *testing.T) {
	for name, c := range map[string]struct {
		calls, timed, open uint64
		time               float64
		asked, known       bool
	}{
		"one call, timed":        {1, 1, 0, 5000, false, true},
		"one of many":            {5000, 1, 0, 5000, false, false},
		"the first hundreds":     {5000, 500, 0, 5000, false, false},
		"all but a few":          {5000, 4960, 0, 5000, false, true},
		"all that have returned": {5000, 100, 4900, 5000, false, true},
		"a few cold, short ones": {10, 10, 0, 293, false, false},
		"many short ones":        {5000, 5000, 0, 293, false, true},
		"as short as the probes": {5000, 5000, 0, 20, false, false},
		"the same, but named":    {5000, 5000, 0, 20, true, true},
	} {
		f := &Function{Probed: true, Calls: c.calls, Timed: c.timed + c.open, Open: c.open}
		f.Latency.Add([]recording.Bucket{{Low: c.time - 4, High: c.time, Calls: float64(c.timed)}}, c.time-1, 0)
		f.Latency.Asked = c.asked
		for _, q := range []float64{0.5, 0.99, 1} {
			if time, known := f.Percentile(q); known != c.known || known && (time < c.time-4 || time > c.time-1) {
				t.Errorf("%s: quantile %v is %v, known %v; want known %v", name, q, time, known, c.known)
			}
		}
	}
}

func TestCallsLeakedBeforeAWindowDoNotPassForTimedOnes(t *testing.T) {
	f := &Function{Probed: true, Calls: 1000, Timed: 100, Open: 900, OpenBefore: 900}
	f.Latency.Add([]recording.Bucket{{Low: 5000, High: 5100, Calls: 100}}, 5099, 0)
	if f.LatencyKnown() {
		t.Error("a tenth of the window's calls gives percentiles")
	}
}

func TestTheProbesOwnTailIsNoPercentile(t *testing.T) {
	for _, c := range []struct {
		usual, tail float64
		known       bool
	}{{2, 150, false}, {2, 5000, true}, {200, 400, true}} {
		f := &Function{Calls: 2000, Timed: 2000}
		f.Latency.Add([]recording.Bucket{
			{Low: c.usual, High: c.usual, Calls: 1950}, {Low: c.tail, High: c.tail, Calls: 50},
		}, c.tail, 0)
		if _, known := f.Percentile(0.99); known != c.known {
			t.Errorf("%+v: known is %v", c, known)
		}
	}
}
