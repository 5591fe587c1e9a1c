//go:build latecc

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"unsafe"
)

// The watcher copies the names of each PC into the recording, so that a reader needs no binary.

type lateccNames struct {
	// known has a Site's Code by its PC, a Symbol or a file's Text by the address of the name,
	// and a function's number by its Symbol. The keys' top bytes keep these apart.
	known lateccWordMap
	// called has the first so many Functions, of which newestFunction heads the list.
	called         []lateccRef
	calls          int
	newestFunction lateccRef
	siteBytes      uint64
}

const (
	lateccKeySite = (iota + 1) << 56
	lateccKeyFunction
)

// nameFunctions completes those that have had their first call since it last ran.
func (w *lateccWorker) nameFunctions() {
	newest := lateccLoad(&lateccFile.header.Functions)
	for ref := newest; ref != w.newestFunction; ref = (*lateccFunction)(lateccAt(ref)).Next {
		f := (*lateccFunction)(lateccAt(ref))
		code, symbol := findfunc(lateccAddressOf(f.Entry)), (*lateccSymbol)(lateccAt(f.Symbol))
		lateccPrefetchTables(code)
		if known := w.known.At(symbol.Key); *known == 0 {
			*known = uint64(f.Symbol)
		}
		start := code.entry()
		source, inlined := lateccCountedIn(code)
		if inlined >= 0 {
			start = lateccFirstInlinedAt(code, lateccInliningTable(code), inlined)
		}
		file, _ := lateccFileAndLine(code, start)
		symbol.File = w.fileName(file)
		compiled := w.symbolOf(code, code.srcFunc())
		*w.known.At(lateccKeyFunction | uint64(compiled)) = uint64(f.Cell + 1)
		if lateccFlagSymbol(compiled, lateccSymbolProbed); lateccIsPureLeaf(code) {
			lateccFlagSymbol(compiled, lateccSymbolPureLeaf)
		}
		w.nameInlined(code, source)
		if f.is(lateccFunctionOwn) {
			w.Activity.NoteFunction()
		}
		w.called[w.calls] = ref
		w.calls++
	}
	w.newestFunction = newest
}

// nameInlined records what the compiler has put into a function that ran. Samples alone would miss most of it.
func (w *lateccWorker) nameInlined(code funcInfo, counted srcFunc) {
	var recent [16]int32 // a large function inlines the same few many times
	// The tree has no stored length, but a parent precedes its children.
	for i := range lateccTableMaximum(code, lateccInliningTable(code)) + 1 {
		call := lateccInlinedCall(code, i)
		if seen := &recent[uint32(call.nameOff)%uint32(len(recent))]; *seen != call.nameOff && (call.nameOff != counted.nameOff || code.funcID != abi.FuncIDWrapper) {
			*seen = call.nameOff
			lateccFlagSymbol(w.symbolOf(code, call.lateccSource(code)), lateccSymbolInlined)
		}
	}
}

// lateccAddressOf undoes lateccCodeOf.
func lateccAddressOf(pc lateccPC) uintptr {
	offset := uintptr(pc - 1)
	for module := &firstmoduledata; module != nil && pc != lateccGap; module = module.next {
		if offset < module.maxpc-module.minpc {
			return module.minpc + offset
		}
		offset -= module.maxpc - module.minpc
	}
	return 0
}

// lateccDescribe gives a PC its Site the first time.
//
//go:nowritebarrierrec
func lateccDescribe(pc lateccPC) lateccCode {
	w := &lateccWork
	site := *w.known.At(lateccKeySite | uint64(pc))
	if site == 0 {
		site = w.newSite(pc)
		*w.known.At(lateccKeySite | uint64(pc)) = site
	}
	return lateccCode{Symbol: uint32(site >> 32), Chain: uint32(site), Function: uint32(*w.known.At(lateccKeyFunction | site>>32))}
}

// newSite returns the compiled function's Symbol above the chain, or 0 if there is no room.
func (w *lateccWorker) newSite(pc lateccPC) uint64 {
	f := findfunc(lateccAddressOf(pc))
	if !f.valid() || w.siteBytes > lateccFile.limit/4 {
		return 0
	}
	lateccPrefetchTables(f)
	var frames [32]lateccFrame
	depth := 0
	for at, inlining := lateccAddressOf(pc), lateccInliningTable(f); at != 0; {
		file, line := lateccFileAndLine(f, at)
		source := f.srcFunc()
		if index := lateccTableValue(f, inlining, at); index >= 0 {
			call := lateccInlinedCall(f, index)
			source, at = call.lateccSource(f), f.entry()+uintptr(call.parentPc)
		} else {
			at = 0
		}
		// A longer chain loses its middle: the compiled function must come last.
		depth = min(depth+1, len(frames))
		if frames[depth-1] = (lateccFrame{Symbol: w.symbolOf(f, source), File: w.fileName(file), Line: line}); frames[depth-1].Symbol == 0 {
			return 0
		}
	}
	size := unsafe.Sizeof(lateccSite{}) + uintptr(depth)*unsafe.Sizeof(frames[0])
	ref := lateccClaim(size, lateccRefUnit)
	if ref == 0 {
		return 0
	}
	site := (*lateccSite)(lateccAt(ref))
	site.PC, site.Depth, w.siteBytes = pc, uint32(depth), w.siteBytes+uint64(size)
	copy((*[len(frames)]lateccFrame)(unsafe.Add(unsafe.Pointer(site), unsafe.Sizeof(*site)))[:depth], frames[:])
	lateccPush(&lateccFile.header.Sites, &site.Next, ref)
	return uint64(frames[depth-1].Symbol)<<32 | uint64(lateccChainOf(frames[:depth]))
}

// symbolOf returns the Symbol of code, or of a function that is inlined into it.
func (w *lateccWorker) symbolOf(code funcInfo, f srcFunc) lateccRef {
	known := w.known.At(lateccSymbolKey(f))
	if *known == 0 {
		*known = uint64(lateccNewSymbol(code, f))
	}
	return lateccRef(*known)
}

func lateccFlagSymbol(ref lateccRef, flag uint32) {
	if flags := &(*lateccSymbol)(lateccAt(ref)).Flags; ref != 0 && *flags&flag == 0 {
		atomic.Or(flags, flag)
	}
}

// fileName knows a name from the binary's file table by its address.
func (w *lateccWorker) fileName(name string) lateccRef {
	known := w.known.At(uint64(uintptr(unsafe.Pointer(unsafe.StringData(name)))))
	if *known == 0 {
		*known = uint64(lateccStoreText(name))
	}
	return lateccRef(*known)
}
