package legacy

import (
	"strings"
	"unsafe"

	"latecc/cmd/internal/data/flow"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A blockReader adds the Blocks of each function to a recording.
type blockReader struct {
	*decoder
	into   *recording.Recording
	goRoot string
	tables [][]layout.Cell
	stops  map[layout.Ref]map[int]int64 // by the function's map
}

func (d *decoder) newBlockReader(r *recording.Recording) *blockReader {
	b := &blockReader{decoder: d, into: r, goRoot: d.text(d.header.GoRoot), stops: map[layout.Ref]map[int]int64{}}
	if r.CountsBlocks = d.header.Uncounted != 0 || d.header.Faults&layout.FaultBlocksLost != 0; !r.CountsBlocks {
		return b
	}
	r.Uncounted = strings.FieldsFunc(d.text(d.header.Uncounted), func(c rune) bool { return c == '\n' })
	for _, p := range d.processors() {
		b.tables = append(b.tables, d.cells(p))
	}
	for _, stop := range list(d, d.header.Stops, func(s *rawStop) layout.Ref { return s.Next }) {
		if b.stops[stop.BlockMap] == nil {
			b.stops[stop.BlockMap] = map[int]int64{}
		}
		b.stops[stop.BlockMap][int(stop.Offset)] += stop.Calls
	}
	return b
}

// read returns how many counters follow the function's cell.
func (b *blockReader) read(f *rawFunction, entries uint64) (counters int) {
	text := at[rawText](b.decoder, f.BlockMap)
	if text == nil || !b.into.CountsBlocks {
		return 0
	}
	described, err := recording.DecodeBlockMap(b.bytes(f.BlockMap, unsafe.Sizeof(*text), uint64(text.Length)), b.goRoot)
	if err != nil {
		b.damaged("the map of blocks at byte %d cannot be read; it may be from a newer latecc", f.BlockMap)
		return 0
	}
	counts := flow.Counts{Entries: entries, Counters: make([]uint64, described.Counters()), Stops: b.stops[f.BlockMap]}
	for _, table := range b.tables {
		words := table[min(int(f.Cell)+1, len(table)):]
		for i := range min(len(words), len(counts.Counters)) {
			counts.Counters[i] += *(*uint64)(unsafe.Pointer(&words[i]))
		}
	}
	if symbol := b.symbol(f.Symbol); symbol != nil {
		b.into.Blocks = append(b.into.Blocks, recording.Blocks{Cell: f.Cell, Symbol: symbol, Map: described, Counts: counts})
	}
	return len(counts.Counters)
}
