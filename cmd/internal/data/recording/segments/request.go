package segments

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// A sum of periods keeps only the slowest calls of them all. A request finds those with a label's
// value in each period, and in the log. A nil one does nothing.
type request struct {
	*reader
	value string
	// bounds has the longest that a call can have been, and not be kept in its period, in ticks.
	bounds map[boundKey]uint64
}

type boundKey struct {
	function uint32
	labels   string
}

// mostCallsOfRequest bounds the work for a value that many calls have.
const mostCallsOfRequest = 1000

func (d *reader) newRequest(value string) *request {
	if value == "" {
		return nil
	}
	return &request{d, value, map[boundKey]uint64{}}
}

func (q *request) add(t *fold.Table) {
	for i := 0; q != nil && i < len(t.Rows()); i++ {
		if row := &t.Rows()[i]; row.Kind == layout.RowLatency && row.Detail != 0 {
			key := boundKey{row.Function, string(t.TextAt(row.Labels))}
			q.bounds[key] = max(q.bounds[key], t.DetailOf(row).Shortest())
		}
	}
}

// mayBeIn is a quick test of some bytes. A value that reports spell differently could be anywhere.
func (q *request) mayBeIn(data []byte) bool {
	return strings.ContainsAny(q.value, `\…`) || bytes.Contains(data, []byte(q.value))
}

func (q *request) matches(set []byte) bool {
	return q.mayBeIn(set) && recording.HasValue(recording.DecodeLabels(set), q.value)
}

type foundCall struct {
	symbol *recording.Symbol
	recording.SlowCall
}

// addTo adds the calls that ended up to a tick, and their excerpts. It returns the waits that were kept beside them, by goroutine.
func (q *request) addTo(t *timelineReader, periods []*segment, end uint64) (waits map[uint64][]part) {
	if waits = map[uint64][]part{}; q == nil {
		return waits
	}
	var found []foundCall
	take := func(v *view, kept *fold.Kept) {
		if kept.Start+kept.Wall <= end {
			found = append(found, foundCall{q.symbol(v.Rows()[kept.Row].Function), v.slowCall(kept)})
		}
	}
	for _, s := range periods {
		if !q.mayBeIn(s.data) {
			continue
		}
		v, goroutines := q.viewOf(q.decode(s)), map[uint64]bool{}
		for row, kept := range v.kept {
			if q.matches(v.TextAt(kept.Labels)) {
				if goroutines[kept.Goroutine] = true; row.Kind == layout.RowLatency {
					take(v, kept)
				}
			}
		}
		for row, kept := range v.kept {
			if goroutines[kept.Goroutine] && row.Kind != layout.RowLatency && row.Wait < layout.WaitKinds {
				start, at := v.sinceStart(kept.Start), v.location(row)
				waits[kept.Goroutine] = append(waits[kept.Goroutine], part{start, start + v.ns(float64(kept.Wall)), nil, &waitPart{at.TrueWait(row.Wait), &at, v.waker(row)}})
			}
		}
		t.addExcerpts(v, func(x *fold.Excerpt) bool { return goroutines[x.Goroutine] })
	}
	folder := q.newFolder()
	for _, page := range q.log {
		if q.mayBeIn(page[:]) {
			folder.Reset()
			v := q.viewOf(folder.Table)
			folder.CallsWith(page, q.matches, func(kept fold.Kept) { take(v, &kept) })
		}
	}
	addCalls(t.r, found)
	for key, ticks := range q.bounds {
		t.r.Bounds = append(t.r.Bounds, recording.Bound{Symbol: q.symbol(key.function), Labels: recording.DecodeLabels([]byte(key.labels)), Wall: max(q.ns(float64(ticks)), slowCall)})
	}
	return waits
}

// kept yields the longest calls and waits, each with the row that keeps it.
func (v *view) kept(yield func(*fold.Row, *fold.Kept) bool) {
	for i := range v.Rows() {
		row := &v.Rows()[i]
		for j := 0; row.Detail != 0 && j < fold.MostKept; j++ {
			if kept := &v.DetailOf(row).Longest[j]; kept.Wall != 0 && !yield(row, kept) {
				return
			}
		}
	}
}

// addCalls adds those that r does not have among its slowest.
func addCalls(r *recording.Recording, found []foundCall) {
	slices.SortFunc(found, func(a, b foundCall) int { return cmp.Compare(b.Wall, a.Wall) })
	for _, call := range found[:min(len(found), mostCallsOfRequest)] {
		isSame := func(other recording.SlowCall) bool {
			return other.Start == call.Start && other.Goroutine == call.Goroutine
		}
		if i := slices.IndexFunc(r.Tallies, func(t recording.Tally) bool { return t.Symbol == call.symbol }); i >= 0 && !slices.ContainsFunc(r.Tallies[i].Slowest, isSame) {
			r.Tallies[i].Slowest = append(r.Tallies[i].Slowest, call.SlowCall)
		}
	}
}
