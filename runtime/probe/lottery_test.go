//go:build latecc

package runtime_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"testing"
)

// The same few waits come round and round, which would put evenly spaced draws in step with them.
func TestALotteryKeepsTheSumAndFavoursNoWait(t *testing.T) {
	const threshold, rounds = 1<<16 - 1, 200_000
	random := rand.New(rand.NewPCG(4, 4))
	for range 10 {
		waits := []uint64{20 + random.Uint64N(100), random.Uint64N(threshold / 10), random.Uint64N(threshold / 2), 0}
		waits[3] = threshold - waits[0] - waits[1] - waits[2]
		random.Shuffle(len(waits), func(i, j int) { waits[i], waits[j] = waits[j], waits[i] })
		var lottery runtime.LateccLottery
		var owed int64
		draws := make([]float64, len(waits))
		for i := range rounds * len(waits) {
			wait := waits[i%len(waits)]
			byWaker, byWaiter := lottery.Draw(wait, threshold)
			if owed += int64(wait); byWaiter {
				owed -= threshold
				draws[i%len(waits)]++
			}
			if byWaker != byWaiter || max(owed, -owed) >= threshold {
				t.Fatalf("wait %d of %v: the waker drew %v and the waiter %v, and the sum is %d off", i, waits, byWaker, byWaiter, owed)
			}
		}
		for i, wait := range waits {
			if expected := rounds * float64(wait) / threshold; math.Abs(draws[i]-expected) > 6*math.Sqrt(expected) {
				t.Errorf("a wait of %d among %v was drawn %v times, and should be %.0f", wait, waits, draws[i], expected)
			}
		}
	}
}

// A wait that a look has booked has the threshold 0. A system call's has no part in the run queue.
func TestNoTimeIsNoWait(t *testing.T) {
	var lottery runtime.LateccLottery
	for ticks, want := range []bool{false, true} {
		if _, drawn := lottery.Draw(uint64(ticks), 0); drawn != want {
			t.Errorf("a wait of %d ticks is drawn: %v", ticks, drawn)
		}
	}
}
