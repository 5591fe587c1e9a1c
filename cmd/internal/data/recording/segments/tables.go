package segments

import (
	"iter"
	"slices"
	"sync"
	"unsafe"

	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// A table lies outside Go's heap, and must be freed. It has room for the most of everything, and touches about a tenth
// of that. The allocator would clear all of it, and the collector would allow garbage in proportion.
type table struct {
	*fold.Table
	memory []byte
}

// newTable returns one with room for a scale.
func newTable(scale int) table {
	t := new(fold.Table)
	memory := mapMemory(int(t.Init(nil, scale)))
	t.Init(unsafe.Pointer(&memory[0]), scale)
	return table{t, memory}
}

// free leaves the zero table, which may be freed too.
func (t *table) free() {
	if t.Table != nil {
		unmapMemory(t.memory)
	}
	*t = table{}
}

// A decoder reads segments into one table, in turn.
type decoder struct{ decoded table }

func (d *decoder) decode(s *segment) *fold.Table {
	// Damage can claim any scale. No record that counts towards it has less than a byte.
	scale := int(min(s.Scale, uint64(4*len(s.data)+fold.MostExcerpts*fold.ExcerptSpans)))
	if t := &d.decoded; t.Table == nil || t.Scale()+t.Room() < scale {
		t.free()
		*t = newTable(scale)
	}
	d.decoded.Decode(s.data)
	return d.decoded.Table
}

// decodeAhead yields each segment's table, and decodes the next meanwhile.
func decodeAhead(segments []*segment) iter.Seq2[int, *fold.Table] {
	return func(yield func(int, *fold.Table) bool) {
		var decoders [2]decoder
		var decoding sync.WaitGroup
		defer func() {
			decoding.Wait()
			decoders[0].decoded.free()
			decoders[1].decoded.free()
		}()
		var next *fold.Table
		start := func(i int) {
			if i < len(segments) {
				decoding.Go(func() { next = decoders[i%2].decode(segments[i]) })
			}
		}
		start(0)
		for i := range segments {
			decoding.Wait()
			t := next
			if start(i + 1); !yield(i, t) {
				return
			}
		}
	}
}

// A sum is a table that grows as others are merged into it.
type sum struct {
	table
	keys *fold.LabelKeys
}

func newSum(keys *fold.LabelKeys) *sum { return &sum{newTable(0), keys} }

func (s *sum) makeRoom(from *fold.Table) {
	if s.Room() < roomToMerge(from) {
		s.grow(roomToMerge(from))
	}
}

// roomToMerge is what a table needs to take in all of t.
func roomToMerge(t *fold.Table) int {
	return t.Scale() + (len(t.Excerpts())+min(len(t.Excerpts()), 2))*fold.ExcerptSpans/2 + 2*fold.PageScale
}

// grow moves the sum to a new table with some Room.
func (s *sum) grow(room int) {
	larger := newTable(max(s.Scale()+room, roomToMerge(s.Table)))
	larger.Merge(s.Table, s.keys, fold.NoLimit)
	s.free()
	s.table = larger
}

func (s *sum) add(from *fold.Table) {
	s.makeRoom(from)
	s.Merge(from, s.keys, fold.NoLimit)
}

// finish takes the keys that turned out to be wide out of the rows that came before.
func (s *sum) finish() {
	if slices.ContainsFunc(s.Rows(), func(r fold.Row) bool { return r.Kind == layout.RowWideKey }) {
		s.grow(0)
	}
}
