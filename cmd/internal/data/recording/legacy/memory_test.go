package legacy

import (
	"math/rand/v2"
	"testing"
)

// A record is read at every step of random cycles, under a header that may be some cycles older.
func TestInUseIsOfAFinishedCollection(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		var record rawInUse
		change := func(collection uint32, by int32) {
			slot := &record.Changes[collection%2]
			if slot.Collection != collection {
				*slot = rawInUseChange{Collection: collection}
			}
			slot.Objects, record.Objects = slot.Objects+by, record.Objects+int64(by)
		}
		truth := []uint64{0} // by collection
		for cycle := uint32(1); cycle < 20; cycle++ {
			garbage := random.Int64N(record.Objects+1) * random.Int64N(2)
			truth = append(truth, uint64(record.Objects-garbage))
			for steps := random.IntN(2) * random.IntN(30); garbage > 0 || steps > 0; steps-- {
				if garbage > 0 && random.IntN(2) == 0 {
					change(cycle, -1)
					garbage--
				} else {
					change(cycle+1, +1)
				}
				swept := cycle
				if garbage > 0 {
					swept--
				}
				if got := inUseAt(&record, swept); swept > 0 && got != truth[swept] {
					t.Fatalf("in cycle %d, %+v has %d objects at collection %d, want %d", cycle, record, got, swept, truth[swept])
				}
				stale := 1 + random.Uint32N(max(swept, 1))
				got, found := inUseAt(&record, stale), swept == 0
				for _, objects := range truth[stale : swept+1] {
					found = found || objects == got
				}
				if !found {
					t.Fatalf("in cycle %d, %+v has %d objects for a header of collection %d, which is none of %v", cycle, record, got, stale, truth)
				}
			}
		}
	}
}
