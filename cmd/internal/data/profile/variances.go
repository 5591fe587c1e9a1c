package profile

import "math"

// Summaries have each function's errors. Any other sum of entries gets them here. They are a little
// wider than need be, as they leave out that the parts of a timed call add up to its whole.

// Variances add up over any set of entries.
type Variances struct{ cpu, wall, deviation, calls, bytes, objects float32 }

// Add adds other to v.
func (v *Variances) Add(other Variances) {
	*v = Variances{v.cpu + other.cpu, v.wall + other.wall, v.deviation + other.deviation, v.calls + other.calls, v.bytes + other.bytes, v.objects + other.objects}
}

// Variances returns the entry's, in a sum that has it because of its nth innermost frame's function.
func (e *Entry) Variances(n int) Variances { return e.variances(n, false) }

// SelfVariances returns the entry's, in a sum of its innermost function's own code.
func (e *Entry) SelfVariances() Variances { return e.variances(0, e.Stack.Function.Opaque) }

// LineVariances returns the entry's, in a sum of its innermost line's own code.
func (e *Entry) LineVariances() Variances { return e.variances(0, true) }

func (e *Entry) variances(n int, byLine bool) Variances {
	v := e.beyondSplit()
	if e.isSplitAt(n, byLine) {
		v.Add(e.split())
	}
	return v
}

// CallVariances returns that of the entry's Calls alone.
func (e *Entry) CallVariances() Variances { return Variances{calls: e.beyondSplit().calls} }

func (e *Entry) beyondSplit() Variances {
	v := Variances{deviation: float32(e.Evidence.Deviation.value())}
	if e.Evidence.Stratum == nil {
		v.cpu, v.wall = e.Evidence.CPUVariance, e.Evidence.WallVariance
	}
	if more := e.Weight.value() - 1; more > 0 {
		v.calls, v.objects = Narrow(e.Calls*more), Narrow(e.AllocatedObjects*more)
		v.bytes = Narrow(e.AllocatedBytes * e.AllocatedBytes / max(e.AllocatedObjects, 1) * more)
	}
	return v
}

// isSplitAt reports whether samples chose the entry's nth innermost frame. Of the timed call they chose only the line.
func (e *Entry) isSplitAt(n int, byLine bool) bool {
	s, chosen := e.Evidence.Stratum, int(e.Evidence.Frames)
	return s != nil && (n < chosen-1 || n < chosen && (byLine || s.Owner == nil))
}

// split counts two more samples that fell elsewhere. Otherwise a few that all fell here would make it certain.
func (e *Entry) split() Variances {
	s := e.Evidence.Stratum
	whole := s.Time + 2*s.Squares/max(s.Time, 1)
	variance := e.Evidence.CPUVariance * float32(max(1-e.CPU/max(whole, 1), 0))
	return Variances{cpu: variance, wall: variance}
}

// VariancesBelow returns those of each stack with its callees, by ID, for sums by function or by line. They leave out calls.
func (p *Profile) VariancesBelow(byLine bool) []Variances {
	below := make([]Variances, len(p.Stacks))
	for i := range p.Entries {
		v := p.Entries[i].beyondSplit()
		v.calls = 0
		below[p.Entries[i].Stack.ID].Add(v)
	}
	for id := len(p.Stacks) - 1; id >= 0; id-- {
		if caller := p.Stacks[id].Caller; caller != nil {
			below[caller.ID].Add(below[id])
		}
	}
	for i := range p.Entries {
		e := &p.Entries[i]
		for s, n := e.Stack, 0; s != nil && e.isSplitAt(n, byLine); s, n = s.Caller, n+1 {
			below[s.ID].Add(e.split())
		}
	}
	return below
}

// Errors are the half-widths of the 95% intervals of some Values.
type Errors struct{ CPU, Wall, Calls, Bytes, Objects float64 }

// Errors returns those of a sum.
func (v Variances) Errors(sum Values) Errors {
	return Errors{
		CPU: math.Hypot(z95*float64(v.deviation), CountMargin(sum.CPU, float64(v.cpu))), Wall: CountMargin(sum.Wall, float64(v.wall)), Calls: CountMargin(sum.Calls, float64(v.calls)),
		Bytes: CountMargin(sum.AllocatedBytes, float64(v.bytes)), Objects: CountMargin(sum.AllocatedObjects, float64(v.objects)),
	}
}

// CountMargin is Margin for a sum of what may be few samples. The truth can then lie far
// above the estimate, so this is the upper side of Poisson's score interval.
func CountMargin(sum, variance float64) float64 {
	if sum <= 0 || variance <= 0 {
		return Margin(max(variance, 0))
	}
	weight := min(variance/sum, math.Sqrt(variance))
	return z95*math.Sqrt(variance+z95*z95/4*weight*weight) + z95*z95/2*weight
}
