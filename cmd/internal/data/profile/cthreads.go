package profile

import (
	"cmp"
	"fmt"

	"latecc/cmd/internal/data/csymbols"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// CThreads holds the CPU of the threads that C started, outside their callbacks. Its
// callees are where samples found them, whatever lay between.
const CThreads = "[C threads]"

// externalCode is Go's name for code that it has no name for.
const externalCode = "runtime._ExternalCode"

// addCThreads returns the CPU of the threads that C started. The kernel's clocks give
// that sum. What no sample covers stays their row's own.
func (b *builder) addCThreads(r *recording.Recording) (cpu float64) {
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
	owner, scale := b.named(CThreads), min(cpu/max(sampled, 1), 1)
	root, split := b.pushFunction(nil, owner), &stratum{time: sampled * scale, squares: squares * scale * scale, owner: owner}
	add := func(stack *Stack, time float64, evidence evidence) {
		b.Entries = append(b.Entries, Entry{Stack: stack, Values: Values{CPU: time, Wall: time}, Wait: layout.NoWait, evidence: evidence})
	}
	add(root, max(cpu-sampled, 0), evidence{})
	if len(samples) == 0 {
		return cpu
	}
	symbols, err := csymbols.Read(r.Executable, r.BuildID)
	if err != nil {
		b.warn(fmt.Sprintf("the functions that C threads ran have no names: %v", err))
	}
	for _, s := range samples {
		f := b.named(cmp.Or(symbols.NameAt(int64(s.Size)), externalCode))
		b.Samples += s.Count
		add(b.pushFunction(root, f), s.Amount*scale, evidence{stratum: split, frames: 1, cpuVariance: narrow(s.Variance * scale * scale)})
	}
	return cpu
}
