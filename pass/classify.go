//go:build latecc

package main

import (
	"cmd/compile/internal/abi"
	"cmd/compile/internal/base"
	"cmd/compile/internal/ssa"
	"cmd/internal/obj"
)

// traits is what the lowered, register-allocated SSA says about a function.
type traits struct {
	// definedIn is the package whose source holds it. Generic instances are
	// compiled in their users' packages.
	definedIn string
	// The slow paths save floating-point registers only where they are live.
	floatArguments, floatResults bool
	vectorRegisters              bool
	tailCalls                    bool
	// callableFromRuntime means that a frame of the runtime's can stand between it and its caller.
	callableFromRuntime bool
	// pureLeaf means that all of its time is its own: it calls nothing that
	// returns, and nothing inlined into it survived.
	pureLeaf bool
	// wrapped is the outermost function that was inlined into it. A wrapper has only one.
	wrapped *obj.LSym
}

func classify(f *ssa.Func) traits {
	t := traits{definedIn: f.Frontend().Func().Sym().Pkg.Path, pureLeaf: true}
	signature := f.OwnAux.ABIInfo()
	t.floatArguments = t.usesFloatRegisters(signature.InParams())
	t.floatResults = t.usesFloatRegisters(signature.OutParams())
	t.callableFromRuntime = t.fitsTimingFrame(signature) && !showsFrames()
	for _, b := range f.Blocks {
		if b.Kind == ssa.BlockRetJmp {
			t.tailCalls = true
		}
		for _, v := range b.Values {
			inlined := base.Ctxt.PosTable.Pos(v.Pos).Base().InliningIndex()
			if v.Op.IsCall() && b.Kind != ssa.BlockExit || inlined >= 0 {
				t.pureLeaf = false
			}
			if t.wrapped == nil && inlined >= 0 {
				for base.Ctxt.InlTree.Parent(inlined) >= 0 {
					inlined = base.Ctxt.InlTree.Parent(inlined)
				}
				t.wrapped = base.Ctxt.InlTree.InlinedFunction(inlined)
			}
		}
	}
	return t
}

// fitsTimingFrame reports whether all arguments and results are in registers, and the
// runtime's frame has room to spill them.
func (t *traits) fitsTimingFrame(signature *abi.ABIParamResultInfo) bool {
	const integerRegisters, floatRegisters = 9, 15
	room := int64(integerRegisters * 8)
	if t.floatArguments || t.floatResults {
		room += floatRegisters * 8
	}
	return signature.SpillAreaOffset() == 0 && signature.SpillAreaSize() <= room
}

// showsFrames reports whether the build is for a tool that would not hide the
// runtime's frame: the race detector, or a debugger.
func showsFrames() bool { return base.Flag.Race || base.Flag.N != 0 }

func (t *traits) usesFloatRegisters(parameters []abi.ABIParamAssignment) (uses bool) {
	for i := range parameters {
		types, _ := parameters[i].RegisterTypesAndOffsets()
		for _, typ := range types {
			uses = uses || typ.IsFloat()
			t.vectorRegisters = t.vectorRegisters || typ.IsSIMD()
		}
	}
	return uses
}
