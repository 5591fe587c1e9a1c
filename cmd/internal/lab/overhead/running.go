package overhead

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/base/stats"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/lab/experiment"
	"latecc/runtime/layout"
)

// Running is what the instruments cost a running process, which takes short turns with them and
// without. Its work in a turn is the calls that it counted, so its load need not be steady.
type Running struct {
	Process string `json:"process"`
	Rounds  int    `json:"rounds"`
	// CPU is that for each counted call with timing, sampling and waits, over that with counting alone.
	CPU stats.Ratio `json:"cpu"`
	// Counting cannot be switched off. This is its estimated share of the CPU without it.
	Counting float64 `json:"counting"`
}

// A turn is what a process did in one.
type turn struct{ cpu, calls float64 }

// MeasureRunning takes rounds of two turns, for as long as the options' Rounds, Limit and Precision say.
func MeasureRunning(ctx context.Context, name string, h *store.Handle, options *experiment.Options) (*Running, error) {
	first, err := h.NextPulse(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = h.Lower(0) }() // else the lease runs out
	r := &Running{Process: name}
	var perCall [2][]float64
	var counted turn
	for began := time.Now(); !r.isEnough(options, time.Since(began)); r.Rounds++ {
		var turns [2]turn
		for _, on := range rand.Perm(2) {
			if err == nil {
				turns[on], err = takeTurn(ctx, h, first.Mode, on == 1)
			}
		}
		if r.Rounds >= 2 && (ctx.Err() != nil || errors.Is(err, store.ErrSilent)) {
			break
		} else if err != nil {
			return nil, err
		}
		for on, t := range turns {
			perCall[on] = append(perCall[on], t.cpu/t.calls)
		}
		counted = turn{counted.cpu + turns[0].cpu, counted.calls + turns[0].calls}
		r.CPU, _ = stats.PairedRatio(perCall[0], perCall[1]) // the first round has none
	}
	counting := counted.calls * first.CountingCost
	r.Counting = counting / max(counted.cpu-counting, counting)
	return r, nil
}

func (r *Running) isEnough(options *experiment.Options, took time.Duration) bool {
	// An interval from a few rounds can be tight by chance.
	const fewest, fewestIfPrecise = 3, 10
	if options.Rounds != 0 {
		return r.Rounds >= options.Rounds
	}
	return r.Rounds >= fewest && options.Limit != 0 && took >= options.Limit ||
		r.Rounds >= fewestIfPrecise && 100*r.CPU.Margin() <= options.Precision
}

func takeTurn(ctx context.Context, h *store.Handle, started layout.Mode, on bool) (t turn, err error) {
	const lease, length, fewestCalls = 3 * time.Second, 400 * time.Millisecond, 1000
	switch {
	case !on:
		err = h.Lower(lease)
	case started == layout.ModeCount:
		err = errors.Join(h.Raise(lease), h.Lower(0))
	default:
		err = h.Lower(0)
	}
	// The scheduler's hooks go one stamp after the rest.
	var from *store.Pulse
	for stamps, settled := 0, 0; err == nil && settled < 2; stamps++ {
		if from, err = h.NextPulse(ctx); err == nil && on == (from.ActiveMode >= layout.ModeAuto) {
			settled++
		} else if err == nil && stamps > 10 {
			err = errors.New("it does not switch; another latecc overhead may be measuring it")
		}
	}
	for last := from; err == nil && last.Monotonic-from.Monotonic < int64(length); {
		var next *store.Pulse
		if next, err = h.NextPulse(ctx); err == nil {
			t, last = turn{t.cpu + float64(next.CPU-last.CPU), t.calls + float64(next.CallsSince(last))}, next
		}
	}
	if err == nil && t.calls < fewestCalls {
		err = errors.New("it is idle; measure it under load")
	}
	return t, err
}

// Show writes the result for people.
func (r *Running) Show(s Surface) {
	s.Line(display.Bold, fmt.Sprintf("%s (%d shuffled rounds)", r.Process, r.Rounds))
	s.Line(display.Plain, fmt.Sprintf("CPU for the same work, with timing, sampling and waits over that without: %v.", r.CPU))
	s.Line(display.Plain, fmt.Sprintf("Counting stays on, and adds an estimated %s. Only a plain build can measure that: latecc overhead PACKAGE.", display.Percent(r.Counting, 1)))
}
