package recording

import (
	"strings"
	"unsafe"

	"latecc/cmd/internal/data/flow"
	"latecc/pass/blockmap"
	"latecc/runtime/layout"
)

// Blocks is the block counters of one compiled function that ran.
type Blocks struct {
	// Cell is the index of its cell in each P's table. The counters are the words after it.
	Cell uint32
	// Symbol is the function whose calls these are. For a wrapper, that is the one inlined
	// into it, unless no instruction of that is left.
	Symbol *Symbol
	Map    *blockmap.Function
	Counts flow.Counts
}

// A blockReader adds the Blocks of each function to a recording.
type blockReader struct {
	*decoder
	into   *Recording
	goRoot string
	tables [][]layout.Cell
	stops  map[layout.Ref]map[int]int64 // by the function's map
}

func (d *decoder) newBlockReader(r *Recording) *blockReader {
	b := &blockReader{decoder: d, into: r, goRoot: d.text(d.header.GoRoot), stops: map[layout.Ref]map[int]int64{}}
	if r.CountsBlocks = d.header.Uncounted != 0 || d.header.Faults&layout.FaultBlocksLost != 0; !r.CountsBlocks {
		return b
	}
	r.Uncounted = strings.FieldsFunc(d.text(d.header.Uncounted), func(c rune) bool { return c == '\n' })
	for _, p := range d.processors() {
		b.tables = append(b.tables, d.cells(p))
	}
	for _, stop := range list(d, d.header.Stops, func(s *layout.Stop) layout.Ref { return s.Next }) {
		if b.stops[stop.BlockMap] == nil {
			b.stops[stop.BlockMap] = map[int]int64{}
		}
		b.stops[stop.BlockMap][int(stop.Offset)] += stop.Calls
	}
	return b
}

// read returns how many counters follow the function's cell.
func (b *blockReader) read(f *layout.Function, entries uint64) (counters int) {
	text := at[layout.Text](b.decoder, f.BlockMap)
	if text == nil || !b.into.CountsBlocks {
		return 0
	}
	described, err := blockmap.Decode(b.bytes(f.BlockMap, unsafe.Sizeof(*text), uint64(text.Length)))
	if err != nil {
		b.damaged("the map of blocks at byte %d cannot be read; it may be from a newer latecc", f.BlockMap)
		return 0
	}
	for i := range described.Sites {
		// As the linker does for the names in its own tables.
		if rest, ok := strings.CutPrefix(described.Sites[i].File, "$GOROOT/"); ok && b.goRoot != "" {
			described.Sites[i].File = b.goRoot + "/" + rest
		}
	}
	counts := flow.Counts{Entries: entries, Counters: make([]uint64, described.Counters()), Stops: b.stops[f.BlockMap]}
	for _, table := range b.tables {
		words := table[min(int(f.Cell)+1, len(table)):]
		for i := range min(len(words), len(counts.Counters)) {
			counts.Counters[i] += *(*uint64)(unsafe.Pointer(&words[i]))
		}
	}
	if symbol := b.symbol(f.Symbol); symbol != nil {
		b.into.Blocks = append(b.into.Blocks, Blocks{Cell: f.Cell, Symbol: symbol, Map: described, Counts: counts})
	}
	return len(counts.Counters)
}

func (r *Recording) subtractBlocks(before *Recording) {
	earlier := map[uint32]flow.Counts{}
	for _, b := range before.Blocks {
		earlier[b.Cell] = b.Counts
	}
	for i := range r.Blocks {
		b := &r.Blocks[i]
		if old, ok := earlier[b.Cell]; ok && len(old.Counters) == len(b.Counts.Counters) {
			b.Counts = flow.Since(b.Map, b.Counts, old)
		}
	}
}
