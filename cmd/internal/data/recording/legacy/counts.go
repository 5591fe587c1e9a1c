package legacy

import (
	"cmp"
	"maps"
	"slices"
	"unsafe"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

func (d *decoder) programSymbol(ref layout.Ref) *recording.Symbol {
	if symbol := d.symbol(ref); symbol.IsProgram() {
		return symbol
	}
	return nil
}

func (d *decoder) functionSymbol(ref layout.Ref) *recording.Symbol {
	if f := at[rawFunction](d, ref); f != nil {
		return d.programSymbol(f.Symbol)
	}
	return nil
}

// A tallier sums what each P, and each wrapper, has of a symbol.
type tallier struct {
	*decoder
	tallies   []recording.Tally
	index     map[*recording.Symbol]int
	latencies []map[int]uint64
}

// of returns a symbol's tally, valid until the next call.
func (t *tallier) of(symbol *recording.Symbol) *recording.Tally {
	if _, ok := t.index[symbol]; !ok {
		t.index[symbol] = len(t.tallies)
		t.tallies, t.latencies = append(t.tallies, recording.Tally{Symbol: symbol}), append(t.latencies, nil)
	}
	return &t.tallies[t.index[symbol]]
}

func (t *tallier) addTimes(symbol *recording.Symbol, longest uint64, slowest layout.Ref, octaves *[layout.Octaves]layout.Ref) {
	tally := t.of(symbol)
	tally.Max = max(tally.Max, t.ns(longest))
	tally.Slowest = append(tally.Slowest, t.slowest(slowest)...)
	latency := &t.latencies[t.index[symbol]]
	for octave, ref := range octaves {
		buckets := at[rawOctave](t.decoder, ref)
		for bucket := 0; buckets != nil && bucket < len(buckets); bucket++ {
			if *latency == nil {
				*latency = map[int]uint64{}
			}
			if calls := buckets[bucket]; calls != 0 {
				(*latency)[octave*layout.OctaveBuckets+bucket] += calls
			}
		}
	}
}

func (t *tallier) finish() []recording.Tally {
	for i, calls := range t.latencies {
		t.tallies[i].Latency = slices.Grow(t.tallies[i].Latency, len(calls))
		for _, bucket := range slices.Sorted(maps.Keys(calls)) {
			t.tallies[i].Latency = append(t.tallies[i].Latency, recording.Bucket{
				Index: bucket, Low: t.ns(layout.BucketStart(bucket)), High: t.ns(layout.BucketStart(bucket + 1)), Calls: float64(calls[bucket]),
			})
		}
	}
	return t.tallies
}

func (d *decoder) cells(p *rawProcessor) []layout.Cell {
	bytes := d.bytes(p.Cells, 0, uint64(p.CellCount)*uint64(unsafe.Sizeof(layout.Cell{})))
	return unsafe.Slice((*layout.Cell)(unsafe.Pointer(unsafe.SliceData(bytes))), uintptr(len(bytes))/unsafe.Sizeof(layout.Cell{}))
}

func (d *decoder) processors() func(func(layout.Ref, *rawProcessor) bool) {
	return list(d, d.header.Processors, func(p *rawProcessor) layout.Ref { return p.Next })
}

func (d *decoder) readCounts(r *recording.Recording) {
	t := tallier{decoder: d, index: map[*recording.Symbol]int{}}
	var sums []rawCellSum
	for _, p := range d.processors() {
		r.OutsideProbes += d.ns(p.ProbeTicks)
		cells := d.cells(p)
		sums = append(sums, make([]rawCellSum, max(len(cells)-len(sums), 0))...)
		for i, cell := range cells {
			sums[i].Add(cell)
		}
	}
	blocks := d.newBlockReader(r)
	for _, f := range list(d, d.header.Functions, func(f *rawFunction) layout.Ref { return f.Next }) {
		var sum rawCellSum
		if int(f.Cell) < len(sums) {
			sum, sums[f.Cell] = sums[f.Cell], rawCellSum{}
			counters := sums[f.Cell+1:]
			clear(counters[:min(blocks.read(f, sum.Count(f.Laps)), len(counters))])
		}
		if symbol := d.programSymbol(f.Symbol); symbol != nil {
			tally := t.of(symbol)
			tally.Count += sum.Count(f.Laps)
			tally.File, tally.Asked = cmp.Or(tally.File, d.text(f.File)), tally.Asked || f.Flags&rawFunctionAsked != 0
		}
	}
	// Otherwise a count without a name is of a first call that the reading or a kill came into.
	for i := 0; i < len(sums) && d.ranOutOfRoom(); i++ {
		r.NamelessCalls += uint64(sums[i].Calls)
	}
	for _, p := range d.processors() {
		for _, timing := range list(d, p.Timings, func(t *rawTiming) layout.Ref { return t.Next }) {
			if symbol := d.functionSymbol(timing.Function); symbol != nil {
				t.addTimes(symbol, timing.MaxTicks, timing.Slowest, &timing.Octaves)
			}
		}
	}
	r.Tallies = t.finish()
}

func (d *decoder) ranOutOfRoom() bool {
	return d.header.Losses.GrowthError != 0 || d.header.Used >= d.header.Limit/2
}
