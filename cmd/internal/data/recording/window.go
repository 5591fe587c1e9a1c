package recording

import (
	"cmp"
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
	r.SubtractCounts(before)
	r.Outside, r.OutsideProbes = growth(r.Outside, before.Outside), growth(r.OutsideProbes, before.OutsideProbes)
	r.Earlier, r.Baseline, r.Damage = new(before.Resources), nil, cmp.Or(r.Damage, before.Damage)
	c, l, old := &r.Costs, &r.Losses, before.Losses
	c.Handlers, c.Signals = growth(c.Handlers, before.Costs.Handlers), growth(c.Signals, before.Costs.Signals)
	l.Folded, l.Samples, l.LabelSets = growth(l.Folded, old.Folded), growth(l.Samples, old.Samples), growth(l.LabelSets, old.LabelSets)
	r.subtractCalls(before)
	r.subtractSamples(before)
	r.subtractWakes(before)
	r.CountFrom(before.Wall)
}

// SubtractCounts is the part of Subtract for all that a process counts from its start, and not anew in each period.
func (r *Recording) SubtractCounts(before *Recording) {
	r.Started, r.Wall = r.Started.Add(time.Duration(before.Wall)), growth(r.Wall, before.Wall)
	r.CPU, r.WatcherCPU, r.Costs.SetUp = growth(r.CPU, before.CPU), growth(r.WatcherCPU, before.WatcherCPU), growth(r.Costs.SetUp, before.Costs.SetUp)
	r.Quota = Quota{growth(r.Quota.Periods, before.Quota.Periods), growth(r.Quota.Throttled, before.Quota.Throttled)}
	r.NamelessCalls, r.Heap = growth(r.NamelessCalls, before.NamelessCalls), layout.Heap{}
	l, old := &r.Losses, before.Losses
	l.Calls, l.Events, l.Periods, l.Lowered = growth(l.Calls, old.Calls), growth(l.Events, old.Events), growth(l.Periods, old.Periods), growth(l.Lowered, old.Lowered)
	earlier := map[uint64]Tally{}
	for _, tally := range before.Tallies {
		earlier[tally.Symbol.ID] = tally
	}
	for i := range r.Tallies {
		tally := &r.Tallies[i]
		tally.subtract(earlier[tally.Symbol.ID], before.Wall)
	}
	r.subtractBlocks(before)
}

func (t *Tally) subtract(before Tally, opened float64) {
	t.Count, t.OpenBefore = growth(t.Count, before.Count), before.Open
	slowest := func(labels *LabelSet) (wall float64) {
		for _, call := range t.Slowest {
			if call.Start+call.Wall >= opened && call.Labels.Includes(labels) {
				wall = max(wall, call.Wall)
			}
		}
		return wall
	}
	whole, old := Histogram{Buckets: t.Latency, Max: t.Max}, map[uint64]Histogram{0: {Buckets: before.Latency, Max: before.Max}}
	whole.subtract(old[0], slowest)
	t.Latency, t.Max = whole.Buckets, whole.Max
	if len(before.ByLabels) > 0 {
		delete(old, 0)
	}
	for _, h := range before.ByLabels {
		old[h.Labels.id()] = h
	}
	for i := range t.ByLabels {
		h := &t.ByLabels[i]
		h.subtract(old[h.Labels.id()], slowest)
	}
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
			s.OffCPU, s.Ended, s.EndedVariance = growth(s.OffCPU, old.OffCPU), growth(s.Ended, old.Ended), growth(s.EndedVariance, old.EndedVariance)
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
