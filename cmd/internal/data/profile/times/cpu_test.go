package times

import (
	"math"
	"testing"
	"unsafe"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/intern"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

func TestBalanceNotesWhatItScalesAway(t *testing.T) {
	for _, c := range []struct{ charged, excess, left float64 }{{1500, 0, 1400}, {1100, 0, 1000}, {700, 400, 600}, {60, 1040, 0}} {
		b := intern.NewTable(&profile.Profile{})
		b.Entries = []profile.Entry{{Values: profile.Values{CPU: 1000}, Wait: layout.NoWait}}
		(&attribution{Table: b, charged: c.charged, overhead: profile.Overhead{Timing: 100}}).balance()
		if left, _ := cpuOf(b.Entries); b.Excess.CPU != c.excess || left != c.left || math.Round(b.Excess.OverheadError) != 59 {
			t.Errorf("of %v charged, the entries keep %v, with %+v; want %v, with an excess of %v", c.charged, left, b.Excess, c.left, c.excess)
		}
	}
}

func TestOneHeavySampleInAHookTakesLittleOfAShortRun(t *testing.T) {
	for _, c := range []struct{ charged, samples, weight, least, most float64 }{{80e6, 1, 30e6, 0, 4e6}, {3e9, 30, 10e6, 285e6, 300e6}} {
		hooks := recording.Sample{Kind: layout.SampleSchedulerHook, Amount: c.samples * c.weight, Variance: c.samples * c.weight * c.weight}
		a := &attribution{Table: intern.NewTable(&profile.Profile{}), r: &recording.Recording{}, charged: c.charged}
		a.r.Samples = append(a.r.Samples, hooks)
		if a.addScheduler(); a.overhead.Switching < c.least || a.overhead.Switching > c.most {
			t.Errorf("%+v: the hooks cost %v", c, a.overhead.Switching)
		}
	}
}

func TestTheSchedulerGetsOnlyWhatItsSamplesCanHaveMissed(t *testing.T) {
	const weight, clocked = 4e6, 300e6
	for _, c := range []struct{ samples, short, given float64 }{{50, 40e6, 40e6}, {50, 100e6, 0}, {2, 3e6, 0}, {50, -10e6, 0}, {0, 1e6, 0}} {
		sampled := c.samples * weight
		b := intern.NewTable(&profile.Profile{})
		b.Entries = []profile.Entry{
			{Values: profile.Values{CPU: sampled}, Wait: layout.NoWait, Evidence: profile.Evidence{CPUVariance: profile.Narrow(sampled * weight)}},
			{Values: profile.Values{CPU: clocked}, Wait: layout.NoWait},
		}
		(&attribution{Table: b, charged: sampled + clocked + c.short, firstClocked: 1}).makeUpScheduler()
		if given := b.Entries[0].CPU - sampled; math.Round(given) != c.given || b.Entries[1].CPU != clocked {
			t.Errorf("%+v: the scheduler got %v more, and a timed call has %v", c, given, b.Entries[1].CPU)
		}
	}
}

// These decide the reader's peak memory. Run make report-time before raising one.
func TestSizesOfWhatThereAreMillionsOf(t *testing.T) {
	for name, size := range map[string][2]uintptr{
		"Stack": {unsafe.Sizeof(profile.Stack{}), 32}, "Entry": {unsafe.Sizeof(profile.Entry{}), 96}, "region": {unsafe.Sizeof(region{}), 56},
	} {
		if size[0] > size[1] {
			t.Errorf("a %s has %d bytes, want at most %d", name, size[0], size[1])
		}
	}
}
