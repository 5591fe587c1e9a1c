package profile

import (
	"strings"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// Names of the wakers that are no goroutine of the program.
const (
	Timer     = "[timer]"
	Poller    = "[poller]"
	Collector = "[gc]"
)

var impliedWakers = map[layout.Wait]string{layout.WaitSleep: Timer, layout.WaitNetwork: Poller, layout.WaitGC: Collector}

// A Wake is the part of some waits that one place ended. For a lock, that is the unlock
// of whoever held it meanwhile. Its Entry has the waiter's stack, and Wall and Waits.
type Wake struct {
	Entry
	Waker *Stack
	// Drawn is Wall before it was scaled to the waits' own sum. Unlike Wall, it never falls from one reading to the next.
	Drawn float64
}

// impliedWaker returns what ends every wait of a kind, or nil.
func (b *builder) impliedWaker(wait layout.Wait) *Stack {
	if name, ok := impliedWakers[wait]; ok {
		return b.pushFunction(nil, b.named(name))
	}
	return nil
}

// waker returns the stack that ended a wait, without the runtime's part in waking, or nil.
func (b *builder) waker(wait layout.Wait, at *recording.Location) *Stack {
	switch {
	case at == nil:
		return b.impliedWaker(wait)
	case *at == recording.Location{}:
		return b.impliedWaker(layout.WaitSleep)
	}
	s := b.join(*at)
	for s.Caller != nil && (s.Function.Package() == "runtime" || strings.Contains(s.Function.Name, ".runtime_")) {
		s = s.Caller
	}
	return s
}

func (b *builder) addWakes(r *recording.Recording) {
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
			if waker := b.impliedWaker(s.Wait); waker != nil {
				b.addWake(s, waker, time, 1, s.Ended)
			}
			ended[site{s.Stack, s.Wait}] += time
		}
	}
	for i := range r.Wakes {
		woken[site{r.Wakes[i].Stack, r.Wakes[i].Wait}] += r.Wakes[i].Amount
	}
	for i := range r.Wakes {
		s := &r.Wakes[i]
		b.noteLongWaits(s, b.join(s.Location))
		// Holders are drawn apart from the waits, and a window has only a part of its first ones.
		scale := ended[site{s.Stack, s.Wait}] / woken[site{s.Stack, s.Wait}]
		if s.Wait != layout.WaitLock {
			scale = min(scale, 1)
		}
		if scale > 0 && s.Amount > 0 {
			b.addWake(s, b.waker(s.Wait, s.Waker), s.Amount, scale, float64(s.Count))
		}
	}
}

func (b *builder) addWake(s *recording.Sample, waker *Stack, drawn, scale, waits float64) {
	waiter := Entry{Stack: b.join(s.Location), Labels: s.Labels, Values: Values{Wall: drawn * scale}, Wait: s.Wait, Waits: narrow(waits)}
	b.Wakes = append(b.Wakes, Wake{waiter, waker, drawn})
}
