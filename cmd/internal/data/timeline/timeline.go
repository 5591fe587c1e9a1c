// Package timeline sorts a flight recorder's events by goroutine, and follows them along the critical path.
//
// Times are in nanoseconds from the process's start.
package timeline

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sort"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// An Event is a stretch of time.
type Event = recording.Event

// A Timeline is a stretch of one process's life.
type Timeline struct {
	*recording.Timeline
	// Process is an index into the profile's Processes.
	Process int
	Tracks  map[uint64]*Track
	// Phases are the collector's, and the stops of the world.
	Phases []*Event
	// Exit is nil unless a goroutine ended the process.
	Exit *Event

	places []profile.Place
	// These are found when they are first asked for.
	stalls []Span
	wakes  map[uint32][]*Event
}

// A Track is one goroutine's events, each kind in the order of their starts.
type Track struct {
	Goroutine uint64
	// Calls nest, and a caller comes first. Waits do not overlap; the first may be the goroutine's start.
	Calls, Waits, Samples []*Event
	// Coarse is where it switched too often for its waits to be events.
	Coarse []Span
	// Root is its outermost frame, or nil if no event has a stack.
	Root *profile.Stack

	// callers gives each call's caller among Calls, or -1. returns lists the calls in the order in which they ended.
	callers, returns []int32
}

// A Span is a stretch of time.
type Span struct{ From, To float64 }

// Length is 0 for a span that ends before it begins.
func (s Span) Length() float64 { return max(s.To-s.From, 0) }

// Clip returns the part of s within another.
func (s Span) Clip(other Span) Span { return Span{max(s.From, other.From), min(s.To, other.To)} }

// SpanOf returns an event's time.
func SpanOf(e *Event) Span { return Span{e.Start, e.End} }

// Check says why no process of the profile has a timeline.
func Check(p *profile.Profile) error {
	switch {
	case !p.Timed:
		return errors.New("calls were only counted, so there is no timeline; run with LATECC_MODE=auto, or watch a running process with -for")
	case p.TimedParts:
		return errors.New("a benchmark's timed part has no timeline of its own; leave out the flags that follow the timer")
	case slices.ContainsFunc(p.Flights, func(f profile.Flight) bool { return f.Timeline != nil }):
		return nil
	}
	return errors.New("the recording has no timeline: an older latecc built the program, LATECC_RING was 0, the file was full or the clock jumped; build and run it again")
}

// Of returns what the rings of a process have, or nil.
func Of(p *profile.Profile, process int) *Timeline {
	if p.Flights[process].Timeline == nil {
		return nil
	}
	return New(p, process, p.Flights[process].Timeline)
}

// Around returns the events that overlap a slow call, or nil if the recorder has dropped some.
func Around(p *profile.Profile, call *profile.SlowCall) *Timeline {
	source := sourceOf(p, call)
	if source == nil {
		return nil
	}
	part := *source
	part.From, part.To, part.Goroutine, part.Dropped = call.Start, call.Start+call.Wall, call.Goroutine, 0
	// A long call has most of the events, and a slice of them that grew would leave four times as much garbage.
	var overlapping []int32
	for i := range source.Events {
		if e := &source.Events[i]; e.End >= part.From && e.Start <= part.To {
			overlapping = append(overlapping, int32(i))
		}
	}
	part.Events = make([]Event, len(overlapping))
	for to, from := range overlapping {
		part.Events[to] = source.Events[from]
	}
	return New(p, call.Process, &part)
}

// Covers reports whether Around has the call.
func Covers(p *profile.Profile, call *profile.SlowCall) bool { return sourceOf(p, call) != nil }

func sourceOf(p *profile.Profile, call *profile.SlowCall) *recording.Timeline {
	flight := &p.Flights[call.Process]
	if flight.Timeline != nil && flight.Timeline.From <= call.Start {
		return flight.Timeline
	}
	const rounding = 1
	for _, x := range flight.Excerpts {
		if x.Goroutine == call.Goroutine && x.From <= call.Start+rounding && call.Start+call.Wall <= x.To+rounding {
			return x
		}
	}
	return nil
}

// New sorts some events of a process into tracks.
func New(p *profile.Profile, process int, source *recording.Timeline) *Timeline {
	t := &Timeline{Timeline: source, Process: process, Tracks: map[uint64]*Track{}, places: p.Flights[process].Places}
	coarse := map[*Track][]*Event{}
	for i := range source.Events {
		e := &source.Events[i]
		if e.Kind == layout.EventMark || e.Kind == layout.EventStop {
			t.Phases = append(t.Phases, e)
			continue
		}
		if e.Kind == layout.EventWait && e.Goroutine == 0 {
			continue // the watcher's, which only tells of a stall
		}
		track := t.Tracks[e.Goroutine]
		if track == nil {
			track = &Track{Goroutine: e.Goroutine}
			t.Tracks[e.Goroutine] = track
		}
		stack := t.Place(e).Stack
		switch {
		case e.Kind == layout.EventCall && stack != nil:
			track.Calls = append(track.Calls, e)
		case e.Kind == layout.EventSample && stack != nil:
			track.Samples = append(track.Samples, e)
		case e.Kind == layout.EventWait, e.Kind == layout.EventStart:
			track.Waits = append(track.Waits, e)
		case e.Kind == layout.EventCoarse:
			coarse[track] = append(coarse[track], e)
		case e.Kind == layout.EventExit:
			t.Exit = e
		}
		if track.Root == nil && stack != nil {
			track.Root = rootOf(stack)
		}
	}
	slices.SortFunc(t.Phases, byStart)
	for _, track := range t.Tracks {
		track.sort()
		track.addCoarse(coarse[track], source.To)
	}
	return t
}

// Span is the time that the timeline covers whole.
func (t *Timeline) Span() Span { return Span{t.From, t.To} }

// Place says where an event happened.
func (t *Timeline) Place(e *Event) *profile.Place { return &t.places[e.Place] }

// SortedTracks returns the tracks by goroutine.
func (t *Timeline) SortedTracks() []*Track {
	return slices.SortedFunc(maps.Values(t.Tracks), func(a, b *Track) int { return cmp.Compare(a.Goroutine, b.Goroutine) })
}

// rootOf returns the outermost frame that is the goroutine's own, and not that of what started it.
func rootOf(stack *profile.Stack) (root *profile.Stack) {
	for s := range stack.Frames() {
		if !s.Function.CarriesOutWaits() || s.Caller == nil && root == nil {
			root = s
		}
	}
	return root
}

func byStart(a, b *Event) int {
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End))
}

func byEnd(a, b *Event) int {
	return cmp.Or(cmp.Compare(a.End, b.End), cmp.Compare(a.Start, b.Start))
}

// sort also mends the starts, which lose precision in a long event. The ends are exact.
func (t *Track) sort() {
	slices.SortFunc(t.Samples, byEnd)
	slices.SortFunc(t.Waits, byEnd)
	for i := 1; i < len(t.Waits); i++ {
		w := t.Waits[i]
		w.Start = max(w.Start, t.Waits[i-1].End)
		w.Queued = min(w.Queued, w.End-w.Start)
	}

	// From the last end to the first, each call comes after its callers.
	slices.SortFunc(t.Calls, func(a, b *Event) int { return cmp.Or(cmp.Compare(b.End, a.End), cmp.Compare(a.Start, b.Start)) })
	var open []*Event
	for _, call := range t.Calls {
		for len(open) > 0 && open[len(open)-1].Start >= (call.Start+call.End)/2 {
			left := open[len(open)-1]
			left.Start, open = max(left.Start, call.End), open[:len(open)-1]
		}
		if len(open) > 0 {
			call.Start = max(call.Start, open[len(open)-1].Start)
		}
		open = append(open, call)
	}
	slices.SortStableFunc(t.Calls, byStart)
	t.callers, t.returns = make([]int32, len(t.Calls)), make([]int32, len(t.Calls))
	for i, call := range t.Calls {
		caller := int32(i - 1)
		for caller >= 0 && t.Calls[caller].End < call.End {
			caller = t.callers[caller]
		}
		t.callers[i], t.returns[i] = caller, int32(i)
	}
	slices.SortFunc(t.returns, func(a, b int32) int { return cmp.Or(cmp.Compare(t.Calls[a].End, t.Calls[b].End), cmp.Compare(b, a)) })
	// Only the length of a time without a core is known, and that it lay within the call that it ended in.
	for _, w := range t.Waits {
		if w.Wait == layout.WaitOffCPU {
			_, since := t.CallBefore(w.End)
			w.Start = min(max(w.Start, since), w.End)
		}
	}
}

// addCoarse extends each event to the next sign of the real clock, since a goroutine
// that ends on the coarse clock does not say so.
func (t *Track) addCoarse(events []*Event, end float64) {
	slices.SortFunc(events, byStart)
	for _, e := range events {
		span := Span{e.Start, end}
		for _, precise := range [][]*Event{t.Calls, t.Waits} {
			if i := sort.Search(len(precise), func(i int) bool { return precise[i].Start >= e.End }); i < len(precise) {
				span.To = min(span.To, precise[i].Start)
			}
		}
		if last := len(t.Coarse) - 1; last >= 0 && t.Coarse[last].To >= span.From {
			t.Coarse[last].To = max(t.Coarse[last].To, span.To)
		} else {
			t.Coarse = append(t.Coarse, span)
		}
	}
}

// CallBefore returns the innermost call that was under way just before a time, or nil,
// and since when that had been so.
func (t *Track) CallBefore(time float64) (call *Event, since float64) {
	i := sort.Search(len(t.Calls), func(i int) bool { return t.Calls[i].Start >= time }) - 1
	since = -forever
	// Climbing from that call would take as long as its recursion was deep.
	if i >= 0 && t.Calls[i].End < time {
		last := t.returns[sort.Search(len(t.returns), func(i int) bool { return t.Calls[t.returns[i]].End >= time })-1]
		i, since = int(t.callers[last]), t.Calls[last].End
	}
	if i < 0 {
		return nil, since
	}
	return t.Calls[i], max(since, t.Calls[i].Start)
}

const forever = 1e30

// SamplesIn returns those that were taken in a span.
func (t *Track) SamplesIn(span Span) []*Event {
	after := func(time float64) int {
		return sort.Search(len(t.Samples), func(i int) bool { return t.Samples[i].End > time })
	}
	return t.Samples[after(span.From):after(max(span.To, span.From))]
}

// Context returns the place of a wait, or for one that was not drawn, of the call that it was in.
func (t *Timeline) Context(track *Track, wait *Event) profile.Place {
	if place := t.Place(wait); place.Stack != nil {
		return *place
	}
	if call, _ := track.CallBefore((wait.Start + wait.End) / 2); call != nil {
		return profile.Place{Stack: t.Place(call).Stack, Labels: t.Place(call).Labels}
	}
	return profile.Place{Stack: track.Root}
}

// Birth returns the event of the goroutine's start, or nil if that was before the timeline.
func (t *Track) Birth() *Event {
	if len(t.Waits) == 0 || t.Waits[0].Kind != layout.EventStart {
		return nil
	}
	return t.Waits[0]
}

// Descendants returns the goroutines that one started within the timeline, and those that these did, in the order of their births.
func (t *Timeline) Descendants(goroutine uint64) []*Track {
	born := slices.DeleteFunc(t.SortedTracks(), func(track *Track) bool { return track.Birth() == nil || track.Birth().Start < t.From })
	slices.SortStableFunc(born, func(a, b *Track) int { return byStart(a.Birth(), b.Birth()) })
	family := map[uint64]bool{goroutine: true}
	return slices.DeleteFunc(born, func(track *Track) bool {
		related := family[track.Birth().Waker] && track.Goroutine != goroutine
		family[track.Goroutine] = family[track.Goroutine] || related
		return !related
	})
}

// StepAt returns what a goroutine had been doing up to a time. It reports false if nothing shows that it was still there.
func (t *Timeline) StepAt(track *Track, time float64) (step Step, busy bool) {
	step = Step{Span: Span{t.From, time}, Track: track, Wait: layout.NoWait}
	for _, wait := range track.Waits {
		if wait.End < time {
			step.From = wait.End
		} else if wait.Start < time {
			return Step{Span: Span{wait.Start, time}, Track: track, Wait: wait.Wait, Event: wait}, true
		} else {
			return step, true
		}
	}
	call, _ := track.CallBefore(time)
	return step, call != nil
}
