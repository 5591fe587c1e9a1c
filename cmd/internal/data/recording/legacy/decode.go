package legacy

import (
	"cmp"
	"unsafe"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// headerSize is the part of the header that every version has.
const headerSize = int(unsafe.Offsetof(rawHeader{}.LookAsked))

// headerOf returns the header that data starts with. What its version lacks is zero.
func headerOf(data []byte) (header rawHeader) {
	fields := unsafe.Slice((*byte)(unsafe.Pointer(&header)), unsafe.Sizeof(header))
	if copy(fields, data); header.Version < 3 {
		clear(fields[headerSize:])
	}
	return header
}

// ReadProcess returns who wrote the recording that data starts with.
func ReadProcess(data []byte) recording.Process {
	d := newDecoder(recording.Aligned(data))
	return recording.ProcessOf(&d.header.Preamble, d.text)
}

// FaultsOffset is where a header of format 3 has its layout.Faults.
const FaultsOffset = int(unsafe.Offsetof(rawHeader{}.Faults))

// Decode reads a whole recording with a sound preamble. Damage past the header gives a partial
// recording that says so.
func Decode(data []byte) (*recording.Recording, error) { return decodeAtRate(data, 0) }

// decodeAtRate converts ticks at so many ns each, or for 0 as the recording's stamps say.
func decodeAtRate(data []byte, nsPerTick float64) (*recording.Recording, error) {
	d := newDecoder(recording.Aligned(data))
	header := &d.header
	d.nsPerTick = cmp.Or(nsPerTick, recording.TickLength(&header.Preamble, header.ClockSlip))
	if err := recording.CheckWhole(&header.Preamble, len(data), d.nsPerTick); err != nil {
		return nil, err
	}
	last := recording.LastStamp(&header.Preamble)
	lost := header.Losses
	r := &recording.Recording{
		Process:    recording.ProcessOf(&header.Preamble, d.text),
		CPU:        float64(max(last.CPU-header.Start.CPU, 0)),
		WatcherCPU: float64(max(last.WatcherCPU, 0)),
		Timed:      header.Mode >= layout.ModeAuto,
		Names:      d.text(header.Names),
		Losses: recording.Losses{
			Folded: lost.Folded, Calls: lost.Calls, Samples: lost.Samples, LabelSets: lost.LabelSets, Processors: lost.Processors, GrowthError: lost.GrowthError,
		},
		Faults: header.Faults,
		Heap:   header.Heap,
		Costs:  d.costs(),
	}
	layout.OwnRules(r.BuildInfo, "", func(piece string) { r.OwnRules += piece })
	for ref := range list(d, header.Symbols, func(s *rawSymbol) layout.Ref { return s.Next }) {
		r.Symbols = append(r.Symbols, d.symbol(ref))
	}
	var end uint64
	if header.Version < 3 {
		end = d.readFormat2(r, last.Tick)
	} else {
		r.WaitsHaveStacks = true
		d.readCounts(r)
		d.readSamples(r)
		end = d.readCalls(r, last.Tick)
		d.readTimelines(r, end)
		d.readBenchmarks(r)
		r.Resources = recording.Resources{Memory: d.readMemory(end), Census: d.readCensus(end)}
	}
	unstamped := d.between(last.Tick, end)
	r.UnstampedCPU = unstamped * float64(header.CPUs)
	r.Wall = d.between(header.Start.Tick+uint64(header.ClockSlip), last.Tick) + unstamped
	r.Damage = d.damage
	return r, nil
}

func (d *decoder) costs() recording.Costs {
	c := &d.header.Costs
	each := func(scaled uint64) float64 { return d.ns(scaled) / layout.CostScale }
	return recording.Costs{
		Unprobed: each(c.Unprobed), Counted: each(c.Counted), TimedInside: each(c.TimedInside), TimedAround: each(c.TimedAround),
		Signal: each(c.Signal),
		SetUp:  float64(max(c.SetUp, 0)), Handlers: d.ns(c.HandlerTicks), Signals: c.Signals,
	}
}
