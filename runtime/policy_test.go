//go:build latecc

package runtime_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

// A simulated function is called so often in each request, and takes so long.
type simulated struct {
	perRequest int
	// Once in slowOnceIn calls it takes slow ns in place of usual.
	usual, slow uint64
	slowOnceIn  int

	calls, nanoseconds, timedCalls uint64
	timed                          bool
}

// timingCost is what a timed call costs, in ns.
const timingCost = 100

// simulate runs requests that each use so much CPU, and returns the share that timing added.
func simulate(random *rand.Rand, policy runtime.LateccPolicy, requests int, cpu float64, functions []simulated) float64 {
	var cost float64
	for range requests {
		policy.Earn(cpu)
		for i := range functions {
			f := &functions[i]
			for range f.perRequest {
				f.timed = policy.Timed(f.timed, f.calls, f.nanoseconds, timingCost)
				length := f.usual
				if f.slowOnceIn > 0 && random.IntN(f.slowOnceIn) == 0 {
					length = f.slow
				}
				if f.calls, f.nanoseconds = f.calls+1, f.nanoseconds+length; f.timed {
					f.timedCalls, cost = f.timedCalls+1, cost+timingCost
				}
			}
		}
	}
	return cost / (cpu * float64(requests))
}

func TestHandlersAndSometimesSlowFunctionsStayTimedAmongHotOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for range 20 {
		functions := []simulated{{perRequest: 1, usual: 12_000}, {perRequest: 1, usual: 200, slow: 2e6, slowOnceIn: 50}}
		for range 1 + random.IntN(30) {
			functions = append(functions, simulated{perRequest: 1 + random.IntN(10), usual: 2 + random.Uint64N(300)})
		}
		simulate(random, runtime.LateccPolicy{Main: true}, 10_000, 50_000, functions)
		for i, f := range functions {
			if whole := f.timedCalls >= f.calls*99/100; whole != (i < 2) || i >= 2 && f.timed {
				t.Fatalf("function %d of %d: %+v", i, len(functions), f)
			}
		}
	}
}

func TestOnlyAServicesLongCallsGetTheLargerShare(t *testing.T) {
	const requests, cpu = 100_000, 42_000
	random, policy := rand.New(rand.NewPCG(8, 8)), runtime.LateccPolicy{Main: true, Serving: true}
	nested := slices.Repeat([]simulated{{perRequest: 1, usual: 12_000}}, 12)
	simulate(random, policy, requests, cpu, nested)
	for _, f := range nested {
		if f.timedCalls != f.calls {
			t.Errorf("a handler lost its place: %+v", f)
		}
	}
	share, reserve := policy.Terms()
	short := slices.Repeat([]simulated{{perRequest: 1, usual: 3000}}, 12)
	if added := simulate(random, policy, requests, cpu, short); added > share+2*float64(reserve)/(requests*cpu) {
		t.Errorf("timing short calls added %.4f, where the budget is %v", added, share)
	}
	nested = slices.Repeat([]simulated{{perRequest: 1, usual: 12_000}}, 12)
	if added := simulate(random, runtime.LateccPolicy{Main: true}, requests, cpu, nested); added > share+2*float64(reserve)/(requests*cpu) {
		t.Errorf("timing a batch program's long calls added %.4f, where the budget is %v", added, share)
	}
}

func TestTimingKeepsToItsBudgetAndLongCallsComeFirst(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for round := range 20 {
		const requests, cpu = 4000, 200_000
		policy, functions := runtime.LateccPolicy{Main: round%2 == 0}, []simulated{{perRequest: 1, usual: 1e7}}
		for range 50 + random.IntN(100) {
			functions = append(functions, simulated{perRequest: 1 + random.IntN(3), usual: 1 << random.IntN(18)})
		}
		share, reserve := policy.Terms()
		// Beyond its income it may spend the reserve, and run into some debt.
		most := share + 2*float64(reserve)/(requests*cpu)
		if added := simulate(random, policy, requests, cpu, functions); added > most || added < share/4 {
			t.Fatalf("timing added %.4f, where the budget is %v", added, share)
		}
		for _, long := range functions {
			for _, short := range functions {
				if long.usual > 4*short.usual && short.timed && !long.timed || functions[0].timedCalls != requests {
					t.Fatalf("%+v is timed, and not %+v or %+v", short, long, functions[0])
				}
			}
		}
	}
}

func TestDrawsAreFewAndYetEnough(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for calls := uint64(100); calls <= 1e8; calls *= 10 {
		weights, squares := runtime.LateccDraws(calls, 1, random.Uint32), 0.0
		for _, w := range weights {
			squares += float64(w) * float64(w)
		}
		if effective := float64(calls) * float64(calls) / squares; effective < 15 || uint64(len(weights)) > 200+calls/3000 {
			t.Errorf("%d calls have %d draws, as good as %.0f even ones", calls, len(weights), effective)
		}
		if spent := runtime.LateccDraws(calls, 0, random.Uint32); uint64(len(spent)) > 12+calls/200_000 {
			t.Errorf("%d calls have %d draws when the budget is spent", calls, len(spent))
		}
	}
}

func TestSamplingKeepsItsRateInAShortRunAndIsCheapInALongOne(t *testing.T) {
	for _, cost := range []int64{0, 3000, 10_000, 45_000} {
		var cpu, samples int64
		for ; cpu < 60e9; samples++ {
			interval := runtime.LateccIntervalAfter(samples, cost)
			if cpu += interval; cpu < 900e6 && interval > 1e6 {
				t.Fatalf("at %d ns a sample, a run of %d ns already has an interval of %d", cost, cpu, interval)
			}
		}
		if samples < 6000 || samples*cost > cpu/150 {
			t.Errorf("at %d ns a sample, a minute has %d samples", cost, samples)
		}
	}
}
