package profile

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestAFewSamplesSplitATimedCallWithinTheirError(t *testing.T) {
	const time, runs = 30e6, 1000
	random := rand.New(rand.NewPCG(5, 6))
	for _, samples := range []float64{1, 2, 4, 10, 100} {
		for _, share := range []float64{0.3, 0.6, 0.9} {
			weight, missed := time/samples, 0
			for range runs {
				e := Entry{Evidence: Evidence{Stratum: &Stratum{Time: time, Squares: time * weight}, Frames: 2}}
				for range int(samples) {
					if random.Float64() < share {
						e.CPU, e.Evidence.CPUVariance = e.CPU+weight, e.Evidence.CPUVariance+float32(weight*weight)
					}
				}
				// What no sample hit has no row.
				if e.CPU > 0 && math.Abs(e.CPU-share*time) > e.Variances(0).Errors(e.Values).CPU {
					missed++
				}
			}
			if missed > runs/20 {
				t.Errorf("with %v samples, the interval missed a share of %v in %d of %d runs", samples, share, missed, runs)
			}
		}
	}
}
