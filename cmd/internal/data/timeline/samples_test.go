package timeline

import (
	"testing"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

func TestNoSingleSampleDecidesWhoWasBusiest(t *testing.T) {
	const unlucky, busy = 1, 2
	places := make([]profile.Place, 3)
	for i, name := range map[int]string{unlucky: "unlucky", busy: "busy"} {
		places[i].Stack = &profile.Stack{Frame: &profile.Frame{Function: &profile.Function{Name: name, Own: true}}}
	}
	events := []Event{
		{Kind: layout.EventSample, Place: unlucky, Start: 0, End: 100},
		{Kind: layout.EventSample, Place: busy, Start: 100, End: 110},
		{Kind: layout.EventSample, Place: busy, Start: 110, End: 120},
	}
	for samples, want := range map[int]string{1: "", 2: "", 3: "busy"} {
		p := &profile.Profile{Flights: []profile.Flight{{Places: places, Timeline: &recording.Timeline{To: 120, Events: events[:samples]}}}}
		call, got := &profile.SlowCall{CallTimes: recording.CallTimes{Wall: 120}}, ""
		if s, share := NewSampleIndex(p).Busiest(call, 2, func(uint64, layout.Wait) bool { return true }); share > 0.5 {
			got = s.Function.Name
		}
		if got != want {
			t.Errorf("%d samples name %q, want %q", samples, got, want)
		}
	}
}
