package bench

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"latecc/cmd/internal/base/stats"
)

// A goal is the most that a figure may be, and what it should come down to. An aim of 0 is none.
type goal struct {
	name, unit string
	limit, aim float64
}

// A reading is a figure for a target, with half its interval if it has one.
type reading struct {
	where         string
	value, margin float64
	noisy         bool
}

var noReading = reading{value: math.NaN()}

func (r reading) unmeasured() bool { return math.IsNaN(r.value) }

// overhead is a ratio as a reading in percent.
func overhead(where string, r stats.Ratio) reading {
	return reading{where: where, value: percentOver(r.Ratio), margin: 100 * (r.Hi - r.Lo) / 2, noisy: noisy(r)}
}

// worst returns the largest reading of any item.
func worst[T any](items []T, read func(T) reading) reading {
	largest := noReading
	for _, item := range items {
		if r := read(item); r.value > largest.value || largest.unmeasured() && !r.unmeasured() {
			largest = r
		}
	}
	return largest
}

// A verdict is latecc's reading for a target, beside those of runtime/pprof and the flight recorder.
type verdict struct {
	goal
	reading
	pprof, flight reading
}

func (t goal) of(r reading) verdict { return verdict{t, r, noReading, noReading} }

func (t goal) beside(v variant, read func(variant) reading) verdict {
	return verdict{t, read(v), read(pprof), read(flight)}
}

func (v verdict) missed() bool { return !v.noisy && v.value > v.limit }

// misses returns an error that names the missed targets, if there are any.
func misses(verdicts []verdict) error {
	var all []error
	for _, v := range verdicts {
		if v.missed() {
			all = append(all, fmt.Errorf("missed a target: %s is %s, and must reach %g%s", v.name, v.in(v.unit), v.limit, v.unit))
		}
	}
	return errors.Join(all...)
}

func (v verdict) outcome() string {
	switch {
	case v.unmeasured() || v.noisy:
		return "unknown"
	case v.missed():
		return "**missed**"
	case v.aim > 0 && v.value <= v.aim:
		return "met, with the aim"
	}
	return "met"
}

// apart is the distance of a from b, in percent of b.
func apart(a, b float64) float64 { return math.Abs(percentOver(a / b)) }

// errorOf is an estimate's distance from the reading, in percent. A reading that may be near 0 is no yardstick.
func (r reading) errorOf(estimate float64) reading {
	if !(r.margin < r.value/2) {
		return noReading
	}
	return reading{where: r.where, value: apart(estimate, r.value)}
}

func judge(results map[string]result) []verdict {
	return append(judgeCost(results), judgeRest(results)...)
}

func (r result) medianOverhead(v variant, g group) reading {
	return reading{value: percentOver(stats.Median(r.slowdowns(v, g)))}
}

// judgeCost is about what it costs to leave latecc on.
func judgeCost(results map[string]result) []verdict {
	timed := results["time"]
	mean := func(g group) func(variant) reading {
		return func(v variant) reading { return overhead("", timed.meanSlowdown(v, g, cpu)) }
	}
	worstOf := func(rows []row, read metric) func(variant) reading {
		return func(v variant) reading {
			return worst(rows, func(r row) reading { return overhead(r.Name, r.slowdown(v, read)) })
		}
	}
	worstIn := func(g group) func(variant) reading { return worstOf(timed.rowsOf(g), cpu) }
	// The market's requests take several times the CPU of the others', so it has limits of its own.
	light := slices.DeleteFunc(timed.rowsOf(serviceGroup), func(r row) bool { return r.Name == market.name() })
	realistic := []row{timed.row(market.name())}
	overFlight := func(read metric) reading {
		return worst(light, func(r row) reading { return overhead(r.Name, r.ratio(auto.name, flight.name, read)) })
	}
	kernelMedian := func(v variant) reading { return timed.medianOverhead(v, kernelGroup) }
	blocked := func(v variant) reading {
		return worst(timed.rowsOf(blockedGroup), func(r row) reading { return r.addedShare(v) })
	}
	startUp := func(v variant) reading { return reading{value: results["startup"].first().addedMilliseconds(v)} }
	growth := func(c codeRow) reading { return reading{where: c.Name, value: c.growth()} }
	estimateError := func(r row) reading {
		measured, estimated := r.overheads(auto)
		measured.value = math.Abs(estimated - measured.value)
		return measured
	}
	beyondRange := func(r row) reading {
		measured, _ := r.overheads(auto)
		measured.value = max(measured.value-percentOver(r.median(auto.name, mostRatio)), 0)
		return measured
	}
	return []verdict{
		goal{"real programs: geometric mean", "%", 3.5, 2}.beside(auto, mean(realGroup)),
		goal{"real programs: worst", "%", 8, 0}.beside(auto, worstIn(realGroup)),
		goal{"real programs in `count`: geometric mean", "%", 2, 1}.beside(count, mean(realGroup)),
		goal{"shop and server: CPU for each request, worst", "%", 8, 5}.beside(auto, worstOf(light, cpu)),
		goal{"shop and server: p99, worst", "%", 8, 5}.beside(auto, worstOf(light, p99)),
		goal{"shop and server: CPU over the flight recorder's, worst", "%", 0, 0}.of(overFlight(cpu)),
		goal{"shop and server: p99 over the flight recorder's, worst", "%", 0, 0}.of(overFlight(p99)),
		goal{"market, with a label for each request: CPU for each request", "%", 5, 2}.beside(auto, worstOf(realistic, cpu)),
		goal{"short runs: geometric mean", "%", 8, 5}.beside(auto, mean(shortGroup)),
		goal{"short runs: worst", "%", 12, 0}.beside(auto, worstIn(shortGroup)),
		goal{"kernels: median", "%", 10, 6}.beside(auto, kernelMedian),
		goal{"kernels: worst", "%", 25, 0}.beside(auto, worstIn(kernelGroup)),
		goal{"cgo, pull, pingpong and spawn: worst", "%", 20, 10}.beside(auto, worstIn(microGroup)),
		goal{"5,000 blocked threads: added share of a core", "%", 2, 0}.beside(auto, blocked),
		goal{"added to start-up and exit", " ms", 1, 0}.beside(auto, startUp),
		goal{"growth of `.text`: worst", "%", 8, 4}.of(worst(results["code"].Code, growth)),
		goal{"error in the header's estimate: real programs, services, worst", " points", 3, 1}.of(worst(timed.rowsOf(realGroup, serviceGroup), estimateError)),
		goal{"cost above the header's range: real programs, services, short runs", " points", 0, 0}.of(worst(timed.rowsOf(realGroup, serviceGroup, shortGroup), beyondRange)),
		goal{"error in the header's estimate: short runs, kernels", " points", 4, 0}.of(worst(timed.rowsOf(shortGroup, kernelGroup), estimateError)),
	}
}

// judgeRest is about the other modes, the code and the builds.
func judgeRest(results map[string]result) []verdict {
	baselines, perCall, code := results["baselines"], results["calls"], results["code"]
	estimateError := func(r row) reading {
		measured, estimated := r.overheads(full)
		return measured.errorOf(estimated)
	}
	speedUpError := func(r row) reading {
		truth, profiled, _ := r.speedUps()
		return reading{where: r.Name, value: apart(profiled.Ratio, truth.Ratio), noisy: noisy(truth) || noisy(profiled)}
	}
	changed := func(c codeRow) reading {
		return reading{where: c.Name, value: float64(c.Code.Functions - c.Code.Identical)}
	}
	twice := results["double"].first().slowdown(doubled, cpu)
	return []verdict{
		goal{"`off`: median on short runs", "%", 6, 0}.of(baselines.medianOverhead(off, shortGroup)),
		goal{"`full`: cost of a call", " ns", 55, 40}.of(reading{value: perCall.callCost(oneThread)}),
		goal{"`full`: change in that cost on all cores", "%", 10, 0}.of(reading{value: apart(perCall.callCost(allCores), perCall.callCost(oneThread))}),
		goal{"`full`: relative error in the header's estimate", "%", 20, 0}.of(worst(baselines.Rows, estimateError)),
		goal{"error in the speed-up from inlining", "%", 10, 0}.of(worst(results["inlining"].Rows, speedUpError)),
		goal{"error in measuring twice the work", "%", 5, 0}.of(reading{value: apart(twice.Ratio, 2), noisy: noisy(twice)}),
		goal{"functions that differ by more than probes", "", 0, 0}.of(worst(code.Code, changed)),
		goal{"kernels whose heap allocations differ", "", 0, 0}.of(reading{value: code.changedHeaps()}),
		goal{"added compile time", "%", 10, 0}.of(overhead("", results["compile-time"].first().slowdown(wrapped, cpu))),
		goal{"added to a rebuild with nothing to do", " ms", 100, 0}.of(reading{value: results["rebuild"].first().addedMilliseconds(wrapped)}),
	}
}

func (r reading) in(unit string) string {
	text := fmt.Sprintf("%.1f%s%s", r.value, plusOrMinus("%.1f", r.margin), unit)
	switch {
	case r.unmeasured():
		return unknown
	case r.noisy:
		text = tooNoisy
	case unit == "":
		text = fmt.Sprintf("%.0f", r.value)
	}
	if r.where != "" && r.value > 0 {
		text += " (" + r.where + ")"
	}
	return text
}

func renderTargets(verdicts []verdict) string {
	t := table{{"Target", "Must reach", "Aim", "Measured", "`runtime/pprof`", "Flight recorder", "Result"}}
	for _, v := range verdicts {
		aim := ""
		if v.aim > 0 {
			aim = fmt.Sprint(v.aim, v.unit)
		}
		t.add(v.name, figure("%.3g", v.limit)+v.unit, aim, v.in(v.unit), v.pprof.in(v.unit), v.flight.in(v.unit), v.outcome())
	}
	return t.String()
}
