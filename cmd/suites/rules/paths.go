package rules

import (
	"cmp"
	"slices"
	"strings"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/flight"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/timeline"
	"latecc/cmd/internal/view/words"
	"latecc/runtime/layout"
)

// A Path is a critical path, as the report has it.
type Path struct {
	words.CriticalPath
	// Legend says what it means that a function is not on it.
	Legend string
	// Call is nil for a run. Own is the path's time in its goroutine, by kind.
	Call *words.SlowCall
	Own  map[model.WaitKind]int64
}

func pathsOf(p *profile.Profile) (paths []Path) {
	add := func(c *flight.Critical) {
		path := Path{CriticalPath: words.NewCriticalPath(c), Own: map[model.WaitKind]int64{}}
		if path.Legend = path.Unlisted(); c.Call != nil {
			path.Call = new(words.NewSlowCall(p, c.Call))
		}
		for _, share := range c.Shares {
			if share.Own {
				path.Own[model.KindOf(share.Wait)] += model.Round(share.Wall)
			}
		}
		paths = append(paths, path)
	}
	run, err := flight.NewCritical(p, filter.Selection{})
	if err != nil {
		return nil
	}
	add(run)
	var calls []*profile.SlowCall
	for _, f := range p.Functions {
		if len(f.Slowest) > 0 && f.Own && !f.Slowest[0].OnlyWait && timeline.Covers(p, &f.Slowest[0]) {
			calls = append(calls, &f.Slowest[0])
		}
	}
	slices.SortFunc(calls, func(a, b *profile.SlowCall) int { return cmp.Compare(b.Wall, a.Wall) })
	const mostCalls = 3
	for _, call := range calls[:min(len(calls), mostCalls)] {
		add(flight.NewCriticalCall(p, filter.Selection{}, call))
	}
	return paths
}

// unseen, in ns, allows for the last moments of a killed process, and for what is too brief to be an event.
const unseen = 5e6

// Time without a core has a name only in stretches of half a millisecond or more. The table has the rest.
func runningFitsInCPU(v *Views, found *findings) {
	for _, path := range v.Paths {
		unnamed := max(sumOfKnown(v.Table.OffCPUNS)-path.Kinds[model.KindOf(layout.WaitOffCPU)], 0)
		if running := path.Kinds["running"]; running > v.Table.CPUNS+v.Table.CPUNS/10+unnamed+unseen {
			found.add("a path ran for %d ns, in a run with %d of CPU", running, v.Table.CPUNS)
		}
	}
}

func pathAddsUp(v *Views, found *findings) {
	for _, path := range v.Paths {
		var known, unknown int64
		for _, time := range path.Kinds {
			known += time
		}
		for gap, time := range path.Unknown {
			if unknown += time; gap == "" {
				found.add("%d ns are unknown for no reason", time)
			}
		}
		if differs(&known, &path.KnownNS, len(path.Kinds)+1) || unknown != path.UnknownNS || path.KnownNS+path.UnknownNS+path.UncoveredNS != path.WallNS {
			found.add("a path has %+v", path.CriticalPath.CriticalPath)
		}
	}
}

func unknownIsNotIdle(v *Views, found *findings) {
	for _, path := range v.Paths {
		if path.KnownNS < path.WallNS*98/100 && strings.Contains(path.Legend, "held nothing up") {
			found.add("%d ns of %d are known", path.KnownNS, path.WallNS)
		}
	}
}

// A call's parts are the runtime's sums, and its path is made of the log's events.
func explanationsAgree(v *Views, found *findings) {
	for _, path := range v.Paths {
		call := path.Call
		if call == nil {
			continue
		}
		var blocked int64
		for kind, time := range path.Own {
			if !slices.Contains([]model.WaitKind{"running", "runnable", "off-cpu", "syscall", "gc"}, kind) {
				blocked += time
			}
		}
		slack, says := call.WallNS/10+unseen, func(sentence *string, phrase string) bool {
			return sentence != nil && strings.Contains(*sentence, phrase)
		}
		switch {
		case blocked > call.BlockedNS+slack, path.Own["syscall"] > call.SyscallNS+slack, path.Own["runnable"]+path.Own["off-cpu"] > call.RunnableNS+slack:
			found.add("%s has the parts %v, and on its path %v", call.Function, call.Explain(), path.Own)
		case says(call.Cause, "ran for") && !says(call.Cause, "it also") && path.Own["off-cpu"] > call.RunningNS+slack:
			found.add("%s %s, and went %d ns without a core", call.Function, *call.Cause, path.Own["off-cpu"])
		case says(call.Behind, " asleep in") && path.Kinds["sleep"] == 0 && !says(call.Behind, "meanwhile"),
			says(call.Behind, " for the network") && path.Kinds["network"] == 0 && !says(call.Behind, "meanwhile"):
			found.add("behind %s, %s, and its path has %v", call.Function, *call.Behind, path.Kinds)
		}
	}
}
