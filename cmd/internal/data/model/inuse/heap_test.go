package inuse

import (
	"testing"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/profile"
)

func TestAHeapWithoutSamplesIsNotSurelyEmpty(t *testing.T) {
	const rate = 512 << 10
	for _, c := range []struct {
		heap profile.Heap
		want int64
	}{
		{profile.Heap{Rate: rate, Marked: 400_000}, 400_000},
		{profile.Heap{Rate: rate, Marked: 4 * rate}, 3 * rate},
		{profile.Heap{Rate: rate, Uncollected: true}, 3 * rate},
	} {
		h, err := NewHeap(Comparison{After: &profile.Resources{Heap: &c.heap}}, filter.Selection{})
		if err != nil || h.ErrorBytes != c.want {
			t.Errorf("%+v gives %+v, %v; want an error of %d", c.heap, h, err, c.want)
		}
	}
}
