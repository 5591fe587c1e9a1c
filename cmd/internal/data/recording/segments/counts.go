package segments

import (
	"cmp"
	"strings"
	"unsafe"

	"latecc/cmd/internal/data/flow"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// counts are the sums that are whole numbers.
type counts struct {
	functions map[uint32]*count // by number
	stops     map[layout.PC]int64
	counters  [len(layout.Header{}.Counters)]uint64
}

type count struct {
	calls, heavy uint64
	blocks       map[uint64]uint64 // by counter, from 1
	// Of its timed calls, so many have begun and returned.
	begun, returned uint64
}

func newCounts() *counts {
	return &counts{functions: map[uint32]*count{}, stops: map[layout.PC]int64{}}
}

func (c *counts) of(number uint32) *count {
	if c.functions[number] == nil {
		c.functions[number] = &count{}
	}
	return c.functions[number]
}

// whole reads a sum that damage can have made anything.
func whole(x float64) uint64 { return uint64(min(max(x, 0), 1<<62)) }

func (c *counts) add(t *fold.Table) {
	for i := range t.Rows()[1:] {
		switch r := &t.Rows()[i+1]; {
		case r.Kind == layout.RowCount && r.Size == 0:
			n := c.of(r.Function)
			n.calls, n.heavy = n.calls+whole(r.Count), n.heavy+whole(r.Extra)
		case r.Kind == layout.RowCount:
			c.of(r.Function).setBlock(r.Size, c.of(r.Function).blocks[r.Size]+whole(r.Count))
		case r.Kind == layout.RowCall && r.Count > 0:
			c.of(r.Function).begun += whole(r.Count)
		case r.Kind == layout.RowLatency:
			c.of(r.Function).returned += whole(r.Count)
		case r.Kind == layout.RowStop:
			c.stops[layout.PC(r.Size)] += int64(r.Count)
		case r.Kind == layout.RowCounter && r.Size < uint64(len(c.counters)):
			c.counters[r.Size] += whole(r.Count)
		}
	}
}

func (n *count) setBlock(counter, sum uint64) {
	if n.blocks == nil {
		n.blocks = map[uint64]uint64{}
	}
	n.blocks[counter] = sum
}

// addCells brings the counts up to the moment of the copy. It returns the calls of functions that there was no room to name.
func (d *reader) addCells(c *counts) (nameless uint64) {
	var calls []uint32
	var words []uint64
	for _, p := range list(d.file, d.header.Processors, func(p *layout.Processor) layout.Ref { return p.Next }) {
		cells := array[layout.Cell](d.file, p.Cells, 0, p.CellCount)
		more := max(len(cells)-len(calls), 0)
		calls, words = append(calls, make([]uint32, more)...), append(words, make([]uint64, more)...)
		for i := range cells {
			calls[i], words[i] = calls[i]+cells[i].Calls(), words[i]+*(*uint64)(unsafe.Pointer(&cells[i]))
		}
	}
	for _, f := range d.functions {
		if int(f.Cell) >= len(calls) {
			continue
		}
		// A live file's cells may have been copied before its segments.
		n := c.of(f.Cell + 1)
		n.calls = max(layout.CountNear(n.calls+f.Heavy-min(n.heavy, f.Heavy), calls[f.Cell]), n.calls)
		for i := 1; i <= int(f.Counters) && int(f.Cell)+i < len(words) && d.allowance > 0; i++ {
			n.setBlock(uint64(i), max(words[int(f.Cell)+i], n.blocks[uint64(i)]))
			d.allowance--
		}
		clear(calls[f.Cell:min(int(f.Cell)+1+int(f.Counters), len(calls))])
	}
	// Otherwise a count without a name is of a first call that the reading or a kill came into.
	for i := 0; i < len(calls) && (d.header.GrowthError != 0 || d.header.Used >= d.header.Limit); i++ {
		nameless += uint64(calls[i])
	}
	return nameless
}

// addCounts gives r a tally for each function that was called, and returns where in Tallies that of a symbol is.
func (d *reader) addCounts(r *recording.Recording, c *counts) map[*recording.Symbol]int {
	l := &r.Losses
	l.Events, l.Calls, l.Processors, l.Periods = c.counters[layout.LostEvents], c.counters[layout.LostCalls], c.counters[layout.LostProcessors], c.counters[layout.LostPeriods]
	l.Lowered, r.LostBenchmarks = d.ns(float64(c.counters[layout.LoweredTicks])), c.counters[layout.LostBenchmarks]
	r.Quota = recording.Quota{Periods: c.counters[layout.QuotaPeriods], Throttled: c.counters[layout.ThrottledPeriods]}
	index := map[*recording.Symbol]int{}
	for _, f := range d.functions {
		if !f.symbol.IsProgram() {
			continue
		}
		if _, ok := index[f.symbol]; !ok {
			index[f.symbol], r.Tallies = len(r.Tallies), append(r.Tallies, recording.Tally{Symbol: f.symbol})
		}
		tally := &r.Tallies[index[f.symbol]]
		tally.Count += c.of(f.Cell + 1).calls
		tally.File, tally.Asked = cmp.Or(tally.File, f.body.frames[0].File), tally.Asked || f.Flags&layout.FunctionAsked != 0
	}
	d.addBlocks(r, c)
	return index
}

func (d *reader) addBlocks(r *recording.Recording, c *counts) {
	if r.CountsBlocks = d.header.Uncounted != 0 || d.header.Faults&layout.FaultBlocksLost != 0; !r.CountsBlocks {
		return
	}
	r.Uncounted = strings.FieldsFunc(d.text(d.header.Uncounted), func(c rune) bool { return c == '\n' })
	stops := map[*function]map[int]int64{}
	for pc, calls := range c.stops {
		if f := d.functionAt(pc); f != nil && calls != 0 {
			if stops[f] == nil {
				stops[f] = map[int]int64{}
			}
			stops[f][int(pc-f.Entry)] = calls
		}
	}
	for _, f := range d.functions {
		n := c.of(f.Cell + 1)
		if f.BlockMap == 0 || r.TimedPart && n.calls == 0 && n.blocks == nil && stops[f] == nil {
			continue
		}
		described, err := recording.DecodeBlockMap([]byte(d.text(f.BlockMap)), d.text(d.header.GoRoot))
		if err != nil {
			d.damaged("the map of blocks at byte %d cannot be read; it may be from a newer latecc", uint64(f.BlockMap)*layout.RefUnit)
			continue
		}
		counted := flow.Counts{Entries: n.calls, Counters: make([]uint64, described.Counters()), Stops: stops[f]}
		for i := range counted.Counters {
			counted.Counters[i] = n.blocks[uint64(i+1)]
		}
		r.Blocks = append(r.Blocks, recording.Blocks{Cell: f.Cell, Symbol: f.symbol, Entry: f.Entry, Map: described, Counts: counted})
	}
}
