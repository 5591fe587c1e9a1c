package merge

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/times"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A world is a made-up program whose true profile is known, and a recording of it.
type world struct {
	*recording.Recording
	self, total map[string]float64
}

func cpuSample(at recording.Location, weight float64) recording.Sample {
	return recording.Sample{Location: at, Wait: layout.NoWait, Count: 1, Amount: weight, Variance: weight * weight}
}

// newWorld has timed functions in many contexts, from microseconds to many
// sampling intervals long. Each spends a share of its time in one inlined helper.
func newWorld(random *rand.Rand) world {
	w := world{
		Recording: &recording.Recording{Timed: true, WaitsHaveStacks: true, Process: recording.Process{Mode: layout.ModeAuto, Ending: layout.EndingExit}},
		self:      map[string]float64{}, total: map[string]float64{},
	}
	main, helper := &recording.Symbol{ID: 1, Name: "main"}, &recording.Symbol{ID: 2, Name: "helper", Inlined: true}
	for f := range 8 {
		symbol := &recording.Symbol{ID: uint64(3 + f), Name: fmt.Sprint("f", f)}
		own := recording.Frame{Symbol: symbol, Line: 1}
		tails := [2]*recording.Stack{{Frames: []recording.Frame{own}}, {Frames: []recording.Frame{{Symbol: helper}, own}}}
		inHelper := random.Float64()
		const contexts = 300
		for line := range contexts {
			caller := &recording.Stack{Frames: []recording.Frame{{Symbol: main, Line: line}}}
			time := times.ShortestInterval * math.Pow(10, 3*random.Float64()*random.Float64()-2)
			w.Calls = append(w.Calls, recording.Call{Caller: caller, Symbol: symbol, Timed: 1, Weight: 1, Self: time})
			w.CPU += time
			w.total[symbol.Name] += time
			w.self[symbol.Name] += time * (1 - inHelper)
			w.self["helper"] += time * inHelper
			for at := random.Float64() * times.ShortestInterval; at < time; at += times.ShortestInterval {
				tail := tails[0]
				if random.Float64() < inHelper {
					tail = tails[1]
				}
				w.Samples = append(w.Samples, cpuSample(recording.Location{Caller: caller, Function: symbol, Stack: tail}, times.ShortestInterval))
			}
		}
		w.Tallies = append(w.Tallies, recording.Tally{Symbol: symbol, Count: contexts})
	}
	return w
}

func TestEstimatesAreUnbiasedAndTheirIntervalsHold(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var estimates, covered, helperGot, helperWant float64
	for range 60 {
		w := newWorld(random)
		for _, s := range Build(w.Recording).Summaries() {
			if want, timed := w.total[s.Name]; timed && (math.Abs(s.Total.CPU/want-1) > 1e-6 || s.TotalError != 0) {
				t.Fatalf("%s was always timed, but its total is %v ± %v and not %v", s.Name, s.Total.CPU, s.TotalError, want)
			}
			want, known := w.self[s.Name]
			if !known {
				continue
			}
			if estimates++; math.Abs(s.Self.CPU-want) <= s.SelfError {
				covered++
			}
			if s.Name == "helper" {
				helperGot, helperWant = helperGot+s.Self.CPU, helperWant+want
			}
		}
	}
	if bias := helperGot/helperWant - 1; math.Abs(bias) > 0.02 {
		t.Errorf("the inlined helper's time is off by %.1f%% on average", 100*bias)
	}
	if share := covered / estimates; share < 0.92 || share > 0.995 {
		t.Errorf("%.1f%% of the 95%% intervals hold the truth", 100*share)
	}
}

// As in latecc run: 10,000 samples take a quarter of the run, and time all but a fifth of that themselves.
func TestDearSamplesLeaveAnIntervalThatHoldsAndIsNarrow(t *testing.T) {
	const samples, interval, cost = 10_000, 100e3, 25e3
	work := &recording.Symbol{ID: 1, Name: "work"}
	sample := cpuSample(recording.Location{Stack: &recording.Stack{Frames: []recording.Frame{{Symbol: work, Line: 1}}}}, interval)
	sample.Count, sample.Amount, sample.Variance = samples, samples*sample.Amount, samples*sample.Variance
	r := &recording.Recording{
		Timed: true, WaitsHaveStacks: true, Process: recording.Process{Mode: layout.ModeAuto, Ending: layout.EndingExit},
		Samples: []recording.Sample{sample}, Costs: recording.Costs{Signals: samples, Handlers: samples * cost / 1.19},
	}
	r.CPU, r.Outside = samples*interval, samples*interval
	s, truth := Build(r).Summaries()[0], samples*(interval-cost)
	if s.Name != "work" || math.Abs(s.Self.CPU-truth) > s.SelfError || s.SelfError > 0.07*truth {
		t.Errorf("%s has %v ± %v ns, and truly %v", s.Name, s.Self.CPU, s.SelfError, truth)
	}
}

func TestPartsAddUpToWhatTheKernelCharged(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 50 {
		w := newWorld(random)
		w.CPU *= 0.01 + 2*random.Float64()
		w.WatcherCPU = w.CPU * random.Float64() / 10
		w.Costs = recording.Costs{TimedInside: 1e4 * random.Float64(), Signal: 1e4, Signals: 100}
		for i := range w.Samples {
			if w.Samples[i].Kind = layout.SampleKind(random.IntN(int(layout.SampleKinds))); w.Samples[i].IsWait() {
				w.Samples[i].Wait = layout.WaitSyscall
			}
			w.Samples[i].OffCPU = times.ShortestInterval * random.Float64()
		}
		p := Build(w.Recording)
		sum := p.Overhead.Total()
		for _, e := range p.Entries {
			if sum += e.CPU; !(e.CPU >= 0) {
				t.Fatalf("an entry has %v ns", e.CPU)
			}
		}
		if math.Abs(sum/w.CPU-1) > 1e-6 || p.CPU != w.CPU {
			t.Fatalf("the parts are %v and the whole %v, of %v charged", sum, p.CPU, w.CPU)
		}
	}
}

func TestTotalsCountRecursionOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	symbols := []*recording.Symbol{{Name: "a"}, {Name: "b"}, {Name: "c[int]"}, {Name: "c[string]"}}
	r := &recording.Recording{Timed: true}
	want := map[string]float64{}
	for range 200 {
		var stack *recording.Stack
		var names []string
		for range 1 + random.IntN(9) {
			symbol := symbols[random.IntN(len(symbols))]
			stack = &recording.Stack{Caller: stack, Frames: []recording.Frame{{Symbol: symbol, Line: random.IntN(2)}}}
			names = append(names, profile.TracebackName(symbol.Name))
		}
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			want[name] += 1000
		}
		r.Samples = append(r.Samples, cpuSample(recording.Location{Stack: stack}, 1000))
		r.Outside += 1000
	}
	r.CPU = r.Outside
	summaries := Build(r).Summaries()
	for _, s := range summaries {
		if math.Abs(s.Total.CPU-want[s.Name]) > 1e-6 {
			t.Errorf("%s: total %v, want %v", s.Name, s.Total.CPU, want[s.Name])
		}
	}
	if len(summaries) != 3 {
		t.Errorf("%d functions, want a, b and c[...]", len(summaries))
	}
}
