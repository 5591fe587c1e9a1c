// Package flight makes rows of what the flight recorder has: tracks to draw, and the critical path.
package flight

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/timeline"
	"latecc/runtime/layout"
)

// A Coverage says what one process's flight recorder has. Times count from the start of the process, or of the window.
type Coverage struct {
	PID           uint64 `json:"pid"`
	FromNS        int64  `json:"from_ns"`
	ToNS          int64  `json:"to_ns"`
	Events        int    `json:"events"`
	DroppedEvents uint64 `json:"dropped_events"`
	// Excerpts counts the slow calls from before FromNS whose surroundings are kept.
	Excerpts int `json:"excerpts"`
}

// Coverages has one for each process with a timeline.
func Coverages(p *profile.Profile) []Coverage {
	all := []Coverage{}
	for i, f := range p.Flights {
		if t := f.Timeline; t != nil {
			all = append(all, Coverage{p.Processes[i].PID(), model.Round(t.From), model.Round(t.To), len(t.Events), t.Dropped, len(earlierExcerpts(&f))})
		}
	}
	return all
}

// earlierExcerpts returns those that reach back beyond the rings. Of any that overlap, it takes the longest.
func earlierExcerpts(f *profile.Flight) (kept []*recording.Timeline) {
	longestFirst := func(a, b *recording.Timeline) int { return cmp.Compare(b.To-b.From, a.To-a.From) }
	for _, x := range slices.SortedFunc(slices.Values(f.Excerpts), longestFirst) {
		overlaps := func(other *recording.Timeline) bool { return other.From < x.To && x.From < other.To }
		if x.From < f.Timeline.From && x.From < x.To && !slices.ContainsFunc(kept, overlaps) {
			kept = append(kept, x)
		}
	}
	return kept
}

// A Stretch is a part of one process's timeline, ready to draw. Times count as in a Coverage.
type Stretch struct {
	// Process is an index into the profile's Processes.
	Process      int
	FromNS, ToNS int64
	// Tracks makes each when it is asked for, since all of a long timeline's would not fit in memory.
	Tracks iter.Seq[Track]
	// Goroutines are those that have one.
	Goroutines map[uint64]bool
	// Phases are the collector's, and the stops of the world.
	Phases []Span
	// Path is the critical path of a slow call, and otherwise empty.
	Path []PathStep
}

// A Track is what one goroutine did. Its Spans nest, and an outer one comes first.
type Track struct {
	Goroutine uint64
	// Function is its outermost, or empty if that is not known.
	Function string
	Spans    []Span
	Samples  []Span // of no length
}

// A Span is a timed call or a wait, cut to its Stretch.
type Span struct {
	StartNS, EndNS int64
	// Kind is empty for a call. Time on the coarse clock is "unknown".
	Kind model.WaitKind
	// Name is a call's function, or a wait's kind.
	Name string
	// Place is nil where it is not known, as for a short wait that was not drawn.
	Place  *profile.Stack
	Labels *recording.LabelSet
	// Waker is the goroutine that ended a wait, at its end, or that started this one, at its start.
	Waker   uint64
	Started bool
	// ResumedNS is when the goroutine ran after a wait.
	ResumedNS int64
	// WokenBy is a lock's longest holder, or else the place of the Waker. It may be nil.
	WokenBy *profile.Stack
	// Cut says that it began earlier, and Open that it had not ended.
	Cut, Open bool
	// Brief says that the function's calls of under 10 µs are left out.
	Brief bool
}

// A PathStep is a known stretch of a critical path.
type PathStep struct {
	StartNS, EndNS int64
	Goroutine      uint64
}

// Stretches returns all that the flight recorders have, as far as the profile's filters keep it.
func Stretches(p *profile.Profile) (all []Stretch, err error) {
	for i, f := range p.Flights {
		if f.Timeline == nil {
			continue
		}
		for _, x := range earlierExcerpts(&f) {
			t := timeline.New(p, i, x)
			all = append(all, newStretch(p, t, timeline.Span{From: max(x.From, 0), To: min(x.To, f.Timeline.From)}, t.SortedTracks()))
		}
		t := timeline.Of(p, i)
		all = append(all, newStretch(p, t, t.Span(), t.SortedTracks()))
	}
	return all, timeline.Check(p)
}

// CallStretch cuts out a slow call that has a timeline, with the goroutines that it started or waited on. Its own comes first.
func CallStretch(p *profile.Profile, call *profile.SlowCall) Stretch {
	t := timeline.Around(p, call)
	path := t.PathTo(call.Goroutine)
	related := path.Goroutines()
	for _, child := range t.Descendants(call.Goroutine) {
		related[child.Goroutine] = true
	}
	var tracks []*timeline.Track
	if own := t.Tracks[call.Goroutine]; own != nil {
		tracks = append(tracks, own)
		for _, wait := range own.Waits {
			related[wait.Waker] = related[wait.Waker] || wait.Woken() >= t.From
		}
	}
	for _, track := range t.SortedTracks() {
		if related[track.Goroutine] && track.Goroutine != call.Goroutine {
			tracks = append(tracks, track)
		}
	}
	// The filters chose the call. What it waited on has other stacks and labels.
	s := newStretch(nil, t, t.Span(), tracks)
	for _, step := range path.Steps {
		if step.Track != nil {
			s.Path = append(s.Path, PathStep{model.Round(step.From), model.Round(step.To), step.Track.Goroutine})
		}
	}
	return s
}

// newStretch applies the filters of p, unless that is nil.
func newStretch(p *profile.Profile, t *timeline.Timeline, within timeline.Span, tracks []*timeline.Track) Stretch {
	s := Stretch{Process: t.Process, FromNS: model.Round(within.From), ToNS: model.Round(within.To)}
	add := func(spans *[]Span, time timeline.Span, span Span) {
		if part := time.Clip(within); part.From < part.To || part == time {
			span.StartNS, span.EndNS, span.Cut = model.Round(part.From), model.Round(part.To), part.From > time.From
			*spans = append(*spans, span)
		}
	}
	keeps := func(place profile.Place) bool { return p == nil || p.Keeps(place.Stack, place.Labels) }
	for _, e := range t.Phases {
		name := "GC mark"
		if e.Kind == layout.EventStop {
			name = strings.TrimSuffix("world stopped: "+t.Place(e).Reason, ": ")
		}
		add(&s.Phases, timeline.SpanOf(e), Span{Name: name, Kind: model.KindOf(layout.WaitGC)})
	}
	trackOf := func(from *timeline.Track, spans []Span) Track {
		track := Track{Spans: spans, Goroutine: from.Goroutine}
		if from.Root != nil {
			track.Function = from.Root.Function.Name
		}
		for _, e := range from.Calls {
			if place := t.Place(e); keeps(*place) {
				add(&track.Spans, timeline.SpanOf(e), Span{Name: place.Stack.Function.Name, Place: place.Stack, Labels: place.Labels, Open: e.Open, Brief: place.Brief})
			}
		}
		for _, e := range from.Waits {
			context := t.Context(from, e)
			if !keeps(context) {
				continue
			}
			wait := Span{Kind: model.KindOf(e.Wait), Place: t.Place(e).Stack, Labels: context.Labels, Open: e.Open && e.Queued == 0, WokenBy: context.Waker}
			queued := Span{Kind: model.KindOf(layout.WaitRunnable), Place: wait.Place, Labels: wait.Labels, Open: e.Open}
			wait.ResumedNS = model.Round(min(e.End, within.To))
			queued.ResumedNS = wait.ResumedNS
			if wait.Name, queued.Name = string(wait.Kind), string(queued.Kind); e.Kind == layout.EventStart {
				queued.Waker, queued.Started = e.Waker, true
			} else if e.Woken() > e.Start {
				if e.Woken() <= within.To {
					wait.Waker = e.Waker
				}
				add(&track.Spans, timeline.Span{From: e.Start, To: e.Woken()}, wait)
			}
			if e.Queued > 0 {
				add(&track.Spans, timeline.Span{From: e.Woken(), To: e.End}, queued)
			}
		}
		for _, e := range from.Samples {
			if place := t.Place(e); keeps(*place) {
				add(&track.Samples, timeline.Span{From: e.End, To: e.End}, Span{Name: place.Stack.Function.Name, Place: place.Stack, Labels: place.Labels})
			}
		}
		return track
	}
	var scratch Track
	s.Goroutines = map[uint64]bool{}
	for _, from := range tracks {
		if scratch = trackOf(from, scratch.Spans[:0]); len(scratch.Spans)+len(scratch.Samples) > 0 {
			s.Goroutines[from.Goroutine] = true
		}
	}
	shown := s.Goroutines
	s.Tracks = func(yield func(Track) bool) {
		for _, from := range tracks {
			if !shown[from.Goroutine] {
				continue
			}
			track := trackOf(from, make([]Span, 0, len(from.Calls)+2*len(from.Waits)))
			for _, coarse := range from.Coarse {
				add(&track.Spans, coarse, Span{Name: "switching too often to follow", Kind: "unknown"})
			}
			if track.Spans = nest(track.Spans); !yield(track) {
				return
			}
		}
	}
	return s
}

// nest sorts spans, outer ones first. Rounding and the coarse clock can let one reach across the edge
// of a call, and it is then cut short.
func nest(spans []Span) []Span {
	isWait := func(s Span) int { return min(len(s.Kind), 1) }
	outerFirst := func(a, b Span) int {
		return cmp.Or(cmp.Compare(a.StartNS, b.StartNS), cmp.Compare(b.EndNS, a.EndNS), cmp.Compare(isWait(a), isWait(b)))
	}
	slices.SortStableFunc(spans, outerFirst)
	var open []*Span
	for i := range spans {
		s := &spans[i]
		for len(open) > 0 {
			outer := open[len(open)-1]
			if outer.EndNS >= s.EndNS && outer.EndNS > s.StartNS {
				break
			}
			if outer.Kind == "" && s.Kind != "" && s.EndNS-outer.EndNS < outer.EndNS-s.StartNS {
				s.EndNS = outer.EndNS
				break
			}
			outer.EndNS, open = min(outer.EndNS, s.StartNS), open[:len(open)-1]
		}
		open = append(open, s)
	}
	return spans
}
