// Package delays adds to a profile what explains a slow call: the slowest calls, who ended each wait, the flight recorder and the history.
package delays

import (
	"cmp"
	"slices"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/intern"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// Add is for the profile's latest process. It returns the longest waits, for AddUntimedCalls.
func Add(t *intern.Table, r *recording.Recording) (longWaits []profile.SlowCall) {
	for i := 0; i < len(r.Tallies) && r.Timed; i++ {
		addSlowest(t, r, &r.Tallies[i])
	}
	for _, samples := range [][]recording.Sample{r.Samples, r.Wakes} {
		for i := 0; i < len(samples) && r.Timed; i++ {
			longWaits = append(longWaits, longestWaits(t, &samples[i])...)
		}
	}
	addWakes(t, r)
	addFlight(t, r)
	addHistory(t, r)
	addBounds(t, r)
	return longWaits
}

func addSlowest(t *intern.Table, r *recording.Recording, tally *recording.Tally) {
	f := t.FunctionOf(tally.Symbol)
	for _, call := range tally.Slowest {
		slow := profile.SlowCall{
			CallTimes: call.CallTimes, Process: len(t.Processes) - 1,
			Stack: t.PushBody(t.Stack(call.Caller), tally.Symbol), Labels: call.Labels.List(),
		}
		slow.Wall -= r.Costs.TimedInside
		if call.WaitedAt.Stack != nil {
			slow.WaitedAt, slow.Waker = t.Join(call.WaitedAt), waker(t, call.WaitedFor, call.Waker)
		}
		for _, callee := range call.Callees {
			slow.Callees = append(slow.Callees, profile.Callee{Function: t.FunctionOf(callee.Symbol), Wall: callee.Wall})
		}
		slices.SortFunc(slow.Callees, func(a, b profile.Callee) int { return cmp.Compare(b.Wall, a.Wall) })
		f.Slowest = append(f.Slowest, slow)
	}
}

func longestWaits(t *intern.Table, s *recording.Sample) (calls []profile.SlowCall) {
	for _, wait := range s.Longest {
		call := profile.SlowCall{
			CallTimes: recording.CallTimes{Start: wait.Start, Wall: wait.Wall, Goroutine: wait.Goroutine, OnlyWait: true, LongestWait: wait.Wall, WaitedFor: s.Wait},
			Process:   len(t.Processes) - 1, Labels: s.Labels.List(), WaitedAt: t.Join(s.Location), Waker: waker(t, s.Wait, s.Waker),
		}
		call.Waits[layout.ClassOf(s.Wait)] = wait.Wall
		calls = append(calls, call)
	}
	return calls
}

// AddUntimedCalls gives each function the longest waits that its untimed calls
// spanned. Such a call took at least that long, and a hot function's rare slow calls
// are the ones that users ask about.
func AddUntimedCalls(t *intern.Table, longWaits []profile.SlowCall) {
	const mostForOne = 3
	slices.SortStableFunc(longWaits, func(x, y profile.SlowCall) int { return cmp.Compare(y.Wall, x.Wall) })
	added := make([]int, len(t.Functions))
	for _, wait := range longWaits {
		covers := func(call profile.SlowCall) bool {
			middle := wait.Start + wait.Wall/2
			return call.Process == wait.Process && call.Goroutine == wait.Goroutine && call.Start <= middle && middle <= call.Start+call.Wall
		}
		for s := range wait.WaitedAt.Frames() {
			f := s.Function
			if s.Inlined || !f.Probed {
				continue
			}
			if !f.AlwaysTimed() && added[f.ID] < mostForOne && !slices.ContainsFunc(f.Slowest, covers) {
				wait.Stack = t.PushFunction(s.Caller, f)
				f.Slowest = append(f.Slowest, wait)
				added[f.ID]++
			}
			wait.Callees = []profile.Callee{{Function: f, Wall: wait.Wall}}
		}
	}
}
