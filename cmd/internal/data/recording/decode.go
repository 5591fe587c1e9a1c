package recording

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unsafe"

	"latecc/runtime/layout"
)

// headerSize is the part of the header that every version has.
const headerSize = int(unsafe.Offsetof(layout.Header{}.LookAsked))

// headerOf returns the header that data starts with. What its version lacks is zero.
func headerOf(data []byte) (header layout.Header) {
	fields := unsafe.Slice((*byte)(unsafe.Pointer(&header)), unsafe.Sizeof(header))
	if copy(fields, data); header.Version < 3 {
		clear(fields[headerSize:])
	}
	return header
}

// checkHeader says why a file that starts with data cannot be read.
func checkHeader(data []byte) error {
	magic := binary.LittleEndian.AppendUint64(nil, layout.Magic)
	start := data[:min(len(data), len(magic))]
	switch {
	case len(data) == 0:
		return errors.New("the file is empty; the disk may have been full, so run the program again")
	case len(data) >= headerSize && !slices.ContainsFunc(start, func(b byte) bool { return b != 0 }):
		return errors.New("not a latecc recording, or one whose process stopped before it began to record")
	case strings.HasPrefix(string(start), "\x1f\x8b"):
		return errors.New("not a latecc recording but a gzip file; unpack it, or open a pprof profile with go tool pprof")
	case strings.HasPrefix(string(start), "\x7fELF"):
		return errors.New("not a latecc recording but a program; run it, then name the folder that it records to")
	case !slices.Equal(start, magic[:len(start)]):
		return errors.New("not a latecc recording; those are the .latecc files that an instrumented program writes")
	case len(data) < headerSize:
		return fmt.Errorf("the recording is cut off within its header, at %d bytes; copy it again", len(data))
	}
	if version := binary.LittleEndian.Uint32(data[len(magic):]); version < layout.OldestVersion || version > layout.Version {
		return fmt.Errorf("the recording has format version %d, and this latecc reads versions %d to %d; use the latecc that built the program, or a newer one", version, layout.OldestVersion, layout.Version)
	}
	return nil
}

// Decode reads a whole recording. Damage past the header gives a partial
// recording that says so.
func Decode(data []byte) (*Recording, error) { return decodeAtRate(data, 0) }

// decodeAtRate converts ticks at so many ns each, or for 0 as the recording's stamps say.
func decodeAtRate(data []byte, nsPerTick float64) (*Recording, error) {
	if err := checkHeader(data); err != nil {
		return nil, err
	}
	d := newDecoder(aligned(data))
	header := &d.header
	if header.Used > uint64(len(data)) {
		return nil, fmt.Errorf("the recording is cut off: it has %d of %d bytes; copy it again, once its process has ended", len(data), header.Used)
	}
	if d.nsPerTick = cmp.Or(nsPerTick, tickLength(header)); d.nsPerTick == 0 || header.Mode < layout.ModeCount || header.Mode > layout.ModeFull {
		return nil, errors.New("the recording's header is damaged; copy it again")
	}

	last := lastStamp(header)
	r := &Recording{
		Process:    d.process(),
		CPU:        float64(max(last.CPU-header.Start.CPU, 0)),
		WatcherCPU: float64(max(last.WatcherCPU, 0)),
		Timed:      header.Mode >= layout.ModeAuto,
		Names:      d.text(header.Names),
		Losses:     header.Losses,
		Faults:     header.Faults,
		Heap:       header.Heap,
		Costs:      d.costs(),
	}
	for ref := range list(d, header.Symbols, func(s *layout.Symbol) layout.Ref { return s.Next }) {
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
		r.Holdings = Holdings{d.readMemory(end), d.readCensus(end)}
	}
	r.Unstamped = d.between(last.Tick, end)
	r.Wall = d.between(header.Start.Tick+uint64(header.ClockSlip), last.Tick) + r.Unstamped
	r.Damage = d.damage
	return r, nil
}

// tickLength returns the ns in one tick, or 0 if the stamps make no sense.
func tickLength(header *layout.Header) float64 {
	last := lastStamp(header)
	ticks, elapsed := int64(last.Tick-header.Start.Tick)-header.ClockSlip, last.Monotonic-header.Start.Monotonic
	if ticks <= 0 || elapsed <= 0 {
		return 0
	}
	return float64(elapsed) / float64(ticks)
}

func aligned(data []byte) []byte {
	if uintptr(unsafe.Pointer(&data[0]))%layout.RefUnit == 0 {
		return data
	}
	words := make([]uint64, len(data)/8+1)
	moved := unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), len(data))
	copy(moved, data)
	return moved
}

func lastStamp(header *layout.Header) layout.Stamp {
	if beat := header.Beats[header.BeatCount%2]; header.Ending == layout.EndingNone || beat.Monotonic > header.End.Monotonic {
		return beat
	}
	return header.End
}

func (d *decoder) process() Process {
	h := &d.header
	p := Process{
		Executable: d.text(h.Executable), Directory: d.text(h.Directory), BuildID: d.text(h.BuildID),
		Arguments: strings.Split(strings.TrimSuffix(d.text(h.Arguments), "\x00"), "\x00"),
		GoVersion: d.text(h.GoVersion), Arch: d.text(h.Arch), BuildInfo: d.text(h.BuildInfo),
		Started: time.Unix(0, h.StartUnix), CPUs: int(h.CPUs), Mode: h.Mode, Ending: h.Ending,
		MonotonicClock: h.Clock == layout.ClockMonotonic, Limit: h.Limit,
	}
	for i, id := range h.Lineage {
		if i == 0 || id.PID != 0 {
			p.Lineage = append(p.Lineage, id)
		}
	}
	return p
}

func (d *decoder) costs() Costs {
	c := &d.header.Costs
	each := func(scaled uint64) float64 { return d.ns(scaled) / layout.CostScale }
	return Costs{
		Unprobed: each(c.Unprobed), Counted: each(c.Counted), TimedInside: each(c.TimedInside), TimedAround: each(c.TimedAround),
		Signal: each(c.Signal),
		SetUp:  float64(max(c.SetUp, 0)), Handlers: d.ns(c.HandlerTicks), Signals: c.Signals,
	}
}
