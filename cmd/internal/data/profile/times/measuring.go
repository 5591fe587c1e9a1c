package times

import (
	"math"
)

// calibrationError is the relative standard error of a calibrated probe cost,
// as real calls miss caches and branches that the calibration loop does not.
const calibrationError = 0.3

// sampleCostError is that of a sample's mean cost. The samples time themselves, and miss up to a fifth.
const sampleCostError = 0.1

// takeOutMeasuredProbes takes from each region what its slow paths timed themselves.
// Samples skip that time, so it must be gone before they are held against the clock.
func (a *attribution) takeOutMeasuredProbes() {
	for _, p := range a.pools {
		for _, reg := range p.regions {
			probes := min(reg.Probes, reg.time)
			reg.time -= probes
			a.overhead.Timing += probes
		}
	}
}

// takeOutMeasuring takes from each pool what its samples, the scheduler's hooks and
// the other slow paths cost.
func (a *attribution) takeOutMeasuring() {
	for _, p := range a.pools {
		var taken float64
		for _, reg := range p.regions {
			signals := min(reg.count*a.sampleCost, reg.time)
			reg.time, taken = reg.time-signals, taken+signals
		}
		a.overhead.Sampling += taken
		// That cost is the whole process's mean, from which a pool's can differ only as far as there are others.
		others := othersShare(taken, a.sampleCost*float64(a.r.Costs.Signals))
		p.variance += math.Pow(taken*max(sampleCostError, calibrationError*others), 2)
	}
	inSitu := a.probeCostInSitu()
	for _, p := range a.pools {
		signals := min(p.samplesInNoRegion*a.sampleCost, p.time())
		a.overhead.Sampling += signals
		time := p.time() - signals
		if p.hooks > 0 {
			hooks := time * p.hooks / p.sampled()
			a.overhead.Switching += hooks
			p.variance += hooks * a.interval
			time -= hooks
		}
		slow := a.slowPathsOf(p, time, inSitu)
		a.overhead.Timing += slow
		p.shrinkTo(time-slow, slow)
	}
}

// probeCostInSitu returns how much more the slow paths cost in the program than
// in the calibration, as far as the samples that hit them can tell.
func (a *attribution) probeCostInSitu() float64 {
	prior := a.interval / (calibrationError * calibrationError)
	seen, expected := prior, prior
	for _, p := range a.pools {
		if time := p.time(); time > 0 && p.sampled() > 0 {
			seen += p.slow
			expected += p.sampled() * min(p.calibratedProbes()/time, 1)
		} else {
			expected += p.calibratedProbes()
		}
	}
	return seen / expected
}

// slowPathsOf estimates the part of a pool's time that is the slow paths', from the
// calibration and from samples, each weighed by its precision.
func (a *attribution) slowPathsOf(p *pool, time, inSitu float64) float64 {
	slow := min(p.calibratedProbes()*inSitu, time)
	variance := slow * slow * calibrationError * calibrationError
	if sampled := p.code + p.slow; sampled > 0 && time > 0 && slow+p.slow > 0 {
		// Two more samples keep a few from claiming certainty, at either end.
		n := sampled / a.interval
		share := min(max(slow/time, p.slow/(sampled+2*a.interval)), (n+1)/(n+2), 0.9)
		bySamples := time * time * share * (1 - share) / n
		// The calibration knows nothing of draws, first calls and deep stacks.
		unknown := time * p.slow / sampled * calibrationError
		variance = max(variance, unknown*unknown)
		slow = (slow*bySamples + time*p.slow/sampled*variance) / (bySamples + variance)
		variance = variance * bySamples / (variance + bySamples)
	}
	p.variance += variance
	return min(slow, max(time-p.least, 0))
}

// shrinkTo leaves a pool so much time. The slow paths' part comes from the regions
// that the calibration says had it.
func (p *pool) shrinkTo(time, slow float64) {
	// No region goes to nothing, so that its wall time has entries to be in.
	const leastShare = 1e-3
	calibrated, kept := max(p.calibratedProbes(), 1), 0.0
	for _, reg := range p.regions {
		reg.time = max(reg.time-reg.calibratedProbes*slow/calibrated, reg.time*leastShare)
		kept += reg.time
	}
	for _, reg := range p.regions {
		reg.time = max(reg.time*time/max(kept, math.SmallestNonzeroFloat32), reg.Self*leastShare*leastShare)
	}
}

// takeOutCounting takes the inline probes' calibrated cost from the samples
// that landed in them, as far as they have that much.
//
// Those samples say where the cost is but overstate it: the first instruction
// of a function also collects the wait for the call and for its cache line.
func (a *attribution) takeOutCounting() {
	cost := a.overhead.Counting
	for i := range a.r.Calls {
		cost -= float64(a.r.Calls[i].Timed) * a.r.Costs.Counted // it is part of a timed call's cost
	}
	entries := a.Entries[a.firstClocked:]
	var sampled float64
	for i := range entries {
		if a.OriginOf(&entries[i]).InProbe {
			sampled += entries[i].CPU
		}
	}
	a.overhead.Counting = min(max(cost, 0), sampled)
	for i := range entries {
		if e := &entries[i]; a.OriginOf(e).InProbe && sampled > 0 {
			e.CPU *= 1 - a.overhead.Counting/sampled
		}
	}
}
