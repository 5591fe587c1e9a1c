package segments

import (
	"cmp"
	"slices"
	"time"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

func (d *reader) readBenchmarks(whole *recording.Recording) {
	for _, raw := range list(d.file, d.header.Benchmarks, func(b *layout.Benchmark) layout.Ref { return b.Next }) {
		if raw.Operations == 0 {
			continue
		}
		b := &recording.Benchmark{
			Name: d.text(raw.Name), Package: d.text(raw.Package), Procs: int(raw.Procs), Operations: raw.Operations,
			Wall: float64(max(raw.Nanoseconds, 0)), CPU: float64(max(raw.CPU, 0)), Heap: raw.Heap,
		}
		b.TimedPart = func() (*recording.Recording, error) { return d.timedPart(whole, b, raw), nil }
		whole.Benchmarks = append(whole.Benchmarks, b)
	}
	slices.Reverse(whole.Benchmarks)
	// Package testing forgets the package in the repeats of -count and -cpu.
	for i := 1; i < len(whole.Benchmarks); i++ {
		whole.Benchmarks[i].Package = cmp.Or(whole.Benchmarks[i].Package, whole.Benchmarks[i-1].Package)
	}
	whole.Damage = d.damage
}

func (d *reader) timedPart(whole *recording.Recording, b *recording.Benchmark, raw *layout.Benchmark) *recording.Recording {
	all, counts := newSum(new(fold.LabelKeys)), newCounts()
	defer all.free()
	defer d.freeTables()
	for _, s := range d.parts[raw.Part] {
		t := d.decode(s)
		counts.add(t)
		all.add(t)
	}
	if all.finish(); len(d.parts[raw.Part]) == 0 && raw.Part != 0 {
		d.damaged("the sums of the timed part number %d are missing", raw.Part)
	}
	r := d.newRecording()
	r.Process, r.Benchmarks, r.TimedPart, r.Heap = whole.Process, []*recording.Benchmark{b}, true, b.Heap
	d.stacks = 0
	d.viewOf(all.Table).addTo(r, counts)
	ran := map[*recording.Symbol]bool{}
	for i := range r.Calls {
		ran[r.Calls[i].Symbol] = true
	}
	r.Tallies = slices.DeleteFunc(r.Tallies, func(t recording.Tally) bool { return t.Count == 0 && len(t.Latency) == 0 && !ran[t.Symbol] })
	explainSlowCalls(r, map[uint64][]part{})
	first := d.sinceStart(raw.First)
	r.Started, r.Wall, r.CPU, r.WatcherCPU = r.Started.Add(time.Duration(first)), b.Wall, b.CPU, float64(max(raw.WatcherCPU, 0))
	r.CountFrom(first)
	r.Damage = d.damage
	return r
}
