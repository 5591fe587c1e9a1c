package profile

import "math"

// z95 is the half-width of a 95% interval, in standard errors.
const z95 = 1.96

// A Stratum is measured time that samples split.
type Stratum struct {
	// Squares sums the squares of the time that each sample gets.
	Time, Squares float64
	Owner         *Function
}

// Evidence says how sure an entry's times are.
type Evidence struct {
	// Stratum is nil where no clock bounds the entry's CPU.
	Stratum *Stratum
	// In a stratum, CPUVariance is the entry's part of its squares.
	CPUVariance, WallVariance float32
	// Deviation is its share of the standard error of what was taken out of its pool.
	Deviation Rough
	// Frames is how many of the stack's innermost frames a sample of the stratum chose.
	Frames int16
	// Origin counts the profile's Origins from 1.
	Origin uint32
}

// Narrow halves the room that a figure takes in an entry. Only damage makes one too large.
func Narrow(x float64) float32 { return float32(min(x, 1e30)) }

// Rough is a figure to two digits, which is enough for an error, in the room that an entry has to spare.
type Rough uint16

// Roughly rounds a figure.
func Roughly(x float64) Rough { return Rough((math.Float32bits(Narrow(x)) + 1<<15) >> 16) }

func (r Rough) value() float64 { return float64(math.Float32frombits(uint32(r) << 16)) }

// WallVariance is the variance that sampling gives the entry's Wall.
func (e *Entry) WallVariance() float64 {
	if e.Evidence.Stratum != nil {
		return float64(e.Evidence.CPUVariance)
	}
	return float64(e.Evidence.WallVariance)
}

// Margin returns the half-width of the 95% interval of an estimate with that variance.
func Margin(variance float64) float64 { return z95 * math.Sqrt(variance) }

// UnseenVariances are those of CPU that no sample hit, and of waits that were never drawn. Either may still be a few weights.
func (p *Profile) UnseenVariances() (cpu, wait float64) {
	return 2 * p.Interval * p.Interval, 2 * p.WaitWeight * p.WaitWeight
}

// splitVariances returns, by function ID, the variance that splitting strata gives
// its self and total CPU.
func (p *Profile) splitVariances() (self, total []float64) {
	type key struct {
		stratum  *Stratum
		function *Function
	}
	type part struct{ time, squares float64 }
	parts := map[key][2]part{} // self and total
	lastEntry := make([]int, len(p.Functions))
	for i := range p.Entries {
		e := &p.Entries[i]
		if e.Evidence.Stratum == nil {
			continue
		}
		for s, n := e.Stack, int16(0); s != nil && n < e.Evidence.Frames; s, n = s.Caller, n+1 {
			if lastEntry[s.Function.ID] == i+1 {
				continue
			}
			lastEntry[s.Function.ID] = i + 1
			k := key{e.Evidence.Stratum, s.Function}
			sums := parts[k]
			for which := min(n, 1); which < 2; which++ {
				sums[which].time += e.CPU
				sums[which].squares += float64(e.Evidence.CPUVariance)
			}
			parts[k] = sums
		}
	}

	self, total = make([]float64, len(p.Functions)), make([]float64, len(p.Functions))
	for k, sums := range parts {
		id, owner := k.function.ID, k.function == k.stratum.Owner
		if owner && k.function.Opaque || !owner && sums[0].time > 0 {
			self[id] += k.stratum.variance(sums[0].time, sums[0].squares)
		}
		if !owner {
			total[id] += k.stratum.variance(sums[1].time, sums[1].squares)
		}
	}
	unseen, _ := p.UnseenVariances()
	for _, f := range p.Functions {
		if !f.AlwaysTimed() || f.RanInlined {
			self[f.ID], total[f.ID] = self[f.ID]+unseen, total[f.ID]+unseen
		}
	}
	return self, total
}

// variance is that of the estimate that part of the stratum's time is one
// function's, from samples with those squares.
func (s *Stratum) variance(part, squares float64) float64 {
	if s.Squares == 0 {
		return s.Time * s.Time / 16 // without samples, any share is as likely as another
	}
	// Agresti and Coull's interval, which stays honest with few samples: it adds two
	// on each side. Here they have the stratum's typical weight.
	weight := s.Squares / s.Time
	whole, added := s.Time+4*weight, 2*weight*weight
	share := (min(part, s.Time) + 2*weight) / whole
	inside, outside := squares+added, max(s.Squares-squares, 0)+added
	return ((1-share)*(1-share)*inside + share*share*outside) * (s.Time / whole) * (s.Time / whole)
}
