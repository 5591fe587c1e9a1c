//go:build latecc

package main

import (
	"cmd/internal/obj"
	"cmd/internal/obj/arm64"
	"strings"
)

func (arm64BackEnd) instructionsIn(p *obj.Prog) (own, padding int) {
	const size = 4
	if !emitsCode(p) {
		return 0, 0
	}
	if p.Link == nil {
		return 1, 0
	}
	return int(p.Link.Pc-p.Pc) / size, 0
}

func (arm64BackEnd) countsBeforeStackCheck() bool { return false }

func (arm64BackEnd) filler() byte { return 0 }

// retries knows the two jumps of a loop of exclusive accesses: one before the store, and one on its result.
func (arm64BackEnd) retries(p *obj.Prog) bool {
	return p.As == arm64.ACBNZ && p.From.Reg == arm64.REGTMP || p.As == arm64.ABNE && strings.HasPrefix(p.Link.As.String(), "STLXR")
}

func (arm64BackEnd) counterPlaces(blocks []*machineBlock) []counterPlace {
	places := make([]counterPlace, len(blocks))
	for i, b := range blocks {
		if len(b.code) > 0 {
			places[i].before = b.code[0]
		}
	}
	return places
}

// emitCounter writes
//
//	MOVD $counter(SB), R27
//	MOVD table(g), R18
//	ADD  R27, R18
//	MOVD (R18), R27
//	ADD  $1, R27
//	MOVD R27, (R18)
//
// which keeps the flags. Go leaves R18 to the platform, and Linux has no use for it.
// R27 is the assembler's, and holds nothing between blocks.
func (arm64BackEnd) emitCounter(e *emitter, at counterPlace, offset int64) (store *obj.Prog) {
	at.withoutPreemption(e, func() {
		address, value := register(arm64.REG_R18), register(arm64.REGTMP)
		e.emit(arm64.AMOVD, obj.Addr{Type: obj.TYPE_ADDR, Name: obj.NAME_EXTERN, Sym: e.fn.cell, Offset: offset}, value)
		e.emit(arm64.AMOVD, memory(arm64.REGG, gTableOffset), address)
		e.emit(arm64.AADD, value, address)
		e.emit(arm64.AMOVD, memory(arm64.REG_R18, 0), value)
		e.emit(arm64.AADD, constant(1), value)
		store = e.emit(arm64.AMOVD, value, memory(arm64.REG_R18, 0))
	})
	return store
}
