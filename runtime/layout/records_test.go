package layout

import (
	"math/rand/v2"
	"testing"
)

func TestAnEstimateCarriesACountBeyond32Bits(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 10000 {
		count := random.Uint64N(1 << random.IntN(50))
		about := uint64(max(int64(count)+random.Int64N(1<<31)-1<<30, 0))
		if got := CountNear(about, uint32(count)); got != count {
			t.Fatalf("near %d, %d became %d", about, count, got)
		}
	}
}
