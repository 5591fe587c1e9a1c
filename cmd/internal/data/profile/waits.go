package profile

import (
	"math"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// The runtime draws waits that are shorter than a threshold, which lies between these.
const leastWaitWeight, mostWaitWeight = 10e3, fold.IdleWaits * 1e6

// addWaits adds all waits but system calls, which addSyscallCPU adds with their CPU.
func (l *ledger) addWaits() {
	for i := range l.r.Samples {
		if s := &l.r.Samples[i]; s.IsWait() && s.Amount > 0 && (s.Wait != layout.WaitSyscall || !l.r.WaitsHaveStacks) {
			l.Entries = append(l.Entries, l.waitEntry(s))
		}
	}
}

func (l *ledger) waitEntry(s *recording.Sample) Entry {
	stack := l.join(s.Location)
	l.noteLongWaits(s, stack)
	// Only a step of the coarse clock weighs more.
	if weight := s.Variance / s.Amount; weight <= mostWaitWeight {
		l.waitWeight = max(l.waitWeight, weight, leastWaitWeight)
	}
	return Entry{
		Stack: stack, Labels: s.Labels, Values: Values{Wall: s.Amount}, Wait: s.Wait, Waits: narrow(s.Ended + s.Open),
		evidence: evidence{wallVariance: narrow(s.Variance)},
	}
}

// addSyscallCPU adds the time in system calls and in C, and says how much of it was CPU.
//
// A call of a few microseconds has had no time to sleep, so all of it is CPU, and
// the clock knows that far better than samples do. Of longer calls only samples can tell.
func (l *ledger) addSyscallCPU() {
	type site struct {
		stack  *Stack
		labels *recording.LabelSet
	}
	long, shortShare := map[site]int{}, l.shortCallsOnCPU()
	// A sample can itself make a short call long. So at each site samples first
	// cover the short calls' CPU, which the clock has given already.
	uncovered := map[site]float64{}
	firstOfCalls := len(l.Entries)
	for i := range l.r.Samples {
		s := &l.r.Samples[i]
		if s.Kind == layout.SampleShortSyscall {
			uncovered[site{l.join(s.Location), s.Labels}] -= s.Amount
		}
		if !s.IsWait() || s.Amount == 0 || s.Wait != layout.WaitSyscall || !l.r.WaitsHaveStacks {
			continue
		}
		e := l.waitEntry(s)
		if s.Kind == layout.SampleShortWait {
			e.CPU, e.evidence.cpuVariance = e.Wall*shortShare, e.evidence.wallVariance
			uncovered[site{e.Stack, s.Labels}] += e.CPU
		} else if known, ok := long[site{e.Stack, s.Labels}]; ok {
			// Two stacks of the recording can be one of the profile.
			sum := &l.Entries[known]
			sum.Wall, sum.Waits, sum.evidence.wallVariance = sum.Wall+e.Wall, sum.Waits+e.Waits, sum.evidence.wallVariance+e.evidence.wallVariance
			continue
		} else {
			long[site{e.Stack, s.Labels}] = len(l.Entries)
		}
		l.Entries = append(l.Entries, e)
	}

	// A sample stands for milliseconds, which may be more than the calls at its stack lasted.
	var overflow float64
	for i := range l.r.Samples {
		s := &l.r.Samples[i]
		if s.Kind == layout.SampleShortSyscall {
			l.Samples += s.Count
		}
		if s.Kind != layout.SampleSyscall || s.Amount == 0 {
			continue
		}
		l.Samples += s.Count
		stack := l.join(s.Location)
		amount := s.Amount - min(max(uncovered[site{stack, s.Labels}], 0), s.Amount)
		uncovered[site{stack, s.Labels}] -= s.Amount
		if at, ok := long[site{stack, s.Labels}]; ok {
			e := &l.Entries[at]
			fits := min(amount, e.Wall-e.CPU)
			e.CPU, e.evidence.cpuVariance, overflow = e.CPU+fits, e.evidence.cpuVariance+narrow(s.Variance*amount/s.Amount), overflow+amount-fits
		} else if l.r.WaitsHaveStacks {
			overflow += amount
		} else {
			l.Entries = append(l.Entries, Entry{
				Stack: stack, Labels: s.Labels, Values: Values{CPU: s.Amount}, Wait: layout.WaitSyscall,
				evidence: evidence{cpuVariance: narrow(s.Variance)},
			})
		}
	}
	spreadOverCalls(l.Entries[firstOfCalls:], overflow)
}

// shortCallsOnCPU returns 1, unless samples show that short calls do sleep, as on a fast disk.
func (l *ledger) shortCallsOnCPU() float64 {
	var clocked, sampled, variance float64
	for i := range l.r.Samples {
		switch s := &l.r.Samples[i]; s.Kind {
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
func spreadOverCalls(entries []Entry, cpu float64) {
	const perCall = 50e3
	room := func(e *Entry) float64 { return max(min(e.Wall-e.CPU, float64(e.Waits)*perCall), 0) }
	var all float64
	for i := range entries {
		all += room(&entries[i])
	}
	for i := 0; i < len(entries) && all > 0; i++ {
		e := &entries[i]
		// Calls that no sample hit may still have used as much as the kernel's usual tick.
		const usualTick = 4e6
		added, unseen := room(e)*min(cpu/all, 1), min(room(e), usualTick)
		e.CPU, e.evidence.cpuVariance = e.CPU+added, e.evidence.cpuVariance+narrow(added*added+unseen*unseen)
	}
}
