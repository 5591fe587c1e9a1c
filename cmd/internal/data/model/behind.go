package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/timeline"
	"latecc/runtime/layout"
)

var spentOn = map[layout.Wait]string{
	layout.NoWait: "running", layout.WaitSleep: "asleep", layout.WaitNetwork: "waiting for the network",
	layout.WaitSyscall: "in a system call or C", layout.WaitGC: "on garbage collection",
}

// othersPart is the part of a slow call's critical path that lies in other goroutines.
// The one that woke it may only have been next in a queue.
type othersPart struct {
	times map[layout.Wait]float64
	lines map[layout.Wait]*timeline.Tally
}

// othersOnPath is empty unless the call waited on others for a third of its time, and has a timeline.
func othersOnPath(p *profile.Profile, call *profile.SlowCall) othersPart {
	if call.Waker == nil || call.Waker.Line == 0 || call.Waits[layout.WaitOther] < call.Wall/3 {
		return othersPart{}
	}
	t := timeline.Around(p, call)
	if t == nil {
		return othersPart{}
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
	return othersPart{times, lines}
}

// behind says what the goroutines that a slow call waited on were doing, or nothing.
func behind(others othersPart, samples *timeline.SampleIndex, call *profile.SlowCall) string {
	times, lines := others.times, others.lines
	longestFirst := func(a, b layout.Wait) int { return cmp.Or(cmp.Compare(times[b], times[a]), cmp.Compare(a, b)) }
	var parts []string
	for _, wait := range slices.SortedFunc(maps.Keys(times), longestFirst) {
		switch length := duration(Round(times[wait])); {
		case times[wait] < call.Wall/10:
		case wait == layout.WaitRunnable:
			parts = append(parts, length+" waiting "+forP(samples, call))
		default:
			parts = append(parts, length+" "+cmp.Or(spentOn[wait], "waiting")+mostly(" in %s")(lines[wait].Largest()))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "those that it waited on spent " + strings.Join(parts, ", and ")
}
