//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// Records are found again through append-only digital search trees: the bits
// of a key's hash choose the branches. A thread that loses the race to insert
// a key takes the winner's record, and its own is never linked.

func lateccMixText(hash uint64, text string) uint64 {
	hash = lateccMix(hash, uint64(len(text))+256)
	for ; len(text) >= 8; text = text[8:] {
		hash = lateccMix(hash, readUnaligned64(unsafe.Pointer(unsafe.StringData(text))))
	}
	for i := range len(text) {
		hash = lateccMix(hash, uint64(text[i]))
	}
	return hash
}

func lateccFind(root *lateccRef, key uint64) lateccRef {
	path := lateccMix(0, key)
	for ref := lateccLoad(root); ref != 0; path <<= 1 {
		link := (*lateccLink)(lateccAt(ref))
		if link.Key == key {
			return ref
		}
		ref = lateccLoad(&link.Branches[path>>63])
	}
	return 0
}

// lateccInsert links the whole record under key, and returns the record that
// the key has afterwards.
func lateccInsert(root *lateccRef, key uint64, record lateccRef) lateccRef {
	(*lateccLink)(lateccAt(record)).Key = key
	for path := lateccMix(0, key); ; path <<= 1 {
		lateccBeforeInserting.reach()
		if lateccLoad(root) == 0 && atomic.Cas((*uint32)(root), 0, uint32(record)) {
			return record
		}
		ref := lateccLoad(root)
		link := (*lateccLink)(lateccAt(ref))
		if link.Key == key {
			return ref
		}
		root = &link.Branches[path>>63]
	}
}

// lateccIndex holds the trees of records that belong to no Node.
var lateccIndex [1 << 15]lateccRef

func lateccTreeFor(key uint64) *lateccRef {
	return &lateccIndex[lateccMix(0, key)%uint64(len(lateccIndex))]
}

// The top byte of a key in lateccIndex says what the rest means.
const (
	lateccKeySite = (iota + 1) << 56
	lateccKeySymbol
	lateccKeyFile
	lateccKeyStop
	lateccKeyHashed = 1 << 63
)

// lateccNewText returns a Text and its bytes, to be filled.
func lateccNewText(length int, priority lateccPriority) (lateccRef, []byte) {
	ref := lateccAllocate(unsafe.Sizeof(lateccText{})+uintptr(length), lateccRefUnit, priority)
	if ref == 0 {
		return 0, nil
	}
	text := (*lateccText)(lateccAt(ref))
	text.Length = uint32(length)
	return ref, unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(text), unsafe.Sizeof(*text))), length)
}

func lateccStoreText(s string, priority lateccPriority) lateccRef {
	ref, bytes := lateccNewText(len(s), priority)
	copy(bytes, s)
	return ref
}

func lateccTextAt(ref lateccRef) string {
	text := (*lateccText)(lateccAt(ref))
	return lateccString((*byte)(unsafe.Add(unsafe.Pointer(text), unsafe.Sizeof(*text))), int(text.Length))
}
