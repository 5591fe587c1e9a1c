//go:build latecc

package main

import (
	"cmd/internal/obj"
	"cmd/internal/obj/x86"
	"cmd/internal/src"
	"slices"
	"testing"
)

// The register allocator can put a reload, on a path that is seldom taken, ahead
// of all else in an inlined copy. A delay there alone would hardly ever run.
func TestAnInlinedCopyIsDelayedAtItsFirstBranchToo(t *testing.T) {
	ctxt := obj.Linknew(&x86.Linkamd64)
	file := src.NewFileBase("p.go", "p.go")
	inCaller := ctxt.PosTable.XPos(src.MakePos(file, 1, 1))
	copyOf := func(name string) src.XPos {
		index := ctxt.InlTree.Add(-1, inCaller, ctxt.LookupABI(name, obj.ABIInternal), name)
		return ctxt.PosTable.XPos(src.MakePos(src.NewInliningBase(file, index), 2, 1))
	}
	inChosen, inOther := copyOf("p.chosen"), copyOf("p.other")

	fn := &function{ctxt: ctxt, sym: ctxt.LookupABI("p.caller", obj.ABIInternal), newProg: ctxt.NewProg}
	fn.sym.NewFuncInfo().Text = ctxt.NewProg()
	e := fn.after(fn.sym.Func().Text)
	e.emit(obj.AFUNCDATA, obj.Addr{}, obj.Addr{})
	e.pos = inCaller
	e.branch(x86.AJEQ)
	e.pos = inChosen
	e.emit(x86.AMOVL, memory(x86.REG_SP, 8), register(x86.REG_AX))
	e.emit(x86.ATESTL, register(x86.REG_AX), register(x86.REG_AX))
	e.branch(x86.AJNE)
	e.branch(x86.AJLT)
	e.pos = inOther
	e.branch(x86.AJGT)

	(&config{delayFunctions: []string{"p.chosen"}}).insertDelays(fn, markingBackEnd{})
	var got []obj.As
	for p := fn.sym.Func().Text; p != nil; p = p.Link {
		if emitsCode(p) {
			got = append(got, p.As)
		}
	}
	if want := []obj.As{x86.AJEQ, delayMark, x86.AMOVL, x86.ATESTL, delayMark, x86.AJNE, x86.AJLT, x86.AJGT}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

const delayMark = x86.APAUSE

// A markingBackEnd writes a delay as one instruction.
type markingBackEnd struct{ x86BackEnd }

func (markingBackEnd) emitDelay(e *emitter, _ obj.Addr) { e.emit(delayMark, obj.Addr{}, obj.Addr{}) }
