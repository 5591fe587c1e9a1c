package timeline

import (
	"math/rand/v2"
	"testing"
)

func TestCallBeforeFindsTheInnermostOpenCall(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for range 200 {
		// After each step of 10 ns, a call begins or some end at once.
		var track Track
		var open, innermost []*Event
		for step := 0; step < 100 || len(open) > 0; step++ {
			if now := float64(10 * step); len(open) == 0 || step < 100 && random.IntN(3) > 0 {
				call := &Event{Start: now}
				open, track.Calls = append(open, call), append(track.Calls, call)
			} else {
				for range 1 + random.IntN(min(len(open), 3)) {
					open[len(open)-1].End, open = now, open[:len(open)-1]
				}
			}
			if innermost = append(innermost, nil); len(open) > 0 {
				innermost[step] = open[len(open)-1]
			}
		}
		track.sort()
		for step, want := range innermost {
			if call, since := track.CallBefore(float64(10*step + 10)); call != want || since != float64(10*step) {
				t.Fatalf("after step %d the call is %+v since %v, want %+v", step, call, since, want)
			}
		}
	}
}
