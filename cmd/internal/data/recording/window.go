package recording

import (
	"slices"
	"time"

	"latecc/runtime/layout"
)

// growth is how much a sum has grown. A copy of a live file is not atomic, so
// it can seem to have shrunk.
func growth[N uint64 | float64](after, before N) N { return after - min(before, after) }

// Subtract leaves what the process did after an earlier reading, as the recording of a process that lived just that long.
//
// Counts are of the calls that began in the window. Latencies and the slowest
// calls are of those that ended in it. Times are the parts that lie within it.
func (r *Recording) Subtract(before *Recording) {
	r.Started = r.Started.Add(time.Duration(before.Wall))
	r.Wall = growth(r.Wall, before.Wall)
	r.CPU, r.WatcherCPU = growth(r.CPU, before.CPU), growth(r.WatcherCPU, before.WatcherCPU)
	r.Outside, r.OutsideProbes = growth(r.Outside, before.Outside), growth(r.OutsideProbes, before.OutsideProbes)
	r.Quota = Quota{growth(r.Quota.Periods, before.Quota.Periods), growth(r.Quota.Throttled, before.Quota.Throttled)}
	r.NamelessCalls = growth(r.NamelessCalls, before.NamelessCalls)
	r.Heap, r.Earlier, r.Baseline = layout.Heap{}, new(before.Resources), nil
	if r.Damage == "" {
		r.Damage = before.Damage
	}

	c, oldCosts := &r.Costs, before.Costs
	c.SetUp, c.Handlers, c.Signals = growth(c.SetUp, oldCosts.SetUp), growth(c.Handlers, oldCosts.Handlers), growth(c.Signals, oldCosts.Signals)
	l, oldLosses := &r.Losses, before.Losses
	l.Folded, l.Calls = growth(l.Folded, oldLosses.Folded), growth(l.Calls, oldLosses.Calls)
	l.Samples, l.LabelSets = growth(l.Samples, oldLosses.Samples), growth(l.LabelSets, oldLosses.LabelSets)
	l.Events, l.Periods, l.Lowered = growth(l.Events, oldLosses.Events), growth(l.Periods, oldLosses.Periods), growth(l.Lowered, oldLosses.Lowered)

	r.subtractCalls(before)
	r.subtractTallies(before)
	r.subtractSamples(before)
	r.subtractWakes(before)
	r.CountFrom(before.Wall)
	r.subtractBlocks(before)
}

func (r *Recording) subtractTallies(before *Recording) {
	earlier := map[uint64]Tally{}
	for _, tally := range before.Tallies {
		earlier[tally.Symbol.ID] = tally
	}
	for i := range r.Tallies {
		tally := &r.Tallies[i]
		tally.subtract(earlier[tally.Symbol.ID], before.Wall)
	}
}

func (t *Tally) subtract(before Tally, opened float64) {
	t.Count, t.OpenBefore = growth(t.Count, before.Count), before.Open
	for _, old := range before.Latency {
		if i, ok := slices.BinarySearchFunc(t.Latency, old.Index, func(b Bucket, index int) int { return b.Index - index }); ok {
			t.Latency[i].Calls = growth(t.Latency[i].Calls, old.Calls)
		}
	}
	t.Latency = slices.DeleteFunc(t.Latency, func(b Bucket) bool { return b.Calls == 0 })

	var slowest float64
	for _, call := range t.Slowest {
		if call.Start+call.Wall >= opened {
			slowest = max(slowest, call.Wall)
		}
	}
	// The maximum is exact if it is a new record or was kept as a slow call.
	if t.Max > before.Max {
		return
	}
	if n := len(t.Latency); n > 0 && slowest < t.Latency[n-1].Low {
		slowest = min((t.Latency[n-1].Low+t.Latency[n-1].High)/2, t.Max)
	}
	t.Max = slowest
}

func (r *Recording) subtractCalls(before *Recording) {
	earlier := make(map[ContextID]*Call, len(before.Calls))
	for i := range before.Calls {
		call := &before.Calls[i]
		earlier[IDOf(call.Caller, call.Symbol, call.Labels)] = call
	}
	open := map[uint64]uint64{}
	for _, tally := range before.Tallies {
		open[tally.Symbol.ID] = tally.Open
	}
	for i := range r.Calls {
		c := &r.Calls[i]
		old := earlier[IDOf(c.Caller, c.Symbol, c.Labels)]
		if old == nil {
			continue
		}
		c.Timed, c.Weight, c.Children = growth(c.Timed, old.Timed), growth(c.Weight, old.Weight), growth(c.Children, old.Children)
		c.Variance, c.Self, c.Probes = growth(c.Variance, old.Variance), growth(c.Self, old.Self), growth(c.Probes, old.Probes)
		// A call that returned while the earlier copy was made can be missing from
		// it. Its whole life must not fall to the window.
		if !r.TimedPart {
			c.Self = min(c.Self, float64(c.Timed+open[c.Symbol.ID])*r.Wall)
		}
	}
	r.Calls = slices.DeleteFunc(r.Calls, func(c Call) bool { return c.Timed == 0 && c.Weight == 0 && c.Self == 0 })
}

func (r *Recording) subtractSamples(before *Recording) {
	earlier := make(map[uint64]*Sample, len(before.Samples))
	// What the reader booked for an open wait moves to a kept sample when that ends.
	made := map[WaitID]float64{}
	for i := range before.Samples {
		if s := &before.Samples[i]; s.ID != 0 {
			earlier[s.ID] = s
		} else {
			made[s.WaitID()] += s.Amount
		}
	}
	for i := range slices.Backward(r.Samples) { // the reader's own come first
		s := &r.Samples[i]
		if old := earlier[s.ID]; old != nil {
			s.Count, s.Amount, s.Variance = growth(s.Count, old.Count), growth(s.Amount, old.Amount), growth(s.Variance, old.Variance)
			s.OffCPU, s.Ended = growth(s.OffCPU, old.OffCPU), growth(s.Ended, old.Ended)
		}
		if id := s.WaitID(); made[id] > 0 {
			s.Amount, made[id] = growth(s.Amount, made[id]), growth(made[id], s.Amount)
		}
		// As for a call. A woken goroutine's time in the queue counts as no wait until it ends.
		if s.IsWait() && r.WaitsHaveStacks && !r.TimedPart && s.Ended+s.Open > 0 {
			s.Amount = min(s.Amount, (s.Ended+s.Open)*r.Wall)
		}
		s.OpenTime = min(s.OpenTime, s.Open*r.Wall)
	}
	r.Samples = slices.DeleteFunc(r.Samples, func(s Sample) bool { return s.Amount+s.OffCPU == 0 })
}

// CountFrom drops the slow calls, long waits and events that ended before a time, and has the others count from it.
func (r *Recording) CountFrom(opened float64) {
	for i := range r.Tallies {
		t := &r.Tallies[i]
		t.Slowest = slices.DeleteFunc(t.Slowest, func(call SlowCall) bool { return call.Start+call.Wall < opened })
		for i := range t.Slowest {
			t.Slowest[i].Start -= opened
		}
	}
	for _, samples := range [][]Sample{r.Samples, r.Wakes} {
		for i := range samples {
			samples[i].cutLongest(opened)
		}
	}
	r.cutTimelines(opened)
}

func (s *Sample) cutLongest(opened float64) {
	s.Longest = slices.DeleteFunc(s.Longest, func(w LongWait) bool { return w.Start+w.Wall < opened })
	for i := range s.Longest {
		s.Longest[i].Start -= opened
	}
}

func (r *Recording) subtractWakes(before *Recording) {
	earlier := make(map[uint64]*Sample, len(before.Wakes))
	for i := range before.Wakes {
		earlier[before.Wakes[i].ID] = &before.Wakes[i]
	}
	for i := range r.Wakes {
		s := &r.Wakes[i]
		if old := earlier[s.ID]; old != nil {
			s.Count, s.Amount, s.Variance = growth(s.Count, old.Count), growth(s.Amount, old.Amount), growth(s.Variance, old.Variance)
		}
	}
	r.Wakes = slices.DeleteFunc(r.Wakes, func(s Sample) bool { return s.Amount == 0 })
}
