package profile

import (
	"slices"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A SpanSample is one CPU sample, with all of its labels. The entries have its time too.
type SpanSample struct {
	Stack  *Stack
	Labels *recording.LabelSet
	CPU    float64
}

// WithSpans returns the profile with the time of its InSpans in entries of their own. Every sum stays as it was.
func (p *Profile) WithSpans() *Profile {
	byStack := map[*Stack][]int{}
	out := *p
	out.Entries = slices.Clone(p.Entries)
	for i, e := range out.Entries {
		if e.CPU > 0 && e.Wait == layout.NoWait {
			byStack[e.Stack] = append(byStack[e.Stack], i)
		}
	}
	// The clock may give a stack less than its samples stand for, and then they share that.
	sampled, clocked := map[*Stack]float64{}, map[*Stack]float64{}
	for _, s := range p.InSpans {
		if sampled[s.Stack] == 0 {
			for _, i := range byStack[s.Stack] {
				clocked[s.Stack] += out.Entries[i].CPU
			}
		}
		sampled[s.Stack] += s.CPU
	}
	for _, s := range p.InSpans {
		owed := s.CPU * min(clocked[s.Stack]/sampled[s.Stack], 1)
		part := Entry{Stack: s.Stack, Labels: s.Labels, Wait: layout.NoWait}
		for _, i := range byStack[s.Stack] {
			// One that has a span's ID has not lost it in the sums.
			e := &out.Entries[i]
			if _, linked := e.Labels.Value(recording.SpanKey); linked || !s.Labels.Includes(e.Labels) || e.CPU <= 0 {
				continue
			}
			cpu := min(owed-part.CPU, e.CPU)
			wall := e.Wall * cpu / e.CPU
			e.CPU, e.Wall, part.CPU, part.Wall = e.CPU-cpu, e.Wall-wall, part.CPU+cpu, part.Wall+wall
		}
		if part.CPU > 0 {
			out.Entries = append(out.Entries, part)
		}
	}
	return &out
}
