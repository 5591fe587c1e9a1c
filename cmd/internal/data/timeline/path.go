package timeline

import (
	"cmp"
	"slices"
	"sort"

	"latecc/cmd/internal/data/profile"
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
	// Track is nil where the path is not known, and Gap then says why.
	Track *Track
	Gap   Gap
	// Wait is layout.NoWait for running. Otherwise Event is the wait.
	Wait  layout.Wait
	Event *Event
	// ForTimer says that the wait was for a timer, or for a goroutine that one started.
	ForTimer bool
}

// A Gap is a reason why a part of a path is not known.
type Gap string

// The reasons.
const (
	GapCoarse  Gap = "switching"  // a goroutine switched too often to follow
	GapOpen    Gap = "open_wait"  // a wait had not ended
	GapStart   Gap = "start"      // no goroutine started the one that the path leads to
	GapWaker   Gap = "lost_waker" // the timeline lacks the goroutine that ended a wait
	GapNoStack Gap = "no_stack"   // no event says where a goroutine was
	GapEnd     Gap = "end"        // the timeline goes on after the last sign of the goroutine
)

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

// lastSignOf returns the time up to which the events say what a goroutine did.
func (t *Timeline) lastSignOf(track *Track) (last float64) {
	for i := range t.Events {
		if e := &t.Events[i]; e.Goroutine == track.Goroutine && (!e.Open || e.Kind != layout.EventCall) {
			last = max(last, e.End)
		} else if e.Waker == track.Goroutine {
			last = max(last, e.Woken())
		}
	}
	if n := len(track.Coarse); n > 0 {
		last = max(last, track.Coarse[n-1].To)
	}
	return last
}

// waitsForOthers reports whether a wait has yet to be ended, perhaps by another goroutine.
func waitsForOthers(w *Event) bool {
	return w.Open && w.Queued == 0 && profile.ForOthers(w.Wait)
}

// PathTo walks back from the timeline's end in a goroutine. Where another woke or started
// it, the walk goes on in that one. Any other wait is itself on the path.
func (t *Timeline) PathTo(goroutine uint64) *Path {
	w := walk{Path: &Path{Timeline: t}, now: t.To, filled: t.To, ledTo: map[uint64]*Event{}}
	root := t.Tracks[goroutine]
	// A wait is an event only once it has ended or a look has seen it, so silence at the end need not be running.
	// Nor need that after an Exit, which a process outlives while it prints tracebacks.
	if root != nil && t.Goroutine == 0 {
		w.add(t.lastSignOf(root), Step{Gap: GapEnd})
	}
	// Only damage makes goroutines wake each other at one instant for long.
	const mostHops = 1000
	rest := GapNoStack
	for track, hops := root, 0; w.now > t.From && root != nil; {
		before := w.now
		if track == root {
			w.left = w.waitBefore(root)
		}
		waker, ok := w.follow(track)
		if w.turn != nil && w.now <= w.turn.Woken() {
			waker, ok, w.turn = w.turn.Waker, true, t.turnBefore(w.turn)
		}
		if hops++; w.now < before {
			hops = 0
		}
		gap := GapWaker
		if !ok {
			gap = GapStart
		}
		switch next := t.Tracks[waker]; {
		case ok && waker == 0:
		case next != nil && hops < mostHops:
			track, w.lost = next, ""
		case track == root && (!ok || hops >= mostHops):
			root, rest = nil, gap
		default:
			track, w.lost = root, gap
			w.findAgain(root)
		}
	}
	w.turn = nil
	w.add(t.From, Step{Gap: rest})
	slices.Reverse(w.Steps)
	return w.Path
}

type walk struct {
	*Path
	now float64
	// filled is how far back the steps reach. It is before now while a lost path is found again.
	filled float64
	lost   Gap // or empty
	// left is the wait of the first goroutine that the walk went through last.
	left *Event
	// followed has the waits that the walk has left for their wakers, the nearest last.
	followed []*Event
	// ledTo has the latest of them that led to a goroutine, or to one that it started.
	ledTo map[uint64]*Event
	// turn is a wait for a lock whose waker the walk goes over to, when it gets back to that unlock.
	turn *Event
}

// limit is how far back the walk may go as it is.
func (w *walk) limit() float64 {
	if w.turn != nil {
		return max(w.turn.Woken(), w.From)
	}
	return w.From
}

// add puts the time back to from on the path.
func (w *walk) add(from float64, step Step) {
	w.now = min(w.now, max(from, w.limit()))
	if step.Span = (Span{w.now, w.filled}); step.Length() == 0 {
		return
	}
	if w.filled = w.now; w.lost != "" || step.Track == nil {
		step = Step{Span: step.Span, Gap: cmp.Or(w.lost, step.Gap)}
		if last := len(w.Steps) - 1; last >= 0 && w.Steps[last].Gap == step.Gap {
			w.Steps[last].From = step.From
			return
		}
	}
	w.Steps = append(w.Steps, step)
}

// addWait is add for a step with an Event, of which stalls may have had a part.
func (w *walk) addWait(from float64, step Step) {
	for _, stall := range slices.Backward(w.stalled(step.Event, step.Wait, Span{from, w.now})) {
		w.add(stall.To, step)
		w.add(stall.From, Step{Track: step.Track, Wait: layout.WaitOffCPU, Event: step.Event})
	}
	w.add(from, step)
}

// waitBefore returns a track's last wait to begin before now, or nil.
func (w *walk) waitBefore(track *Track) *Event {
	if i := sort.Search(len(track.Waits), func(i int) bool { return track.Waits[i].Start >= w.now }); i > 0 {
		return track.Waits[i-1]
	}
	return nil
}

// findAgain goes on with a lost path where something woke the first goroutine: at the end of
// the wait that it is in, if that is near and has not led here, or else at an earlier one.
func (w *walk) findAgain(root *Track) {
	switch wait := w.waitBefore(root); {
	case wait == nil || wait.End < w.now:
	case wait.Waker != 0 && wait != w.left && wait.End-w.now < w.now-wait.Start:
		w.now, w.turn = wait.End, nil
	default:
		w.add(wait.Start, Step{Gap: w.lost})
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
	w.addWait(woken, Step{Track: track, Wait: layout.WaitRunnable, Event: wait})
	w.followed = slices.DeleteFunc(w.followed, func(e *Event) bool { return e.Start >= w.now })
	switch {
	case w.now <= w.limit():
	case wait.Kind == layout.EventStart && wait.ByTimer && w.ledTo[track.Goroutine] != nil:
		// Until the timer fired, the wait that led here was for that, if it had begun.
		waiting := w.ledTo[track.Goroutine]
		w.addWait(waiting.Start, Step{Track: w.Tracks[waiting.Goroutine], Wait: waiting.Wait, Event: waiting, ForTimer: true})
		return waiting.Goroutine, true
	case wait.Kind == layout.EventStart:
		w.ledTo[wait.Waker] = w.ledTo[track.Goroutine]
		return wait.Waker, wait.Waker != 0
	case wait.Waker != 0 && w.now >= woken:
		if turn := w.turnBefore(wait); turn != nil && turn.Woken() > w.limit() {
			w.turn = turn
		}
		w.followed, w.ledTo[wait.Waker] = append(w.followed, wait), wait
		return wait.Waker, true
	case w.Tracks[wait.Waker].isTimers():
		w.addWait(wait.Start, Step{Track: track, Wait: wait.Wait, Event: wait, ForTimer: true})
	case wait.Waker != 0:
		w.add(wait.Start, Step{Gap: GapWaker})
	case waitsForOthers(wait):
		w.add(wait.Start, Step{Gap: GapOpen})
	default:
		step := Step{Track: track, Wait: wait.Wait, Event: wait, ForTimer: wait.ByTimer}
		if request := w.requestFor(track, wait); request != nil {
			w.addWait(request.Start, step)
			return request.Goroutine, true
		}
		w.addWait(wait.Start, step)
	}
	return 0, true
}

// isTimers reports whether a timer started the goroutine of a track, which may be nil.
func (t *Track) isTimers() bool {
	return t != nil && len(t.Waits) > 0 && t.Waits[0].Kind == layout.EventStart && t.Waits[0].ByTimer
}

// requestFor returns the wait whose reply a wait for input brought, or nil. A client library's reader
// waits on an idle connection too, and that holds nobody up until a request has been sent.
func (w *walk) requestFor(reader *Track, wait *Event) *Event {
	forInput := wait.Wait == layout.WaitNetwork || wait.Wait == layout.WaitFile || wait.Wait == layout.WaitSyscall
	if stack := w.Context(reader, wait).Stack; !forInput || stack == nil || stack.InOwnCode().Function.Own {
		return nil
	}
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
		w.add(max(coarse.From, from), Step{Gap: GapCoarse})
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
