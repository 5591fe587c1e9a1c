//go:build latecc

package main

import (
	"cmd/compile/internal/base"
	"cmd/compile/internal/dump"
	"cmd/compile/internal/ir"
	"cmd/compile/internal/ssa"
	"cmd/compile/internal/ssagen"
	"cmd/internal/obj"
	"cmd/internal/src"
	"encoding/json"
	"flag"
	"fmt"
	"strings"
)

// dumping is set by dump.Flag.
var dumping bool

func init() {
	flag.BoolFunc(dump.Flag, "print the code and the optimiser's notes for latecc", func(string) error {
		dumping = true
		return dumpNotesAtExit()
	})
}

func printRecord(r dump.Record) {
	line, _ := json.Marshal(r) // it has only numbers and strings
	fmt.Printf("%s%s\n", dump.Prefix, line)
}

// watchRoles notes what only the SSA says of an instruction.
func watchRoles(info *ssagen.ArchInfo) {
	genValue := info.SSAGenValue
	info.SSAGenValue = func(s *ssagen.State, v *ssa.Value) {
		first := s.Pc()
		if genValue(s, v); !dumping {
			return
		}
		found, ok := inFlight.Load(s.FuncInfo().Text.From.Sym)
		if !ok {
			return
		}
		fn := found.(*function)
		if fn.roles == nil {
			fn.roles = map[*obj.Prog]dump.Instruction{}
		}
		in := dump.Instruction{Role: roleOf(v.Op), Deferred: v.Op.IsCall() && isAtReturn(v)}
		for p := first; p != s.Pc(); p = p.Link {
			if in.Role == dump.Move || p.As == obj.ACALL {
				fn.roles[p] = in
			}
		}
	}
}

func roleOf(op ssa.Op) dump.Role {
	switch name := op.String(); {
	case name == "CALLinter":
		return dump.InterfaceCall
	case name == "CALLclosure":
		return dump.ValueCall
	case strings.HasPrefix(name, "LoweredMove"), name == "REPMOVSQ":
		return dump.Move
	}
	return dump.Plain
}

// isAtReturn finds the calls of open-coded defers, which have no position of their own.
func isAtReturn(call *ssa.Value) bool {
	source := call.Block.Func.Frontend().Func()
	isAt := func(pos src.XPos) bool { return pos.WithDefaultStmt() == call.Pos.WithDefaultStmt() }
	return source.HasDefer() && (isAt(source.Endlineno) || ir.Any(source, func(n ir.Node) bool { return n.Op() == ir.ORETURN && isAt(n.Pos()) }))
}

// prepareDump runs before any probe is in. What it returns prints the function, once that is assembled.
func (fn *function) prepareDump(target backEnd) func() {
	d := &dump.Function{Symbol: fn.sym.Name}
	sites := dumpedSites{d, map[dump.Site]int{}}
	sites.of(fn.sym.Func().Text.Pos)

	plain, _ := fn.assemblePlain()
	var originals []*obj.Prog
	for p := fn.sym.Func().Text; p != nil; p = p.Link {
		if !hasBytes(plain[p], target) {
			continue
		}
		in := fn.roles[p]
		in.Offset, in.Text, in.Site = int(plain[p].Pc), strings.ReplaceAll(plain[p].InstructionString(), "\t", " "), sites.of(p.Pos)
		// As in the binary's table of lines.
		if p.Pos.Line() == 0 && len(d.Instructions) > 0 {
			in.Site = d.Instructions[len(d.Instructions)-1].Site
		}
		switch to := plain[p].To.Target(); {
		case p.As == obj.ARET:
			in.Role = dump.Return
		case p.As == obj.ACALL && p.To.Sym != nil && in.Role == dump.Plain:
			in.Role, in.Callee = dump.DirectCall, originalName(p.To.Sym.Name)
		case to == nil || in.Role == dump.Move:
		case p.As == obj.AJMP:
			in.Role, in.Target = dump.Jump, int(to.Pc)
		default:
			in.Role, in.Target = dump.Branch, int(to.Pc)
		}
		d.Instructions, originals = append(d.Instructions, in), append(originals, p)
	}
	return func() {
		for i, p := range originals {
			d.Instructions[i].Probed = int(p.Pc)
		}
		d.Size = int(fn.sym.Size)
		printRecord(dump.Record{Function: d})
	}
}

type dumpedSites struct {
	*dump.Function
	index map[dump.Site]int
}

// of returns the index of a position's site, which it adds if need be.
func (t dumpedSites) of(xpos src.XPos) int {
	pos := base.Ctxt.InnermostPos(xpos)
	site := dump.Site{Place: dump.Place{File: pos.RelFilename(), Line: int(pos.RelLine())}, Function: originalName(t.Symbol), Caller: -1}
	if inlined := pos.Base().InliningIndex(); inlined >= 0 {
		site.Function, site.Caller = originalName(base.Ctxt.InlTree.InlinedFunction(inlined).Name), t.of(base.Ctxt.InlTree.CallPos(inlined))
	}
	if _, known := t.index[site]; !known {
		t.index[site], t.Sites = len(t.Sites), append(t.Sites, site)
	}
	return t.index[site]
}
