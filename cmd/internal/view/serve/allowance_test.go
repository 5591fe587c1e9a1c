package serve

import (
	"math/rand/v2"
	"testing"
	"time"

	"latecc/cmd/internal/data/live"
)

func TestAllowanceBoundsTheRaisedTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		const day = 24 * time.Hour
		length, pause := time.Duration(1+random.IntN(300))*time.Second, time.Duration(100+random.IntN(5000))*time.Millisecond
		a, start := allowance{perHour: 6 * time.Minute}, time.Unix(1e9, 0)
		var raised time.Duration
		var until time.Time
		for now := start; now.Sub(start) < day; now = now.Add(pause) {
			if a.begin(now) == 0 {
				raised += length + live.Lease - max(until.Sub(now), 0)
				now = now.Add(length)
				until = now.Add(live.Lease)
				a.end(now)
			}
		}
		if share := float64(raised) / float64(day); share < 0.1 || share > 0.11 {
			t.Errorf("windows of %v, %v apart, raise the process for %.3f of a day", length, pause, share)
		}
	}
}
