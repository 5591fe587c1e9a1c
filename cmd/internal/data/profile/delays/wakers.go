package delays

import (
	"strings"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/intern"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

var impliedWakers = map[layout.Wait]string{layout.WaitSleep: profile.Timer, layout.WaitNetwork: profile.Poller, layout.WaitGC: profile.Collector}

// impliedWaker returns what ends every wait of a kind, or nil.
func impliedWaker(t *intern.Table, wait layout.Wait) *profile.Stack {
	if name, ok := impliedWakers[wait]; ok {
		return t.PushFunction(nil, t.Named(name))
	}
	return nil
}

// waker returns the stack that ended a wait, without the runtime's part in waking, or nil.
func waker(t *intern.Table, wait layout.Wait, at *recording.Location) *profile.Stack {
	switch {
	case at == nil:
		return impliedWaker(t, wait)
	case *at == recording.Location{}:
		return impliedWaker(t, layout.WaitSleep)
	}
	s := t.Join(*at)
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
		stack *recording.Stack
		wait  layout.Wait
	}
	ended, woken := map[site]float64{}, map[site]float64{}
	for i := range r.Samples {
		s := &r.Samples[i]
		if time := s.Amount - s.OpenTime; s.Kind == layout.SampleWait && s.ID != 0 && s.Ended > 0 && time > 0 {
			if waker := impliedWaker(t, s.Wait); waker != nil {
				addWake(t, s, waker, time, 1, s.Ended)
			}
			ended[site{s.Stack, s.Wait}] += time
		}
	}
	for i := range r.Wakes {
		woken[site{r.Wakes[i].Stack, r.Wakes[i].Wait}] += r.Wakes[i].Amount
	}
	for i := range r.Wakes {
		s := &r.Wakes[i]
		// Holders are drawn apart from the waits, and a window has only a part of its first ones.
		scale := ended[site{s.Stack, s.Wait}] / woken[site{s.Stack, s.Wait}]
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
	t.Wakes = append(t.Wakes, profile.Wake{Entry: waiter, Waker: waker, Drawn: drawn})
}
