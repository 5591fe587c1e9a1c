package segments

import (
	"cmp"
	"slices"
	"sort"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// The log has a call's length and its sums of waiting. Its callees and its longest wait are
// found here, among its goroutine's events and the other calls and waits that were kept.

// A part is a call or a wait of one goroutine.
type part struct {
	start, end float64
	callee     *recording.Symbol // nil for a wait
	// Nearly all are calls, which so take less room.
	*waitPart
}

type waitPart struct {
	wait      layout.Wait
	at, waker *recording.Location
}

// longWait, in ns, is the shortest that a slow call names.
const longWait = 1e6

// explainSlowCalls takes the parts that r does not have, by goroutine, and adds to them.
func explainSlowCalls(r *recording.Recording, parts map[uint64][]part) {
	for _, tally := range r.Tallies {
		for _, call := range tally.Slowest {
			parts[call.Goroutine] = append(parts[call.Goroutine], part{start: call.Start, end: call.Start + call.Wall, callee: tally.Symbol})
		}
	}
	for _, s := range slices.Concat(r.Samples, r.Wakes) {
		for _, w := range s.Longest {
			if parts[w.Goroutine] != nil {
				parts[w.Goroutine] = append(parts[w.Goroutine], part{w.Start, w.Start + w.Wall, nil, &waitPart{s.Wait, &s.Location, s.Waker}})
			}
		}
	}
	timelines := slices.Clone(r.Excerpts)
	if r.Timeline != nil {
		timelines = append(timelines, r.Timeline)
	}
	addEvents(parts, timelines, r.Places)
	for _, all := range parts {
		slices.SortFunc(all, func(a, b part) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	}
	for _, tally := range r.Tallies {
		for i := range tally.Slowest {
			call := &tally.Slowest[i]
			covered := slices.ContainsFunc(timelines, func(t *recording.Timeline) bool {
				return t.From <= call.Start+rounding && call.Start+call.Wall <= t.To+rounding && (t.Goroutine == 0 || t.Goroutine == call.Goroutine)
			})
			explain(call, parts[call.Goroutine], covered)
		}
	}
}

// rounding, in ns, is less than two events of a goroutine are ever apart.
const rounding = 0.25

// addEvents adds those of the goroutines that have parts. It counts them first, as growing would take twice the memory.
func addEvents(parts map[uint64][]part, timelines []*recording.Timeline, places []recording.Place) {
	events := func(yield func(*recording.Event) bool) {
		for _, t := range timelines {
			for i := range t.Events {
				if e := &t.Events[i]; parts[e.Goroutine] != nil && !yield(e) {
					return
				}
			}
		}
	}
	counts := map[uint64]int{}
	var scratch [2]part
	for e := range events {
		counts[e.Goroutine] += len(appendParts(scratch[:0], e, &places[e.Place]))
	}
	for goroutine, count := range counts {
		parts[goroutine] = slices.Grow(parts[goroutine], count)
	}
	for e := range events {
		parts[e.Goroutine] = appendParts(parts[e.Goroutine], e, &places[e.Place])
	}
}

func appendParts(parts []part, e *recording.Event, place *recording.Place) []part {
	switch {
	case e.Open:
	case e.Kind == layout.EventCall && place.Function != nil:
		parts = append(parts, part{start: e.Start, end: e.End, callee: place.Function})
	case e.Kind == layout.EventWait && place.Stack != nil && e.End-e.Start >= longWait:
		parts = append(parts,
			part{e.Start, e.Woken(), nil, &waitPart{e.Wait, &place.Location, place.Waker}},
			part{e.Woken(), e.End, nil, &waitPart{layout.WaitRunnable, &place.Location, nil}})
	}
	return parts
}

// explain takes a goroutine's parts in order. Unless they cover the call, a callee is named only if it took most of it.
func explain(call *recording.SlowCall, parts []part, covered bool) {
	end, calleeEnd := call.Start+call.Wall, call.Start
	times := map[*recording.Symbol]float64{}
	for i := sort.Search(len(parts), func(i int) bool { return parts[i].start >= call.Start-rounding }); i < len(parts) && parts[i].start < end; i++ {
		switch p := &parts[i]; {
		case p.end > end+rounding:
		case p.callee == nil && p.end-p.start > max(call.LongestWait, longWait-rounding):
			call.LongestWait, call.WaitedAt, call.WaitedFor, call.Waker = p.end-p.start, *p.at, p.wait, p.waker
		case p.callee != nil && p.end > calleeEnd+rounding && p.end-p.start < call.Wall-rounding:
			times[p.callee], calleeEnd = times[p.callee]+p.end-p.start, p.end
		}
	}
	for symbol, time := range times {
		if time >= slowCall && (covered || time > call.Wall/2) {
			call.Callees = append(call.Callees, recording.Callee{Symbol: symbol, Wall: time})
		}
	}
	slices.SortFunc(call.Callees, func(a, b recording.Callee) int {
		return cmp.Or(cmp.Compare(b.Wall, a.Wall), cmp.Compare(a.Symbol.Name, b.Symbol.Name))
	})
	const mostCallees = 3
	call.Callees = call.Callees[:min(len(call.Callees), mostCallees)]
}
