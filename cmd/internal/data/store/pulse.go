package store

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"time"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A Pulse is a process's CPU and counts at one of its stamps. Taking it costs the process nothing.
type Pulse struct {
	layout.Stamp
	// Mode is the one that it started in.
	Mode, ActiveMode layout.Mode
	// CountingCost is what the process has found a counted call to cost, in ns.
	CountingCost float64

	cells map[layout.Ref][]layout.Cell
}

// ErrSilent is the answer from a process that does not stamp its recording.
var ErrSilent = errors.New("it has ended or is stopped")

// NextPulse waits for the process's next stamp.
func (h *Handle) NextPulse(ctx context.Context) (*Pulse, error) {
	before, err := readHeader(h.file)
	if err != nil {
		return nil, err
	}
	if before.Version < layout.Version {
		return nil, ErrOlder
	}
	const patience = 10 * time.Second
	for began := time.Now(); h.Alive() && time.Since(began) < patience; time.Sleep(time.Millisecond) {
		header, err := readHeader(h.file)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		if header.BeatCount != before.BeatCount {
			return h.pulseOf(header)
		}
	}
	return nil, ErrSilent
}

func (h *Handle) pulseOf(header *layout.Header) (*Pulse, error) {
	p := &Pulse{
		Stamp: recording.LastStamp(&header.Preamble), Mode: header.Mode, ActiveMode: header.ActiveMode, cells: map[layout.Ref][]layout.Cell{},
		CountingCost: float64(header.Costs.Counted) / layout.CostScale * recording.TickLength(&header.Preamble, header.ClockSlip),
	}
	at := func(ref layout.Ref) io.Reader {
		return io.NewSectionReader(h.file, int64(ref)*layout.RefUnit, int64(header.Used))
	}
	room := header.Used / uint64(binary.Size(layout.Cell{}))
	for ref := header.Processors; ref != 0 && p.cells[ref] == nil; {
		var processor layout.Processor
		if err := binary.Read(at(ref), binary.LittleEndian, &processor); err != nil {
			return nil, err
		}
		cells := make([]layout.Cell, min(uint64(processor.CellCount), room))
		if err := binary.Read(at(processor.Cells), binary.LittleEndian, cells); err != nil {
			return nil, err
		}
		p.cells[ref], ref, room = cells, processor.Next, room-uint64(len(cells))
	}
	return p, nil
}

// CallsSince returns those since a pulse that is at most a second older.
func (p *Pulse) CallsSince(earlier *Pulse) (calls uint64) {
	for ref, cells := range p.cells {
		for i, cell := range cells {
			var before layout.Cell
			if i < len(earlier.cells[ref]) {
				before = earlier.cells[ref][i]
			}
			// A block counter lies among the cells, and reads as one that counts backwards.
			calls += uint64(max(int32(cell.Calls()-before.Calls()), 0))
		}
	}
	return calls
}
