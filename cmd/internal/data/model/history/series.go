package history

import (
	"math"
	"slices"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/runtime/layout"
)

// A Metric is what a Series is of. Any other is a model.WaitKind, in goroutines that wait at a time.
type Metric string

// The metrics. CPU is in cores, and Rate in calls a second.
const (
	CPU        Metric = "cpu"
	Heap       Metric = "heap"
	Goroutines Metric = "goroutines"
	Rate       Metric = "rate"
	Mean       Metric = "mean"
	P99        Metric = "p99"
)

// mostCharted is the most functions that are worth a chart.
const mostCharted = 5

// A Series has a value for each period, or NaN.
type Series struct {
	Metric Metric
	// Function is nil for one of the whole process.
	Function *profile.Function
	Values   []float64
	// Usual is their median.
	Usual float64
	// least is the smallest change that is worth a look.
	least float64
}

// delays are the waits that never mean that there was nothing to do.
var delays = []layout.Wait{layout.WaitLock, layout.WaitRunnable, layout.WaitOffCPU, layout.WaitGC}

func seriesOf(p *profile.Profile, periods []profile.Period, functions []*profile.Function) (all []*Series) {
	add := func(metric Metric, f *profile.Function, least float64, value func(period *profile.Period, length float64) (float64, bool)) {
		s := &Series{Metric: metric, Function: f, least: least}
		for i := range periods {
			x, known := value(&periods[i], float64(max(periods[i].Until.Sub(periods[i].Since), 1)))
			if !known {
				x = math.NaN()
			}
			s.Values = append(s.Values, x)
		}
		if slices.ContainsFunc(s.Values, func(x float64) bool { return x > 0 }) {
			all = append(all, s)
		}
	}
	add(CPU, nil, 0.1, func(at *profile.Period, length float64) (float64, bool) { return at.CPU / length, true })
	for _, wait := range delays {
		add(Metric(model.KindOf(wait)), nil, 0.1, func(at *profile.Period, length float64) (float64, bool) { return at.Waits[wait] / length, p.Timed })
	}
	add(Heap, nil, 16<<20, func(at *profile.Period, _ float64) (float64, bool) { return float64(at.HeapBytes), at.HeapBytes > 0 })
	add(Goroutines, nil, 50, func(at *profile.Period, _ float64) (float64, bool) { return float64(at.Goroutines), at.Goroutines > 0 })
	for _, f := range functions {
		const fewestForMean, fewestForP99, leastLatency = 5, 20, 1e6
		add(Rate, f, 10, func(at *profile.Period, length float64) (float64, bool) {
			return float64(at.Calls[f].Count) * 1e9 / length, true
		})
		// A stall holds up few calls where each client waits for its answer, so it can leave the p99 as it is.
		add(Mean, f, leastLatency/10, func(at *profile.Period, _ float64) (float64, bool) {
			return float64(at.Calls[f].Mean), at.Calls[f].Mean > 0 && at.Calls[f].Count >= fewestForMean
		})
		add(P99, f, leastLatency, func(at *profile.Period, _ float64) (float64, bool) {
			return float64(at.Calls[f].P99), at.Calls[f].P99 > 0 && at.Calls[f].Count >= fewestForP99
		})
	}
	return all
}

// Charted leaves out the means, which only find stalls, and all but the first functions.
func (h *History) Charted() (charted []*Series) {
	functions := map[*profile.Function]bool{nil: true}
	for _, series := range h.Series {
		if series.Metric != Mean && (functions[series.Function] || len(functions) <= mostCharted) {
			charted, functions[series.Function] = append(charted, series), true
		}
	}
	return charted
}

// Steps returns the indexes of the periods that a chart has.
func (h *History) Steps() (steps []int) {
	for i := range h.Periods {
		if h.Periods[i].IsStep() {
			steps = append(steps, i)
		}
	}
	return steps
}
