//go:build latecc

package main

import (
	"cmd/internal/obj"
	"cmd/internal/src"
	"internal/abi"
)

// An emitter adds instructions after a place in a function.
type emitter struct {
	fn   *function
	last *obj.Prog
	pos  src.XPos
}

func (fn *function) after(p *obj.Prog) *emitter {
	return &emitter{fn: fn, last: p, pos: p.Pos.WithNotStmt().WithXlogue(src.PosDefaultLogue)}
}

// before returns an emitter whose instructions run ahead of p, also when p is
// jumped to, and a function that ends them and returns p's new place.
func (fn *function) before(p *obj.Prog) (*emitter, func() *obj.Prog) {
	moved := *p
	*p = obj.Prog{Ctxt: p.Ctxt, Link: p.Link, Pos: p.Pos, As: obj.ANOP}
	e := fn.after(p)
	return e, func() *obj.Prog {
		q := e.emit(obj.ANOP, obj.Addr{}, obj.Addr{})
		moved.Link = q.Link
		*q = moved
		return q
	}
}

// outOfLine returns an emitter for code after the function's end that runs
// with no frame, as at its entry, and cannot be preempted.
func (fn *function) outOfLine() *emitter {
	var last *obj.Prog
	var frame int32
	for p := fn.sym.Func().Text; p != nil; p = p.Link {
		last = p
		frame += p.Spadj
	}
	e := fn.after(fn.sym.Func().Text)
	e.last = last
	e.emit(obj.ANOP, obj.Addr{}, obj.Addr{}).Spadj = -frame
	e.table(abi.PCDATA_StackMapIndex, -1)
	e.table(abi.PCDATA_UnsafePoint, abi.UnsafePointUnsafe)
	e.startProbe()
	return e
}

func (e *emitter) emit(as obj.As, from, to obj.Addr) *obj.Prog {
	p := obj.Appendp(e.last, e.fn.newProg)
	p.As, p.From, p.To, p.Pos = as, from, to, e.pos
	e.last = p
	return p
}

// branch emits a jump whose target the caller sets.
func (e *emitter) branch(as obj.As) *obj.Prog {
	return e.emit(as, obj.Addr{}, obj.Addr{Type: obj.TYPE_BRANCH})
}

// toRuntime emits a call of, or jump to, a slow path.
func (e *emitter) toRuntime(as obj.As, name string, savesFloats bool) *obj.Prog {
	if savesFloats {
		name += "Float"
	}
	sym := e.fn.ctxt.LookupABI("runtime."+name, obj.ABIInternal)
	return e.emit(as, obj.Addr{}, obj.Addr{Type: obj.TYPE_BRANCH, Name: obj.NAME_EXTERN, Sym: sym})
}

// table sets the value of a PC table from here on.
func (e *emitter) table(index, value int64) {
	e.emit(obj.APCDATA, constant(index), constant(value))
}

// startProbe marks what follows as probe code. The mark also tells the runtime
// whether the function is a pure leaf.
func (e *emitter) startProbe() {
	if e.fn.pureLeaf {
		e.table(probeTable, 1)
	} else {
		e.table(probeTable, 0)
	}
}

func (e *emitter) endProbe() { e.table(probeTable, -1) }

// probeExits puts a check before every return, and returns the branches that
// the checks take when the call is being timed.
func (fn *function) probeExits(check func(*emitter) (toLeave *obj.Prog)) (branches []*obj.Prog) {
	for _, ret := range fn.returns() {
		e, end := fn.before(ret)
		e.startProbe()
		branches = append(branches, check(e))
		e.endProbe()
		end()
	}
	return branches
}

// leaveStub emits the one jump to the slow exit that all of the branches share.
func (e *emitter) leaveStub(branches []*obj.Prog) {
	if len(branches) == 0 {
		return
	}
	leave := e.toRuntime(obj.AJMP, "lateccLeave", e.fn.floatResults)
	for _, branch := range branches {
		branch.To.SetTarget(leave)
	}
}

func (fn *function) returns() (all []*obj.Prog) {
	for p := fn.sym.Func().Text; p != nil; p = p.Link {
		if p.As == obj.ARET {
			all = append(all, p)
		}
	}
	return all
}

// endOfStackCheck returns the last instruction before the frame is built. What
// precedes it runs again after the stack has grown.
func (fn *function) endOfStackCheck(jumpToMorestack obj.As) *obj.Prog {
	p := fn.sym.Func().Text
	if fn.sym.NoSplit() {
		return p
	}
	for p.As != jumpToMorestack {
		p = p.Link
	}
	return p.Link // the PCDATA that ends the check's unsafe point
}

func constant(n int64) obj.Addr { return obj.Addr{Type: obj.TYPE_CONST, Offset: n} }
func register(r int16) obj.Addr { return obj.Addr{Type: obj.TYPE_REG, Reg: r} }

func memory(base int16, offset int64) obj.Addr {
	return obj.Addr{Type: obj.TYPE_MEM, Reg: base, Offset: offset}
}

// The fields that the wrapper appends to g. The runtime asserts these offsets.
const (
	gTableOffset   = 456
	gTimedSPOffset = 464
)
