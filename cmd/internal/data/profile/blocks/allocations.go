package blocks

import (
	"slices"
	"strings"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/intern"
	"latecc/runtime/layout"
)

// The runtime's functions that allocate one object at each call, and the starts of the names of those that never do.
var (
	allocatesOne  = []string{"runtime.newobject", "runtime.mallocgcSmall", "runtime.mallocgcTiny"}
	allocatesNone = []string{
		"runtime.gcWriteBarrier", "runtime.wb", "runtime.mem", "runtime.duff", "runtime.morestack", "runtime.cmpstring", "runtime.mapaccess",
		"runtime.typedmemmove", "runtime.typedslicecopy", "runtime.decoderune", "runtime.countrunes", "runtime.ifaceeq", "runtime.efaceeq",
	}
)

type line struct {
	function *profile.Function
	number   int
}

// countObjects puts the counters' objects in place of the samples', in each function that allocates in no other way.
// The samples still tell their size and their callers.
func countObjects(t *intern.Table) {
	counted, open := objectsByLine(t.Work)
	sampled, first := map[line]float64{}, map[*profile.Function]*profile.Stack{}
	for i := range t.Entries {
		if e := &t.Entries[i]; e.AllocatedObjects > 0 {
			at := line{e.Stack.Function, e.Stack.Line}
			// The runtime also allocates for itself, on whichever goroutine it is.
			sampled[at], first[at.function], open[at.function] = sampled[at]+e.AllocatedObjects, e.Stack, open[at.function] || counted[at] == 0
		}
	}
	for f := range first {
		f.ObjectsExact = !open[f] && f.Work.InlinedCalls.Exact()
	}
	for i := range t.Entries {
		if e := &t.Entries[i]; e.AllocatedObjects > 0 && e.Stack.Function.ObjectsExact {
			at := line{e.Stack.Function, e.Stack.Line}
			e.AllocatedObjects, e.AllocatedBytes = e.AllocatedObjects*counted[at]/sampled[at], e.AllocatedBytes*counted[at]/sampled[at]
		}
	}
	unsampled := make([]float64, len(t.Functions))
	for at, objects := range counted {
		if at.function.ObjectsExact && sampled[at] == 0 {
			unsampled[at.function.ID] += objects
		}
	}
	for id, objects := range unsampled {
		if f := t.Functions[id]; objects > 0 {
			t.Entries = append(t.Entries, profile.Entry{Stack: t.PushFunction(first[f].Caller, f), Values: profile.Values{AllocatedObjects: objects}, Wait: layout.NoWait})
		}
	}
}

// objectsByLine also returns the functions that may have allocated more.
func objectsByLine(work *profile.Work) (counted map[line]float64, open map[*profile.Function]bool) {
	counted, open = map[line]float64{}, map[*profile.Function]bool{}
	for _, site := range work.Sites {
		for _, call := range site.Calls {
			among := func(prefixes []string) bool {
				return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(call.Callee.Name, prefix) })
			}
			switch {
			case call.Callee == nil || call.Count == profile.Count{} || !among([]string{"runtime.", "internal/runtime/", "internal/bytealg.MakeNoZero"}) || among(allocatesNone):
			case among(allocatesOne) && call.Count.Exact():
				counted[line{site.Function, site.Line}] += float64(call.Count.N)
			default:
				open[site.Function] = true
			}
		}
	}
	return counted, open
}
