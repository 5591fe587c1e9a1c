package check

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"latecc/cmd/internal/base/stats"
	"latecc/cmd/internal/build/target"
	"latecc/cmd/internal/lab/experiment"
)

// Each function gets a short delay, and one so many times as long. The slope is taken
// between those two, and not from no delay: any loop displaces the processor's branch
// history, which slows other functions by an amount that does not grow with the loop.
const longDelay = 4

// The long delay adds this many times the program's own noise, within bounds
// that are shares of its CPU.
const (
	noisesPerGain       = 30
	leastGain, mostGain = 0.5, 2.0
)

// A delayed is the build with delays in it.
type delayed struct {
	*checker
	binary *target.Binary
}

func (d *delayed) variant(function int, rounds uint64) experiment.Variant {
	v := experiment.Variant{
		Name: fmt.Sprintf("function %d, delay %d", function+1, rounds), Binary: d.binary,
		Env: []string{fmt.Sprintf("LATECC_CHECK_DELAYS=%s%d", strings.Repeat("0,", function), rounds)},
	}
	if rounds == 0 {
		v.Name = "no delay"
	}
	if d.Pprof {
		v.Env = append(v.Env, withPprof)
	}
	return v
}

func (c *checker) measureSlopes(ctx context.Context, result *Result) error {
	names := make([]string, len(result.Slopes))
	for i := range names {
		names[i] = result.Slopes[i].Name
	}
	c.lab.Say("building with a delay in %s", strings.Join(names, ", "))
	binary, err := c.build(ctx, names)
	if err != nil {
		return err
	}
	d := &delayed{checker: c, binary: binary}
	base, gain, err := d.baseline(ctx)
	if err != nil {
		return err
	}
	variants, lengths := []experiment.Variant{d.variant(0, 0)}, []uint64{0}
	for function := range names {
		short, err := d.findShortDelay(ctx, function, base, gain)
		if err != nil {
			return err
		}
		for _, length := range []uint64{short, short * longDelay} {
			variants, lengths = append(variants, d.variant(function, length)), append(lengths, length)
		}
	}

	var readErr error
	series, stop, err := c.lab.Rounds(ctx, variants, func(series []experiment.Series) (widest float64) {
		if err := d.fit(series, lengths, result.Slopes); err != nil {
			readErr = err
			return 0
		}
		for _, s := range result.Slopes {
			widest = max(widest, s.margin())
		}
		return widest
	})
	if err != nil {
		return err
	}
	result.Rounds, result.Stop = len(series[0]), stop
	return readErr
}

// baseline returns the least CPU without delays, and the gain that stands out from its noise.
func (d *delayed) baseline(ctx context.Context) (base, gain float64, err error) {
	var times []float64
	for range repeats {
		o, _, err := d.runOnce(ctx, d.variant(0, 0))
		if err != nil {
			return 0, 0, err
		}
		times = append(times, o.cpu)
	}
	base = stats.Median(times)
	var squares float64
	for _, time := range times {
		squares += (time - base) * (time - base)
	}
	noise := math.Sqrt(squares / (repeats - 1))
	return slices.Min(times), min(max(noisesPerGain*noise, leastGain*base), mostGain*base), nil
}

// findShortDelay searches for the length at which the long delay gains about gain more.
// How often an inlined function runs is not known, so it starts small.
func (d *delayed) findShortDelay(ctx context.Context, function int, base, gain float64) (uint64, error) {
	rounds := 4.0
	for range 10 {
		// Noise only ever adds time, so a gain counts once three runs show it.
		gained := math.Inf(1)
		for try := 0; try < 3 && gained > gain/2; try++ {
			o, _, err := d.runOnce(ctx, d.variant(function, uint64(rounds)))
			if err != nil {
				return 0, err
			}
			gained = min(gained, o.cpu-base)
		}
		if gained > gain/2 {
			rounds *= gain / gained
			break
		}
		rounds *= min(gain/max(gained, gain/10), 10)
	}
	return uint64(max(math.Round(rounds/(longDelay-1)), 1)), nil
}

// fit brings the slopes up to date. The first series has no delay, and each function has two more.
func (d *delayed) fit(series []experiment.Series, lengths []uint64, slopes []Slope) error {
	observed, cpu := make([][]*observation, len(series)), make([][]float64, len(series))
	for i := range series {
		for _, run := range series[i] {
			o, _, err := d.observe(run, true)
			if err != nil {
				return err
			}
			observed[i], cpu[i] = append(observed[i], o), append(cpu[i], o.cpu)
		}
	}
	for function := range slopes {
		s, short, long := &slopes[function], 2*function+1, 2*function+2
		var ours, theirs []point
		for _, i := range []int{short, long} {
			for _, o := range observed[i] {
				ours = append(ours, point{float64(lengths[i]), o.cpu, o.latecc.self[s.Name]})
				if o.pprof != nil {
					theirs = append(theirs, point{float64(lengths[i]), o.cpu, o.pprof.self[s.Name]})
				}
			}
		}
		s.Estimate, s.Pprof = estimate(ours), estimate(theirs)
		s.Gain = stats.Median(cpu[long])/stats.Median(cpu[0]) - 1
	}
	return nil
}
