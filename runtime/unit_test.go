//go:build latecc

package runtime_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
)

func TestARefillKeepsTheCountAndSetsThePeriod(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var cell runtime.LateccCell
	due := uint32(1)
	for call := uint32(1); call < 1e6; call++ {
		if slow := cell.Call(); slow != (call >= due) || cell.Calls() != call {
			t.Fatalf("call %d, due at %d: slow %v, counted %d", call, due, slow, cell.Calls())
		}
		// A slow path may decline to refill, as in a system call.
		if call >= due && random.IntN(4) > 0 {
			period := 1 + random.Uint32N(100)
			cell.Refill(period)
			due = call + period
		}
	}
}

func TestRacingGrowthOverwritesNothing(t *testing.T) {
	var claims [8][][]uint64
	var racers sync.WaitGroup
	for racer := range claims {
		racers.Go(func() {
			for range 400 {
				claim := runtime.LateccClaim(1000)
				for i := range claim {
					claim[i] += uint64(racer + 1)
				}
				claims[racer] = append(claims[racer], claim)
			}
		})
	}
	racers.Wait()
	for racer := range claims {
		if words := slices.Compact(slices.Concat(claims[racer]...)); !slices.Equal(words, []uint64{uint64(racer + 1)}) {
			t.Errorf("racer %d finds %v in its records", racer, words[:min(len(words), 10)])
		}
	}
}

func TestSitesAreNamedAsTheRuntimeNamesThem(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	inlined := 0
	for range 50000 {
		pc := runtime.LateccRandomPC(uintptr(random.Uint32()))
		recorded, stock := runtime.LateccNames(pc)
		if !slices.Equal(recorded, stock) {
			t.Fatalf("%#x is %v, not %v", pc, stock, recorded)
		}
		if len(stock) > 1 {
			inlined++
		}
	}
	if inlined < 1000 {
		t.Errorf("only %d places were in inlined code", inlined)
	}
}
