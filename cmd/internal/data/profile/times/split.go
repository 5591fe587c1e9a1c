package times

import (
	"math"
	"slices"

	"latecc/cmd/internal/data/profile"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// splitRegions splits each function's regions by samples.
//
// Most regions are far too short to be hit. Calling all of their time the
// function's own would rob its inlined callees and the runtime, so the short
// regions of one function share their samples.
func (a *attribution) splitRegions() {
	// A region this long is all but sure to have samples.
	large := 4 * a.interval
	var short []*region
	for _, p := range a.pools {
		first := len(a.Entries)
		short = slices.Grow(short[:0], len(p.regions))
		for _, reg := range p.regions {
			if reg.time >= large && reg.weight > 0 {
				a.addStratum(p.function, []*region{reg}, nil)
			} else if reg.time > 0 {
				short = append(short, reg)
			}
		}
		a.addStratum(p.function, short, p.strays)
		for _, reg := range p.regions {
			a.addOffCPU(p.function, reg)
			a.addCalls(reg.Call, reg.calls)
		}

		time := p.time()
		for i := range a.Entries[first:] {
			e := &a.Entries[first+i]
			e.Evidence.Deviation = profile.Roughly(math.Sqrt(p.variance) * e.CPU / max(time, 1))
		}
	}
}

// addOffCPU adds the time off the CPU that a sample placed, at that sample's stack.
func (a *attribution) addOffCPU(function *recording.Symbol, reg *region) {
	placed := reg.placedOffCPU()
	for _, s := range reg.samples {
		if time := s.OffCPU * min(reg.offCPU/max(placed, 1), 1); time > 0 {
			stack, _ := a.within(reg, function, s.Stack)
			e := profile.Entry{Stack: stack, Labels: s.Labels, Values: profile.Values{Wall: time, OffCPU: time}, Wait: layout.NoWait}
			if s.SleepsForGC(s.Wait) {
				e.OffCPU, e.Wait, a.OffCPU = 0, layout.WaitGC, max(a.OffCPU-time, 0)
			}
			a.Entries = append(a.Entries, e)
		}
	}
}

func (reg *region) placedOffCPU() (time float64) {
	for _, s := range reg.samples {
		time += s.OffCPU
	}
	return time
}

// A surplus is the part of a sample's weight that its own region is too short for.
type surplus struct {
	sample *recording.Sample
	time   float64
}

func (a *attribution) addStratum(function *recording.Symbol, regions []*region, strays []*recording.Sample) {
	s := &profile.Stratum{}
	if function != nil {
		s.Owner = a.FunctionOf(function)
	}
	var weight, squares float64
	for _, reg := range regions {
		s.Time, weight = s.Time+reg.time, weight+reg.weight
		for _, sample := range reg.samples {
			squares += sample.Variance
		}
	}
	for _, stray := range strays {
		weight, squares = weight+stray.Amount, squares+stray.Variance
	}
	scale := s.Time / max(weight, 1)
	s.Squares = squares * scale * scale

	// Neighbours in this order have the same callers, so a surplus stays close to home.
	a.sortByCallers(regions)
	var spare []surplus
	for _, reg := range regions {
		add := a.adder(s, function, reg, scale)
		own := min(scale, reg.time/max(reg.weight, 1))
		for _, sample := range reg.samples {
			add(sample, sample.Labels, own*sample.Amount)
			spare = append(spare, surplus{sample, (scale - own) * sample.Amount})
		}
	}
	for _, stray := range strays {
		spare = append(spare, surplus{stray, scale * stray.Amount})
	}
	unsampled := &recording.Sample{Wait: layout.NoWait}
	for _, reg := range regions {
		add := a.adder(s, function, reg, scale)
		need := max(reg.time-scale*reg.weight, 0)
		for need > 0 && len(spare) > 0 {
			part := min(need, spare[0].time)
			add(spare[0].sample, reg.Labels, part)
			need -= part
			if spare[0].time -= part; spare[0].time <= 0 {
				spare = spare[1:]
			}
		}
		add(unsampled, reg.Labels, need)
	}
}

// adder returns a function that gives some of a region's time to a sample's stack,
// with that share of the region's wall time.
func (a *attribution) adder(s *profile.Stratum, function *recording.Symbol, reg *region, scale float64) func(*recording.Sample, *recording.LabelSet, float64) {
	placed := min(reg.placedOffCPU(), reg.offCPU)
	return func(sample *recording.Sample, labels *recording.LabelSet, time float64) {
		const rounding = 1e-9
		if time <= reg.time*rounding {
			return
		}
		stack, frames := a.within(reg, function, sample.Stack)
		share := time / reg.time
		a.Entries = append(a.Entries, profile.Entry{
			Stack: stack, Labels: labels, Wait: sample.Wait,
			Values: profile.Values{CPU: time, Wall: share * (reg.Self - placed), OffCPU: share * (reg.offCPU - placed)},
			Evidence: profile.Evidence{
				Stratum: s, Frames: int16(frames), Origin: a.OriginOfSample(sample),
				CPUVariance: profile.Narrow(time * scale * sample.Variance / max(sample.Amount, 1)),
			},
		})
		a.addCallsBeside(reg, s.Owner, frames)
	}
}

// addCallsBeside puts a region's calls on the stack of the newest entry, which has so
// many frames in the region, and into that entry if it can. Most regions have only
// one, so a stack and an entry for their calls alone would double the profile.
func (a *attribution) addCallsBeside(reg *region, f *profile.Function, frames int32) {
	if reg.calls == 0 || frames < 1 {
		return
	}
	e := &a.Entries[len(a.Entries)-1]
	call := e.Stack
	for range frames - 1 {
		call = call.Caller
	}
	switch {
	case call.Function != f || call.Inlined:
		return
	case call == e.Stack && e.Labels == reg.Labels && e.Wait == layout.NoWait:
		e.Calls, e.Weight = reg.calls, a.callsEntry(call, reg.Call, reg.calls).Weight
	default:
		a.Entries = append(a.Entries, a.callsEntry(call, reg.Call, reg.calls))
	}
	reg.calls = 0
}

// within returns the stack of a sample's tail in a region, and how many of its
// frames lie below the region's context.
func (a *attribution) within(reg *region, function *recording.Symbol, tail *recording.Stack) (stack *profile.Stack, frames int32) {
	// The clock has all the time of a function that is always timed. A sample of it in
	// its caller's region came just before the entry probe, or after the exit probe.
	// At the size limit a sample keeps only its innermost frame, which is then no caller's.
	if tail != nil && tail.Caller != nil && len(tail.Caller.Frames) > 0 && a.WaitsHaveStacks {
		if f := a.Known(tail.Compiled()); f != nil && f.AlwaysTimed() && f.Calls > 0 {
			tail = tail.Caller
		}
	}
	stack = a.JoinBelow(reg.context, function, tail)
	if reg.context != nil {
		return stack, stack.Depth - reg.context.Depth
	}
	return stack, stack.Depth
}
