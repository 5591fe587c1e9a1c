// Package fold turns the events of the log into sums, histograms and kept slow calls, and
// those into the segments of a recording.
//
// The reader imports it. For latecc's thread the wrapper compiles it into package runtime, as
// it does layout. There it has no heap and no P, so it allocates nothing, stores no pointer after
// Init, and uses little stack. A Table has a single writer.
package fold

import (
	"unsafe"

	"latecc/runtime/layout"
)

// A Key says what a Row is of. Its stack is Context, then Stack, whose outermost frame is in
// Function, the innermost timed call. Outside any timed call, Stack is the whole of it.
type Key struct {
	Kind           layout.SampleKind
	Wait           layout.Wait
	Function       uint32
	Context, Stack uint32 // nodes
	Labels         uint32 // a text
	Waker          uint32 // a row
	Size           uint64
	// Part is the table's Part when the row was made. It is not saved.
	Part uint64
}

// A Row has sums, as its kind says.
type Row struct {
	Key
	Count, Amount, Variance, Extra, Children float64

	Detail  uint32
	latency uint32 // a RowCall's RowLatency
}

// A Table is the sums of a stretch of time. Its parts refer to each other by index, and 0 means none.
type Table struct {
	Head Head
	// Part keeps the rows of a benchmark's timed part apart from the others, while it is not 0.
	Part uint64
	// Describe tells of a PC as it enters the table. It is nil in one that folds no events.
	Describe func(layout.PC) Code

	rows      pool[Row]
	nodes     pool[Node]
	texts     pool[extent]
	bytes     pool[byte]
	details   pool[Detail]
	octaves   pool[[layout.OctaveBuckets]uint64]
	spans     pool[Span]
	excerpts  pool[Excerpt]
	positions pool[Position]
	// listed writes AddSpan's records in the memory of spans.
	listed     codec
	lastListed Span

	rowIndex, nodeIndex, textIndex hashIndex
	// copies has what each row and node became in the table that this one is being merged into.
	copies []uint32
	// frozen has a look-up fail that would add a stack or a text.
	frozen bool
	scale  int
	// generation counts the Resets.
	generation uint64
}

// A pool is an array that fills up. Its first element stands for none, and takes what finds no room.
type pool[T pooled] struct {
	all  []T
	used int
}

type pooled interface {
	Row | Node | extent | byte | Detail | [layout.OctaveBuckets]uint64 | Span | Excerpt | Position | uint32 | uint64
}

func (p *pool[T]) add() uint32 {
	if p.used == len(p.all) {
		return 0
	}
	var zero T
	p.all[p.used] = zero
	p.used++
	return uint32(p.used - 1)
}

// at is for an index that add has returned, and so is not checked.
func (p *pool[T]) at(id uint32) *T {
	var zero T
	return (*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(p.all)), uintptr(id)*unsafe.Sizeof(zero)))
}

func (p *pool[T]) room() int { return len(p.all) - p.used }

// carve takes n elements from memory, of which it may only measure how much is needed.
func carve[T pooled](memory unsafe.Pointer, at *uintptr, n int) (part []T) {
	var zero T
	if memory != nil {
		part = (*[1 << 32]T)(unsafe.Add(memory, *at))[:n:n]
	}
	*at += (uintptr(n)*unsafe.Sizeof(zero) + 7) &^ 7
	return part
}

// Init gives t room for about scale rows, in zeroed memory, and returns how many bytes that takes.
// With nil it only returns that. Little is touched until it is used.
func (t *Table) Init(memory unsafe.Pointer, scale int) (size uintptr) {
	n := firstSlots / 2
	for n < scale {
		n *= 2
	}
	t.scale = n
	t.rows.all, t.nodes.all = carve[Row](memory, &size, n), carve[Node](memory, &size, 4*n)
	t.texts.all, t.bytes.all = carve[extent](memory, &size, n), carve[byte](memory, &size, 64*n)
	t.details.all, t.octaves.all = carve[Detail](memory, &size, n/4), carve[[layout.OctaveBuckets]uint64](memory, &size, 2*n)
	t.spans.all, t.excerpts.all = carve[Span](memory, &size, 2*n), carve[Excerpt](memory, &size, MostExcerpts+1)
	t.positions.all, t.copies = carve[Position](memory, &size, n), carve[uint32](memory, &size, 5*n)
	t.rowIndex.slots, t.nodeIndex.slots = carve[uint64](memory, &size, 4*n), carve[uint64](memory, &size, 16*n)
	if t.textIndex.slots = carve[uint64](memory, &size, 4*n); memory != nil {
		t.listed = codec{data: unsafe.Slice((*byte)(unsafe.Pointer(&t.spans.all[0])), 2*n*int(unsafe.Sizeof(Span{}))), writing: true}
		t.Reset()
	}
	return size
}

// Reset empties t.
func (t *Table) Reset() {
	t.rows.used, t.nodes.used, t.texts.used, t.bytes.used, t.details.used = 1, roots, 1, 0, 1
	t.octaves.used, t.spans.used, t.excerpts.used, t.positions.used = 1, 1, 1, 1
	t.listed.at, t.lastListed = 0, Span{}
	clear(t.nodes.all[:roots])
	t.rowIndex.reset()
	t.nodeIndex.reset()
	t.textIndex.reset()
	t.Head, t.generation = Head{}, t.generation+1
}

// An identity changes whenever a table's rows do not keep their indices.
type identity struct{ table, generation, part uint64 }

func (t *Table) identity() identity {
	return identity{uint64(uintptr(unsafe.Pointer(t))), t.generation, t.Part}
}

// Scale is the least for which Init makes room for all that t holds.
func (t *Table) Scale() int {
	return max(t.rows.used, t.nodes.used/4, t.texts.used, t.bytes.used/64, 4*t.details.used, t.octaves.used/2, t.spans.used/2, t.positions.used) + 1
}

// PageScale is the most that one page of events adds to Scale.
const PageScale = 1024

// Room is what may still be added to Scale.
func (t *Table) Room() int { return t.scale - t.Scale() }

// Size estimates the bytes of t's segment.
func (t *Table) Size() int {
	spans := t.spans.used
	for i := 1; i < t.excerpts.used; i++ {
		spans -= ExcerptSpans - int(t.excerpts.all[i].Count)
	}
	return 8*t.nodes.used + 28*t.rows.used + t.bytes.used + 128*t.details.used + 24*t.octaves.used + 20*spans
}

// Rows returns all rows, of which the first stands for none.
func (t *Table) Rows() []Row { return t.rows.all[:t.rows.used] }

// Row returns the row with a key, which it makes if need be.
func (t *Table) Row(key *Key) *Row { return &t.rows.all[t.RowID(key)] }

// RowID is Row by index. It returns 0 if there is no room.
func (t *Table) RowID(key *Key) uint32 {
	id, slot, hash := t.find(key)
	if id == 0 {
		if id = t.rows.add(); id != 0 {
			t.rows.all[id].Key = *key
			t.rowIndex.insert(slot, hash, id)
		}
	}
	return id
}

func (t *Table) find(key *Key) (id, slot, hash uint32) {
	key.Part = t.Part
	h := layout.Mix(uint64(key.Kind)<<48|uint64(key.Wait)<<32|uint64(key.Function), uint64(key.Context)<<32|uint64(key.Stack))
	hash = uint32(layout.Mix(layout.Mix(h+key.Part, uint64(key.Labels)<<32|uint64(key.Waker)), key.Size))
	for slot = hash; ; slot++ {
		if id, slot = t.rowIndex.probe(slot, hash); id == 0 || t.rows.all[id].Key == *key {
			return id, slot, hash
		}
	}
}

// Add counts an observation that stands for an amount.
func (r *Row) Add(amount, variance float64) {
	r.Count++
	r.Amount += amount
	r.Variance += variance
}

type extent struct{ start, length uint32 }

// TextAt returns a text, which is valid until Reset.
func (t *Table) TextAt(id uint32) []byte {
	at := t.texts.all[id]
	return t.bytes.all[at.start:][:at.length]
}

// TextID returns the index of a text, or 0 if it is empty or there is no room.
func (t *Table) TextID(text []byte) uint32 {
	hash := uint32(HashOf(text))
	for slot := hash; len(text) > 0; slot++ {
		var id uint32
		if id, slot = t.textIndex.probe(slot, hash); id == 0 {
			if id = t.addText(text); id != 0 {
				t.textIndex.insert(slot, hash, id)
			}
			return id
		}
		if string(t.TextAt(id)) == string(text) {
			return id
		}
	}
	return 0
}

func (t *Table) addText(text []byte) (id uint32) {
	if !t.frozen && len(text) <= t.bytes.room() && t.texts.room() > 0 {
		id = t.texts.add()
		t.texts.all[id] = extent{uint32(t.bytes.used), uint32(len(text))}
		t.bytes.used += copy(t.bytes.all[t.bytes.used:], text)
	}
	return id
}

// TextRow returns the RowText of a text.
func (t *Table) TextRow(text []byte) uint32 {
	return t.RowID(&Key{Kind: layout.RowText, Labels: t.TextID(text)})
}
