package timeline

import (
	"slices"
	"sort"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// Only a thread that runs a goroutine, and the watcher, can tell that they had no core. Where
// one had none and nothing else happened either, the whole process has stalled, with all its waits.

// A shorter silence, in ns, may be the gap between two samples.
const shortestStall = 5e6

// A wait for the world outside may well have ended with a stall by chance, unless that was so long.
const convincingStall = 20e6

// IsOffCPU reports whether an event is time without a core.
func IsOffCPU(e *Event) bool { return e.Kind == layout.EventWait && e.Wait == layout.WaitOffCPU }

// Stalls returns them in order.
func (t *Timeline) Stalls() []Span {
	if t.stalls != nil {
		return t.stalls
	}
	var held []*Event
	for i := range t.Events {
		if e := &t.Events[i]; IsOffCPU(e) && e.End-e.Start >= shortestStall {
			held = append(held, e)
		}
	}
	if t.stalls = []Span{}; len(held) == 0 {
		return t.stalls
	}
	signs := t.signsOfLife()
	for _, e := range held {
		for i := max(sort.SearchFloat64s(signs, e.Start), 1); i < len(signs) && signs[i-1] < e.End; i++ {
			stall := Span{signs[i-1], signs[i]}.Clip(SpanOf(e))
			if stall.Length() < shortestStall {
				continue
			}
			if e.Goroutine == 0 && fellSilent(signs[:i], e.Start) {
				stall.From = signs[i-1]
			}
			t.stalls = append(t.stalls, stall)
		}
	}
	t.stalls = union(t.stalls)
	return t.stalls
}

// fellSilent reports whether a stall began at the last of some signs, though the watcher noticed only when it was due.
// That is so if the watcher may have slept through the silence, and the process had not come near such a pause for as long.
func fellSilent(signs []float64, due float64) bool {
	last := len(signs) - 1
	pause := due - signs[last]
	if pause <= 0 || pause > layout.IdleBeat {
		return false
	}
	for i := last; i > 0 && signs[i]-signs[i-1] < pause/4; i-- {
		if signs[last]-signs[i-1] >= pause {
			return true
		}
	}
	return false
}

// signsOfLife returns the times at which some thread ran, in order.
func (t *Timeline) signsOfLife() []float64 {
	signs := []float64{t.From}
	for i := range t.Events {
		e := &t.Events[i]
		if signs = append(signs, e.End); e.Kind != layout.EventSample && !IsOffCPU(e) {
			signs = append(signs, e.Start)
		}
	}
	slices.Sort(signs)
	return signs
}

func union(spans []Span) []Span {
	sort.Slice(spans, func(i, j int) bool { return spans[i].From < spans[j].From })
	joined := spans[:0]
	for _, s := range spans {
		if last := len(joined) - 1; last >= 0 && s.From <= joined[last].To {
			joined[last].To = max(joined[last].To, s.To)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

// stalled returns the stalls that held up a part of a wait, which is of a kind.
func (t *Timeline) stalled(wait *Event, kind layout.Wait, part Span) (spans []Span) {
	if part.Length() == 0 {
		return nil
	}
	stalls := t.Stalls()
	for _, stall := range stalls[sort.Search(len(stalls), func(i int) bool { return stalls[i].To > part.From }):] {
		if stall.From >= part.To {
			break
		}
		endsWithIt := stall.Length() >= convincingStall && wait.Woken()-stall.To < stall.Length()/10
		if kind == layout.WaitRunnable || kind == layout.WaitGC || kind != layout.WaitOffCPU && wait.Waker == 0 && endsWithIt {
			spans = append(spans, stall.Clip(part))
		}
	}
	return spans
}

// OffCPU returns the time that a goroutine went without a core, by the class of wait that has it in a call's sums.
func (t *Timeline) OffCPU(goroutine uint64) (byClass recording.Waits) {
	track := t.Tracks[goroutine]
	for i := 0; track != nil && i < len(track.Waits); i++ {
		wait := track.Waits[i]
		first, queued := Span{wait.Start, wait.Woken()}.Clip(t.Span()), Span{wait.Woken(), wait.End}.Clip(t.Span())
		if IsOffCPU(wait) {
			byClass[layout.WaitRunnable] += first.Length()
		}
		for _, stall := range t.stalled(wait, wait.Wait, first) {
			byClass[layout.ClassOf(wait.Wait)] += stall.Length()
		}
		for _, stall := range t.stalled(wait, layout.WaitRunnable, queued) {
			byClass[layout.WaitRunnable] += stall.Length()
		}
	}
	return byClass
}

// Crowded returns the time in which some goroutine was waiting for a P, for longer than it takes to wake one.
func (t *Timeline) Crowded() (time float64) {
	var queues []Span
	for i := range t.Events {
		if e := &t.Events[i]; e.Queued >= shortestStall {
			queues = append(queues, Span{e.Woken(), e.End}.Clip(t.Span()))
		}
	}
	for _, queue := range union(queues) {
		time += queue.Length()
	}
	return time
}
