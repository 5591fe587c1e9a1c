package fold

import (
	"math/rand/v2"
	"slices"
	"testing"

	"latecc/runtime/layout"
)

// A simulated function is called so often in each request, and takes so long. A tick is a ns.
type simulated struct {
	perRequest int
	// Once in slowOnceIn calls it waits for slow ns.
	usual, slow uint64
	slowOnceIn  int

	untimed           bool
	credit            int64
	calls, timedCalls uint64
}

// timingCost is what a timed call costs, in ns.
const timingCost = 120

// simulate runs requests that each use so much CPU, and returns the share that timing added.
func simulate(random *rand.Rand, class layout.Class, serving bool, requests int, cpu int64, functions []simulated) float64 {
	var budget Budget
	var activity Activity
	var cost float64
	ticks := DurationsAt(1e6)
	for range requests {
		if activity.Sampled += cpu; serving {
			activity.NetworkWaits++
		}
		budget.Note(&activity)
		terms := budget.Terms(&ticks, 0, 1)
		for i := range functions {
			f := &functions[i]
			for range f.perRequest {
				earned := f.usual
				if f.slowOnceIn > 0 && random.IntN(f.slowOnceIn) == 0 {
					earned = WaitWeight * f.slow
				}
				f.calls++
				if f.untimed = f.untimed || f.credit < int64(terms.Floor[class]); !f.untimed {
					f.credit = min(f.credit-int64(terms.Price[class])+int64(earned), MostCredit)
					f.timedCalls, cost = f.timedCalls+1, cost+timingCost
					activity.noteCall(class)
				}
			}
		}
	}
	return cost / float64(cpu*int64(requests))
}

func TestHandlersAndSometimesSlowFunctionsStayTimedAmongHotOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for range 20 {
		functions := []simulated{{perRequest: 1, usual: 12_000}, {perRequest: 1, usual: 200, slow: 2e6, slowOnceIn: 50}}
		for range 1 + random.IntN(30) {
			functions = append(functions, simulated{perRequest: 1 + random.IntN(10), usual: 2 + random.Uint64N(300)})
		}
		simulate(random, layout.ClassOwn, true, 10_000, 50_000, functions)
		for i, f := range functions {
			if whole := f.timedCalls == f.calls; whole != (i < 2) || i >= 2 && !f.untimed {
				t.Fatalf("function %d of %d: %+v", i, len(functions), f)
			}
		}
	}
}

func TestHandlersStayTimedThoughMostOfTheirCallsAreShort(t *testing.T) {
	handler := simulated{perRequest: 1, usual: 5000}
	middleware := simulated{perRequest: 1, usual: 6000, slow: 5e6, slowOnceIn: 100}
	functions := append(slices.Repeat([]simulated{middleware}, 6), handler)
	simulate(rand.New(rand.NewPCG(9, 9)), layout.ClassOwn, true, 500_000, 25_000, functions)
	for _, f := range functions {
		if f.timedCalls != f.calls {
			t.Errorf("a function lost its place: %+v", f)
		}
	}
}

// ownShare and otherShare are what the budgets let timing add: their income, and the reserve with some debt.
func ownShare(cpu float64) float64   { return timingCost * (1.0/nsPerOwn + 2*ownReserve/cpu) }
func otherShare(cpu float64) float64 { return timingCost * (1.0/nsPerOther + 2*otherReserve/cpu) }

func TestOnlyAServicesLongCallsGetTheLargerShare(t *testing.T) {
	const requests, cpu = 100_000, 42_000
	random := rand.New(rand.NewPCG(8, 8))
	nested := slices.Repeat([]simulated{{perRequest: 1, usual: 12_000}}, 12)
	batch, libraries, short := slices.Clone(nested), slices.Clone(nested), slices.Repeat([]simulated{{perRequest: 1, usual: 3000}}, 12)
	simulate(random, layout.ClassOwn, true, requests, cpu, nested)
	for _, f := range nested {
		if f.timedCalls != f.calls {
			t.Errorf("a handler lost its place: %+v", f)
		}
	}
	if added := simulate(random, layout.ClassOwn, true, requests, cpu, short); added > ownShare(requests*cpu) {
		t.Errorf("timing short calls added %.4f", added)
	}
	if added := simulate(random, layout.ClassOwn, false, requests, cpu, batch); added > ownShare(requests*cpu) {
		t.Errorf("timing a batch program's long calls added %.4f", added)
	}
	if added := simulate(random, layout.ClassLibrary, true, requests, cpu, libraries); added > otherShare(requests*cpu) {
		t.Errorf("timing a library's long calls added %.4f", added)
	}
}

func TestTimingKeepsToItsBudgetAndLongCallsComeFirst(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for round := range 20 {
		const requests, cpu = 4000, 200_000
		class, share, most := layout.ClassLibrary, timingCost/float64(nsPerOther), otherShare(requests*cpu)
		if round%2 == 0 {
			class, share, most = layout.ClassOwn, timingCost/float64(nsPerOwn), ownShare(requests*cpu)
		}
		functions := []simulated{{perRequest: 1, usual: 1e7}}
		for range 50 + random.IntN(100) {
			functions = append(functions, simulated{perRequest: 1 + random.IntN(3), usual: 1 << random.IntN(18)})
		}
		if added := simulate(random, class, false, requests, cpu, functions); added > most || added < share/4 {
			t.Fatalf("timing added %.4f, where the budget is %v", added, share)
		}
		for _, long := range functions {
			for _, short := range functions {
				if long.usual > 4*short.usual && !short.untimed && long.untimed || functions[0].timedCalls != requests {
					t.Fatalf("%+v is timed, and not %+v or %+v", short, long, functions[0])
				}
			}
		}
	}
}

func TestDrawsAreFewAndYetEnough(t *testing.T) {
	ticks := DurationsAt(1e6)
	draws := func(budget Budget, calls uint64) (n uint64, squares float64) {
		terms := budget.Terms(&ticks, 0, 1)
		for stride := uint16(0); ; n++ {
			stride = min(max(stride+terms.StrideStep, terms.LeastStride), terms.MostStride)
			weight := uint64(CallsAtStride(stride))
			if weight > calls {
				return n, squares
			}
			calls, squares = calls-weight, squares+float64(weight*weight)
		}
	}
	for calls := uint64(100); calls <= 1e8; calls *= 10 {
		n, squares := draws(Budget{}, calls)
		if effective := float64(calls) * float64(calls) / squares; effective < 15 || n > 200+calls/3000 {
			t.Errorf("%d calls have %d draws, as good as %.0f even ones", calls, n, effective)
		}
		if spent, _ := draws(Budget{other: otherReserve}, calls); spent > 12+calls/200_000 {
			t.Errorf("%d calls have %d draws when the budget is spent", calls, spent)
		}
	}
}

func TestSamplingKeepsItsRateInAShortRunAndIsCheapInALongOne(t *testing.T) {
	for _, cost := range []int64{0, 3000, 10_000, 45_000} {
		var cpu, samples int64
		for ; cpu < 60e9; samples++ {
			interval := intervalAfter(samples, cost)
			if cpu += interval; cpu < 900e6 && interval > 1e6 {
				t.Fatalf("at %d ns a sample, a run of %d ns already has an interval of %d", cost, cpu, interval)
			}
		}
		if samples < 6000 || samples*cost > cpu/150 {
			t.Errorf("at %d ns a sample, a minute has %d samples", cost, samples)
		}
	}
}

func TestOnlyAProgramOfManyFunctionsLosesItsTrials(t *testing.T) {
	ticks := DurationsAt(1e6)
	for novelty, want := range map[uint64]layout.Class{100 * nodeCost: layout.ClassOwn, 10_000 * nodeCost: layout.ClassUntimed} {
		var budget Budget
		budget.Note(&Activity{Own: 2 * ownReserve, Novelty: novelty})
		if got := budget.Terms(&ticks, 0, 1).Starting[layout.ClassOwn]; got != want {
			t.Errorf("after %d stacks a function starts in class %d, want %d", novelty/nodeCost, got, want)
		}
	}
}

func TestABusyServiceGetsAShortRunsDetailOnlyInAWindow(t *testing.T) {
	ticks := DurationsAt(1e6)
	var budget Budget
	fresh := budget.Terms(&ticks, 0, 1)
	serve := func(waits uint64, cpu int64) Terms {
		budget.Note(&Activity{Waits: waits, NetworkWaits: waits, Sampled: cpu})
		return budget.Terms(&ticks, 0, 1)
	}
	isThrifty := func(terms Terms) bool { return terms.Interval > fresh.Interval && terms.IdleThreshold > ticks.LongWait }
	if few, many := serve(20, 1e6), serve(500, 50e6); few != fresh || !isThrifty(many) {
		t.Errorf("after a few requests %+v, and after many %+v", few, many)
	}
	budget.BeginWindow()
	if early, late := serve(500, 50e6), serve(500, 60e9); early != fresh || !isThrifty(late) {
		t.Errorf("in a window %+v, and long after it %+v", early, late)
	}
}

func TestManyFunctionsOfOneCallerLoseTheirTrials(t *testing.T) {
	ticks := DurationsAt(1e6)
	for functions, want := range map[int]layout.Class{100: layout.ClassOwn, 20_000: layout.ClassUntimed} {
		var budget Budget
		activity := Activity{Own: 2 * ownReserve}
		for range functions {
			activity.NoteFunction()
		}
		if budget.Note(&activity); budget.Terms(&ticks, 0, 1).Starting[layout.ClassOwn] != want {
			t.Errorf("after %d functions, a new one does not start in class %d", functions, want)
		}
	}
}
