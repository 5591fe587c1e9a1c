package slowcalls

import (
	"cmp"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/timeline"
	"latecc/runtime/layout"
)

// Surroundings are what the timeline adds to a slow call's own sums.
type Surroundings struct {
	// OffCPU is the part of each of the call's Waits in which it had no core.
	OffCPU recording.Waits
	// Others is the part of its critical path that lies in other goroutines, by what they did. The one
	// that woke it may only have been next in a queue.
	Others map[model.WaitKind]*Doing
	// Crowded is the time in which any goroutine was in a long wait for a P. The network is then polled late.
	Crowded float64
	// ForTimer is the part of the path in which the call itself waited for a timer.
	ForTimer float64
	// Abandoned is nil unless a timer ended its longest wait while a goroutine that it had started was still busy.
	Abandoned *Abandoned
}

// Doing is some time, and the lines that had it.
type Doing struct {
	Wall  float64
	Lines timeline.Tally
}

// Timer stands among the Others for any wait for a timer but a sleep.
const Timer model.WaitKind = "timer"

// Abandoned is what a goroutine was doing as the call gave up on it.
type Abandoned struct {
	Goroutine uint64
	Kind      model.WaitKind
	At        *profile.Stack
}

// Of returns the time that the others spent on one thing.
func (s *Surroundings) Of(wait layout.Wait) float64 {
	return cmp.Or(s.Others[model.KindOf(wait)], &Doing{}).Wall
}

// Surround follows the path only of a call that has a timeline, and lacked a core or waited on others for a third of its time.
func Surround(p *profile.Profile, samples *timeline.SampleIndex, call *profile.SlowCall) (s Surroundings) {
	forTheWorld := call.Waker != nil && (call.WaitedFor == layout.WaitSleep || call.Waker.Function.Name == profile.Poller)
	waitsOnOthers := call.Waits[layout.WaitOther] >= call.Wall/3 && call.WaitedAt != nil && !forTheWorld
	if !waitsOnOthers && !samples.LackedCores(call) || !timeline.Covers(p, call) {
		return s
	}
	t := timeline.Around(p, call)
	if s.OffCPU = t.OffCPU(call.Goroutine); !waitsOnOthers {
		return s
	}
	s.Others, s.Crowded = map[model.WaitKind]*Doing{}, t.Crowded()
	for _, pool := range t.PathTo(call.Goroutine).Pools(call.Goroutine) {
		for _, share := range pool.Shares {
			s.add(share)
		}
	}
	if s.ForTimer > call.LongestWait/2 {
		s.Abandoned = abandoned(t, call.Goroutine)
	}
	return s
}

func (s *Surroundings) add(share timeline.Share) {
	kind := model.KindOf(share.Wait)
	if share.ForTimer {
		kind = Timer
	}
	if share.Own {
		if share.ForTimer {
			s.ForTimer += share.Wall
		}
		return
	}
	s.Others[kind] = cmp.Or(s.Others[kind], &Doing{})
	s.Others[kind].Wall += share.Wall
	s.Others[kind].Lines.Add(share.Stack.InOwnCode(), share.Wall)
}

// longestWait returns the zero event for a goroutine that never waited.
func longestWait(track *timeline.Track) *timeline.Event {
	longest := &timeline.Event{}
	for _, wait := range track.Waits {
		if wait.Woken()-wait.Start > longest.Woken()-longest.Start {
			longest = wait
		}
	}
	return longest
}

// abandoned looks, among the goroutines that one started and that these did, for the last to begin what it was doing at the time-out.
func abandoned(t *timeline.Timeline, goroutine uint64) (found *Abandoned) {
	var latest float64
	timeOut := longestWait(t.Tracks[goroutine]).Woken()
	for _, track := range t.Descendants(goroutine) {
		if step, busy := t.StepAt(track, timeOut); busy && track.Birth().End < timeOut && (found == nil || step.From > latest) {
			if at := t.Where(step); at != nil {
				found, latest = &Abandoned{track.Goroutine, model.KindOf(step.Wait), at}, step.From
			}
		}
	}
	return found
}
