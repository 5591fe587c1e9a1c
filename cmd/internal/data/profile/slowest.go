package profile

import (
	"cmp"
	"slices"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

func (b *builder) addLatency(r *recording.Recording, tally *recording.Tally) {
	f := b.function(tally.Symbol)
	f.Latency.add(tally, r.Costs.TimedInside)
	f.Latency.asked = f.Latency.asked || tally.Asked || r.Mode == layout.ModeFull
	for _, call := range tally.Slowest {
		slow := SlowCall{
			CallTimes: call.CallTimes, Process: len(b.Processes) - 1,
			Stack: b.pushBody(b.stack(call.Caller), tally.Symbol), Labels: call.Labels.List(),
		}
		slow.Wall -= r.Costs.TimedInside
		if call.WaitedAt.Stack != nil {
			slow.WaitedAt, slow.Waker = b.join(call.WaitedAt), b.waker(call.WaitedFor, call.Waker)
		}
		for _, callee := range call.Callees {
			slow.Callees = append(slow.Callees, Callee{Function: b.function(callee.Symbol), Wall: callee.Wall})
		}
		slices.SortFunc(slow.Callees, func(a, b Callee) int { return cmp.Compare(b.Wall, a.Wall) })
		f.Slowest = append(f.Slowest, slow)
	}
}

// noteLongWaits keeps a sample's longest waits for addUntimedSlowCalls.
func (b *builder) noteLongWaits(s *recording.Sample, stack *Stack) {
	for _, wait := range s.Longest {
		call := SlowCall{
			CallTimes: recording.CallTimes{Start: wait.Start, Wall: wait.Wall, Goroutine: wait.Goroutine, OnlyWait: true, LongestWait: wait.Wall, WaitedFor: s.Wait},
			Process:   len(b.Processes) - 1, Labels: s.Labels.List(), WaitedAt: stack, Waker: b.waker(s.Wait, s.Waker),
		}
		call.Waits[layout.ClassOf(s.Wait)] = wait.Wall
		b.longWaits = append(b.longWaits, call)
	}
}

// addUntimedSlowCalls gives each function the longest waits that its untimed calls
// spanned. Such a call took at least that long, and a hot function's rare slow calls
// are the ones that users ask about.
func (b *builder) addUntimedSlowCalls() {
	const mostForOne = 3
	slices.SortStableFunc(b.longWaits, func(x, y SlowCall) int { return cmp.Compare(y.Wall, x.Wall) })
	added := make([]int, len(b.Functions))
	for _, wait := range b.longWaits {
		covers := func(call SlowCall) bool {
			middle := wait.Start + wait.Wall/2
			return call.Process == wait.Process && call.Goroutine == wait.Goroutine && call.Start <= middle && middle <= call.Start+call.Wall
		}
		for s := range wait.WaitedAt.Frames() {
			f := s.Function
			if s.Inlined || !f.Probed {
				continue
			}
			if !f.AlwaysTimed() && added[f.ID] < mostForOne && !slices.ContainsFunc(f.Slowest, covers) {
				wait.Stack = b.pushFunction(s.Caller, f)
				f.Slowest = append(f.Slowest, wait)
				added[f.ID]++
			}
			wait.Callees = []Callee{{Function: f, Wall: wait.Wall}}
		}
	}
}
