//go:build latecc

package main

import (
	"cmd/internal/obj"
	"cmd/internal/obj/x86"
	"cmd/internal/objabi"
	"encoding/binary"
	"internal/abi"
	"os"
)

func init() { backEnds["amd64"] = x86BackEnd{} }

type x86BackEnd struct{}

// portable has probes find the table through the g, for systems that cannot set GS.
var portable = os.Getenv("LATECC_PASS_PORTABLE") != ""

// cellBias is added to the offset of every cell. While GS is 0 a probe then writes to an
// address that is clear of the executable, where the runtime can map a table.
const cellBias = 512 << 20

// wideOffset makes the assembler leave four bytes for the linker to fill.
const wideOffset = 1 << 30

// insertProbes writes, ahead of the stack check and after the function's end,
//
//	entry:  DECL cell(GS)            enter:  LEAQ body(PC), R12
//	        JMI  enter                       JMP  runtime.lateccWrap
//	body:
//
// The base of GS is the table of the thread's P. The runtime finds the cell in the
// instructions before body. To time a call it calls body from a frame of its own, and
// so sees the return. Where that cannot be, the stub goes to runtime.lateccEnter,
// and each return has a probe:
//
//	exit:   CMPQ SP, timedSP(R14)    leave:  JMP  runtime.lateccLeave
//	        JEQ  leave
//	        RET
//
// R12, R13, R15 and the flags hold nothing at entry or exit, and SP is the same at both.
// A portable build has R13 in place of GS, and first loads it.
func (x86BackEnd) insertProbes(fn *function) {
	var none obj.Addr
	var leastSize int64
	if fn.hasCopies() {
		// Room for the probes, and for branches and padding that grow.
		size := fn.plainSize()
		if leastSize = size + size/12 + 40; !fn.callableFromRuntime {
			leastSize = size + size/5 + 64
		}
		if portable {
			leastSize += 8
		}
	}

	// Preemption between the count and the refill would refill another P's cell.
	e := fn.after(fn.sym.Func().Text)
	e.startProbe()
	e.table(abi.PCDATA_UnsafePoint, abi.UnsafePointUnsafe)
	countDown := e.emit(x86.ADECL, none, tableEntry(e, x86.REG_R13))
	toEnter := e.branch(x86.AJMI)
	e.table(abi.PCDATA_UnsafePoint, abi.UnsafePointSafe)
	e.endProbe()

	slowPath, floats := "lateccWrap", fn.floatArguments || fn.floatResults
	var toLeave []*obj.Prog
	if !fn.callableFromRuntime {
		slowPath, floats = "lateccEnter", fn.floatArguments
		toLeave = fn.probeExits(func(e *emitter) *obj.Prog {
			e.emit(x86.ACMPQ, register(x86.REG_SP), memory(x86.REGG, gTimedSPOffset))
			return e.branch(x86.AJEQ)
		})
	}

	e = fn.outOfLine()
	stubs := e.last
	e.leaveStub(toLeave)
	// The assembler cannot take a label's address, so this stands in until there is one.
	enter := e.emit(x86.ALEAQ, memory(x86.REG_BP, wideOffset), register(x86.REG_R12))
	toEnter.To.SetTarget(enter)
	e.toRuntime(obj.AJMP, slowPath, floats)

	fn.assembled = func() {
		fn.pointAtCell(countDown, 0)

		// The linker takes a jump for a call, and would charge a nosplit chain for stack that no slow path uses.
		for i := range fn.sym.R {
			if r := &fn.sym.R[i]; r.Type == objabi.R_CALL && int64(r.Off) >= stubs.Pc {
				r.Type = objabi.R_PCREL
			}
		}

		const r12FromPC, breakpoint = 0x25, 0xcc
		at := endOf(enter) - 4
		fn.sym.P[at-1] = r12FromPC
		binary.LittleEndian.PutUint32(fn.sym.P[at:], uint32(endOf(toEnter)-endOf(enter)))
		fn.fillTo(leastSize, breakpoint)
	}
}

// tableEntry returns an operand in the P's table, for pointAtCell to complete. A portable build loads scratch for it.
func tableEntry(e *emitter, scratch int16) obj.Addr {
	if !portable {
		return memory(x86.REG_GS, wideOffset)
	}
	e.emit(x86.AMOVQ, memory(x86.REGG, gTableOffset), register(scratch))
	return memory(scratch, wideOffset)
}

// pointAtCell has the linker fill in the tableEntry of an assembled instruction.
func (fn *function) pointAtCell(p *obj.Prog, offset int64) {
	at := endOf(p) - 4
	clear(fn.sym.P[at : at+4])
	// Not AddRel: it allows FIPS code only the relocations that the stock compiler uses.
	fn.sym.R = append(fn.sym.R, obj.Reloc{Type: objabi.R_ADDROFF, Off: int32(at), Siz: 4, Sym: fn.cell, Add: cellBias + offset})
}

func endOf(p *obj.Prog) int64 { return p.Pc + int64(p.Isize) }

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
