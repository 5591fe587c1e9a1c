package legacy

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

func (d *decoder) readBenchmarks(r *recording.Recording) {
	r.LostBenchmarks = d.header.LostBenchmarks
	for ref, raw := range list(d, d.header.Benchmarks, func(b *rawBenchmark) layout.Ref { return b.Next }) {
		const size = uint64(unsafe.Sizeof(rawGrowth{}))
		growths := d.bytes(ref, unsafe.Sizeof(*raw), min(raw.GrowthCount, math.MaxUint32)*size)
		if len(growths) == 0 || raw.Operations == 0 {
			continue
		}
		part := timedPart{
			Benchmark: &recording.Benchmark{
				Name: d.text(raw.Name), Package: d.text(raw.Package), Procs: int(raw.Procs), Operations: raw.Operations,
				Wall: float64(max(raw.Nanoseconds, 0)), CPU: float64(max(raw.CPU, 0)), Heap: raw.Heap,
			},
			whole: r, data: d.data, growths: unsafe.Slice((*rawGrowth)(unsafe.Pointer(&growths[0])), raw.GrowthCount),
			first: d.sinceStart(raw.First), last: d.sinceStart(raw.Last), watcherCPU: float64(max(raw.WatcherCPU, 0)), ticks: d.nsPerTick,
		}
		part.TimedPart, r.Benchmarks = part.decode, append(r.Benchmarks, part.Benchmark)
	}
	slices.Reverse(r.Benchmarks)
}

type timedPart struct {
	*recording.Benchmark
	whole             *recording.Recording
	data              []byte
	growths           []rawGrowth
	first, last       float64 // since the process's start
	watcherCPU, ticks float64 // ticks is the length of one
}

// decode takes a window: from the process as it ended, to one that did the timed part once more.
func (b timedPart) decode() (*recording.Recording, error) {
	d := newDecoder(recording.Aligned(slices.Clone(b.data)))
	for _, growth := range b.growths {
		d.grow(growth)
	}
	r, err := decodeAtRate(d.data, b.ticks)
	if err != nil {
		return nil, err
	}
	before := *b.whole
	before.Wall, before.CPU, before.WatcherCPU = b.first, 0, 0
	r.Wall, r.CPU, r.WatcherCPU, r.UnstampedCPU = b.first+b.Wall, b.CPU, b.watcherCPU, 0
	for i := range r.Tallies {
		r.Tallies[i].Slowest = slices.DeleteFunc(r.Tallies[i].Slowest, func(call recording.SlowCall) bool { return call.Start+call.Wall > b.last })
	}
	for _, samples := range [][]recording.Sample{r.Samples, r.Wakes} {
		for i := range samples {
			samples[i].Longest = slices.DeleteFunc(samples[i].Longest, func(w recording.LongWait) bool { return w.Start+w.Wall > b.last })
		}
	}
	r.Timeline, r.Excerpts, r.Places = nil, nil, nil
	r.Benchmarks, r.TimedPart = []*recording.Benchmark{b.Benchmark}, true
	r.Subtract(&before)
	r.Path, r.Alive, r.Heap, r.Damage = b.whole.Path, b.whole.Alive, b.Heap, cmp.Or(r.Damage, d.damage)
	return r, nil
}

// grow adds a growth to the sum that it was taken from.
func (d *decoder) grow(g rawGrowth) {
	// A sum seems to shrink if another thread was moving a part of it as the timer started.
	if int64(g.Amount) < 0 && g.Kind != rawGrowthSigned {
		return
	}
	if g.Kind == rawGrowthCalls {
		d.growCalls(at[rawFunction](d, g.At), g.Amount)
		return
	}
	start := uint64(g.At) * layout.RefUnit
	if start+8 > uint64(len(d.data)) || start < uint64(unsafe.Offsetof(d.header.Costs)) {
		d.damaged("a benchmark's sum at byte %d lies outside the file", g.At)
		return
	}
	if sum := unsafe.Pointer(&d.data[start]); g.Kind == rawGrowthFloat {
		*(*float64)(sum) += math.Float64frombits(g.Amount)
	} else {
		*(*uint64)(sum) += g.Amount
	}
}

func (d *decoder) growCalls(f *rawFunction, calls uint64) {
	if p := at[rawProcessor](d, d.header.Processors); f != nil && p != nil && f.Cell < p.CellCount {
		if cell := at[layout.Cell](d, p.Cells+layout.Ref(f.Cell)); cell != nil {
			laps := calls >> rawLapBits
			f.Laps, cell.Issued = f.Laps+laps, cell.Issued+uint32(laps<<rawLapBits)
			cell.Countdown -= int32(calls % (1 << rawLapBits))
		}
	}
}
