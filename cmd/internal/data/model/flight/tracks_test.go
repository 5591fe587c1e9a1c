package flight

import (
	"math/rand/v2"
	"testing"

	"latecc/cmd/internal/data/model"
)

func TestSpansNestWhateverTheirEdges(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		spans := make([]Span, random.IntN(12))
		for i := range spans {
			start := random.Int64N(40)
			spans[i] = Span{StartNS: start, EndNS: start + random.Int64N(20), Kind: []model.WaitKind{"", "lock"}[random.IntN(2)]}
		}
		spans = nest(spans)
		for i, outer := range spans {
			for _, inner := range spans[i+1:] {
				if inner.EndNS < inner.StartNS || inner.StartNS < outer.StartNS || inner.StartNS < outer.EndNS && inner.EndNS > outer.EndNS {
					t.Fatalf("seed %d: %+v is neither within nor after %+v", seed, inner, outer)
				}
			}
		}
	}
}
