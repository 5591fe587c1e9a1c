//go:build latecc

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"unsafe"
)

// lateccSiteAt returns the Site of the instruction that holds pc, copying its
// names into the recording the first time, so that a reader needs no binary.
func lateccSiteAt(pc uintptr, priority lateccPriority) lateccRef {
	key := lateccKeySite | uint64(pc)
	if ref := lateccFind(lateccTreeFor(key), key); ref != 0 {
		return ref
	}
	f := findfunc(pc)
	if !f.valid() {
		return 0
	}
	lateccPrefetchTables(f)
	var frames [32]lateccFrame
	var chain uint64
	depth := 0
	for at, inlining := pc, lateccInliningTable(f); at != 0; {
		file, line := lateccFileAndLine(f, at)
		source := f.srcFunc()
		if index := lateccTableValue(f, inlining, at); index >= 0 {
			call := lateccInlinedCall(f, index)
			source, at = call.lateccSource(f), f.entry()+uintptr(call.parentPc)
		} else {
			at = 0
		}
		symbol := lateccSymbolOf(f, source, priority)
		if symbol == 0 {
			return 0
		}
		// A longer chain loses its middle: the compiled function must come last.
		depth = min(depth+1, len(frames))
		frames[depth-1] = lateccFrame{Symbol: symbol, File: lateccFileName(file, priority), Line: line}
		chain = lateccMix(chain, uint64(symbol))
	}
	ref := lateccAllocate(unsafe.Sizeof(lateccSite{})+uintptr(depth)*unsafe.Sizeof(frames[0]), lateccRefUnit, priority)
	if ref == 0 {
		return 0
	}
	site := (*lateccSite)(lateccAt(ref))
	site.Depth, site.Chain = uint32(depth), uint32(chain)
	copy(site.frames(), frames[:])
	return lateccInsert(lateccTreeFor(key), key, ref)
}

func (s *lateccSite) frames() []lateccFrame {
	return unsafe.Slice((*lateccFrame)(unsafe.Add(unsafe.Pointer(s), unsafe.Sizeof(*s))), s.Depth)
}

// compiledSymbol returns the function whose machine code holds the site.
func (s *lateccSite) compiledSymbol() lateccRef { return s.frames()[s.Depth-1].Symbol }

// lateccSymbolKey is the address of f's name. An offset is not enough: generated code registers modules of its own.
func lateccSymbolKey(f srcFunc) uint64 {
	return lateccKeySymbol | uint64(uintptr(unsafe.Pointer(unsafe.SliceData(f.datap.funcnametab)))+uintptr(f.nameOff))
}

// lateccSymbolOf returns the Symbol of code, or of a function that is inlined into it.
func lateccSymbolOf(code funcInfo, f srcFunc, priority lateccPriority) lateccRef {
	key := lateccSymbolKey(f)
	if ref := lateccFind(lateccTreeFor(key), key); ref != 0 {
		return ref
	}
	var linkName lateccRef
	name := lateccStoreText(f.name(), priority)
	if original := lateccOriginalName(code, f.name()); original != "" {
		name, linkName = lateccStoreText(original, priority), name
	}
	ref := lateccAllocate(unsafe.Sizeof(lateccSymbol{}), lateccRefUnit, priority)
	if name == 0 || ref == 0 {
		return 0
	}
	symbol := (*lateccSymbol)(lateccAt(ref))
	symbol.Name, symbol.LinkName, symbol.StartLine = name, linkName, f.startLine
	if f.funcID == abi.FuncIDWrapper {
		symbol.Flags = lateccSymbolWrapper
	}
	winner := lateccInsert(lateccTreeFor(key), key, ref)
	if winner == ref {
		lateccPush(&lateccFile.header.Symbols, &symbol.Next, ref)
	}
	return winner
}

func lateccNameOf(symbol lateccRef) string {
	return lateccTextAt((*lateccSymbol)(lateccAt(symbol)).Name)
}

func lateccFlagSymbol(ref lateccRef, flag uint32) {
	if flags := &(*lateccSymbol)(lateccAt(ref)).Flags; ref != 0 && *flags&flag == 0 {
		atomic.Or(flags, flag)
	}
}

// lateccFileName interns a name from the binary's file table by its address.
func lateccFileName(name string, priority lateccPriority) lateccRef {
	key := lateccKeyFile | uint64(uintptr(unsafe.Pointer(unsafe.StringData(name))))
	if ref := lateccFind(lateccTreeFor(key), key); ref != 0 {
		return ref
	}
	ref := lateccStoreText(name, priority)
	if ref == 0 {
		return 0
	}
	return lateccInsert(lateccTreeFor(key), key, ref)
}

// lateccDescribe records what the compiler did to a probed function. Samples
// alone would miss most of what was inlined into it. counted is the name of the
// function that its probes count.
func lateccDescribe(symbol lateccRef, f funcInfo, counted int32) {
	if lateccIsPureLeaf(f) {
		lateccFlagSymbol(symbol, lateccSymbolPureLeaf)
	}
	var recent [16]int32 // a large function inlines the same few many times
	// The tree has no stored length, but a parent precedes its children.
	for i := range lateccTableMaximum(f, lateccInliningTable(f)) + 1 {
		call := lateccInlinedCall(f, i)
		if seen := &recent[uint32(call.nameOff)%uint32(len(recent))]; *seen != call.nameOff && (call.nameOff != counted || f.funcID != abi.FuncIDWrapper) {
			*seen = call.nameOff
			lateccFlagSymbol(lateccSymbolOf(f, call.lateccSource(f), lateccCoarse), lateccSymbolInlined)
		}
	}
}
