package times

import (
	"math"

	"latecc/cmd/internal/data/profile"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// The runtime draws waits that are shorter than a threshold, which lies between these.
const leastWaitWeight, mostWaitWeight = 10e3, fold.IdleWaits * 1e6

// addWaits adds all waits but system calls, which addSyscallCPU adds with their CPU.
func (a *attribution) addWaits() {
	for i := range a.r.Samples {
		if s := &a.r.Samples[i]; s.IsWait() && s.Amount > 0 && (s.Wait != layout.WaitSyscall || !a.r.WaitsHaveStacks) {
			a.Entries = append(a.Entries, a.waitEntry(s))
		}
	}
}

func (a *attribution) waitEntry(s *recording.Sample) profile.Entry {
	// Only a step of the coarse clock weighs more.
	if weight := s.Variance / s.Amount; weight <= mostWaitWeight {
		a.WaitWeight = max(a.WaitWeight, weight, leastWaitWeight)
	}
	e := profile.Entry{
		Stack: a.Join(s.Location), Labels: s.Labels, Values: profile.Values{Wall: s.Amount}, Wait: s.Wait,
		Evidence: profile.Evidence{WallVariance: profile.Narrow(s.Variance)},
	}
	e.SetWaits(s.Ended+s.Open, s.EndedVariance)
	return e
}

// addSyscallCPU adds the time in system calls and in C, and says how much of it was CPU.
//
// A call of a few microseconds has had no time to sleep, so all of it is CPU, and
// the clock knows that far better than samples do. Of longer calls only samples can tell.
func (a *attribution) addSyscallCPU() {
	type site struct {
		stack  *profile.Stack
		labels *recording.LabelSet
	}
	long, shortShare := map[site]int{}, a.shortCallsOnCPU()
	// A sample can itself make a short call long. So at each site samples first
	// cover the short calls' CPU, which the clock has given already.
	uncovered := map[site]float64{}
	firstOfCalls := len(a.Entries)
	for i := range a.r.Samples {
		s := &a.r.Samples[i]
		if s.Kind == layout.SampleShortSyscall {
			uncovered[site{a.Join(s.Location), s.Labels}] -= s.Amount
		}
		if !s.IsWait() || s.Amount == 0 || s.Wait != layout.WaitSyscall || !a.r.WaitsHaveStacks {
			continue
		}
		e := a.waitEntry(s)
		if s.Kind == layout.SampleShortWait {
			e.CPU, e.Evidence.CPUVariance = e.Wall*shortShare, e.Evidence.WallVariance
			uncovered[site{e.Stack, s.Labels}] += e.CPU
		} else if known, ok := long[site{e.Stack, s.Labels}]; ok {
			// Two stacks of the recording can be one of the profile.
			sum := &a.Entries[known]
			sum.Wall, sum.Evidence.WallVariance = sum.Wall+e.Wall, sum.Evidence.WallVariance+e.Evidence.WallVariance
			sum.SetWaits(float64(sum.Waits+e.Waits), sum.WaitsVariance()+e.WaitsVariance())
			continue
		} else {
			long[site{e.Stack, s.Labels}] = len(a.Entries)
		}
		a.Entries = append(a.Entries, e)
	}

	// A sample stands for milliseconds, which may be more than the calls at its stack lasted.
	var overflow float64
	for i := range a.r.Samples {
		s := &a.r.Samples[i]
		if s.Kind == layout.SampleShortSyscall {
			a.Samples += s.Count
		}
		if s.Kind != layout.SampleSyscall || s.Amount == 0 {
			continue
		}
		a.Samples += s.Count
		stack := a.Join(s.Location)
		amount := s.Amount - min(max(uncovered[site{stack, s.Labels}], 0), s.Amount)
		uncovered[site{stack, s.Labels}] -= s.Amount
		if at, ok := long[site{stack, s.Labels}]; ok {
			e := &a.Entries[at]
			fits := min(amount, e.Wall-e.CPU)
			e.CPU, e.Evidence.CPUVariance, overflow = e.CPU+fits, e.Evidence.CPUVariance+profile.Narrow(s.Variance*amount/s.Amount), overflow+amount-fits
		} else if a.r.WaitsHaveStacks {
			overflow += amount
		} else {
			a.Entries = append(a.Entries, profile.Entry{
				Stack: stack, Labels: s.Labels, Values: profile.Values{CPU: s.Amount}, Wait: layout.WaitSyscall,
				Evidence: profile.Evidence{CPUVariance: profile.Narrow(s.Variance)},
			})
		}
	}
	spreadOverCalls(a.Entries[firstOfCalls:], overflow)
}

// shortCallsOnCPU returns 1, unless samples show that short calls do sleep, as on a fast disk.
func (a *attribution) shortCallsOnCPU() float64 {
	var clocked, sampled, variance float64
	for i := range a.r.Samples {
		switch s := &a.r.Samples[i]; s.Kind {
		case layout.SampleShortWait:
			clocked += s.Amount
		case layout.SampleShortSyscall, layout.SampleSyscall:
			sampled, variance = sampled+s.Amount, variance+s.Variance
		}
	}
	// The kernel's tick, which these samples come with, is at most this long.
	const longestTick = 10e6
	weight := longestTick
	if sampled > 0 {
		weight = variance / sampled
	}
	if sampled+3*math.Sqrt(clocked*weight) < clocked {
		return sampled / clocked
	}
	return 1
}

// spreadOverCalls gives CPU to the long calls that have room for it. Even a call that
// sleeps uses some, so each may take a little however long it lasted.
func spreadOverCalls(entries []profile.Entry, cpu float64) {
	const perCall = 50e3
	room := func(e *profile.Entry) float64 { return max(min(e.Wall-e.CPU, float64(e.Waits)*perCall), 0) }
	var all float64
	for i := range entries {
		all += room(&entries[i])
	}
	for i := 0; i < len(entries) && all > 0; i++ {
		e := &entries[i]
		// Calls that no sample hit may still have used as much as the kernel's usual tick.
		const usualTick = 4e6
		added, unseen := room(e)*min(cpu/all, 1), min(room(e), usualTick)
		e.CPU, e.Evidence.CPUVariance = e.CPU+added, e.Evidence.CPUVariance+profile.Narrow(added*added+unseen*unseen)
	}
}
