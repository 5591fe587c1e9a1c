package recording

import (
	"testing"

	"latecc/runtime/layout"
)

func TestWindowMaximum(t *testing.T) {
	fast, slow := Bucket{Index: 1, Low: 100, High: 110, Calls: 1}, Bucket{Index: 9, Low: 900, High: 990, Calls: 1}
	record := SlowCall{CallTimes: CallTimes{Start: 0, Wall: 950}}
	before := Tally{Max: 950, Latency: []Bucket{slow}}
	for name, c := range map[string]struct {
		after Tally
		want  float64
	}{
		"no call":        {Tally{Max: 950, Latency: []Bucket{slow}, Slowest: []SlowCall{record}}, 0},
		"kept call":      {Tally{Max: 950, Latency: []Bucket{fast, slow}, Slowest: []SlowCall{record, {CallTimes: CallTimes{Start: 2000, Wall: 101}}}}, 101},
		"histogram only": {Tally{Max: 950, Latency: []Bucket{fast, slow}, Slowest: []SlowCall{record}}, 105},
		"new record":     {Tally{Max: 980, Latency: []Bucket{{Index: 9, Low: 900, High: 990, Calls: 2}}}, 980},
	} {
		if c.after.subtract(before, 1000); c.after.Max != c.want {
			t.Errorf("%s: the maximum is %v, want %v", name, c.after.Max, c.want)
		}
	}
}

func TestWindowLeavesOutWhatBelongsBeforeIt(t *testing.T) {
	f := &Symbol{ID: 1}
	in := Location{Function: f}
	before := &Recording{
		Wall:  1000,
		Calls: []Call{{Symbol: f}}, // copied between the call's leaving its goroutine and being summed
		// So was a wait for a lock, while nobody had looked at the stack of a sleep.
		Samples: []Sample{{Kind: layout.SampleWait, Wait: layout.WaitSleep, Location: in, Open: 1, Amount: 700}},
	}
	r := &Recording{
		Wall: 1010, WaitsHaveStacks: true,
		Calls: []Call{{Symbol: f, Timed: 1, Weight: 1, Self: 1000}},
		Samples: []Sample{
			{ID: 5, Kind: layout.SampleWait, Wait: layout.WaitSleep, Location: in, Ended: 1, Amount: 704},
			{ID: 6, Kind: layout.SampleWait, Wait: layout.WaitLock, Location: in, Ended: 1, Amount: 1000},
		},
	}
	r.Subtract(before)
	if r.Calls[0].Self > r.Wall || r.Samples[0].Amount != 4 || r.Samples[1].Amount > r.Wall {
		t.Errorf("a window of %v ns has %+v and %+v", r.Wall, r.Calls, r.Samples)
	}
}
