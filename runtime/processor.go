//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"
)

// The pass addresses these fields by number.
var (
	_ [0]struct{} = [unsafe.Offsetof(g{}.lateccTable) - 56]struct{}{}
	_ [0]struct{} = [unsafe.Offsetof(g{}.lateccTimedSP) - 64]struct{}{}

	// The shortcuts in assembly rely on these.
	_ [0]struct{} = [unsafe.Sizeof(lateccShortcut{}) - 32]struct{}{}
	_ [0]struct{} = [unsafe.Offsetof(lateccGoroutine{}.Stale) - unsafe.Offsetof(lateccGoroutine{}.Labels) - 4]struct{}{}
	_ [0]struct{} = [unsafe.Offsetof(lateccActivation{}.Caller) - unsafe.Offsetof(lateccActivation{}.Call) - 4]struct{}{}
	_ [0]struct{} = [stackFork + 1234 - uintptrMask - 1]struct{}{}
)

// lateccP is the state of one P. Only the thread that holds the P uses it.
type lateccP struct {
	_ sys.NotInHeap

	// table plus the offset in a probe is the address of that function's Cell.
	table uintptr
	// tallies parallels the cells.
	tallies *[1 << 28]lateccRef
	record  *lateccProcessor // nil if nothing is recorded
	ref     lateccRef
	// epoch is the lateccEpoch that the countdowns were drawn in.
	epoch uint32
	// measuring is set while the slow path's time goes to ProbeTicks.
	measuring    bool
	budget       lateccBudget
	lastWaitKept uint64
	// recent remembers Calls by a hash of everything that selects them.
	recent [2048]struct {
		key  uint64
		call lateccRef
	}
	shortcuts [lateccShortcuts]lateccShortcut
}

// A lateccShortcut lets assembly enter a call that a timed call has made from
// the same place before, in full mode.
type lateccShortcut struct {
	key      uint64 // the caller's context, and below it the cell's offset
	returnPC uintptr
	labels   uint64 // Goroutine.Labels, and above it Stale, which is 0
	call     lateccRef
	caller   lateccRef
}

const lateccShortcuts = 2048

func (lp *lateccP) addShortcut(context lateccRef, cellOffset, returnPC uintptr, ref lateccRef) {
	call := (*lateccCall)(lateccAt(ref))
	index := (uintptr(context) + cellOffset/lateccCellSize + returnPC) % lateccShortcuts
	lp.shortcuts[index] = lateccShortcut{uint64(context)<<32 | uint64(cellOffset), returnPC, uint64(call.Labels), ref, call.Caller}
}

// lateccSpareTable serves a g that has no P. Its counts are never read.
var lateccSpareTable uintptr

// lateccEpoch advances when every P should draw its countdowns afresh.
var lateccEpoch atomic.Uint32

const lateccCellSize = unsafe.Sizeof(lateccCell{})

// lateccFirstCell is the lowest offset that a probe can hold.
//
//go:nosplit
func lateccFirstCell() uintptr {
	return alignDown(firstmoduledata.covctrs-lateccCellOrigin(), lateccCellSize)
}

func lateccCellCount() uintptr {
	return (firstmoduledata.ecovctrs-lateccCellOrigin()-lateccFirstCell())/lateccCellSize + 1
}

func lateccUnrecordedTable() uintptr {
	return uintptr(lateccAnonymous(lateccCellCount()*lateccCellSize)) - lateccFirstCell()
}

// lateccWired runs when the current thread takes pp.
//
// It is nosplit because wirep is, for exitsyscall.
//
//go:nosplit
func lateccWired(pp *p) {
	if pp.latecc == nil {
		systemstack(func() { pp.latecc = lateccNewP() })
	}
	mp := getg().m
	mp.g0.lateccTable = pp.latecc.table
	if mp.latecc != nil {
		mp.latecc.woke = 0 // the thread may have slept since
	}
	if mp.curg != nil {
		mp.curg.lateccTable = pp.latecc.table
	}
}

func lateccNewP() *lateccP {
	cells := lateccCellCount()
	lp := (*lateccP)(lateccAnonymous(unsafe.Sizeof(lateccP{}) + cells*unsafe.Sizeof(lateccRef(0))))
	*(*uintptr)(unsafe.Pointer(&lp.tallies)) = uintptr(unsafe.Pointer(lp)) + unsafe.Sizeof(*lp)
	if lateccModeNow() != lateccModeOff {
		lp.ref = lateccAllocate(lateccCacheLine+alignUp(cells*lateccCellSize, lateccCacheLine), lateccCacheLine, lateccEssential)
		if lp.ref == 0 {
			lateccCountLoss(&lateccFile.header.Losses.Processors)
		}
	}
	if lp.ref == 0 {
		lp.table = lateccUnrecordedTable()
		return lp
	}
	record := (*lateccProcessor)(lateccAt(lp.ref))
	record.Cells, record.CellCount = lp.ref+lateccCacheLine/lateccRefUnit, uint32(cells)
	lateccPush(&lateccFile.header.Processors, &record.Next, lp.ref)
	*(*uintptr)(unsafe.Pointer(&lp.record)) = uintptr(unsafe.Pointer(record))
	lp.table = uintptr(lateccAt(record.Cells)) - lateccFirstCell()
	lp.budget.init()
	return lp
}

// newTally registers the function that holds pc, or returns 0.
func (lp *lateccP) newTally(cell *lateccCell, pc uintptr) lateccRef {
	// PC tables are read from the start, so the entry is by far the cheapest place.
	f := findfunc(pc)
	site := lateccSiteAt(f.entry(), lateccEssential)
	ref := lateccAllocate(unsafe.Sizeof(lateccTally{}), lateccRefUnit, lateccEssential)
	if site == 0 || ref == 0 {
		return 0
	}
	tally := (*lateccTally)(lateccAt(ref))
	tally.Processor, tally.Site, tally.Cell = lp.ref, site, lateccRefOf(unsafe.Pointer(cell))
	tally.Symbol = (*lateccSite)(lateccAt(site)).compiledSymbol()
	tally.SlowTicks = lateccTicks.slowCall
	lateccPush(&lateccFile.header.Tallies, &tally.Next, ref)
	*lp.tallyOf(cell) = ref
	if atomic.Cas((*uint32)(&(*lateccSymbol)(lateccAt(tally.Symbol)).Tally), 0, uint32(ref)) {
		lateccDescribe(tally.Symbol, f)
	}
	return ref
}

// ownTally returns this P's tally of the same function as other, or 0.
func (lp *lateccP) ownTally(other *lateccTally) lateccRef {
	index := other.Cell - (*lateccProcessor)(lateccAt(other.Processor)).Cells
	cell := (*lateccCell)(lateccAt(lp.record.Cells + index))
	if ref := *lp.tallyOf(cell); ref != 0 {
		return ref
	}
	return lp.newTally(cell, uintptr((*lateccSite)(lateccAt(other.Site)).Link.Key&^lateccKeySite))
}

func (lp *lateccP) tallyOf(cell *lateccCell) *lateccRef {
	index := (uintptr(unsafe.Pointer(cell)) - lp.table - lateccFirstCell()) / lateccCellSize
	return (*lateccRef)(unsafe.Add(unsafe.Pointer(lp.tallies), index*unsafe.Sizeof(lateccRef(0))))
}

// calls returns the cell's count, modulo 2³².
func (c *lateccCell) calls() uint32 { return c.Issued - uint32(c.Countdown) }

// refill sends the period-th call from now to the slow path, and keeps the count.
func (c *lateccCell) refill(period uint32) {
	*(*uint64)(unsafe.Pointer(c)) = uint64(c.calls()+period-1)<<32 | uint64(period-1)
}

// redraw has the next call of every function take the slow path, after a change
// of mode or when a window opens.
func (lp *lateccP) redraw() {
	lp.epoch = lateccEpoch.Load()
	for _, ref := range lp.tallies[:lp.record.CellCount] {
		if ref != 0 {
			tally := (*lateccTally)(lateccAt(ref))
			cell := (*lateccCell)(lateccAt(tally.Cell))
			tally.Count += uint64(cell.calls() - uint32(tally.Count))
			tally.SlowTicks = lateccTicks.slowCall
			cell.refill(1)
		}
	}
}
