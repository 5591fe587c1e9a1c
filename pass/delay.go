//go:build latecc

package main

import (
	"cmd/internal/obj"
	"internal/abi"
	"slices"
)

// insertDelays gives latecc check a delay in each copy of the chosen functions,
// compiled or inlined. The runtime holds their lengths, so one build serves
// for every function and every length.
//
// A copy's delay goes before its first instruction and takes that one's
// position, so the PC tables call it part of the function. An inlined copy's
// first instruction may be a reload on a cold path, so its first conditional
// branch gets one too.
func (c *config) insertDelays(fn *function, target backEnd) {
	if len(c.delayFunctions) == 0 || fn.sym.ABI() != obj.ABIInternal {
		return
	}
	lengths := fn.ctxt.Lookup("runtime.lateccDelays")
	type place struct {
		copyIndex int
		branch    bool
	}
	seen := map[place]bool{}
	preemptible := true
	for p := fn.firstOfBody(); p != nil; p = p.Link {
		if p.As == obj.APCDATA && p.From.Offset == abi.PCDATA_UnsafePoint {
			preemptible = p.To.Offset == abi.UnsafePointSafe
		}
		copyIndex := fn.ctxt.PosTable.Pos(p.Pos).Base().InliningIndex()
		at := place{copyIndex, copyIndex >= 0 && p.As >= obj.A_ARCHSPECIFIC && p.To.Type == obj.TYPE_BRANCH}
		// A nosplit function is one unsafe point throughout.
		if seen[at] || !emitsCode(p) || !preemptible && !fn.declaredNosplit {
			continue
		}
		seen[at] = true
		symbol := fn.sym
		if copyIndex >= 0 {
			symbol = fn.ctxt.InlTree.InlinedFunction(copyIndex)
		}
		if i := slices.Index(c.delayFunctions, tracebackName(originalName(symbol.Name))); i >= 0 {
			e, end := fn.before(p)
			e.table(abi.PCDATA_UnsafePoint, abi.UnsafePointUnsafe)
			target.emitDelay(e, obj.Addr{Type: obj.TYPE_MEM, Name: obj.NAME_EXTERN, Sym: lengths, Offset: int64(i) * 8})
			if preemptible {
				e.table(abi.PCDATA_UnsafePoint, abi.UnsafePointSafe)
			}
			p = end()
		}
	}
}

// firstOfBody skips the stock prologue, which goes in ahead of the function's FUNCDATA.
func (fn *function) firstOfBody() *obj.Prog {
	p := fn.sym.Func().Text
	for p != nil && p.As != obj.AFUNCDATA {
		p = p.Link
	}
	return p
}

func emitsCode(p *obj.Prog) bool {
	return p.As >= obj.A_ARCHSPECIFIC || p.As == obj.ACALL || p.As == obj.ARET || p.As == obj.AJMP
}
