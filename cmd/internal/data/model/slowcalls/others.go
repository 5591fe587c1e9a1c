package slowcalls

import (
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/timeline"
	"latecc/runtime/layout"
)

// Others is the part of a slow call's critical path that lies in other goroutines.
// The one that woke it may only have been next in a queue.
type Others struct {
	Times map[layout.Wait]float64
	Lines map[layout.Wait]*timeline.Tally
}

// OthersOnPath is empty unless the call waited on others for a third of its time, and has a timeline.
func OthersOnPath(p *profile.Profile, call *profile.SlowCall) Others {
	if call.Waker == nil || call.Waker.Line == 0 || call.Waits[layout.WaitOther] < call.Wall/3 {
		return Others{}
	}
	t := timeline.Around(p, call)
	if t == nil {
		return Others{}
	}
	times, lines := map[layout.Wait]float64{}, map[layout.Wait]*timeline.Tally{}
	for _, pool := range t.PathTo(call.Goroutine).Pools(call.Goroutine) {
		for _, share := range pool.Shares {
			if share.Own {
				continue
			}
			if times[share.Wait] += share.Wall; lines[share.Wait] == nil {
				lines[share.Wait] = &timeline.Tally{}
			}
			lines[share.Wait].Add(share.Stack.InOwnCode(), share.Wall)
		}
	}
	return Others{times, lines}
}
