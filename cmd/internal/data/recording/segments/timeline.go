package segments

import (
	"slices"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

type timelineReader struct {
	*reader
	r *recording.Recording
	// brief has the functions that were not always timed, of which only the slow calls are events.
	brief map[*recording.Symbol]bool
	// events are all that the log has, even if the process was to have no timeline.
	events []recording.Event
}

func newTimelineReader(d *reader, r *recording.Recording) *timelineReader {
	t := &timelineReader{reader: d, r: r, brief: map[*recording.Symbol]bool{}}
	r.Places = []recording.Place{{Wait: layout.NoWait}}
	for _, f := range d.functions {
		t.brief[f.symbol] = f.Flags&(layout.FunctionOwn|layout.FunctionAsked) == 0 && d.header.Mode != layout.ModeFull
	}
	timed := map[*recording.Symbol]uint64{}
	for i := range r.Calls {
		timed[r.Calls[i].Symbol] += r.Calls[i].Timed
	}
	for _, tally := range r.Tallies {
		if !tally.Asked && timed[tally.Symbol] < tally.Count/2 && isMostlyBrief(tally.Latency) {
			t.brief[tally.Symbol] = true
		}
	}
	return t
}

// slowCall, in ns, is the length from which every timed call is an event.
const slowCall = 10e3

func isMostlyBrief(latency []recording.Bucket) bool {
	var balance float64
	for _, b := range latency {
		if b.High < slowCall {
			balance += b.Calls
		} else {
			balance -= b.Calls
		}
	}
	return balance > 0
}

// A placer converts the spans of one view.
type placer struct {
	*view
	*timelineReader
	places map[uint32]int32 // by row
}

func (t *timelineReader) placerOf(v *view) *placer { return &placer{v, t, map[uint32]int32{}} }

func (p *placer) place(id uint32) int32 {
	if index, ok := p.places[id]; ok || id == 0 {
		return index
	}
	row := &p.Rows()[id]
	place := recording.Place{Wait: layout.NoWait}
	switch symbol := p.view.symbol(row.Function); {
	case row.Kind == layout.RowText:
		place.Reason = string(p.TextAt(row.Labels))
	case row.Kind != layout.RowCall:
		place.Location, place.Labels, place.Waker = p.location(row), p.labels(row.Labels), p.waker(row)
		if row.Wait < layout.WaitKinds {
			place.Wait = place.TrueWait(row.Wait)
		}
	case symbol.IsProgram():
		place.Location, place.Labels, place.Brief = p.location(row), p.labels(row.Labels), p.brief[symbol]
	}
	p.places[id], p.r.Places = int32(len(p.r.Places)), append(p.r.Places, place)
	return p.places[id]
}

func (p *placer) add(events []recording.Event, s fold.Span) []recording.Event {
	f := p.view.file
	e := recording.Event{
		Start: f.sinceStart(s.Start), End: f.sinceStart(s.End), Goroutine: s.Goroutine, Waker: s.Waker,
		Kind: s.Kind, Wait: layout.Wait(s.Wait), Place: p.place(s.Row), Lock: s.Lock,
	}
	if e.Wait = p.r.Places[e.Place].TrueWait(e.Wait); s.Waker == layout.ByTimer {
		e.Waker, e.ByTimer = 0, true
	}
	e.Queued = min(f.ns(float64(s.Queued)), e.End-e.Start)
	if s.Kind == 0 || s.Kind >= layout.EventKinds || e.End < e.Start || s.Kind == layout.EventCall && p.r.Places[e.Place].Brief && e.End-e.Start < slowCall {
		return events
	}
	// Only the header's ending counts. An exec that failed logged one too.
	if s.Kind == layout.EventExit && (f.header.Ending == layout.EndingNone || s.End != f.header.End.Tick) {
		return events
	}
	return append(events, e)
}

func (t *timelineReader) isWanted() bool {
	return t.header.Ring != 0 && t.header.Faults&layout.FaultClockJump == 0
}

func (t *timelineReader) addExcerpts(v *view, wanted func(*fold.Excerpt) bool) {
	p := t.placerOf(v)
	for _, x := range v.Excerpts() {
		isSame := func(other *recording.Timeline) bool {
			return other.Goroutine == x.Goroutine && other.To == t.sinceStart(x.End)
		}
		if !wanted(&x) || slices.ContainsFunc(t.r.Excerpts, isSame) {
			continue
		}
		excerpt := &recording.Timeline{
			From: t.sinceStart(x.From), To: t.sinceStart(x.End), Goroutine: x.Goroutine,
			Shortest: t.ns(float64(x.Shortest)), ShortestOther: t.ns(float64(x.ShortestOther)),
		}
		for _, s := range v.SpansOf(&x) {
			excerpt.Events = p.add(excerpt.Events, s)
		}
		if t.isWanted() && len(excerpt.Events) > 0 {
			t.r.Excerpts = append(t.r.Excerpts, excerpt)
		}
	}
}

// addLog reads the log of a process that ran until a tick.
func (t *timelineReader) addLog(end uint64) {
	// Growing would hold two copies at once. What stays untouched takes no memory.
	const usualEventSize = 48
	t.events = slices.Grow(t.events, len(t.log)*layout.PageSize/usualEventSize)
	folder := t.newFolder()
	p := t.placerOf(t.viewOf(folder.Table))
	for _, page := range t.log {
		if folder.Room() < fold.PageScale {
			folder.Reset()
			p = t.placerOf(t.viewOf(folder.Table))
		}
		folder.Replay(page, func(s fold.Span) bool { return s.End <= end }, func(s fold.Span) { t.events = p.add(t.events, s) })
	}
	if t.isWanted() && (len(t.events) > 0 || t.header.ForgottenEvents > 0) {
		t.r.Timeline = &recording.Timeline{To: t.sinceStart(end), Dropped: t.header.ForgottenEvents, Events: t.events}
		if t.header.ForgottenEvents > 0 {
			t.r.Timeline.From = min(t.sinceStart(t.header.Forgotten), t.r.Timeline.To)
		}
	}
}
