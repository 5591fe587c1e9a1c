package recording

import (
	"strings"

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
	// Entry is that of its Code, or 0 before format 4.
	Entry  layout.PC
	Map    *blockmap.Function
	Counts flow.Counts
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

// DecodeBlockMap reads a function's map, in which $GOROOT stands for goRoot.
func DecodeBlockMap(encoded []byte, goRoot string) (*blockmap.Function, error) {
	described, err := blockmap.Decode(encoded)
	for i := 0; err == nil && i < len(described.Sites); i++ {
		// As the linker does for the names in its own tables.
		if rest, ok := strings.CutPrefix(described.Sites[i].File, "$GOROOT/"); ok && goRoot != "" {
			described.Sites[i].File = goRoot + "/" + rest
		}
	}
	return described, err
}
