package findings

import (
	"cmp"
	"math"
	"slices"

	"latecc/cmd/internal/data/model/change"
	"latecc/cmd/internal/data/model/handlers"
	"latecc/cmd/internal/data/profile"
)

// An Outlier is a process in which a handler takes far longer than in the others that run it.
type Outlier struct {
	Process  int
	Function *profile.Function
	// Mean is that of its calls, and Usual the median of the others' means.
	Mean, Usual float64
	Others      int
}

// FindOutlier returns the one that loses the most time, or nil.
func FindOutlier(p *profile.Profile) (worst *Outlier) {
	const leastProcesses, leastCalls, leastFactor, leastExcess = 3, 20, 2, 100e3
	if len(p.Processes) < leastProcesses {
		return nil
	}
	var most float64
	for _, f := range handlers.Find(p).Handlers {
		type replica struct {
			process int
			calls   float64
			change.Reading
		}
		var all []replica
		byProcess := make([]profile.Latency, len(p.Processes))
		for _, l := range f.ByLabels {
			byProcess[l.Process].Add(l.Buckets, l.Max, 0)
		}
		for i, l := range byProcess {
			if mean, deviation := l.Mean(); l.Calls >= leastCalls {
				all = append(all, replica{i, l.Calls, change.Reading{Value: mean, Margin: 3 * deviation / math.Sqrt(l.Calls), Known: true}})
			}
		}
		if len(all) < leastProcesses {
			continue
		}
		slices.SortFunc(all, func(a, b replica) int { return cmp.Compare(a.Value, b.Value) })
		// It is held against the slower of the others, though not the slowest, as two may share a fault.
		slowest, others := all[len(all)-1], all[:len(all)-1]
		high, usual := others[len(others)*3/4], others[len(others)/2].Value
		lost := (slowest.Value - usual) * slowest.calls
		if slowest.Value > max(leastFactor*high.Value, high.Value+leastExcess) && change.Differ(change.Queueing, high.Reading, slowest.Reading) && lost > most {
			worst, most = &Outlier{slowest.process, f, slowest.Value, usual, len(others)}, lost
		}
	}
	return worst
}
