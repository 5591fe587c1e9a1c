//go:build latecc

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"unsafe"
)

// lateccProbeTable is the PC table that the pass adds: -1 outside probe
// instructions, 1 in those of a solid function, and otherwise 0.
const lateccProbeTable = abi.PCDATA_PanicBounds + 1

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
	var frames [32]lateccFrame
	var chain uint64
	depth := 0
	for u, frame := newInlineUnwinder(f, pc); frame.valid(); frame = u.next(frame) {
		file, line := u.fileLine(frame)
		symbol := lateccSymbolOf(u.srcFunc(frame), priority)
		if symbol == 0 {
			return 0
		}
		// A longer chain loses its middle: the compiled function must come last.
		depth = min(depth+1, len(frames))
		frames[depth-1] = lateccFrame{Symbol: symbol, File: lateccFileName(file, priority), Line: int32(line)}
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

func lateccSymbolOf(f srcFunc, priority lateccPriority) lateccRef {
	key := lateccKeySymbol | uint64(uint32(f.nameOff))
	if ref := lateccFind(lateccTreeFor(key), key); ref != 0 {
		return ref
	}
	name := lateccStoreText(f.name(), priority)
	ref := lateccAllocate(unsafe.Sizeof(lateccSymbol{}), lateccRefUnit, priority)
	if name == 0 || ref == 0 {
		return 0
	}
	symbol := (*lateccSymbol)(lateccAt(ref))
	symbol.Name, symbol.StartLine = name, f.startLine
	if f.funcID == abi.FuncIDWrapper {
		symbol.Flags = lateccSymbolWrapper
	}
	winner := lateccInsert(lateccTreeFor(key), key, ref)
	if winner == ref {
		lateccPush(&lateccFile.header.Symbols, &symbol.Next, ref)
	}
	return winner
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
// alone would miss most of what was inlined into it.
func lateccDescribe(symbol lateccRef, f funcInfo) {
	probes := f.datap.pctab[pcdatastart(f, lateccProbeTable):]
	at, mark := f.entry(), int32(-1)
	for more := true; more && mark < 0; {
		probes, more = step(probes, &at, &mark, at == f.entry())
	}
	if mark == 1 {
		lateccFlagSymbol(symbol, lateccSymbolSolid)
	}
	tree := (*[1 << 20]inlinedCall)(funcdata(f, abi.FUNCDATA_InlTree))
	if tree == nil || pcdatastart(f, abi.PCDATA_InlTreeIndex) == 0 {
		return
	}
	// The tree has no stored length, but a parent precedes its children.
	table := f.datap.pctab[pcdatastart(f, abi.PCDATA_InlTreeIndex):]
	entry := f.entry()
	at, index, last := entry, int32(-1), int32(-1)
	for more := true; more; last = max(last, index) {
		table, more = step(table, &at, &index, at == entry)
	}
	var recent [16]int32 // a large function inlines the same few many times
	for i := range tree[:last+1] {
		seen := &recent[uint32(tree[i].nameOff)%uint32(len(recent))]
		if *seen == tree[i].nameOff {
			continue
		}
		*seen = tree[i].nameOff
		inlined := srcFunc{f.datap, tree[i].nameOff, tree[i].startLine, tree[i].funcID}
		lateccFlagSymbol(lateccSymbolOf(inlined, lateccCoarse), lateccSymbolInlined)
	}
}
