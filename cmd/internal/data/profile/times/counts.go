package times

import (
	"cmp"

	"latecc/cmd/internal/data/profile"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// drawn sums the weights of a function's timed and drawn calls.
type drawn struct{ weight, variance float64 }

// enoughDraws is the fewest evenly drawn calls from which callers get shares. A
// caller that makes half of the calls is then missed once in 250 times.
const enoughDraws = 8

// tellsShares reports whether the draws are as good as enoughDraws of equal weight.
// The calls that no draw stands for count as one more.
func (d drawn) tellsShares(calls float64) bool {
	rest := max(calls-d.weight, 0)
	return d.weight > 0 && d.variance+rest*(rest-1) <= calls*calls/enoughDraws
}

// addCounts adds the exact counts, and shares each among its function's contexts
// as the timed and drawn calls say.
func (a *attribution) addCounts() {
	r := a.r
	draws := map[*recording.Symbol]drawn{}
	for i := 0; i < len(r.Calls) && r.Timed; i++ {
		call := &r.Calls[i]
		d := draws[call.Symbol]
		draws[call.Symbol] = drawn{d.weight + float64(call.Weight), d.variance + call.Variance}
	}
	a.callsPerWeight = map[*recording.Symbol]float64{}
	for i := range r.Tallies {
		tally := &r.Tallies[i]
		f, d, calls := a.FunctionOf(tally.Symbol), draws[tally.Symbol], float64(tally.Count)
		f.Probed, f.RanCompiled, f.File = true, true, cmp.Or(a.Resolve(f.Name, tally.File), f.File)
		f.Opaque = f.Opaque || !tally.Symbol.PureLeaf
		f.Unplaced = f.Unplaced || d != drawn{weight: calls}
		f.Calls += tally.Count
		// Earlier formats showed shares from any number of draws.
		if d.tellsShares(calls) || d.weight > 0 && !r.WaitsHaveStacks {
			a.callsPerWeight[tally.Symbol] = calls / d.weight
		} else if calls > 0 {
			f.Unshared = true
			a.Entries = append(a.Entries, profile.Entry{Stack: a.PushBody(nil, tally.Symbol), Values: profile.Values{Calls: calls}, Wait: layout.NoWait})
		}
		if r.Timed {
			f.Open, f.OpenBefore = f.Open+tally.Open, f.OpenBefore+tally.OpenBefore
			addLatency(f, tally, len(a.Processes)-1, r.Costs.TimedInside)
			f.Latency.Asked = f.Latency.Asked || tally.Asked || r.Mode == layout.ModeFull
		}
	}
	for i := 0; i < len(r.Calls) && r.Timed; i++ {
		call := &r.Calls[i]
		a.FunctionOf(call.Symbol).Timed += call.Timed
		// The calls of a region come with its time.
		if call.Self == 0 {
			a.addCalls(call, a.callsOf(call))
		}
	}
}

func addLatency(f *profile.Function, tally *recording.Tally, process int, probe float64) {
	f.Latency.Add(tally.Latency, tally.Max, probe)
	for _, h := range tally.ByLabels {
		l := profile.LabelledLatency{Labels: h.Labels, Process: process}
		l.Add(h.Buckets, h.Max, probe)
		f.ByLabels = append(f.ByLabels, l)
	}
	if len(tally.ByLabels) == 0 && len(tally.Latency) > 0 {
		l := profile.LabelledLatency{Process: process}
		l.Add(tally.Latency, tally.Max, probe)
		f.ByLabels = append(f.ByLabels, l)
	}
}

func (a *attribution) callsOf(call *recording.Call) float64 {
	return float64(call.Weight) * a.callsPerWeight[call.Symbol]
}

func (a *attribution) addCalls(call *recording.Call, calls float64) {
	if calls > 0 {
		stack := a.PushBody(a.Stack(call.Caller), call.Symbol)
		a.Entries = append(a.Entries, a.callsEntry(stack, call, calls))
	}
}

func (a *attribution) callsEntry(stack *profile.Stack, call *recording.Call, calls float64) profile.Entry {
	e := profile.Entry{Stack: stack, Labels: call.Labels, Values: profile.Values{Calls: calls}, Wait: layout.NoWait}
	// Timed calls are scaled up too, to stand for the calls since the last draw.
	e.Weight = profile.Roughly(a.callsPerWeight[call.Symbol] * (1 + call.Variance/float64(max(call.Weight, 1))))
	return e
}
