//go:build latecc

package main

import (
	"cmd/internal/obj"
	"cmd/internal/obj/x86"
	"cmd/internal/objabi"
	"internal/abi"
)

func init() { backEnds["amd64"] = x86BackEnd{} }

type x86BackEnd struct{}

// wideOffset makes the assembler leave four bytes for the linker to fill.
const wideOffset = 1 << 30

// insertProbes writes
//
//	entry:  DECL cell(GS)            exit:  CMPQ SP, timedSP(R14)
//	        JMI  enter                      JEQ  leave
//	body:                                   RET
//
// and, after the function's end,
//
//	leave:  JMP  runtime.lateccLeave
//	enter:  MOVL $cell, R12
//	        CALL runtime.lateccEnter
//	        JMP  body
//
// R12, R13, R15 and the flags hold nothing at either place, and SP is the same at both.
// The base of GS is the table of the thread's P.
func (x86BackEnd) insertProbes(fn *function) {
	var none obj.Addr
	var leastSize int64
	if fn.hasCopies() {
		// Room for the probes, and for branches and padding that grow.
		size := fn.plainSize()
		leastSize = size + size/7 + 56
	}

	// Preemption between the count and the refill would refill another P's cell.
	e := fn.after(fn.endOfStackCheck(x86.AJLS))
	e.startProbe()
	e.table(abi.PCDATA_UnsafePoint, abi.UnsafePointUnsafe)
	countDown := e.emit(x86.ADECL, none, memory(x86.REG_GS, wideOffset))
	toEnter := e.branch(x86.AJMI)
	e.table(abi.PCDATA_UnsafePoint, abi.UnsafePointSafe)
	e.endProbe()
	body := e.last

	toLeave := fn.probeExits(func(e *emitter) *obj.Prog {
		e.emit(x86.ACMPQ, register(x86.REG_SP), memory(x86.REGG, gTimedSPOffset))
		return e.branch(x86.AJEQ)
	})

	e = fn.outOfLine()
	e.leaveStub(toLeave)
	enter := e.emit(x86.AMOVL, constant(wideOffset), register(x86.REG_R12))
	toEnter.To.SetTarget(enter)
	e.toRuntime(obj.ACALL, "lateccEnter", fn.floatArguments)
	e.branch(obj.AJMP).To.SetTarget(body)

	fn.assembled = func() {
		for _, p := range []*obj.Prog{countDown, enter} {
			at := p.Pc + int64(p.Isize) - 4
			clear(fn.sym.P[at : at+4])
			// Not AddRel: it allows FIPS code only the relocations that the stock compiler uses.
			fn.sym.R = append(fn.sym.R, obj.Reloc{Type: objabi.R_ADDROFF, Off: int32(at), Siz: 4, Sym: fn.cell})
		}
		const breakpoint = 0xcc
		fn.fillTo(leastSize, breakpoint)
	}
}

// emitDelay can stand anywhere: it keeps the flags, and parks its one register
// below SP, where nothing else writes while the goroutine cannot be preempted.
func (x86BackEnd) emitDelay(e *emitter, length obj.Addr) {
	cx, parked := register(x86.REG_CX), memory(x86.REG_SP, -8)
	e.emit(x86.AMOVQ, cx, parked)
	e.emit(x86.AMOVQ, length, cx)
	test := e.branch(x86.AJCXZQ)
	e.emit(x86.ALEAQ, memory(x86.REG_CX, -1), cx)
	e.branch(obj.AJMP).To.SetTarget(test)
	test.To.SetTarget(e.emit(x86.AMOVQ, parked, cx))
}
