package merge

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"latecc/cmd/internal/data/profile"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// randomRecording has timed calls, and samples of every kind below them, with any
// overhead and any disagreement between the clock, the samples and the kernel.
func randomRecording(random *rand.Rand) *recording.Recording {
	r := &recording.Recording{Timed: true, WaitsHaveStacks: true, Outside: 1e7 * random.Float64()}
	r.Costs = recording.Costs{Counted: 1, TimedInside: 100 * random.Float64(), TimedAround: 50, Signal: 1e4, Signals: 10}
	var symbols []*recording.Symbol
	for i := range 12 {
		symbols = append(symbols, &recording.Symbol{ID: uint64(i + 1), Name: fmt.Sprint("f", i)})
	}
	grow := func(s *recording.Stack, frames int) *recording.Stack {
		for range frames {
			s = &recording.Stack{Caller: s, Frames: []recording.Frame{{Symbol: symbols[random.IntN(len(symbols))], Line: 1}}}
		}
		return s
	}
	for range 1 + random.IntN(6) {
		call := recording.Call{Caller: grow(nil, random.IntN(3)), Symbol: symbols[random.IntN(4)], Timed: 1000, Weight: 1000, Self: 1e8 * random.Float64()}
		call.Probes = call.Self * random.Float64() / 10
		r.Calls, r.Tallies = append(r.Calls, call), append(r.Tallies, recording.Tally{Symbol: call.Symbol, Count: 1000})
		r.CPU += call.Self * (0.3 + random.Float64())
		for range random.IntN(8) {
			at := recording.Location{Caller: call.Caller, Function: call.Symbol}
			at.Stack = grow(&recording.Stack{Frames: []recording.Frame{{Symbol: call.Symbol, Line: 2}}}, random.IntN(3))
			for range 3 {
				s := cpuSample(at, 1e7*random.Float64())
				switch s.Kind = layout.SampleKind(random.IntN(int(layout.SampleKinds))); s.Kind {
				case layout.SampleWait:
					s.Wait, s.Ended = layout.Wait(random.IntN(int(layout.WaitKinds))), 1
				case layout.SampleShortWait, layout.SampleSyscall, layout.SampleShortSyscall:
					s.Wait, s.Ended = layout.WaitSyscall, 1
				case layout.SampleCode:
					s.OffCPU = 1e6 * random.Float64()
				}
				r.Samples = append(r.Samples, s)
			}
		}
	}
	return r
}

func TestWallTimeKeepsItsInvariants(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	const rounding = 10
	onlyCallers := 0
	for range 500 {
		p := Build(randomRecording(random))
		wall, callers := map[*profile.Function]float64{}, map[*profile.Function]map[*profile.Function]bool{}
		for i := range p.Entries {
			seen := map[*profile.Function]bool{}
			for s := range p.Entries[i].Stack.Frames() {
				if !seen[s.Function] {
					seen[s.Function], wall[s.Function] = true, wall[s.Function]+p.Entries[i].Wall
				}
				if callers[s.Function] == nil {
					callers[s.Function] = map[*profile.Function]bool{}
				}
				if s.Caller == nil {
					callers[s.Function][nil] = true
				} else if s.Caller.Function != s.Function {
					callers[s.Function][s.Caller.Function] = true
				}
			}
		}
		for _, s := range p.Summaries() {
			parts := s.Running()
			for _, wait := range s.Waits {
				parts += wait
			}
			if math.Abs(s.Total.Wall-wall[s.Function]) > rounding || math.Abs(parts-s.Total.Wall) > rounding {
				t.Fatalf("%s: wall %v, in parts %v, over the stacks %v", s.Name, s.Total.Wall, parts, wall[s.Function])
			}
			if !(s.Total.CPU <= s.Total.Wall+rounding && s.Running() <= p.CPU*1.001+rounding && s.WallError >= s.BlockedError) {
				t.Fatalf("%s: CPU %v, wall %v ± %v, running %v, in a run of %v", s.Name, s.Total.CPU, s.Total.Wall, s.WallError, s.Running(), p.CPU)
			}
			for caller := range callers[s.Function] {
				if len(callers[s.Function]) == 1 && caller != nil {
					if onlyCallers++; s.Total.Wall > wall[caller]+rounding {
						t.Fatalf("%s has %v, and its only caller %v", s.Name, s.Total.Wall, wall[caller])
					}
				}
			}
		}
	}
	if onlyCallers < 100 {
		t.Errorf("only %d functions had one caller", onlyCallers)
	}
}

func TestCallersGetSharesOnlyFromEnoughDraws(t *testing.T) {
	for name, c := range map[string]struct {
		draws, weight, calls uint64
		shares, exact        bool
	}{
		"every call":       {3, 1, 3, true, true},
		"many draws":       {20, 50, 1000, true, false},
		"a few draws":      {4, 250, 1000, false, false},
		"only first calls": {100, 1, 1000, false, false},
	} {
		caller, callee := &recording.Symbol{ID: 1, Name: "caller"}, &recording.Symbol{ID: 2, Name: "callee"}
		p := Build(&recording.Recording{
			Timed: true, WaitsHaveStacks: true, Tallies: []recording.Tally{{Symbol: callee, Count: c.calls}},
			Calls: []recording.Call{{
				Caller: &recording.Stack{Frames: []recording.Frame{{Symbol: caller}}}, Symbol: callee,
				Weight: c.draws * c.weight, Variance: float64(c.draws * c.weight * (c.weight - 1)),
			}},
		})
		edges := p.Edges()
		if shares := len(edges) == 1 && edges[0].Calls == float64(c.calls); shares != c.shares || shares && edges[0].Exact() != c.exact {
			t.Errorf("%s: %+v", name, edges)
		}
	}
}

// No sample lands in a slow path that measures itself, and that must not pass for time off the CPU.
func TestMeasuredProbesAreNotTakenForTimeOffTheCPU(t *testing.T) {
	held := &recording.Symbol{ID: 1, Name: "held"}
	r := &recording.Recording{
		Timed: true, WaitsHaveStacks: true, CPU: 200e6, Outside: 100e6, OutsideProbes: 100e6,
		Calls: []recording.Call{{Symbol: held, Timed: 1, Weight: 1, Self: 300e6}},
	}
	for range 100 {
		r.Samples = append(r.Samples, cpuSample(recording.Location{Function: held}, 1e6))
	}
	p := Build(r)
	if s := p.Summaries()[0]; math.Abs(s.Total.CPU-100e6) > 1e3 || math.Abs(s.Total.Wall-300e6) > 1e3 || p.Overhead.Timing != 100e6 {
		t.Errorf("%s has %v of CPU in %v, and the probes %v", s.Name, s.Total.CPU, s.Total.Wall, p.Overhead.Timing)
	}
}
