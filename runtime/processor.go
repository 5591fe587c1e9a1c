//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"
)

// The pass addresses two fields by number, and a g stays in its size class.
var (
	_ [0]struct{} = [unsafe.Offsetof(g{}.lateccTable) - 456]struct{}{}
	_ [0]struct{} = [unsafe.Offsetof(g{}.lateccTimedSP) - 464]struct{}{}
	_ [480 - unsafe.Sizeof(g{})]struct{}
)

// lateccP is the state of one P. Only the thread that holds the P writes it.
type lateccP struct {
	// table plus the offset in a probe is the address of that function's Cell. It is 0
	// until a thread takes the P, and then the spare table until probed code runs on it.
	table uintptr
	// ref is the Processor, or 0 if nothing is recorded.
	ref lateccRef
	// ring is the Ring. Any thread may make it, and write to it.
	ring lateccRef
	// epoch is the lateccEpoch that the countdowns were started in.
	epoch uint32
	// measuring is set while the slow path is measuring its own time.
	measuring  bool
	tid        int32 // of the thread that took it last
	next       puintptr
	private    *lateccPrivate
	unpaid     [lateccBudgetKinds]int32 // ns not yet taken from each budget
	newRecords uint64                   // Calls that the slow path under way has made
	random     lateccRandom
}

// lateccPrivate is what a P keeps outside the recording.
type lateccPrivate struct {
	_ sys.NotInHeap

	// recent remembers Calls by a hash of everything that selects them. A set has
	// two ways, since two hot calls that evict each other would drain the budget.
	recent [512][2]struct {
		key  uint64
		call lateccRef
	}
	// paces parallels the cells.
	paces [1 << 26]lateccPace
}

// A lateccPace says when a function last took the slow path on a P, and when it will next.
type lateccPace struct {
	calls  uint32 // its cell's count at that time
	period lateccPeriod
	// These spare a timed call two misses of the cache.
	timing, function lateccRef
}

// lateccProcessors lists every P that a thread has taken. A p is never freed.
var lateccProcessors atomic.Uintptr

// lateccSpareTable serves a g that has no P, and a P that has no table yet. Its
// countdowns are never refilled, so every call takes the slow path.
var lateccSpareTable uintptr

// lateccEpoch advances when every P should restart its countdowns.
var lateccEpoch atomic.Uint32

const lateccCellSize = unsafe.Sizeof(lateccCell{})

// lateccLongestPeriod keeps a cell within a lap of its last refill.
const lateccLongestPeriod = 1 << lateccLapBits

// lateccFirstCell is the lowest offset that a probe can hold.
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
//go:nowritebarrierrec
func lateccWired(pp *p) {
	lp, mp := &pp.latecc, getg().m
	for lp.table == 0 {
		lp.next = puintptr(lateccProcessors.Load())
		if lateccProcessors.CompareAndSwap(uintptr(lp.next), uintptr(unsafe.Pointer(pp))) {
			lp.table = lateccSpareTable
		}
	}
	// A goroutine can come to a P between two block counters, with no entry probe to notice.
	if lp.table == lateccSpareTable && lateccLinkedBlocks != "" {
		systemstack(func() { lp.makeTable() })
	}
	lateccAdvanceCoarse()
	lp.tid, mp.g0.lateccTable = int32(mp.procid), lp.table
	lateccSetSegment(lp.table)
	if mp.curg != nil {
		mp.curg.lateccTable = lp.table
	}
}

func lateccFirstProcessor() *p { return puintptr(lateccProcessors.Load()).ptr() }

// lateccPreparedP returns the current P's state, with a table of its own. Most
// Ps of a short process never run probed code, and so take no room.
func lateccPreparedP() *lateccP {
	pp := getg().m.p.ptr()
	if pp.latecc.table == lateccSpareTable {
		pp.latecc.makeTable()
		lateccWired(pp)
	}
	return &pp.latecc
}

func (lp *lateccP) makeTable() {
	cells := lateccCellCount()
	var ref lateccRef
	if lateccModeNow() != lateccModeOff {
		if ref = lateccAllocate(lateccCacheLine+alignUp(cells*lateccCellSize, lateccCacheLine), lateccCacheLine, lateccEssential); ref == 0 {
			lateccCountLoss(&lateccFile.header.Losses.Processors)
		}
	}
	if ref == 0 {
		lp.table = lateccUnrecordedTable()
		return
	}
	record := (*lateccProcessor)(lateccAt(ref))
	record.Cells, record.CellCount = ref+lateccCacheLine/lateccRefUnit, uint32(cells)
	lateccPush(&lateccFile.header.Processors, &record.Next, ref)
	lp.private = (*lateccPrivate)(lateccAnonymous(unsafe.Offsetof(lateccPrivate{}.paces) + cells*unsafe.Sizeof(lateccPace{})))
	lateccPopulate(unsafe.Pointer(&lp.private.recent), unsafe.Sizeof(lp.private.recent))
	lp.table = uintptr(lateccAt(record.Cells)) - lateccFirstCell()
	lp.ref, lp.epoch, lp.random = ref, lateccEpoch.Load(), lateccRandom(lateccNow())
}

func (lp *lateccP) record() *lateccProcessor { return (*lateccProcessor)(lateccAt(lp.ref)) }

// calls returns the cell's count, modulo 2³².
func (c *lateccCell) calls() uint32 { return c.Issued - uint32(c.Countdown) }

// refill sends the period-th call from now to the slow path, and keeps the count.
// It returns the laps that Issued has moved by.
func (c *lateccCell) refill(period uint32) (laps int64) {
	const lapStart = ^uint32(1<<lateccLapBits - 1)
	old, issued := c.Issued, c.calls()+period-1
	*(*uint64)(unsafe.Pointer(c)) = uint64(issued)<<32 | uint64(period-1)
	return int64(int32(issued&lapStart-old&lapStart) >> lateccLapBits)
}

func (f *lateccFunction) refill(cell *lateccCell, period uint32) {
	if laps := cell.refill(period); laps != 0 {
		atomic.Xadd64(&f.Laps, laps)
	}
}

// restart has the next call of every function take the slow path, after a change
// of mode or of the named functions, or when a window opens.
func (lp *lateccP) restart() {
	lp.epoch = lateccEpoch.Load()
	for f := lateccFunctionAt(lateccLoad(&lateccFile.header.Functions)); f != nil; f = lateccFunctionAt(f.Next) {
		cell := (*lateccCell)(lateccAt(lp.record().Cells + lateccRef(f.Cell)))
		if *cell == (lateccCell{}) {
			continue // it has not run here, and its page may never have been touched
		}
		pace := &lp.private.paces[f.Cell]
		pace.calls, pace.period = cell.calls(), 0
		f.refill(cell, 1)
		if pace.timing != 0 {
			(*lateccTiming)(lateccAt(pace.timing)).SlowTicks = lateccTicks.slowCall
		}
	}
}
