package words

import (
	"testing"
	"time"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/slowcalls"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/timeline"
	"latecc/runtime/layout"
)

func TestCauseCountsOthersWaitsForAP(t *testing.T) {
	const ms = int64(time.Millisecond)
	lock := &profile.Stack{Frame: &profile.Frame{Function: &profile.Function{Name: "main.reserve", Own: true}, File: "app/store.go", Line: 14}}
	for _, c := range []struct {
		name                               string
		blocked, runnable, running, theirs int64
		want                               string
	}{
		{"the holder ran", 50, 1, 1, 2, "waited 50.0ms for the lock at store.go:14"},
		{"the holder had no P", 50, 1, 1, 46, "it and those that it waited on spent 47.0ms waiting for a P to run on"},
		{"the holder ran for a tenth of the time", 50, 1, 1, 44, "it and those that it waited on spent 45.0ms waiting for a P to run on; it also waited 50.0ms for the lock at store.go:14"},
		{"only both together", 30, 20, 1, 12, "it and those that it waited on spent 32.0ms waiting for a P to run on; it also waited 30.0ms for the lock at store.go:14"},
		{"it alone had no P", 1, 40, 1, 0, "waited 40.0ms for a P to run on"},
		{"it ran for longer", 30, 1, 60, 28, "ran for 60.0ms"},
	} {
		p := &profile.Profile{Flights: make([]profile.Flight, 1)}
		call := &profile.SlowCall{CallTimes: recording.CallTimes{LongestWait: float64(c.blocked * ms), WaitedFor: layout.WaitLock}, WaitedAt: lock}
		around := slowcalls.Surroundings{Others: map[model.WaitKind]*slowcalls.Doing{"runnable": {Wall: float64(c.theirs * ms)}}}
		parts := &SlowCall{WallNS: (c.blocked + c.runnable + c.running) * ms, BlockedNS: c.blocked * ms, RunnableNS: c.runnable * ms, RunningNS: c.running * ms}
		if got := (&explanation{parts, call, around, timeline.NewSampleIndex(p), &p.Flights[0]}).cause(); got != c.want {
			t.Errorf("%s: %q, want %q", c.name, got, c.want)
		}
	}
}
