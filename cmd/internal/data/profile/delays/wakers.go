package delays

import (
	"strings"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/intern"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

var impliedWakers = map[layout.Wait]string{
	layout.WaitSleep: profile.Timer, layout.WaitNetwork: profile.Poller, layout.WaitFile: profile.Poller, layout.WaitGC: profile.Collector,
}

// contextDeadline is what a context's timer runs.
const contextDeadline = "context.WithDeadlineCause.func2"

// impliedWaker returns what ends the waits of a kind that name no waker, or nil.
func impliedWaker(t *intern.Table, wait layout.Wait) *profile.Stack {
	if name, ok := impliedWakers[wait]; ok {
		return t.PushFunction(nil, t.Named(name))
	}
	return nil
}

// waker returns the stack that ended a wait, without the runtime's part in waking, or nil.
func waker(t *intern.Table, wait layout.Wait, at *recording.Location) *profile.Stack {
	switch {
	case at == nil || wait == layout.WaitGC:
		return impliedWaker(t, wait)
	case *at == recording.Location{} && impliedWakers[wait] == profile.Poller:
		return t.PushFunction(nil, t.Named(profile.Deadline))
	case *at == recording.Location{}:
		return impliedWaker(t, layout.WaitSleep)
	}
	s := t.Join(*at)
	for frame := range s.Frames() {
		if frame.Function.Name == contextDeadline && wait != layout.WaitLock {
			return t.PushFunction(nil, t.Named(profile.Deadline))
		}
	}
	for s.Caller != nil && (s.Function.Package() == "runtime" || strings.Contains(s.Function.Name, ".runtime_")) {
		s = s.Caller
	}
	return s
}

func addWakes(t *intern.Table, r *recording.Recording) {
	if !r.WaitsHaveStacks {
		return
	}
	type site struct {
		at   recording.Location
		wait layout.Wait
	}
	ended, woken := map[site]float64{}, map[site]float64{}
	var implied []*recording.Sample
	for i := range r.Samples {
		if s := &r.Samples[i]; s.Kind == layout.SampleWait && s.ID != 0 && s.Ended > 0 && s.Amount > s.OpenTime {
			if ended[site{s.Location, s.Wait}] += s.Amount - s.OpenTime; impliedWakers[s.Wait] != "" {
				implied = append(implied, s)
			}
		}
	}
	for i := range r.Wakes {
		woken[site{r.Wakes[i].Location, r.Wakes[i].Wait}] += r.Wakes[i].Amount
	}
	for _, s := range implied {
		// Its share is what the others leave, but for rounding.
		if rest := 1 - woken[site{s.Location, s.Wait}]/ended[site{s.Location, s.Wait}]; rest > 1e-6 {
			addWake(t, s, impliedWaker(t, s.Wait), s.Amount-s.OpenTime, rest, s.Ended*rest)
		}
	}
	for i := range r.Wakes {
		s := &r.Wakes[i]
		// Holders are drawn apart from the waits, and a window has only a part of its first ones.
		scale := ended[site{s.Location, s.Wait}] / woken[site{s.Location, s.Wait}]
		if s.Wait != layout.WaitLock {
			scale = min(scale, 1)
		}
		if scale > 0 && s.Amount > 0 {
			addWake(t, s, waker(t, s.Wait, s.Waker), s.Amount, scale, float64(s.Count))
		}
	}
}

func addWake(t *intern.Table, s *recording.Sample, waker *profile.Stack, drawn, scale, waits float64) {
	waiter := profile.Entry{Stack: t.Join(s.Location), Labels: s.Labels, Values: profile.Values{Wall: drawn * scale}, Wait: s.Wait, Waits: profile.Narrow(waits)}
	waiter.Evidence.WallVariance = profile.Narrow(s.Variance * scale * scale)
	t.Wakes = append(t.Wakes, profile.Wake{Entry: waiter, Waker: waker, Drawn: drawn})
}
