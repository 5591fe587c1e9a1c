//go:build latecc

package main

import (
	"cmd/internal/obj"
	"strings"
)

// Every package that uses an instance of a generic function compiles it, not always
// with the same inlining, and the linker keeps the largest copy. Probes shift jump
// padding, which could make another copy the largest. So each copy is filled up to a
// size that depends on its size without probes, and the linker chooses as it would have.

func (fn *function) hasCopies() bool {
	return fn.sym.DuplicateOK() && strings.Contains(fn.sym.Name, "[")
}

func (fn *function) plainSize() int64 {
	_, size := fn.assemblePlain()
	return size
}

// assemblePlain assembles a copy of the instructions as they are so far.
func (fn *function) assemblePlain() (copies map[*obj.Prog]*obj.Prog, size int64) {
	text := fn.sym.Func().Text
	copies = map[*obj.Prog]*obj.Prog{}
	for p := text; p != nil; p = p.Link {
		duplicate := *p
		copies[p] = &duplicate
	}
	for p, duplicate := range copies {
		duplicate.Link, duplicate.Forwd = copies[p.Link], nil
		if target := p.To.Target(); target != nil {
			duplicate.To.SetTarget(copies[target])
		}
	}
	scratch := &obj.LSym{Name: fn.sym.Name}
	scratch.NewFuncInfo().Text = copies[text]
	fn.ctxt.Arch.Assemble(fn.ctxt, scratch, fn.newProg)
	return copies, scratch.Size
}

// fillTo lengthens the assembled function, if it is shorter than size.
func (fn *function) fillTo(size int64, filler byte) {
	for ; fn.sym.Size < size; fn.sym.Size++ {
		fn.sym.P = append(fn.sym.P[:fn.sym.Size], filler)
	}
}
