// Package findings looks for what a table of CPU does not show: delays, tails, heavy collection and leaks.
package findings

import (
	"slices"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/timeline"
)

// Worst has the worst of each kind, or nil if that is not bad enough.
type Worst struct {
	Delay  *Delay
	Tail   *Tail
	GC     *GC
	NoCore *NoCore
	// A cache that is still filling grows too.
	Memory     *GrowingMemory
	Goroutines *GrowingGoroutines
}

// GC is the collector's CPU, and the allocations that caused it.
type GC struct{ CPU, AllocatedBytes float64 }

// NoCore is the time that running goroutines went without a core, and what their cgroups counted.
type NoCore struct {
	Wall  float64
	Quota recording.Quota
}

// noCore finds much such time, or a quota that bites now and then, since that makes a tail.
func noCore(p *profile.Profile) *NoCore {
	found := &NoCore{Wall: p.OffCPU}
	for _, f := range p.Flights {
		found.Quota.Periods, found.Quota.Throttled = found.Quota.Periods+f.Quota.Periods, found.Quota.Throttled+f.Quota.Throttled
	}
	// Time slices that are lost to other processes have the header's warning.
	const longHold = 100e6
	held := slices.ContainsFunc(p.Flights, func(f profile.Flight) bool {
		return f.Timeline != nil && slices.ContainsFunc(f.Timeline.Events, func(e recording.Event) bool {
			return timeline.IsOffCPU(&e) && e.Goroutine != 0 && e.End-e.Start > max(longHold, p.Wall/20)
		})
	})
	if p.OffCPU < leastFinding || found.Quota.Throttled*100 <= found.Quota.Periods && !held {
		return nil
	}
	return found
}

// Find looks for each kind.
func Find(p *profile.Profile) Worst {
	waits := sortWaits(p)
	return Worst{waits.largest(p), longTail(p, waits.idle), heavyGC(p), noCore(p), growingMemory(p), growingGoroutines(p)}
}

// leastFinding, in ns, is the time below which nothing is worth a look.
const leastFinding = 20e6

func isCollector(f *profile.Function) bool {
	return slices.Contains([]string{"runtime.gcBgMarkWorker", "runtime.gcAssistAlloc", "runtime.gcStart", "runtime.bgsweep"}, f.Name)
}

func heavyGC(p *profile.Profile) *GC {
	collecting := stacksUnder(p, isCollector)
	var cpu, bytes float64
	for i := range p.Entries {
		e := &p.Entries[i]
		if bytes += e.AllocatedBytes; collecting[e.Stack.ID] {
			cpu += e.CPU
		}
	}
	if cpu < max(p.ProgramCPU()/5, leastFinding) {
		return nil
	}
	return &GC{cpu, bytes}
}

// stacksUnder says, by ID, which stacks have a function that matches.
func stacksUnder(p *profile.Profile, matches func(*profile.Function) bool) []bool {
	functions, stacks := make([]bool, len(p.Functions)), make([]bool, len(p.Stacks))
	for id, f := range p.Functions {
		functions[id] = matches(f)
	}
	for id, s := range p.Stacks {
		stacks[id] = functions[s.Function.ID] || s.Caller != nil && stacks[s.Caller.ID]
	}
	return stacks
}
