//go:build latecc

package main

import (
	"cmd/internal/obj"
	"cmd/internal/obj/x86"
	"slices"
	"strings"
)

func isPrefix(p *obj.Prog) bool { return p.As == x86.ALOCK || p.As == x86.AREP || p.As == x86.AREPN }

func (x86BackEnd) instructionsIn(p *obj.Prog) (own, padding int) {
	const longestNop = 9
	if next := p.Link; next != nil {
		padded := next.Pc
		if next.As == obj.ANOP {
			padded = endOf(next) // the assembler has put it in
		}
		padding = int(padded-endOf(p)+longestNop-1) / longestNop
	}
	if p.Isize == 0 || isPrefix(p) {
		return 0, padding
	}
	return 1, padding
}

func (x86BackEnd) countsBeforeStackCheck() bool { return true }

func (x86BackEnd) filler() byte { return 0xcc }

func (x86BackEnd) retries(*obj.Prog) bool { return false }

// readsFlags must hold of every such instruction that the compiler emits.
func readsFlags(p *obj.Prog) bool {
	name := p.As.String()
	return p.As != obj.AJMP && slices.ContainsFunc([]string{"J", "SET", "CMOV", "FCMOV", "ADC", "ADOX", "SBB", "RCL", "RCR", "PUSHF", "LAHF", "CMC", "LOOP"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// setsFlags holds of the common instructions that leave no flag as it was.
func setsFlags(p *obj.Prog) bool {
	switch p.As {
	case obj.ACALL, obj.ARET, x86.AUCOMISD, x86.AUCOMISS,
		x86.ACMPB, x86.ACMPW, x86.ACMPL, x86.ACMPQ, x86.ATESTB, x86.ATESTW, x86.ATESTL, x86.ATESTQ,
		x86.AADDL, x86.AADDQ, x86.ASUBL, x86.ASUBQ, x86.ANEGL, x86.ANEGQ,
		x86.AANDL, x86.AANDQ, x86.AORL, x86.AORQ, x86.AXORL, x86.AXORQ:
		return true
	}
	return false
}

// counterPlaces finds where the flags are dead, since INCQ changes them.
func (x86BackEnd) counterPlaces(blocks []*machineBlock) []counterPlace {
	live := make([]bool, len(blocks)) // as each begins
	for changed := true; changed; {
		changed = false
		for i, b := range slices.Backward(blocks) {
			if live[i] {
				continue
			}
			if first := slices.IndexFunc(b.code, func(p *obj.Prog) bool { return setsFlags(p) || readsFlags(p) }); first >= 0 {
				live[i] = !setsFlags(b.code[first])
			} else {
				live[i] = slices.ContainsFunc(b.next, func(next int) bool { return live[next] })
			}
			changed = changed || live[i]
		}
	}
	places := make([]counterPlace, len(blocks))
	for i, b := range blocks {
		switch setter := slices.IndexFunc(b.code, setsFlags); {
		case len(b.code) == 0:
		case live[i] && setter >= 0 && !isPrefix(b.code[max(setter-1, 0)]):
			places[i] = counterPlace{before: b.code[setter]}
		case live[i] && !slices.ContainsFunc(b.next, func(next int) bool { return live[next] }) && b.last().As == obj.AJMP:
			places[i] = counterPlace{before: b.last()}
		default:
			places[i] = counterPlace{before: b.code[0], keepFlags: live[i]}
		}
	}
	return places
}

// emitCounter writes INCQ counter(GS), or where that would spoil the flags
//
//	MOVQ CX, -16(SP)
//	MOVQ counter(GS), CX
//	LEAQ 1(CX), CX
//	MOVQ CX, counter(GS)
//	MOVQ -16(SP), CX
//
// Nothing else writes below SP while the goroutine cannot be preempted. A portable
// build always has the long form, with DX in place of GS.
func (x86BackEnd) emitCounter(e *emitter, at counterPlace, offset int64) (store *obj.Prog) {
	fn := e.fn
	var uses []*obj.Prog
	if at.keepFlags || portable {
		at.withoutPreemption(e, func() {
			if portable {
				dx, parked := register(x86.REG_DX), memory(x86.REG_SP, -8)
				e.emit(x86.AMOVQ, dx, parked)
				defer e.emit(x86.AMOVQ, parked, dx)
			}
			counter := tableEntry(e, x86.REG_DX)
			cx, parked := register(x86.REG_CX), memory(x86.REG_SP, -16)
			e.emit(x86.AMOVQ, cx, parked)
			uses = append(uses, e.emit(x86.AMOVQ, counter, cx))
			e.emit(x86.ALEAQ, memory(x86.REG_CX, 1), cx)
			store = e.emit(x86.AMOVQ, cx, counter)
			e.emit(x86.AMOVQ, parked, cx)
		})
	} else {
		store = e.emit(x86.AINCQ, obj.Addr{}, memory(x86.REG_GS, wideOffset))
	}
	fn.counted.assembled = append(fn.counted.assembled, func() {
		for _, p := range append(uses, store) {
			fn.pointAtCell(p, offset)
		}
	})
	return store
}
