// Package memory adds allocations, the memory in use and the goroutines to a profile.
package memory

import (
	"cmp"
	"errors"
	"slices"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/intern"
	"latecc/cmd/internal/data/recording"
)

var errOlderRecording = errors.New("an older latecc made this recording, without memory in use or goroutines; build and run the program again")

// Begin makes a profile ready for Add.
func Begin(t *intern.Table, recordings []*recording.Recording) {
	t.Resources = profile.Resources{Heap: &profile.Heap{Process: &recording.ProcessMemory{}}, Census: &profile.Census{}}
	for _, r := range recordings {
		if b := r.Baseline; b != nil {
			t.Baseline, t.BaselineAge = cmp.Or(t.Baseline, &profile.Resources{Census: &profile.Census{}}), max(t.BaselineAge, b.Age)
			if b.Memory != nil {
				t.Baseline.Heap = &profile.Heap{}
			}
		}
	}
	if slices.ContainsFunc(recordings, func(r *recording.Recording) bool { return r.Earlier != nil }) {
		t.Earlier = &profile.Resources{Heap: &profile.Heap{}, Census: &profile.Census{}}
	}
}

// Add adds a recording's. If any of the profile's processes is alive, one that has ended holds nothing.
func Add(t *intern.Table, r *recording.Recording, anyAlive bool) {
	addAllocations(t, r)
	if r.TimedPart {
		err := errors.New("memory in use and goroutines are of one moment, and not of a benchmark's timed part; leave out -timer and -bench")
		t.Resources = profile.Resources{NoHeap: err, NoCensus: err}
		return
	} else if t.Part != nil {
		t.Resources = profile.Resources{NoHeap: ErrPart, NoCensus: ErrPart}
		return
	}
	ended := anyAlive && !r.Alive
	addMemory(t, &t.Resources, r.Memory, ended)
	if !ended {
		addCensus(t, &t.Resources, r.Resources)
	}
	if t.Baseline != nil && !ended {
		// A process that has none counts as unchanged.
		then := cmp.Or(r.Baseline, &recording.Baseline{Resources: r.Resources})
		addMemory(t, t.Baseline, cmp.Or(then.Memory, r.Memory), false)
		addCensus(t, t.Baseline, recording.Resources{Memory: r.Memory, Census: then.Census})
	}
	if r.Earlier != nil {
		t.WithEarlierReading(func() {
			addMemory(t, t.Earlier, r.Earlier.Memory, false)
			addCensus(t, t.Earlier, *r.Earlier)
		})
	}
}

// ErrPart says why a range has no resources.
var ErrPart = errors.New("memory in use and goroutines are of one moment, and not of a range of the past; report -history has their totals, and report -for what grows")
