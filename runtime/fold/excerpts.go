package fold

import (
	"math/bits"

	"latecc/runtime/layout"
)

// An Excerpt keeps the spans around a function's slowest call, after the log has forgotten them.
type Excerpt struct {
	Function uint32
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
	// MostExcerpts go to the functions with the slowest calls.
	MostExcerpts = 32
)

// Excerpts returns those that t has.
func (t *Table) Excerpts() []Excerpt { return t.excerpts.all[1:t.excerpts.used] }

// SpansOf returns an excerpt's spans.
func (t *Table) SpansOf(x *Excerpt) []Span { return t.spans.all[x.first:][:x.Count] }

// excerptFor returns the one to hold a function's call, or nil if slower calls have the most that there may be.
func (t *Table) excerptFor(function uint32, wall uint64, most int) (least *Excerpt) {
	for i := range t.Excerpts() {
		x := &t.excerpts.all[i+1]
		if x.Function == function {
			least = x
			break
		}
		if least == nil || x.End-x.Start < least.End-least.Start {
			least = x
		}
	}
	if (least == nil || least.Function != function) && t.excerpts.used <= most && t.Room() > ExcerptSpans+PageScale {
		least = &t.excerpts.all[t.excerpts.add()]
		least.first = uint32(t.spans.used)
		t.spans.used += ExcerptSpans
	}
	if least == nil || least.End-least.Start >= wall {
		return nil
	}
	return least
}

// NextExcerpt claims one for the slowest call that has none, of those that ended after a tick
// and are wanted. It returns nil if there is no such call.
func (f *Folder) NextExcerpt(after uint64, most int, wanted func(function uint32, wall uint64) bool) *Excerpt {
	var slowest *Kept
	for i := 1; i < f.details.used; i++ {
		for j := range f.details.all[i].Longest {
			call := &f.details.all[i].Longest[j]
			row := &f.rows.all[call.Row]
			if call.Wall >= f.Ticks.LongWait && call.Start+call.Wall > after && row.Kind == layout.RowCall &&
				(slowest == nil || call.Wall > slowest.Wall) && wanted(row.Function, call.Wall) && !f.isOutdone(row.Function, call) {
				slowest = call
			}
		}
	}
	if slowest == nil {
		return nil
	}
	function := f.rows.all[slowest.Row].Function
	x := f.excerptFor(function, slowest.Wall, most)
	if x != nil {
		*x = Excerpt{Function: function, Start: slowest.Start, End: slowest.Start + slowest.Wall, Goroutine: slowest.Goroutine, first: x.first}
	}
	return x
}

// isOutdone reports whether a slower call of the function has an excerpt, or one that is barely longer holds this call.
func (t *Table) isOutdone(function uint32, call *Kept) bool {
	for _, x := range t.Excerpts() {
		if x.Function == function && x.End-x.Start >= call.Wall ||
			x.Goroutine == call.Goroutine && x.From <= call.Start && call.Start+call.Wall <= x.End && x.End-x.Start < 2*call.Wall {
			return true
		}
	}
	return false
}

// Fill copies the spans that overlap an excerpt's call from some pages. forgotten is the last
// tick at which an event ended that they lack.
//
// Where the spans are too many, the shortest are left out, and first those of goroutines that the call did not wait for.
func (f *Folder) Fill(x *Excerpt, forgotten uint64, pages []*PageBytes) {
	each := func(want func(Span) bool, add func(Span)) {
		for _, page := range pages {
			if f.Room() >= PageScale {
				f.Replay(page, func(s Span) bool { return s.End >= x.Start && s.Start <= x.End && want(s) }, add)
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

// group is 1 for the spans that give way first.
func (r *relatedGoroutines) group(s *Span) int {
	if s.Kind != layout.EventSample && s.Goroutine != 0 && !r.has(s.Goroutine) {
		return 1
	}
	return 0
}
