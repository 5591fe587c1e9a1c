package caveats

import (
	"testing"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// On a crowded machine goroutines seem to run for longer than the whole process had a core.
func TestOnlyCPUThatSamplesCouldHitIsDue(t *testing.T) {
	const second = 1e9
	for _, c := range []struct {
		name                       string
		sampled, watcher, cThreads float64
		warned                     bool
	}{
		{name: "all sampled", sampled: 4 * second},
		{name: "a quarter sampled", sampled: second, warned: true},
		{name: "the rest is the watcher's", sampled: second, watcher: 3 * second},
		{name: "the rest is C's", sampled: second, cThreads: 3 * second},
		{name: "a quarter of what they leave", sampled: second / 2, watcher: second, cThreads: second, warned: true},
	} {
		r := &recording.Recording{
			Timed: true, CPU: 4 * second, WatcherCPU: c.watcher, Outside: 10 * second, Costs: recording.Costs{Signals: 100},
			Samples: []recording.Sample{{Kind: layout.SampleCode, Amount: c.sampled}, {Kind: layout.SampleCThreads, Amount: c.cThreads}},
		}
		var p profile.Profile
		if checkSampled(&p, r); (len(p.Warnings) > 0) != c.warned {
			t.Errorf("%s: the warnings are %q", c.name, p.Warnings)
		}
	}
}
