package rules

import (
	"slices"

	"latecc/cmd/internal/data/model"
)

// These rules need no export.

func cpuTimes(f *model.Function) []*int64 {
	return []*int64{f.SelfNS, f.SelfErrorNS, f.TotalNS, f.TotalErrorNS}
}

func wallParts(f *model.Function) []*int64 {
	return []*int64{f.RunningNS, f.RunnableNS, f.BlockedNS, f.SyscallNS, f.GCNS}
}

func wallTimes(f *model.Function) []*int64 {
	return append(wallParts(f), f.WallNS, f.WallErrorNS, f.BlockedErrorNS)
}

func percentiles(f *model.Function) []*int64 { return []*int64{f.P50NS, f.P99NS, f.MaxNS} }

func times(f *model.Function) []*int64 {
	return slices.Concat(cpuTimes(f), wallTimes(f), percentiles(f), []*int64{f.MeanNS})
}

func anyKnown(figures []*int64) bool {
	return slices.ContainsFunc(figures, func(figure *int64) bool { return figure != nil })
}

func partlyKnown(figures []*int64) bool { return anyKnown(figures) && slices.Contains(figures, nil) }

func nothingIsNegative(v *Views, found *findings) {
	check := func(name string, figures ...*int64) {
		for _, figure := range figures {
			if figure != nil && *figure < 0 {
				found.add("%s has %d", name, *figure)
			}
		}
	}
	check("the run", &v.Table.WallNS, &v.Table.CPUNS, v.Table.OffCPUNS, &v.Table.Overhead.TotalNS)
	for _, f := range v.Table.Functions {
		check(f.Name, append(times(&f), f.AllocBytes, f.AllocObjects, f.InUseBytes, f.InUseObjects)...)
	}
	for _, w := range v.Table.Waits {
		check(w.String(), w.Count, &w.WallNS, &w.ErrorNS)
	}
}

func unknownIsNull(v *Views, found *findings) {
	for _, f := range v.Table.Functions {
		switch {
		case !v.timed() && anyKnown(times(&f)):
			found.add("%s has a time, where calls were only counted", f.Name)
		case partlyKnown(cpuTimes(&f)) || partlyKnown(wallTimes(&f)):
			found.add("%s has a time without its error or its parts", f.Name)
		case anyKnown(percentiles(&f)) && (f.TimedCalls == nil || *f.TimedCalls == 0):
			found.add("%s has a percentile, and no timed call", f.Name)
		case f.MeanNS != nil && (f.Calls == nil || *f.Calls == 0):
			found.add("%s has a mean, and no call", f.Name)
		case f.TotalNS != nil && *f.TotalNS == 0 && *f.TotalErrorNS == 0 && hasUntimedCalls(&f):
			found.add("%s has exactly no CPU, in calls that no clock saw", f.Name)
		}
	}
}

func hasUntimedCalls(f *model.Function) bool {
	return f.Calls != nil && *f.Calls > 0 && (f.TimedCalls == nil || *f.TimedCalls == 0)
}

func selfFitsInTotal(v *Views, found *findings) {
	for _, f := range v.Table.Functions {
		if exceeds(f.SelfNS, f.TotalNS, 1) || exceeds(f.TotalNS, &v.Table.CPUNS, 1) {
			found.add("%s has %d ns of self and %d of total, in a run of %d", f.Name, sumOfKnown(f.SelfNS), *f.TotalNS, v.Table.CPUNS)
		}
		if exceeds(f.AllocBytes, f.TotalAllocBytes, 1) || exceeds(f.AllocObjects, f.TotalAllocObjects, 1) || exceeds(f.InUseBytes, f.TotalInUseBytes, 1) {
			found.add("%s has more of the heap without its callees than with them", f.Name)
		}
	}
}

func selfTimesAddUp(v *Views, found *findings) {
	sum := v.Table.Overhead.TotalNS
	for _, f := range v.Table.Functions {
		sum += sumOfKnown(f.SelfNS)
	}
	if v.timed() && differs(&sum, &v.Table.CPUNS, len(v.Table.Functions)+1) {
		found.add("they are %d ns of %d", sum, v.Table.CPUNS)
	}
}

// The reader makes selfTimesAddUp true by force. This says whether it needed much.
func excessIsExplained(v *Views, found *findings) {
	// Sums of millions of entries are rounded, though by far less than this.
	const rounding = 2000
	if v.Excess.CPU > v.Excess.OverheadError+rounding {
		found.add("%.0f ns were, in a run of %d, and the error is %.0f", v.Excess.CPU, v.Table.CPUNS, v.Excess.OverheadError)
	}
}

func cpuFitsInTheKernels(v *Views, found *findings) {
	if v.KernelCPU == 0 {
		return
	}
	// The kernel's clock and the processor's run apart a little.
	most := int64(v.KernelCPU + v.KernelCPU/100)
	if v.Table.CPUNS > most {
		found.add("the run has %d ns of %d", v.Table.CPUNS, v.KernelCPU)
	}
	for _, f := range v.Table.Functions {
		if exceeds(f.RunningNS, &most, 1) {
			found.add("%s ran for %d ns of %d", f.Name, *f.RunningNS, v.KernelCPU)
		}
	}
}

func wallIsItsParts(v *Views, found *findings) {
	for _, f := range v.Table.Functions {
		parts := wallParts(&f)
		if exceeds(f.TotalNS, f.WallNS, 1) {
			found.add("%s has %d ns of wall time, and %d of CPU", f.Name, *f.WallNS, *f.TotalNS)
		}
		if sum := sumOfKnown(parts...); differs(&sum, f.WallNS, (len(parts)+1)/2) {
			found.add("%s has %d ns of wall time, and %d in its parts", f.Name, *f.WallNS, sum)
		}
	}
}

func percentilesAreInOrder(v *Views, found *findings) {
	for _, f := range v.Table.Functions {
		var known []int64
		figures := percentiles(&f)
		// A call may have begun before a part of the run.
		if v.Table.Range == nil {
			figures = append(figures, &v.Table.WallNS)
		}
		for _, figure := range figures {
			if figure != nil {
				known = append(known, *figure)
			}
		}
		if !slices.IsSorted(known) {
			found.add("%s has %v, from its median up to the run's length", f.Name, known)
		}
	}
}

func callsHoldTheirParts(v *Views, found *findings) {
	byCallers := map[string]uint64{}
	for _, e := range v.Table.Edges {
		if e.Exact {
			byCallers[e.Callee] += uint64(e.Calls)
		}
	}
	for _, f := range v.Table.Functions {
		for what, part := range map[string]*uint64{"timed": f.TimedCalls, "open": f.OpenCalls, "from known callers": new(byCallers[f.Name])} {
			if f.Calls != nil && part != nil && *part > *f.Calls && (what != "open" || v.Table.Range == nil) {
				found.add("%s has %d calls, and %d %s", f.Name, *f.Calls, *part, what)
			}
		}
	}
}

func wakersFitInTheirWait(v *Views, found *findings) {
	for _, w := range v.Table.Waits {
		var sum int64
		for _, waker := range w.WokenBy {
			sum += waker.WallNS
		}
		if exceeds(&sum, &w.WallNS, len(w.WokenBy)) {
			found.add("%s waited for %d ns, and its wakers have %d", w.String(), w.WallNS, sum)
		}
	}
}
