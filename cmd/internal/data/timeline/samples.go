package timeline

import (
	"slices"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A SampleIndex finds what all goroutines were doing during slow calls, without sorting every event.
type SampleIndex struct {
	profile *profile.Profile
	// sorted has all samples, and for Waits all time without a core.
	sorted map[*recording.Timeline]*Track
}

// NewSampleIndex does no work until it is asked.
func NewSampleIndex(p *profile.Profile) *SampleIndex {
	return &SampleIndex{p, map[*recording.Timeline]*Track{}}
}

func (x *SampleIndex) around(call *profile.SlowCall) *Track {
	source := sourceOf(x.profile, call)
	if source == nil {
		return &Track{}
	}
	if x.sorted[source] == nil {
		all := &Track{}
		for i := range source.Events {
			if e := &source.Events[i]; e.Kind == layout.EventSample {
				all.Samples = append(all.Samples, e)
			} else if IsOffCPU(e) {
				all.Waits = append(all.Waits, e)
			}
		}
		slices.SortFunc(all.Samples, byEnd)
		x.sorted[source] = all
	}
	return x.sorted[source]
}

// LackedCores reports whether the call's own thread is known to have gone without a core during it, or the process may have stalled.
func (x *SampleIndex) LackedCores(call *profile.SlowCall) bool {
	return slices.ContainsFunc(x.around(call).Waits, func(e *Event) bool {
		return e.End > call.Start && e.Start < call.Start+call.Wall && (e.Goroutine == call.Goroutine || e.End-e.Start >= shortestStall)
	})
}

// Busiest returns the line of the main module, or else the owner, that has the most of the samples that
// keep accepts during a call, and its function's share of them. It returns nil if they are fewer than least.
func (x *SampleIndex) Busiest(call *profile.SlowCall, least int, keep func(goroutine uint64, wait layout.Wait) bool) (*profile.Stack, float64) {
	places := x.profile.Flights[call.Process].Places
	var samples []*Event
	var lengths []float64
	for _, e := range x.around(call).SamplesIn(Span{call.Start, call.Start + call.Wall}) {
		if places[e.Place].Stack != nil && keep(e.Goroutine, places[e.Place].Wait) {
			samples, lengths = append(samples, e), append(lengths, e.End-e.Start)
		}
	}
	if len(samples) < max(least, 1) {
		return nil, 0
	}
	// A sample also spans the time that its thread had no core, so the longest must not outweigh the rest.
	slices.Sort(lengths)
	most := lengths[max(len(lengths)-2, 0)]
	var tally Tally
	for _, e := range samples {
		tally.Add(places[e.Place].Stack.InOwnCode(), min(e.End-e.Start, most))
	}
	return tally.Largest()
}

// A Tally finds the function with the most time, and its line with the most. The zero value is empty.
type Tally struct {
	lines     map[*profile.Frame]float64
	functions map[*profile.Function]float64
	seen      []*profile.Stack
	sum       float64
}

// Add gives time to a stack's innermost frame.
func (t *Tally) Add(s *profile.Stack, time float64) {
	if t.lines == nil {
		t.lines, t.functions = map[*profile.Frame]float64{}, map[*profile.Function]float64{}
	}
	if _, ok := t.lines[s.Frame]; !ok {
		t.seen = append(t.seen, s)
	}
	t.lines[s.Frame] += time
	t.functions[s.Function] += time
	t.sum += time
}

// Largest returns that line, or nil, and its function's share of the time.
func (t *Tally) Largest() (largest *profile.Stack, share float64) {
	for _, s := range t.seen {
		switch {
		case largest == nil, t.functions[s.Function] > t.functions[largest.Function]:
			largest = s
		case s.Function == largest.Function && s.Line > 0 && (largest.Line == 0 || t.lines[s.Frame] > t.lines[largest.Frame]):
			largest = s
		}
	}
	if t.sum == 0 {
		return nil, 0
	}
	return largest, t.functions[largest.Function] / t.sum
}
