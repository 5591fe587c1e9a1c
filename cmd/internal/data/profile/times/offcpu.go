package times

import (
	"math"

	"latecc/cmd/internal/data/profile"
)

// takeOutOffCPU finds the time in which the clock ran on while the kernel held a
// thread up. It stays in the region's wall time.
func (a *attribution) takeOutOffCPU() {
	// A sample that came late says where some was. In a slow path that may be on
	// either side of a region's edge.
	var placed, unplaced, clocked float64
	for _, p := range a.pools {
		unplaced += p.offCPUInSlowPaths
		for _, reg := range p.regions {
			for _, s := range reg.samples {
				if s.OffCPU <= reg.time {
					reg.time, reg.offCPU = reg.time-s.OffCPU, reg.offCPU+s.OffCPU
				} else {
					unplaced += s.OffCPU
				}
			}
			clocked += reg.time
			placed += reg.offCPU
		}
	}
	// A kill can come before the clock has booked that time.
	a.OffCPU, unplaced = a.OffCPU+placed, min(unplaced, a.timeBeyondSamples())
	// Such a sample also brings what was lost elsewhere since the one before it.
	for _, p := range a.pools {
		p.variance += (p.offCPU() + placed*p.time()/max(clocked, 1)) * a.interval / 4 * othersShare(p.time(), a.charged)
	}

	// The rest shows only as more time than the kernel charged. Up to their error, the samples explain that.
	// Far beyond it the cause is time off the CPU, which is no reason to doubt them.
	elsewhere := a.Entries[a.first:a.firstClocked]
	sampled, variance := cpuOf(elsewhere)
	known := clocked + sampled + a.overhead.Total() - a.overhead.Counting
	a.charged = min(max(known-unplaced, a.charged), a.charged+a.r.UnstampedCPU)
	excess := known - unplaced - a.charged
	if excess > 0 && excess < 3*math.Sqrt(variance) {
		known -= takeFromLeastSure(elsewhere, excess, variance)
	}
	a.placeOffCPU(min(known-a.charged, clocked))
}

// othersShare is that of the CPU outside a pool. The kernel gives the sum, so a pool can be wrong only as far as others are.
func othersShare(pool, all float64) float64 { return max(1-pool/max(all, 1), 0) }

// timeBeyondSamples is the most of the clock's time that can have been no CPU. The samples'
// intervals are random, which gives their sum a standard error of under a third of this margin.
func (a *attribution) timeBeyondSamples() (time float64) {
	for _, p := range a.pools {
		time += max(p.time()-max(p.sampled()-math.Sqrt(p.sampled()*a.interval), 0), 0)
	}
	return time
}

// takeFromLeastSure takes CPU from entries in proportion to their variance, and
// returns as much as they had to give.
func takeFromLeastSure(entries []profile.Entry, cpu, variance float64) (taken float64) {
	for i := range entries {
		if e := &entries[i]; e.CPU > 0 {
			part := min(cpu*float64(e.Evidence.CPUVariance)/variance, e.CPU)
			scaleCPU(entries[i:i+1], 1-part/e.CPU)
			taken += part
		}
	}
	return taken
}

// placeOffCPU takes time from the pools whose clocks show more than their samples
// do, and what is then left from all alike.
func (a *attribution) placeOffCPU(time float64) {
	if time <= 0 {
		return
	}
	a.OffCPU += time
	surplus := make([]float64, len(a.pools))
	var allSurplus, allTime float64
	for i, p := range a.pools {
		surplus[i] = max(p.time()-p.sampled()-math.Sqrt((p.sampled()+a.interval)*a.interval), 0)
		allSurplus, allTime = allSurplus+surplus[i], allTime+p.time()
	}
	bySurplus := min(time, allSurplus)
	for i, p := range a.pools {
		whole, taken := p.time(), surplus[i]*bySurplus/max(allSurplus, 1)
		taken += (whole - taken) * (time - bySurplus) / max(allTime-bySurplus, 1)
		if taken <= 0 {
			continue
		}
		// It comes in time slices, so a pool has more or less than its share.
		const timeSlice = 2e6
		p.variance += taken * min(time, timeSlice) * othersShare(whole-taken, a.charged)
		for _, reg := range p.regions {
			part := reg.time * min(taken/whole, 1)
			reg.time, reg.offCPU = reg.time-part, reg.offCPU+part
		}
	}
}
