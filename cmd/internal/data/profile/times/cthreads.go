package times

import (
	"cmp"
	"fmt"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/intern"

	"latecc/cmd/internal/data/csymbols"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// addCThreads returns the CPU of the threads that C started. The kernel's clocks give
// that sum. What no sample covers stays their row's own.
func addCThreads(t *intern.Table, r *recording.Recording) (cpu float64) {
	var samples []*recording.Sample
	var sampled, squares float64
	for i := range r.Samples {
		switch s := &r.Samples[i]; {
		case s.Kind == layout.SampleCThreads:
			cpu += s.Amount
		case s.Kind == layout.SampleCCode && s.Amount > 0:
			samples, sampled, squares = append(samples, s), sampled+s.Amount, squares+s.Variance
		}
	}
	if cpu = min(cpu, r.CPU-r.WatcherCPU); cpu <= 0 {
		return 0
	}
	owner, scale := t.Named(profile.CThreads), min(cpu/max(sampled, 1), 1)
	root, split := t.PushFunction(nil, owner), &profile.Stratum{Time: sampled * scale, Squares: squares * scale * scale, Owner: owner}
	add := func(stack *profile.Stack, time float64, evidence profile.Evidence) {
		t.Entries = append(t.Entries, profile.Entry{Stack: stack, Values: profile.Values{CPU: time, Wall: time}, Wait: layout.NoWait, Evidence: evidence})
	}
	add(root, max(cpu-sampled, 0), profile.Evidence{})
	if len(samples) == 0 {
		return cpu
	}
	symbols, err := csymbols.Read(r.Executable, r.BuildID)
	if err != nil {
		t.Warn(fmt.Sprintf("the functions that C threads ran have no names: %v", err))
	}
	for _, s := range samples {
		f := t.Named(cmp.Or(symbols.NameAt(int64(s.Size)), profile.ExternalCode))
		t.Samples += s.Count
		add(t.PushFunction(root, f), s.Amount*scale, profile.Evidence{Stratum: split, Frames: 1, CPUVariance: profile.Narrow(s.Variance * scale * scale)})
	}
	return cpu
}
