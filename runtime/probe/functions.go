//go:build latecc

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"
)

// A function's first call copies its name into the recording, so that its count has one
// however soon the process is killed. The watcher adds the rest.

// lateccFunctions holds the Function of each cell, once it has been called.
var lateccFunctions *struct {
	_    sys.NotInHeap
	refs [1 << 26]lateccRef
}

// lateccInitialised is set once every package's init has run. Until then only the
// user's own code is timed or drawn, which keeps start-up short.
var lateccInitialised bool

// lateccFunctionOf returns the one with a number, which must have been called.
func lateccFunctionOf(number uint32) *lateccFunction {
	return (*lateccFunction)(lateccAt(lateccLoad(&lateccFunctions.refs[number-1])))
}

func (f *lateccFunction) is(flags uint32) bool { return atomic.Load(&f.Flags)&flags != 0 }

// meet chooses the class of the function that holds pc. It reports false if there is no room for its name.
func (fn *lateccFunctionState) meet(cell, pc uintptr) bool {
	if lateccLoad(&lateccFunctions.refs[cell]) == 0 && !lateccNameFunction(cell, findfunc(pc)) {
		return false
	}
	switch f := lateccFunctionOf(uint32(cell + 1)); {
	// The class outlasts a turn in which a reader has lowered the mode.
	case lateccFile.header.Mode == lateccModeFull || f.is(lateccFunctionNamed):
		fn.class = lateccClassExact
	case fn.credit > 0 && fn.class != lateccClassExact:
	case f.is(lateccFunctionOwn):
		fn.class = lateccPolicy.Starting[lateccClassOwn]
	case lateccInitialised:
		fn.class = lateccPolicy.Starting[lateccClassLibrary]
	default:
		fn.class = lateccClassUntimed
	}
	fn.met, fn.stride, fn.credit = true, 0, max(fn.credit, 0)
	if fn.class == lateccClassUntimed && lateccFunctionOf(uint32(cell+1)).is(lateccFunctionOwn) && fn.borrow(cell) {
		fn.class = lateccClassOwn // it has proved long on another P
	}
	return true
}

func lateccNameFunction(cell uintptr, code funcInfo) bool {
	source, _ := lateccCountedIn(code)
	symbol := lateccNewSymbol(code, source)
	ref := lateccClaim(unsafe.Sizeof(lateccFunction{}), lateccRefUnit)
	if symbol == 0 || ref == 0 {
		return false
	}
	(*lateccSymbol)(lateccAt(symbol)).Flags |= lateccSymbolProbed
	f, name := (*lateccFunction)(lateccAt(ref)), lateccNameOf(symbol)
	f.Symbol, f.Cell, f.Entry = symbol, uint32(cell), lateccCodeOf(code.entry())
	if lateccOwnCode(lateccTextAt(lateccFile.header.Own), name) && source.funcID != abi.FuncIDWrapper {
		f.Flags = lateccFunctionOwn
	}
	f.End = f.Entry + lateccPC(lateccCodeSize(code))
	f.addBlockMap(code)
	// Another P chooses its class as soon as it finds the record.
	f.setNamed(lateccIsNamed(name))
	lateccBeforeNamingFunction.reach()
	if atomic.Cas((*uint32)(&lateccFunctions.refs[cell]), 0, uint32(ref)) {
		lateccPush(&lateccFile.header.Functions, &f.Next, ref)
		// Again after the push, so that either this or the watcher sees a new request.
		f.setNamed(lateccIsNamed(name))
	}
	return true
}

// lateccCodeSize reads no table but the list of functions, in which the next one follows f.
func lateccCodeSize(f funcInfo) uintptr {
	table, low, high := f.datap.ftab, 0, len(f.datap.ftab)-1
	bucket := (*findfuncbucket)(lateccPointer(f.datap.findfunctab + uintptr(f.entryOff)/abi.FuncTabBucketSize*unsafe.Sizeof(findfuncbucket{})))
	for low = int(bucket.idx); low < high && table[low].entryoff <= f.entryOff; low++ {
	}
	return uintptr(table[low].entryoff - f.entryOff)
}

// lateccCountedIn returns the function whose calls the probes of code count, and its index in
// the inlining tree, or -1. A wrapper has probes for the function inlined into it.
func lateccCountedIn(code funcInfo) (source srcFunc, index int32) {
	if code.funcID == abi.FuncIDWrapper {
		// A parent precedes its children, so the first that is no wrapper is the outermost.
		for i := range lateccTableMaximum(code, lateccInliningTable(code)) + 1 {
			if call := lateccInlinedCall(code, i); call.funcID != abi.FuncIDWrapper {
				return call.lateccSource(code), i
			}
		}
	}
	return code.srcFunc(), -1
}

// lateccSymbolKey is the address of f's name. An offset is not enough: generated code registers modules of its own.
func lateccSymbolKey(f srcFunc) uint64 {
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(f.datap.funcnametab))) + uintptr(f.nameOff))
}

// lateccNewSymbol records code, or a function that is inlined into it. It returns 0 if there is no room.
func lateccNewSymbol(code funcInfo, f srcFunc) lateccRef {
	var linkName lateccRef
	name := lateccStoreText(f.name())
	if original := lateccOriginalName(code, f.name()); original != "" {
		name, linkName = lateccStoreText(original), name
	}
	ref := lateccClaim(unsafe.Sizeof(lateccSymbol{}), lateccRefUnit)
	if name == 0 || ref == 0 {
		return 0
	}
	symbol := (*lateccSymbol)(lateccAt(ref))
	symbol.Key, symbol.Name, symbol.LinkName, symbol.StartLine = lateccSymbolKey(f), name, linkName, f.startLine
	if f.funcID == abi.FuncIDWrapper {
		symbol.Flags = lateccSymbolWrapper
	}
	lateccPush(&lateccFile.header.Symbols, &symbol.Next, ref)
	return ref
}

func lateccNameOf(symbol lateccRef) string {
	return lateccTextAt((*lateccSymbol)(lateccAt(symbol)).Name)
}
