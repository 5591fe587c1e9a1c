package fold

import (
	"unsafe"

	"latecc/runtime/layout"
)

// A hashIndex finds the elements of a pool. Each slot has a hash above an index. It starts small,
// so that a short run touches few pages, and a table of n slots lies at slots[n:2n].
type hashIndex struct {
	slots      []uint64
	size, used uint32
}

const firstSlots = 256

func (x *hashIndex) reset() {
	x.size, x.used = firstSlots, 0
	clear(x.slots[firstSlots : 2*firstSlots])
}

// probe returns the next index with a hash and its slot, from a slot on, or 0 and a free slot.
func (x *hashIndex) probe(from, hash uint32) (id, slot uint32) {
	for slot = from; ; slot++ {
		if word := x.slots[x.size+slot&(x.size-1)]; word == 0 || uint32(word>>32) == hash {
			return uint32(word), slot
		}
	}
}

func (x *hashIndex) insert(slot, hash, id uint32) {
	x.slots[x.size+slot&(x.size-1)] = uint64(hash)<<32 | uint64(id)
	if x.used++; x.used > x.size/2 {
		x.grow()
	}
}

func (x *hashIndex) grow() {
	old := x.slots[x.size : 2*x.size]
	x.size *= 2
	table := x.slots[x.size : 2*x.size]
	clear(table)
	for _, word := range old {
		for slot := uint32(word >> 32); word != 0; slot++ {
			if at := &table[slot&(x.size-1)]; *at == 0 {
				*at, word = word, 0
			}
		}
	}
}

// HashOf hashes some bytes.
func HashOf(text []byte) uint64 {
	hash := layout.Mix(1, uint64(len(text)))
	for ; len(text) >= 8; text = text[8:] {
		hash = layout.Mix(hash, *(*uint64)(unsafe.Pointer(&text[0])))
	}
	var rest uint64
	for _, b := range text {
		rest = rest<<8 | uint64(b)
	}
	return layout.Mix(hash, rest)
}

// A WordMap maps words to numbers other than 0. It never forgets one.
type WordMap struct {
	index hashIndex
	pairs pool[uint64]
}

// Init is as for a Table. The map has room for n words, which must be a power of two.
func (m *WordMap) Init(memory unsafe.Pointer, n int) (size uintptr) {
	m.pairs.all = carve[uint64](memory, &size, 2*n)
	if m.index.slots = carve[uint64](memory, &size, 4*n); memory != nil {
		m.pairs.used = 2
		m.index.reset()
	}
	return size
}

// At returns the place of a word's number, which is 0 at first. Once the map is full, that of a new word stays so.
func (m *WordMap) At(word uint64) *uint64 {
	hash := uint32(layout.Mix(1, word))
	for slot := hash; ; slot++ {
		var id uint32
		if id, slot = m.index.probe(slot, hash); id == 0 {
			if id, _ = m.pairs.add(), m.pairs.add(); id != 0 {
				m.index.insert(slot, hash, id)
			}
			m.pairs.all[id], m.pairs.all[id+1] = word, 0
		}
		if m.pairs.all[id] == word {
			return &m.pairs.all[id+1]
		}
	}
}
