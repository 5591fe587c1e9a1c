// Package accuracy holds latecc against programs that know their true profile.
package accuracy

import (
	"math"
	"slices"
	"strings"
	"testing"
)

// A truthCase is one claim about one case of testdata/programs/truth.
type truthCase struct {
	program, mode string
	description   string
	measure, unit string
	limit         float64
	// miss says how far a profile is from the truth, in unit. It is NaN where
	// the profiler has no such figure.
	miss func(t *testing.T, r *run) float64
}

const points = " points"

var truthCases = []truthCase{
	{"short", "auto", "Four functions of 12 to 48 µs with shares of 10 to 40%, for 0.1 s", "worst share", points, 1, worstShare},
	{"inlined", "auto", "The same shares in inlined functions, for 3 s", "worst share", points, 3, worstShare},
	{"tiny", "auto", "The same shares in functions of about 20 ns, for 3 s", "worst share", points, 3, worstShare},
	{"framework", "auto", "A bubble sort, then empty methods that get nearly all calls", "the sort's share against a plain build's", points, 5, sortShare},
	{"framework", "full", "The same in full mode", "functions with more self time than the sort", "", 0, aboveTheSort},
	{"setter", "auto", "A long loop, then a setter three calls deep", "share of the calls down to the setter", "%", 1,
		func(_ *testing.T, r *run) float64 {
			return 100 * r.total("main.(*settings).update") / r.total("main.setter")
		}},
	{"setter", "auto", "The same", "the loop's self time", "%", 5,
		func(_ *testing.T, r *run) float64 {
			return percentOff(r.self("main.longLoop"), r.told["main.longLoop"])
		}},
	{"list", "auto", "A list filled within its capacity, after a warm-up in which it grew", "share of grow under the fill", "%", 0, growUnderFill},
	{"blocked", "auto", "Main reads stdin while a goroutine burns CPU, until Ctrl-C", "the read's share of CPU", "%", 1,
		func(_ *testing.T, r *run) float64 { return 100 * r.total("main.readInput") / r.total("main.burn") }},
	{"blocked", "auto", "The same", "the run's wall time that is not in the read's one open call", "%", 5, outsideTheRead},
	{"periodic", "auto", "Work whose period is the sampler's mean interval", "worst share", points, 3, worstShare},
	{"latency", "auto", "100 µs, and 10 ms once in 50 calls", "worst of p50, p99 and max", "%", 5, worstLatency},
	{"rare", "auto", "A tiny function that is slow once in a million calls, for half of its time", "its total", "%", 10,
		func(_ *testing.T, r *run) float64 { return percentOff(r.total("main.lookup"), r.told["main.lookup"]) }},
	{"stalls", "auto", "A loop whose one load misses the caches", "the share of its other lines", "%", 5, offTheLoad},
}

func percentOff(got, want float64) float64 { return 100 * math.Abs(got/want-1) }

func worstShare(t *testing.T, r *run) (worst float64) {
	if len(r.told) < 2 {
		t.Fatalf("the program told no shares: %v", r.told)
	}
	var sum float64
	for name := range r.told {
		sum += r.total(name)
	}
	for name, share := range r.told {
		worst = max(worst, 100*math.Abs(r.total(name)/sum-share))
	}
	return worst
}

func sortShare(_ *testing.T, r *run) float64 {
	sort := r.total("main.bubbleSort")
	return 100 * math.Abs(sort/(sort+r.total("main.executeAll"))-r.toldPlain["main.bubbleSort"])
}

func aboveTheSort(_ *testing.T, r *run) (above float64) {
	if r.report == nil {
		return math.NaN()
	}
	for _, f := range r.report.Functions {
		if *f.SelfNS > *r.report.Function("main.bubbleSort").SelfNS {
			above++
		}
	}
	return above
}

func growUnderFill(t *testing.T, r *run) float64 {
	growUnder := func(phase string) float64 {
		return r.sum(func(stack []string) bool {
			return slices.Contains(stack, phase) && slices.ContainsFunc(stack, func(name string) bool { return strings.Contains(name, ".grow") })
		})
	}
	if r.report != nil && growUnder("main.warmUp") < r.total("main.warmUp")/2 {
		t.Error("grow does not even get the warm-up's time")
	}
	return 100 * growUnder("main.fill") / r.total("main.fill")
}

func outsideTheRead(_ *testing.T, r *run) float64 {
	if r.report == nil {
		return math.NaN()
	}
	read := r.report.Function("main.readInput")
	if *read.OpenCalls != 1 {
		return 100
	}
	return percentOff(float64(*read.SyscallNS+*read.BlockedNS), float64(r.report.WallNS))
}

func worstLatency(_ *testing.T, r *run) float64 {
	if r.report == nil {
		return math.NaN()
	}
	f := r.report.Function("main.request")
	return max(percentOff(float64(*f.P50NS), r.told["p50"]), percentOff(float64(*f.P99NS), r.told["p99"]), percentOff(float64(*f.MaxNS), r.told["max"]))
}

func offTheLoad(_ *testing.T, r *run) float64 {
	var on, all float64
	for _, sample := range r.profile.Sample {
		if line := sample.Location[0].Line[0]; line.Function.Name == "main.follow" {
			cpu := float64(sample.Value[r.cpuColumn()])
			if all += cpu; float64(line.Line) == r.told["line"] {
				on += cpu
			}
		}
	}
	return 100 * (1 - on/all)
}
