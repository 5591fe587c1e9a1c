//go:build latecc

package runtime

import (
	"internal/abi"
	"internal/runtime/sys"
	"internal/stringslite"
	"unsafe"
)

// A PC table is a run of pairs of varints: a zigzag step of the value, and the
// length of the code that has that value. Naming a site scans three tables from
// their start, which is most of what a function's first call costs. The
// runtime's own reader makes a call and two bounds checks for each pair.

// lateccProbeTable is the PC table that the pass adds: 1 in the probes of a pure leaf, 0 in
// other probes, and elsewhere a negative value that changes where a branch leads.
const lateccProbeTable = abi.PCDATA_PanicBounds + 1

// lateccTableValue returns what f's table at start says of the instruction that
// holds pc, or -1.
func lateccTableValue(f funcInfo, start uint32, pc uintptr) int32 {
	value, _, found := lateccScanTable(f, start, pc-f.entry())
	if !found {
		return -1
	}
	return value
}

// lateccIsPureLeaf reads only as far as the entry probe, which follows the stack check.
func lateccIsPureLeaf(f funcInfo) bool {
	const beyondStackCheck = 64
	_, greatest, _ := lateccScanTable(f, lateccExtraTable(f, lateccProbeTable), beyondStackCheck)
	return greatest == 1
}

// lateccTableMaximum returns the greatest value in f's table at start, or -1.
func lateccTableMaximum(f funcInfo, start uint32) int32 {
	_, greatest, _ := lateccScanTable(f, start, ^uintptr(0))
	return greatest
}

// lateccScanTable reads up to the pair that covers offset, or to the table's end.
func lateccScanTable(f funcInfo, start uint32, offset uintptr) (value, greatest int32, found bool) {
	value, greatest = -1, -1
	if start == 0 {
		return value, greatest, false
	}
	next := uintptr(unsafe.Pointer(&f.datap.pctab[start]))
	offset /= sys.PCQuantum
	for covered := uintptr(0); covered <= offset; {
		step := uint32(*(*byte)(lateccPointer(next)))
		if step == 0 && covered != 0 {
			return value, greatest, false
		}
		length := uint32(*(*byte)(lateccPointer(next + 1)))
		if step|length < 0x80 {
			next += 2
		} else {
			step, next = lateccVarint(next)
			length, next = lateccVarint(next)
		}
		value += int32(step>>1) ^ -int32(step&1)
		greatest = max(greatest, value)
		covered += uintptr(length)
	}
	return value, greatest, true
}

func lateccVarint(at uintptr) (n uint32, next uintptr) {
	for shift := 0; ; shift += 7 {
		b := *(*byte)(lateccPointer(at))
		at++
		if n |= uint32(b&0x7f) << (shift & 31); b < 0x80 {
			return n, at
		}
	}
}

// lateccExtraTable returns the start of one of f's PCDATA tables, or 0.
func lateccExtraTable(f funcInfo, table uint32) uint32 {
	if table >= f.npcdata {
		return 0
	}
	return pcdatastart(f, table)
}

// lateccPrefetchTables lets the cache misses of naming a place in f overlap.
func lateccPrefetchTables(f funcInfo) {
	tables := uintptr(unsafe.Pointer(unsafe.SliceData(f.datap.pctab)))
	for _, start := range [...]uint32{f.pcfile, f.pcln, lateccExtraTable(f, abi.PCDATA_InlTreeIndex), lateccExtraTable(f, lateccProbeTable)} {
		sys.Prefetch(tables + uintptr(start))
		sys.Prefetch(tables + uintptr(start) + lateccCacheLine)
	}
	sys.Prefetch(uintptr(funcdata(f, abi.FUNCDATA_InlTree)))
	sys.Prefetch(uintptr(unsafe.Pointer(&f.datap.funcnametab[f.nameOff])))
}

// lateccFileAndLine names the source of the instruction that holds pc.
func lateccFileAndLine(f funcInfo, pc uintptr) (file string, line int32) {
	number, line := lateccTableValue(f, f.pcfile, pc), lateccTableValue(f, f.pcln, pc)
	if number < 0 || line < 0 {
		return "?", 0
	}
	return funcfile(f, number), line
}

// lateccInlinedCall returns an entry of f's inlining tree.
func lateccInlinedCall(f funcInfo, index int32) *inlinedCall {
	return (*inlinedCall)(unsafe.Add(funcdata(f, abi.FUNCDATA_InlTree), uintptr(index)*unsafe.Sizeof(inlinedCall{})))
}

// lateccFirstInlinedAt returns f's first instruction that has an index in its
// inlining table, or else its entry. It is for wrappers, which are short.
func lateccFirstInlinedAt(f funcInfo, table uint32, index int32) uintptr {
	for offset := uintptr(0); ; offset += sys.PCQuantum {
		if value, _, found := lateccScanTable(f, table, offset); !found {
			return f.entry()
		} else if value == index {
			return f.entry() + offset
		}
	}
}

// lateccInliningTable returns the start of the table of indices into f's inlining tree, or 0.
func lateccInliningTable(f funcInfo) uint32 {
	if funcdata(f, abi.FUNCDATA_InlTree) == nil {
		return 0
	}
	return lateccExtraTable(f, abi.PCDATA_InlTreeIndex)
}

func (c *inlinedCall) lateccSource(in funcInfo) srcFunc {
	return srcFunc{in.datap, c.nameOff, c.startLine, c.funcID}
}

// lateccOriginalName returns the name that a copied closure in code has in the source, or "".
func lateccOriginalName(code funcInfo, name string) string {
	for table := lateccDataOf(code, lateccOriginsData); table != ""; {
		var copied, original string
		copied, table, _ = stringslite.Cut(table, "\n")
		if original, table, _ = stringslite.Cut(table, "\n"); copied == name {
			return original
		}
	}
	return ""
}
