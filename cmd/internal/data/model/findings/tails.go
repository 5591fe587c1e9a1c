package findings

import (
	"cmp"
	"maps"
	"slices"

	"latecc/cmd/internal/data/model/handlers"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
)

// A Tail is a function whose slowest calls take far longer than most.
type Tail struct {
	Function *profile.Function
	// Route is zero unless these are its calls with one label. OfSeveral says that it has others.
	Route     recording.Label
	OfSeveral bool
	*profile.Latency
	P99 float64
}

// time is what its slowest hundredth of calls take.
func (t *Tail) time() float64 { return t.P99 * t.Calls / 100 }

// longTail finds the one that takes the most time. In a service a handler's comes first, and middleware's last.
func longTail(p *profile.Profile, idle []float64) (longest *Tail) {
	const leastCalls, leastRatio, leastP99 = 100, 10, 1e6
	service := handlers.Find(p)
	rank := func(t *Tail) int {
		switch {
		case service.Requests == 0:
		case slices.Contains(service.Handlers, t.Function):
			return 1
		case service.Middleware[t.Function]:
			return -1
		}
		return 0
	}
	for _, s := range p.Summaries() {
		if !s.Own || s.Kept == nil || len(s.Slowest) == 0 {
			continue
		}
		for _, t := range tailsOf(p, &s, service.RouteKey) {
			// Waiting for the next job makes a tail too, and so does a busy machine.
			excused := (idle[s.ID] + s.Total.OffCPU) * t.Calls / s.Kept.Calls
			if t.P99, _ = t.Percentile(0.99); t.Calls < leastCalls || t.P99 < max(leastRatio*t.Quantile(0.5), leastP99) || t.time() <= max(leastFinding, 2*excused) {
				continue
			}
			if longest == nil || cmp.Or(cmp.Compare(rank(t), rank(longest)), cmp.Compare(t.time(), longest.time())) > 0 {
				longest = t
			}
		}
	}
	return longest
}

// tailsOf parts a function's calls by route, since a mix of fast and slow routes is no tail.
func tailsOf(p *profile.Profile, s *profile.Summary, key string) (tails []*Tail) {
	byRoute, without := s.LatencyBy(key)
	if len(byRoute) == 0 || p.Filtered {
		return []*Tail{{Function: s.Function, Latency: s.Kept}}
	}
	for _, route := range slices.Sorted(maps.Keys(byRoute)) {
		tails = append(tails, &Tail{Function: s.Function, Route: recording.Label{Key: key, Value: route}, OfSeveral: len(byRoute) > 1 || without.Known(), Latency: byRoute[route]})
	}
	return append(tails, &Tail{Function: s.Function, Latency: without})
}
