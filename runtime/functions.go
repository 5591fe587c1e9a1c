//go:build latecc

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"
)

// lateccFunctions holds the Function of each cell, once it has been called.
var lateccFunctions *struct {
	_    sys.NotInHeap
	refs [1 << 26]lateccRef
}

// lateccInitialised is set once every package's init has run. Until then only
// the main module is timed, and no call is drawn, which keeps start-up short.
var lateccInitialised bool

func lateccFunctionAt(ref lateccRef) *lateccFunction {
	if ref == 0 {
		return nil
	}
	return (*lateccFunction)(lateccAt(ref))
}

// lateccNewFunction registers the function that holds pc, or returns 0.
func lateccNewFunction(cell, pc uintptr) lateccRef {
	code := findfunc(pc)
	lateccPrefetchTables(code)
	source, start := lateccCountedIn(code)
	compiled, symbol := lateccSymbolOf(code, code.srcFunc(), lateccEssential), lateccSymbolOf(code, source, lateccEssential)
	ref := lateccAllocate(unsafe.Sizeof(lateccFunction{}), lateccRefUnit, lateccEssential)
	if compiled == 0 || symbol == 0 || ref == 0 {
		return 0
	}
	f := lateccFunctionAt(ref)
	file, _ := lateccFileAndLine(code, start)
	f.Symbol, f.File, f.Cell = symbol, lateccFileName(file, lateccEssential), uint32(cell)
	f.BlockMap = lateccBlockMapOf(code)
	name := lateccNameOf(symbol)
	if lateccInMainModule(name) {
		f.Flags = lateccFunctionMain
	}
	if (f.Flags != 0 || lateccInitialised) && source.funcID != abi.FuncIDWrapper && lateccStartsTimed(f.budget().health()) {
		f.Flags |= lateccFunctionTimed
	}

	lateccBeforeNamingFunction.reach()
	slot := &lateccFunctions.refs[cell]
	if !atomic.Cas((*uint32)(slot), 0, uint32(ref)) {
		return lateccLoad(slot)
	}
	lateccPush(&lateccFile.header.Functions, &f.Next, ref)
	// After the push, so that either this or the watcher sees a new request.
	f.setNamed(lateccIsNamed(name))
	atomic.Store((*uint32)(&(*lateccSymbol)(lateccAt(compiled)).Function), uint32(ref))
	lateccDescribe(compiled, code, source.nameOff)
	return ref
}

// lateccCountedIn returns the function whose calls the probes of code count, and
// its first instruction. A wrapper has probes for the function inlined into it.
func lateccCountedIn(code funcInfo) (source srcFunc, start uintptr) {
	if code.funcID != abi.FuncIDWrapper {
		return code.srcFunc(), code.entry()
	}
	table := lateccInliningTable(code)
	// A parent precedes its children, so the first that is no wrapper is the outermost.
	for i := range lateccTableMaximum(code, table) + 1 {
		if call := lateccInlinedCall(code, i); call.funcID != abi.FuncIDWrapper {
			return call.lateccSource(code), lateccFirstInlinedAt(code, table, i)
		}
	}
	return code.srcFunc(), code.entry()
}

func (f *lateccFunction) is(flags uint32) bool { return atomic.Load(&f.Flags)&flags != 0 }

// logsEveryCall is nosplit only for speed.
//
//go:nosplit
func (f *lateccFunction) logsEveryCall() bool {
	flags := atomic.Load(&f.Flags)
	return flags&lateccFunctionNamed != 0 || flags&(lateccFunctionMain|lateccFunctionBrief) == lateccFunctionMain
}

func (f *lateccFunction) budget() lateccBudgetKind { return f.evidence().budget(lateccServing.Load()) }

func (f *lateccFunction) evidence() lateccEvidence {
	return lateccEvidence{f.is(lateccFunctionMain), atomic.Load64(&f.Calls), atomic.Load64(&f.Nanoseconds)}
}

// review adds calls that took so long in all, and moves f into or out of the timed set.
func (f *lateccFunction) review(calls, nanoseconds uint64) {
	// Old calls fade, so that a function can change its ways.
	const remembered = 1 << 16
	atomic.Xadd64(&f.Nanoseconds, int64(nanoseconds))
	if total := atomic.Xadd64(&f.Calls, int64(calls)); total > remembered {
		atomic.Store64(&f.Nanoseconds, uint64(float64(atomic.Load64(&f.Nanoseconds))*(remembered/2)/float64(total)))
		atomic.Store64(&f.Calls, remembered/2)
	}
	e := f.evidence()
	if !f.is(lateccFunctionBrief) && e.isBrief() {
		atomic.Or(&f.Flags, lateccFunctionBrief)
	}
	switch health := f.budget().health(); {
	case f.is(lateccFunctionTimed) && !e.staysTimed(health):
		f.stopTiming()
	case !f.is(lateccFunctionTimed) && e.becomesTimed(health):
		atomic.Or(&f.Flags, lateccFunctionTimed)
	}
}

func (f *lateccFunction) stopTiming() { atomic.And(&f.Flags, ^uint32(lateccFunctionTimed)) }

// lateccCreditUntimed tells the untimed functions of a sample's stack that they
// have taken that much longer. Each is reviewed at its next draw.
func lateccCreditUntimed(sample *lateccSample, ns int64) {
	var credited [64]lateccRef // so that recursion counts about once
	for _, ref := range [...]lateccRef{sample.Stack, sample.Caller} {
		for ; ref != 0; ref = lateccNodeAt(ref).Parent {
			symbol := lateccNodeAt(ref).Symbol
			if seen := &credited[symbol%lateccRef(len(credited)-1)]; symbol != 0 && *seen != symbol {
				*seen = symbol
				f := lateccFunctionAt(lateccLoad(&(*lateccSymbol)(lateccAt(symbol)).Function))
				if f != nil && !f.is(lateccFunctionTimed|lateccFunctionNamed) {
					atomic.Xadd64(&f.Nanoseconds, ns)
				}
			}
		}
	}
}
