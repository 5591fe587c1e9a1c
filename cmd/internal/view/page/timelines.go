package page

import (
	"cmp"
	"slices"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/flight"
	"latecc/cmd/internal/data/profile"
)

// A callTimeline is what a slow call, and the goroutines that it waited on, did. Times count from the call's start.
type callTimeline struct {
	Tracks   []track      `json:"tracks"`
	Phases   []span       `json:"phases"`
	Critical criticalPath `json:"critical"`
	// MoreTracks are left out, and so are spans shorter than LeastNS, unless that is 0.
	MoreTracks int   `json:"more_tracks"`
	LeastNS    int64 `json:"least_ns"`
}

type track struct {
	Goroutine uint64 `json:"goroutine"`
	// Function is its outermost.
	Function *int   `json:"function"`
	Spans    []span `json:"spans"`
	// Path has the starts and ends of the critical path's stays here.
	Path [][2]int64 `json:"path"`
}

// A span is a timed call of the function At, or else has a Name.
type span struct {
	StartNS int64  `json:"start"`
	WallNS  int64  `json:"length"`
	Depth   int    `json:"depth,omitempty"`
	Name    string `json:"name,omitempty"`
	At      *place `json:"at,omitempty"`
	Waker   uint64 `json:"waker,omitempty"`
	WokenBy *place `json:"woken_by,omitempty"`
	// Cut says that it reaches beyond the timeline.
	Cut flag `json:"cut,omitempty"`
}

// These bound one timeline. A span of under a thousandth of it would be less than a pixel wide.
const mostTracks, mostSpans, finestSpan, mostPathFunctions = 8, 300, 1000, 12

func (s *side) timeline(x *index, call *profile.SlowCall) *callTimeline {
	stretch := flight.CallStretch(s.Profile, call)
	tracks := busiestTracks(&stretch, call.Goroutine)
	t := &callTimeline{
		Critical:   newCriticalPath(flight.NewCriticalCall(s.Profile, filter.Selection{}, call), x, mostPathFunctions),
		MoreTracks: len(stretch.Goroutines) - len(tracks), LeastNS: leastSpan(&stretch, tracks),
	}
	t.Phases = newSpans(x, &stretch, stretch.Phases, t.LeastNS)
	for _, from := range tracks {
		to := track{Goroutine: from.Goroutine, Spans: newSpans(x, &stretch, from.Spans, t.LeastNS), Path: stays(&stretch, from.Goroutine)}
		if from.Function != "" {
			to.Function = new(x.functions.of(from.Function))
		}
		t.Tracks = append(t.Tracks, to)
	}
	return t
}

// busiestTracks returns the call's own, and then those that had most of its critical path.
func busiestTracks(s *flight.Stretch, own uint64) []flight.Track {
	onPath := map[uint64]int64{own: s.ToNS - s.FromNS + 1}
	for _, step := range s.Path {
		onPath[step.Goroutine] += step.EndNS - step.StartNS
	}
	busier := func(a, b flight.Track) int { return cmp.Compare(onPath[b.Goroutine], onPath[a.Goroutine]) }
	return first(slices.SortedStableFunc(s.Tracks, busier), mostTracks)
}

// leastSpan returns the length that a span needs to be kept, or 0 if all are.
func leastSpan(s *flight.Stretch, tracks []flight.Track) int64 {
	length := func(span flight.Span) int64 { return span.EndNS - span.StartNS }
	lengths := mapped(s.Phases, length)
	for _, t := range tracks {
		lengths = append(lengths, mapped(t.Spans, length)...)
	}
	slices.Sort(lengths)
	least := (s.ToNS - s.FromNS) / finestSpan
	if extra := len(lengths) - mostSpans; extra > 0 {
		least = max(least, lengths[extra])
	}
	if len(lengths) == 0 || lengths[0] >= least {
		return 0
	}
	return least
}

func newSpans(x *index, s *flight.Stretch, all []flight.Span, least int64) []span {
	spans := []span{}
	var ends []int64 // of the spans that are open
	for _, from := range all {
		if from.EndNS-from.StartNS < least {
			continue
		}
		ends = slices.DeleteFunc(ends, func(end int64) bool { return end <= from.StartNS })
		to := span{StartNS: from.StartNS - s.FromNS, WallNS: from.EndNS - from.StartNS, Depth: len(ends), Waker: from.Waker, Cut: flag(from.Cut || from.Open || from.EndNS == s.ToNS)}
		if at := from.Place; from.Kind == "" {
			to.At = new(x.place(model.PlaceOf(at)))
		} else if to.Name = from.Name; at != nil {
			to.At = new(x.place(model.PlaceOf(at.InOwnCode())))
		}
		if from.WokenBy != nil {
			to.WokenBy = new(x.place(model.PlaceOf(from.WokenBy.InOwnCode())))
		}
		spans, ends = append(spans, to), append(ends, from.EndNS)
	}
	return spans
}

// stays joins the steps of the path in one goroutine where the gap between them would not show.
func stays(s *flight.Stretch, goroutine uint64) [][2]int64 {
	all := [][2]int64{}
	for _, step := range s.Path {
		from, to := step.StartNS-s.FromNS, step.EndNS-s.FromNS
		switch last := len(all) - 1; {
		case step.Goroutine != goroutine:
		case last >= 0 && from-all[last][1] <= (s.ToNS-s.FromNS)/finestSpan:
			all[last][1] = to
		default:
			all = append(all, [2]int64{from, to})
		}
	}
	return all
}

// mostEvents bounds the time that timelines take to work out. A long call has all of the flight
// recorder's events to sort, and a short one must still pass over them, for about scanShare of that.
const mostEvents, scanShare = 1_500_000, 0.02

// addTimelines gives timelines to as many slow calls as fit. First come the main module's
// functions, then those that were called often, and every function's slowest call before its next.
func (s *side) addTimelines(x *index, latencies map[int]latency, room budget, cut *cuts) {
	type candidate struct {
		*slowCall
		foreign, rare, rank int
	}
	var all []candidate
	for id, l := range latencies {
		f, c := s.byName[x.functions.names[id]], candidate{}
		if !f.Own {
			c.foreign = 1
		}
		if f.Calls < manyCalls {
			c.rare = 1
		}
		for c.rank = range l.Slowest {
			if c.slowCall = &l.Slowest[c.rank]; c.HasTimeline {
				all = append(all, c)
			}
		}
	}
	slices.SortFunc(all, func(a, b candidate) int {
		return cmp.Or(a.foreign-b.foreign, a.rank-b.rank, a.rare-b.rare, cmp.Compare(b.WallNS, a.WallNS), cmp.Compare(a.source.Function, b.source.Function))
	})

	coverage := map[uint64]flight.Coverage{}
	for _, c := range flight.Coverages(s.Profile) {
		coverage[c.PID] = c
	}
	kept, events := 0, 0.0
	for _, c := range all {
		ring := coverage[c.source.PID]
		cost := float64(ring.Events) * min(max(share(float64(c.WallNS), float64(ring.ToNS-ring.FromNS)), scanShare), 1)
		if room > 0 && events+cost <= mostEvents {
			c.Timeline, kept, events = s.timeline(x, c.source.Source), kept+1, events+cost
			spend(&room, c.Timeline)
		}
	}
	cut.note(kept, len(all), "slow calls' timelines", "latecc export -format=trace -slowest")
}

// manyCalls are enough to have a tail. latency.js has the same.
const manyCalls = 10
