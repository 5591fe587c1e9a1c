package profile

import (
	"math"
	"slices"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// splitRegions splits each function's regions by samples.
//
// Most regions are far too short to be hit. Calling all of their time the
// function's own would rob its inlined callees and the runtime, so the short
// regions of one function share their samples.
func (l *ledger) splitRegions() {
	// A region this long is all but sure to have samples.
	large := 4 * l.interval
	var short []*region
	for _, p := range l.pools {
		first := len(l.Entries)
		short = slices.Grow(short[:0], len(p.regions))
		for _, reg := range p.regions {
			if reg.time >= large && reg.weight > 0 {
				l.addStratum(p.function, []*region{reg}, nil)
			} else if reg.time > 0 {
				short = append(short, reg)
			}
		}
		l.addStratum(p.function, short, p.strays)
		for _, reg := range p.regions {
			l.addOffCPU(p.function, reg)
			l.addCalls(reg.Call, reg.calls)
		}

		time := p.time()
		for i := range l.Entries[first:] {
			e := &l.Entries[first+i]
			e.evidence.deviation = narrow(math.Sqrt(p.variance) * e.CPU / max(time, 1))
		}
	}
}

// addOffCPU adds the time off the CPU that a sample placed, at that sample's stack.
func (l *ledger) addOffCPU(function *recording.Symbol, reg *region) {
	placed := reg.placedOffCPU()
	for _, s := range reg.samples {
		if time := s.OffCPU * min(reg.offCPU/max(placed, 1), 1); time > 0 {
			stack, _ := l.within(reg, function, s.Stack)
			l.Entries = append(l.Entries, Entry{Stack: stack, Labels: s.Labels, Values: Values{Wall: time, OffCPU: time}, Wait: layout.NoWait})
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

func (l *ledger) addStratum(function *recording.Symbol, regions []*region, strays []*recording.Sample) {
	s := &stratum{}
	if function != nil {
		s.owner = l.function(function)
	}
	var weight, squares float64
	for _, reg := range regions {
		s.time, weight = s.time+reg.time, weight+reg.weight
		for _, sample := range reg.samples {
			squares += sample.Variance
		}
	}
	for _, stray := range strays {
		weight, squares = weight+stray.Amount, squares+stray.Variance
	}
	scale := s.time / max(weight, 1)
	s.squares = squares * scale * scale

	// Neighbours in this order have the same callers, so a surplus stays close to home.
	l.sortByCallers(regions)
	var spare []surplus
	for _, reg := range regions {
		add := l.adder(s, function, reg, scale)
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
		add := l.adder(s, function, reg, scale)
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
func (l *ledger) adder(s *stratum, function *recording.Symbol, reg *region, scale float64) func(*recording.Sample, *recording.LabelSet, float64) {
	placed := min(reg.placedOffCPU(), reg.offCPU)
	return func(sample *recording.Sample, labels *recording.LabelSet, time float64) {
		const rounding = 1e-9
		if time <= reg.time*rounding {
			return
		}
		stack, frames := l.within(reg, function, sample.Stack)
		share := time / reg.time
		l.Entries = append(l.Entries, Entry{
			Stack: stack, Labels: labels, Wait: sample.Wait,
			Values: Values{CPU: time, Wall: share * (reg.Self - placed), OffCPU: share * (reg.offCPU - placed)},
			evidence: evidence{
				stratum: s, frames: int16(frames), inProbe: sample.Kind == layout.SampleFastProbe,
				cpuVariance: narrow(time * scale * sample.Variance / max(sample.Amount, 1)),
			},
		})
		l.addCallsBeside(reg, s.owner, frames)
	}
}

// addCallsBeside puts a region's calls on the stack of the newest entry, which has so
// many frames in the region, and into that entry if it can. Most regions have only
// one, so a stack and an entry for their calls alone would double the profile.
func (l *ledger) addCallsBeside(reg *region, f *Function, frames int32) {
	if reg.calls == 0 || frames < 1 {
		return
	}
	e := &l.Entries[len(l.Entries)-1]
	call := e.Stack
	for range frames - 1 {
		call = call.Caller
	}
	switch {
	case call.Function != f || call.Inlined:
		return
	case call == e.Stack && e.Labels == reg.Labels && e.Wait == layout.NoWait:
		e.Calls = reg.calls
	default:
		l.Entries = append(l.Entries, Entry{Stack: call, Labels: reg.Labels, Values: Values{Calls: reg.calls}, Wait: layout.NoWait})
	}
	reg.calls = 0
}

// within returns the stack of a sample's tail in a region, and how many of its
// frames lie below the region's context.
func (b *builder) within(reg *region, function *recording.Symbol, tail *recording.Stack) (stack *Stack, frames int32) {
	// The clock has all the time of a function that is always timed. A sample of it in
	// its caller's region came just before the entry probe, or after the exit probe.
	// At the size limit a sample keeps only its innermost frame, which is then no caller's.
	if tail != nil && tail.Caller != nil && len(tail.Caller.Frames) > 0 && b.WaitsHaveStacks {
		if f := b.bySymbol[tail.Compiled()]; f != nil && f.AlwaysTimed() && f.Calls > 0 {
			tail = tail.Caller
		}
	}
	stack = b.joinBelow(reg.context, function, tail)
	if reg.context != nil {
		return stack, stack.Depth - reg.context.Depth
	}
	return stack, stack.Depth
}
