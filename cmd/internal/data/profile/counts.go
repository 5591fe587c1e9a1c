package profile

import (
	"cmp"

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
func (b *builder) addCounts(r *recording.Recording) {
	draws := map[*recording.Symbol]drawn{}
	for i := 0; i < len(r.Calls) && r.Timed; i++ {
		call := &r.Calls[i]
		d := draws[call.Symbol]
		draws[call.Symbol] = drawn{d.weight + float64(call.Weight), d.variance + call.Variance}
	}
	b.callsPerWeight = map[*recording.Symbol]float64{}
	for i := range r.Tallies {
		tally := &r.Tallies[i]
		f, d, calls := b.function(tally.Symbol), draws[tally.Symbol], float64(tally.Count)
		f.Probed, f.ranCompiled, f.File = true, true, cmp.Or(b.folders.resolve(f.Name, tally.File), f.File)
		f.opaque = f.opaque || !tally.Symbol.PureLeaf
		f.unplaced = f.unplaced || d != drawn{weight: calls}
		f.Calls += tally.Count
		// Earlier formats showed shares from any number of draws.
		if d.tellsShares(calls) || d.weight > 0 && !r.WaitsHaveStacks {
			b.callsPerWeight[tally.Symbol] = calls / d.weight
		} else if calls > 0 {
			f.unshared = true
			b.Entries = append(b.Entries, Entry{Stack: b.pushBody(nil, tally.Symbol), Values: Values{Calls: calls}, Wait: layout.NoWait})
		}
		if r.Timed {
			f.Open, f.openBefore = f.Open+tally.Open, f.openBefore+tally.OpenBefore
			b.addLatency(r, tally)
		}
	}
	for i := 0; i < len(r.Calls) && r.Timed; i++ {
		call := &r.Calls[i]
		b.function(call.Symbol).Timed += call.Timed
		// The calls of a region come with its time.
		if call.Self == 0 {
			b.addCalls(call, b.callsOf(call))
		}
	}
}

func (b *builder) callsOf(call *recording.Call) float64 {
	return float64(call.Weight) * b.callsPerWeight[call.Symbol]
}

func (b *builder) addCalls(call *recording.Call, calls float64) {
	if calls > 0 {
		stack := b.pushBody(b.stack(call.Caller), call.Symbol)
		b.Entries = append(b.Entries, Entry{Stack: stack, Labels: call.Labels, Values: Values{Calls: calls}, Wait: layout.NoWait})
	}
}

// CallsKnown reports whether a function's calls are, in the part of the profile that a filter has kept.
func (p *Profile) CallsKnown(s *Summary) bool {
	return s.Probed && (!p.Filtered || !s.unshared || s.Self.Calls >= float64(s.Calls))
}
