package fold

import (
	"math/bits"

	"latecc/runtime/layout"
)

// An Excerpt keeps the spans around a slow call, after the log has forgotten them. It leads if
// no other is of a slower call with the same function and labels.
type Excerpt struct {
	Function, Labels uint32 // as in the call's Key
	// The call, and the tick from which the log still had it.
	Start, End, Goroutine, From uint64
	// Shorter spans were left out: of the call's goroutine and those that it waited for, and of the others.
	Shortest, ShortestOther uint64
	Count                   uint32

	first uint32 // of its room among the spans
}

const (
	// ExcerptSpans is the most in one excerpt.
	ExcerptSpans = 2048
	// mostOtherSpans of them are of goroutines that had nothing to do with the call.
	mostOtherSpans = 128
	// MostExcerpts is the most in a table.
	MostExcerpts = 64
)

// Excerpts returns those that t has.
func (t *Table) Excerpts() []Excerpt { return t.excerpts.all[1:t.excerpts.used] }

// SpansOf returns an excerpt's spans.
func (t *Table) SpansOf(x *Excerpt) []Span { return t.spans.all[x.first:][:x.Count] }

func (x *Excerpt) wall() uint64 { return x.End - x.Start }

func (x *Excerpt) outdoes(other *Excerpt) bool {
	return x != other && x.Function == other.Function && x.Labels == other.Labels && x.wall() >= other.wall()
}

func (t *Table) leads(x *Excerpt) bool {
	for i := 1; i < t.excerpts.used; i++ {
		if t.excerpts.all[i].outdoes(x) {
			return false
		}
	}
	return true
}

// roomFor returns the excerpt that x may replace, or nil. Those that lead come first, and
// then the slower. One that does not lead, and is shorter than least, is not worth its room.
func (t *Table) roomFor(x *Excerpt, most int, least uint64) (last *Excerpt) {
	lastLeads := true
	for i := 1; i < t.excerpts.used; i++ {
		other := &t.excerpts.all[i]
		if !lastLeads && other.wall() >= last.wall() {
			continue
		}
		if leads := t.leads(other) && !x.outdoes(other); last == nil || lastLeads && !leads || leads == lastLeads && other.wall() < last.wall() {
			last, lastLeads = other, leads
		}
	}
	switch leads := t.leads(x); {
	case !lastLeads && last.wall() < least:
		return last
	case t.excerpts.used <= most && t.Room() > ExcerptSpans+PageScale:
		last = &t.excerpts.all[t.excerpts.add()]
		last.first = uint32(t.spans.used)
		t.spans.used += ExcerptSpans
		return last
	case last != nil && (leads && !lastLeads || leads == lastLeads && x.wall() > last.wall()):
		return last
	}
	return nil
}

// NextExcerpt claims one for the slowest call that has none, of those that ended after a tick, would
// lead or are longer than least, and are wanted, given how many calls they are among. It returns nil if there is no such call, or no room.
func (f *Folder) NextExcerpt(after uint64, most int, least uint64, wanted func(x Excerpt, calls float64) bool) *Excerpt {
	var slowest Excerpt
	for i := 1; i < f.details.used; i++ {
		d := &f.details.all[i]
		for j := 0; j < len(d.Longest) && d.Max >= f.Ticks.LongWait; j++ {
			call := &d.Longest[j]
			if call.Wall < f.Ticks.LongWait || call.Start+call.Wall <= after || call.Wall <= slowest.wall() || call.Wall < d.Max && call.Wall <= least {
				continue
			}
			row := &f.rows.all[call.Row]
			x := Excerpt{Function: row.Function, Labels: row.Labels, Start: call.Start, End: call.Start + call.Wall, Goroutine: call.Goroutine}
			if wanted(x, f.rows.all[row.latency].Count) && !f.holds(&x) {
				slowest = x
			}
		}
	}
	if slowest.Function == 0 {
		return nil
	}
	x := f.roomFor(&slowest, most, least)
	if x != nil {
		slowest.first = x.first
		*x = slowest
	}
	return x
}

// holds reports whether the call has an excerpt, or lies in that of one which is barely longer.
func (t *Table) holds(call *Excerpt) bool {
	for _, x := range t.Excerpts() {
		if x.Goroutine == call.Goroutine && x.Start <= call.Start && call.End <= x.End && x.wall() < 2*call.wall() {
			return true
		}
	}
	return false
}

// Fill copies the spans that overlap an excerpt's call from some pages. forgotten is the last
// tick at which an event ended that they lack.
//
// Where the spans are too many, the shortest are left out, and first those of goroutines that the call neither started nor waited for.
func (f *Folder) Fill(x *Excerpt, forgotten uint64, pages []*PageBytes) {
	each := func(want func(Span) bool, add func(Span)) {
		// A chain of wakers leads back in time, so the latest come first.
		for i := len(pages) - 1; i >= 0; i-- {
			if f.Room() >= PageScale {
				f.Replay(pages[i], func(s Span) bool { return s.End >= x.Start && s.Start <= x.End && want(s) }, add)
			}
		}
	}
	var related relatedGoroutines
	related.add(x.Goroutine)
	var lengths [2][65]uint32 // by group and power of two
	// Each round follows at least one more step of a chain of wakers.
	for before, rounds := 0, 0; before < related.count && rounds < 5; rounds++ {
		before, lengths = related.count, [2][65]uint32{}
		each(func(s Span) bool {
			if s.Waker != 0 && related.has(s.Goroutine) {
				related.add(s.Waker)
			} else if s.Kind == layout.EventStart && s.Start >= x.Start && related.has(s.Waker) {
				related.add(s.Goroutine)
			}
			lengths[related.group(&s)][bits.Len64(s.End-s.Start)]++
			return false
		}, nil)
	}
	shortest := shortestToFit(&lengths)
	x.From, x.Shortest, x.ShortestOther, x.Count = max(x.Start, forgotten), shortest[0], shortest[1], 0
	each(func(s Span) bool {
		if x.Count == ExcerptSpans {
			x.ShortestOther = max(x.ShortestOther, s.End-s.Start) // it has come since the count
		}
		return x.Count < ExcerptSpans && s.End-s.Start >= shortest[related.group(&s)]
	}, func(s Span) {
		f.spans.all[x.first+x.Count] = s
		x.Count++
	})
}

func shortestToFit(lengths *[2][65]uint32) (shortest [2]uint64) {
	room := uint32(ExcerptSpans)
	for i := range lengths {
		for power := len(lengths[i]) - 1; power >= 0 && shortest[i] == 0; power-- {
			if lengths[i][power] > room {
				shortest[i] = 1 << min(power, 63)
			} else {
				room -= lengths[i][power]
			}
		}
		room = min(room, mostOtherSpans)
	}
	return shortest
}

type relatedGoroutines struct {
	ids   [32]uint64
	count int
}

func (r *relatedGoroutines) has(goroutine uint64) bool {
	for _, id := range r.ids[:r.count] {
		if id == goroutine {
			return true
		}
	}
	return false
}

func (r *relatedGoroutines) add(goroutine uint64) {
	if r.count < len(r.ids) && !r.has(goroutine) {
		r.ids[r.count] = goroutine
		r.count++
	}
}

// group is 1 for the spans that give way first. Any wait for a lock can tell who had it.
func (r *relatedGoroutines) group(s *Span) int {
	if s.Kind != layout.EventSample && s.Goroutine != 0 && s.Lock == 0 && !r.has(s.Goroutine) {
		return 1
	}
	return 0
}
