package delays

import (
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/intern"
	"latecc/cmd/internal/data/recording"
)

func addHistory(t *intern.Table, r *recording.Recording) {
	periods := make([]profile.Period, len(r.History))
	for i := range r.History {
		period := &r.History[i]
		periods[i] = profile.Period{Period: period, Calls: make(map[*profile.Function]profile.PeriodCalls, len(period.Functions))}
		for _, calls := range period.Functions {
			f := t.FunctionOf(calls.Symbol)
			sum, several := periods[i].Calls[f]
			// The percentiles of a generic function's instances do not add up.
			if sum = (profile.PeriodCalls{Count: sum.Count + calls.Count}); !several && isWhole(&calls, r) {
				// A time that is lost in the probes' own is unknown.
				net := func(time float32) float32 {
					if time -= float32(r.Costs.TimedInside); time >= profile.CoarsestResolution {
						return time
					}
					return 0
				}
				sum.Mean, sum.P50, sum.P99, sum.Max = net(calls.Wall/float32(calls.Returned)), net(calls.P50), net(calls.P99), net(calls.Max)
			}
			periods[i].Calls[f] = sum
		}
		period.Functions = nil
	}
	t.History = append(t.History, periods)
}

// isWhole reports whether the calls that returned are all but one in a hundred. A few begin in one period and end in the next.
func isWhole(calls *recording.PeriodCalls, r *recording.Recording) bool {
	return r.Timed && calls.Returned > 0 && float64(calls.Returned+calls.Open) >= 0.99*float64(calls.Count)
}

func addBounds(t *intern.Table, r *recording.Recording) {
	for _, b := range r.Bounds {
		if b.Symbol.IsProgram() && r.Losses.Events+r.Losses.Periods+r.Losses.Samples == 0 {
			t.Bounds = append(t.Bounds, profile.Bound{Function: t.FunctionOf(b.Symbol), Labels: &recording.LabelSet{Labels: b.Labels}, Wall: b.Wall})
		}
	}
}
