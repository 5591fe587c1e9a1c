//go:build latecc

package runtime

import "unsafe"

// LateccCell is a countdown, driven as the probes drive it.
type LateccCell struct{ cell lateccCell }

func (c *LateccCell) Call() (slow bool) {
	c.cell.Countdown--
	return c.cell.Countdown < 0
}

func (c *LateccCell) Refill(period uint32) { c.cell.refill(period) }
func (c *LateccCell) Calls() uint32        { return c.cell.calls() }

// LateccTree is one search tree in the recording.
type LateccTree struct{ root lateccRef }

func (t *LateccTree) Find(key uint64) uint32 { return uint32(lateccFind(&t.root, key)) }

func (t *LateccTree) Insert(key uint64) uint32 {
	return uint32(lateccInsert(&t.root, key, lateccAllocate(unsafe.Sizeof(lateccLink{}), lateccRefUnit, lateccDetail)))
}

// LateccFold returns the context of a stack, and its PCs, all outermost first.
func LateccFold(pcs []uintptr) (context uint32, kept []uintptr) {
	ref := lateccRoots.contexts
	for _, pc := range pcs {
		ref = lateccChild(ref, pc, true, lateccDetail)
	}
	for node := lateccNodeAt(ref); node.Parent != 0; node = lateccNodeAt(node.Parent) {
		kept = append([]uintptr{uintptr(node.Link.Key)}, kept...)
	}
	return uint32(ref), kept
}
