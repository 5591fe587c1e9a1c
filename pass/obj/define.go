//go:build latecc

// This file joins cmd/internal/obj, for the sake of one unexported list.
package obj

// LateccDefine adds a data symbol during the concurrent back end, from within
// LookupInit, which holds the lock. Unlike Globl's list, this one is sorted
// before it is written, so builds stay reproducible.
func (ctxt *Link) LateccDefine(s *LSym) {
	ctxt.constSyms = append(ctxt.constSyms, s)
}
