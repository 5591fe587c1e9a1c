package metrics

import (
	"testing"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
)

// period has so many calls of a middleware and of its handler. The one that is timed, if any, seems to be the handler.
func period(calls uint64, timed string) *profile.Profile {
	p := &profile.Profile{Timed: timed != "", Functions: []*profile.Function{{Name: "main.logging"}, {ID: 1, Name: "main.handle"}}}
	for _, f := range p.Functions {
		if f.Own, f.Probed, f.Calls = true, true, calls; f.Name != timed {
			continue
		}
		f.Timed = calls
		f.Latency.Add([]recording.Bucket{{Low: 1000, High: 1060, Calls: float64(calls)}}, 1060, 0)
		p.Entries = []profile.Entry{{Stack: p.AddStack(nil, &profile.Frame{Function: f}), Values: profile.Values{Calls: float64(calls)}}}
	}
	return p
}

func TestMostTimedCallsMakeAHandler(t *testing.T) {
	for name, periods := range map[string][]*profile.Profile{
		"one odd period":         {period(20, "main.logging"), period(1000, "main.handle")},
		"a window in count mode": {period(100000, ""), period(1000, "main.handle"), period(100000, "")},
	} {
		all, s := newSums(), newSeries(ofFunction)
		for _, p := range periods {
			part := newSums()
			part.addProfile(p, nil)
			all.add(part)
		}
		all.function("main.logging").seconds[running] = 1 // by time alone, it comes first
		if s.choose(all); len(s.functions) != 1 || s.functions["main.handle"] == nil {
			t.Errorf("%s: the room for one function went to %v", name, s.functions)
		}
	}
}
