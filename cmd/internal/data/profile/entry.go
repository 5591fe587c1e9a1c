package profile

import (
	"slices"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// An Entry is what happened with its stack's innermost frame on top. There can be millions.
type Entry struct {
	Stack  *Stack
	Labels *recording.LabelSet
	Values

	// Wait is what the entry's Wall was spent on, or layout.NoWait for running.
	Wait layout.Wait
	// Weight is the calls, waits or objects that a typical one of its draws or heap samples stands for, or 0 if they are exact.
	Weight Rough
	// Waits is the number of waits in Wall.
	Waits float32

	Evidence Evidence
}

// SetWaits sets their number, and the Weight that gives it a variance.
func (e *Entry) SetWaits(waits, variance float64) {
	if e.Waits, e.Weight = Narrow(waits), 0; waits > 0 && variance > 0 {
		e.Weight = Roughly(1 + variance/waits)
	}
}

// WaitsVariance is that of their number.
func (e *Entry) WaitsVariance() float64 { return float64(e.Waits) * max(e.Weight.value()-1, 0) }

// Values add up over any set of entries.
type Values struct {
	CPU float64
	// Wall is time as it passed, running or waiting, summed over goroutines. It
	// includes what measuring took. OffCPU is the part in which the goroutine seemed
	// to run, but the kernel ran another thread.
	Wall, OffCPU float64
	// Calls into the innermost frame's function, whatever its line; estimated unless CallersExact.
	Calls float64
	// Heap allocations, scaled up from the runtime's samples.
	AllocatedBytes, AllocatedObjects float64
}

// Add adds other to v.
func (v *Values) Add(other Values) {
	v.CPU += other.CPU
	v.Wall += other.Wall
	v.OffCPU += other.OffCPU
	v.Calls += other.Calls
	v.AllocatedBytes += other.AllocatedBytes
	v.AllocatedObjects += other.AllocatedObjects
}

// Filter returns the profile with only the entries whose stacks and labels are kept. Nil keeps all.
func (p *Profile) Filter(stacks func(*Stack) bool, labels func(*recording.LabelSet) bool) *Profile {
	keep := func(e *Entry) bool { return (stacks == nil || stacks(e.Stack)) && (labels == nil || labels(e.Labels)) }
	part := *p
	part.Filtered, part.Entries, part.Resources = true, nil, p.filter(keep)
	part.cut = append(slices.Clone(p.cut), make([]bool, len(p.Functions)-len(p.cut))...)
	for i := range p.Entries {
		if e := &p.Entries[i]; keep(e) {
			part.Entries = append(part.Entries, *e)
		} else if e.Calls > 0 && stacks != nil && !stacks(e.Stack) {
			part.cut[e.Stack.Function.ID] = true
		}
	}
	part.Wakes = slices.DeleteFunc(slices.Clone(p.Wakes), func(w Wake) bool { return !keep(&w.Entry) })
	if part.filters = append(slices.Clip(p.filters), keep); labels != nil {
		part.keepsLabels = func(set *recording.LabelSet) bool { return labels(set) && p.KeepsLabels(set) }
	}
	return &part
}

// Keeps reports whether the profile's filters would keep time at a stack, which may be nil.
func (p *Profile) Keeps(stack *Stack, labels *recording.LabelSet) bool {
	return !slices.ContainsFunc(p.filters, func(keep func(*Entry) bool) bool { return stack == nil || !keep(&Entry{Stack: stack, Labels: labels}) })
}

// KeepsLabels reports whether the filters that go by labels would keep some.
func (p *Profile) KeepsLabels(set *recording.LabelSet) bool {
	return p.keepsLabels == nil || p.keepsLabels(set)
}

// WaitsByClass returns the part of Wall that was not running.
func (e *Entry) WaitsByClass() (waits recording.Waits) {
	if waits[layout.WaitRunnable] = e.OffCPU; e.Wait != layout.NoWait {
		waits[layout.ClassOf(e.Wait)] += e.Wall - e.OffCPU
	}
	return waits
}

// CallsKnown reports whether a function's calls are, in the part of the profile that a filter has kept.
func (p *Profile) CallsKnown(s *Summary) bool {
	return s.Probed && (!p.Filtered || !s.Unshared || s.Self.Calls >= float64(s.Calls))
}
