package timeline

import (
	"slices"
	"sort"

	"latecc/runtime/layout"
)

// A Path is the chain of work and waits that one moment of a goroutine had to wait for.
type Path struct {
	*Timeline
	// Steps are in order, and fill the timeline's span.
	Steps []Step
}

// A Step is a stretch of the path in one goroutine.
type Step struct {
	Span
	// Track is nil where the path is not known.
	Track *Track
	// Wait is layout.NoWait for running. Otherwise Event is the wait.
	Wait  layout.Wait
	Event *Event
}

// Last returns the goroutine whose work the timeline ends with: the one that ended the
// process, or else the main one. While that waits for others, it is the last that another woke.
func (t *Timeline) Last() uint64 {
	const mainGoroutine = 1
	if t.Exit != nil {
		return t.Exit.Goroutine
	}
	main := t.Tracks[mainGoroutine]
	if main != nil && (len(main.Waits) == 0 || !waitsForOthers(main.Waits[len(main.Waits)-1])) {
		return mainGoroutine
	}
	last := &Event{Goroutine: mainGoroutine}
	for i := range t.Events {
		if e := &t.Events[i]; e.Waker != 0 && !e.Open && e.End > last.End {
			last = e
		}
	}
	return last.Goroutine
}

// waitsForOthers reports whether a wait has yet to be ended, perhaps by another goroutine.
func waitsForOthers(w *Event) bool {
	return w.Open && w.Queued == 0 && slices.Contains([]layout.Wait{layout.WaitLock, layout.WaitSend, layout.WaitReceive, layout.WaitSelect, layout.WaitOther}, w.Wait)
}

// PathTo walks back from the timeline's end in a goroutine. Where another woke or started
// it, the walk goes on in that one. Any other wait is itself on the path.
func (t *Timeline) PathTo(goroutine uint64) *Path {
	w := walk{Path: &Path{Timeline: t}, now: t.To}
	root := t.Tracks[goroutine]
	// Only damage makes goroutines wake each other at one instant for long.
	const mostHops = 1000
	for track, hops := root, 0; w.now > t.From && root != nil; {
		before := w.now
		waker, ok := w.follow(track)
		if hops++; w.now < before {
			hops = 0
		}
		switch next := t.Tracks[waker]; {
		case ok && waker == 0:
		case next != nil && hops < mostHops:
			track, w.lost = next, false
		case track == root && (!ok || hops >= mostHops):
			root = nil
		default:
			// The path is lost. It is found again where something next woke the first goroutine.
			track, w.lost = root, true
			w.skipWait(root)
		}
	}
	w.add(t.From, Step{})
	slices.Reverse(w.Steps)
	return w.Path
}

type walk struct {
	*Path
	now  float64
	lost bool
	// followed has the waits that the walk has left for their wakers, the nearest last.
	followed []*Event
}

// add puts the time back to from on the path.
func (w *walk) add(from float64, step Step) {
	if step.Span = (Span{max(from, w.From), w.now}); step.Length() == 0 {
		return
	}
	if w.now = step.From; w.lost || step.Track == nil {
		step = Step{Span: step.Span}
		if last := len(w.Steps) - 1; last >= 0 && w.Steps[last].Track == nil {
			w.Steps[last].From = step.From
			return
		}
	}
	w.Steps = append(w.Steps, step)
}

// waitBefore returns a track's last wait to begin before now, or nil.
func (w *walk) waitBefore(track *Track) *Event {
	if i := sort.Search(len(track.Waits), func(i int) bool { return track.Waits[i].Start >= w.now }); i > 0 {
		return track.Waits[i-1]
	}
	return nil
}

func (w *walk) skipWait(track *Track) {
	if wait := w.waitBefore(track); wait != nil && wait.End >= w.now {
		w.add(wait.Start, Step{})
	}
}

// follow walks back through a goroutine's running and one wait. It returns the goroutine to go
// on in, or 0 for the same one. It reports false if nothing is known of this one before now.
func (w *walk) follow(track *Track) (waker uint64, ok bool) {
	wait := w.waitBefore(track)
	if wait == nil {
		if len(track.Waits) > 0 && track.Waits[0].Kind == layout.EventStart {
			return 0, false
		}
		w.run(track, w.From)
		return 0, true
	}
	w.run(track, wait.End)
	woken := max(wait.Woken(), wait.Start)
	w.add(woken, Step{Track: track, Wait: layout.WaitRunnable, Event: wait})
	switch {
	case w.now <= w.From:
	case wait.Kind == layout.EventStart:
		return wait.Waker, wait.Waker != 0
	case wait.Waker != 0 && w.now >= woken:
		w.followed = append(w.followed, wait)
		return wait.Waker, true
	case wait.Waker != 0, waitsForOthers(wait):
		w.add(wait.Start, Step{})
	default:
		step := Step{Track: track, Wait: wait.Wait, Event: wait}
		if request := w.requestFor(track, wait); request != nil {
			w.add(request.Start, step)
			return request.Goroutine, true
		}
		w.add(wait.Start, step)
	}
	return 0, true
}

// requestFor returns the wait whose reply a network wait brought, or nil. A client library's reader
// waits on an idle connection too, and that holds nobody up until a request has been sent.
func (w *walk) requestFor(reader *Track, wait *Event) *Event {
	if stack := w.Context(reader, wait).Stack; wait.Wait != layout.WaitNetwork || stack == nil || stack.InOwnCode().Function.Own {
		return nil
	}
	w.followed = slices.DeleteFunc(w.followed, func(e *Event) bool { return e.Start >= w.now })
	for _, e := range slices.Backward(w.followed) {
		if e.Wait == layout.WaitLock {
			break
		}
		if e.Start > wait.Start {
			return e
		}
	}
	return nil
}

// run adds running time, of which that on the coarse clock may hold waits for others.
func (w *walk) run(track *Track, from float64) {
	running := Step{Track: track, Wait: layout.NoWait}
	last := sort.Search(len(track.Coarse), func(i int) bool { return track.Coarse[i].From >= w.now })
	for _, coarse := range slices.Backward(track.Coarse[:last]) {
		if coarse.To <= from {
			break
		}
		w.add(coarse.To, running)
		w.add(max(coarse.From, from), Step{})
	}
	w.add(from, running)
}

// Goroutines returns those that the path goes through.
func (p *Path) Goroutines() map[uint64]bool {
	on := map[uint64]bool{}
	for _, step := range p.Steps {
		if step.Track != nil {
			on[step.Track.Goroutine] = true
		}
	}
	return on
}
