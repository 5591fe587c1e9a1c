//go:build latecc

package main

import (
	"cmd/internal/obj"
	"cmd/internal/obj/arm64"
	"internal/abi"
)

func init() { backEnds["arm64"] = arm64BackEnd{} }

type arm64BackEnd struct{}

// insertProbes writes
//
//	entry:  MOVD  $cell(SB), R19       exit:  MOVD timedSP(g), R19
//	        MOVD  table(g), R20               CMP  R19, RSP
//	        MOVWU (R20)(R19), R21             BEQ  leave
//	        SUBSW $1, R21                     RET
//	        MOVW  R21, (R20)(R19)
//	        BMI   enter
//	body:
//
// and, after the function's end,
//
//	leave:  JMP runtime.lateccLeave
//	enter:  ADR back, R20
//	        JMP runtime.lateccEnter
//	back:   JMP body
//
// R19 to R25 and the flags hold nothing at either place, and RSP is the same at
// both. R16 and R17 would not survive a linker's trampoline, nor R27 a preemption.
// Nothing is called, so the link register is right for a traceback throughout.
func (arm64BackEnd) insertProbes(fn *function) {
	// A leaf without a frame has no stack check, though it is not marked nosplit.
	entry := fn.sym.Func().Text
	if !fn.sym.NoFrame() {
		entry = fn.endOfStackCheck(arm64.ABLS)
	}
	countdown := obj.Addr{Type: obj.TYPE_MEM, Reg: arm64.REG_R20, Index: arm64.REG_R19, Scale: 1}
	e := fn.after(entry)
	e.startProbe()
	e.emit(arm64.AMOVD, obj.Addr{Type: obj.TYPE_ADDR, Name: obj.NAME_EXTERN, Sym: fn.cell}, register(arm64.REG_R19))
	e.emit(arm64.AMOVD, memory(arm64.REGG, gTableOffset), register(arm64.REG_R20))
	// Preemption between the load and the refill would count on another P's table.
	e.table(abi.PCDATA_UnsafePoint, abi.UnsafePointUnsafe)
	e.emit(arm64.AMOVWU, countdown, register(arm64.REG_R21))
	e.emit(arm64.ASUBSW, constant(1), register(arm64.REG_R21))
	e.emit(arm64.AMOVW, register(arm64.REG_R21), countdown)
	toEnter := e.branch(arm64.ABMI)
	e.table(abi.PCDATA_UnsafePoint, abi.UnsafePointSafe)
	e.endProbe()
	body := e.last

	// A stack does not move while it is preempted by a signal, so R19 stays true.
	toLeave := fn.probeExits(func(e *emitter) *obj.Prog {
		e.emit(arm64.AMOVD, memory(arm64.REGG, gTimedSPOffset), register(arm64.REG_R19))
		e.emit(arm64.ACMP, register(arm64.REG_R19), obj.Addr{}).Reg = arm64.REGSP
		return e.branch(arm64.ABEQ)
	})

	e = fn.outOfLine()
	if fn.sym.DuplicateOK() {
		// Of a generic function's copies the linker keeps the largest, after padding
		// to four instructions. Adding whole fours leaves its choice as it was.
		const entryAndStub, perExit = 10, 3
		for added := entryAndStub + perExit*len(toLeave) + min(len(toLeave), 1); added%4 != 0; added++ {
			e.emit(arm64.ANOOP, obj.Addr{}, obj.Addr{})
		}
	}
	e.leaveStub(toLeave)
	// ADR reaches only a megabyte, which the body may be beyond.
	enter := e.emit(arm64.AADR, obj.Addr{Type: obj.TYPE_BRANCH}, register(arm64.REG_R20))
	toEnter.To.SetTarget(enter)
	e.toRuntime(obj.AJMP, "lateccEnter", fn.floatArguments)
	back := e.branch(obj.AJMP)
	back.To.SetTarget(body)
	enter.From.SetTarget(back)
}

// emitDelay can stand before any value: it keeps the flags, and uses only the
// assembler's temporary register.
func (arm64BackEnd) emitDelay(e *emitter, length obj.Addr) {
	rounds := register(arm64.REGTMP)
	e.emit(arm64.AMOVD, length, rounds)
	test := e.branch(arm64.ACBZ)
	test.From = rounds
	e.emit(arm64.ASUB, constant(1), rounds)
	e.branch(obj.AJMP).To.SetTarget(test)
	test.To.SetTarget(e.emit(obj.ANOP, obj.Addr{}, obj.Addr{}))
}
