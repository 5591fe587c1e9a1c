//go:build latecc

// These files join package main of the Go compiler. They change none of its
// source: they wrap function values that it already calls.
package main

import (
	"cmd/compile/internal/dump"
	"cmd/compile/internal/ssa"
	"cmd/compile/internal/ssagen"
	"cmd/internal/obj"
	"cmd/internal/sys"
	"internal/abi"
	"sync"
)

// probeTable is the PC table in which the runtime finds probe instructions.
// Its value is negative elsewhere.
const probeTable = abi.PCDATA_PanicBounds + 1

// A backEnd writes the instructions of one architecture.
//
// Both methods run after the stock Preprocess, when the prologue, the frame
// and the leaf decisions are final. They may use only what the ABI leaves free
// at that point, so the function's own instructions stay as they were.
type backEnd interface {
	counterBackEnd
	insertProbes(fn *function)
	// emitDelay spins for as many rounds as the word at length says.
	emitDelay(e *emitter, length obj.Addr)
}

var backEnds = map[string]backEnd{}

// A function is what the pass knows about one function being compiled.
type function struct {
	traits
	ctxt    *obj.Link
	sym     *obj.LSym
	newProg obj.ProgAlloc
	cell    *obj.LSym
	// declaredNosplit tells go:nosplit from a leaf that the back end found to need no check.
	declaredNosplit bool
	// assembled runs once the instructions have addresses.
	assembled func()
	// counted is nil without -blocks.
	counted *countedFunction
	// These are for dump.Flag. dump runs last of all.
	roles map[*obj.Prog]dump.Instruction
	dump  func()
}

// inFlight maps an *obj.LSym to its *function. The compiler's back end is
// concurrent, but one worker takes a function from SSA to machine code.
var inFlight sync.Map

func init() {
	for arch, stockInit := range archInits {
		archInits[arch] = func(info *ssagen.ArchInfo) {
			stockInit(info)
			if target, ok := backEnds[arch]; ok {
				wrapArch(info, target, configFromEnvironment())
			}
		}
	}
}

func wrapArch(info *ssagen.ArchInfo, target backEnd, cfg *config) {
	watchBlocks(info, cfg)
	watchRoles(info)
	markMoves := info.SSAMarkMoves
	info.SSAMarkMoves = func(s *ssagen.State, b *ssa.Block) {
		if b == b.Func.Blocks[0] {
			inFlight.Store(s.FuncInfo().Text.From.Sym, &function{traits: classify(b.Func)})
		}
		markMoves(s, b)
	}

	preprocess := info.LinkArch.Preprocess
	info.LinkArch.Preprocess = func(ctxt *obj.Link, sym *obj.LSym, newProg obj.ProgAlloc) {
		found, ok := inFlight.Load(sym)
		if !ok {
			preprocess(ctxt, sym, newProg)
			return
		}
		fn := found.(*function)
		fn.ctxt, fn.sym, fn.newProg = ctxt, sym, newProg
		fn.declaredNosplit = sym.NoSplit()
		preprocess(ctxt, sym, newProg)
		fn.takeCounted()
		fn.addOrigins()
		skipped := cfg.reasonToSkip(fn)
		explain(fn, skipped)
		if skipped == "" {
			if fn.cell = newCell(fn); dumping {
				fn.dump = fn.prepareDump(target)
			}
		}
		fn.insertCounters(target)
		cfg.insertDelays(fn, target)
		if skipped == "" {
			target.insertProbes(fn)
		}
		if ctxt.Arch.Family == sys.AMD64 {
			fn.markJoins()
		}
	}

	assemble := info.LinkArch.Assemble
	info.LinkArch.Assemble = func(ctxt *obj.Link, sym *obj.LSym, newProg obj.ProgAlloc) {
		assemble(ctxt, sym, newProg)
		if found, ok := inFlight.LoadAndDelete(sym); ok && ctxt.Errors == 0 {
			fn := found.(*function)
			if fn.assembled != nil {
				fn.assembled()
			}
			if fn.finishCounters(); fn.dump != nil {
				fn.dump()
			}
		}
	}
}
