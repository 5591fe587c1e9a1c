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
	_ [128 - unsafe.Sizeof(lateccGoroutine{})]struct{}
)

// The probes' assembly knows these.
var (
	_ [0]struct{} = [unsafe.Sizeof(lateccFunctionState{}) - 16]struct{}{}
	_ [0]struct{} = [^uintptr(stackFork) - 1233]struct{}{}
)

// lateccP is the state of one P. Only the thread that holds the P writes it.
type lateccP struct {
	// table plus the offset in a probe is the address of that function's Cell. It is 0
	// until a thread takes the P, and then the spare table until probed code runs on it.
	table uintptr
	log   lateccLog
	// states parallels the cells. It is nil if the P's counts are not recorded.
	states *lateccFunctionStates
	// quick lets the probes' assembly time calls by itself. The watcher clears it.
	quick bool
	// epoch is the lateccEpoch that the countdowns were started in.
	epoch  uint32
	tid    int32 // of the thread that took it last
	random lateccRandom
	// outside is the ticks that goroutines ran outside timed calls before they ended or became idle.
	outside uint64
	next    puintptr
}

type lateccFunctionStates struct {
	_   sys.NotInHeap
	all [1 << 26]lateccFunctionState
}

// A lateccFunctionState says when a function takes the slow path on a P; see package fold's policy.
// The watcher may raise its class and credit at any time.
type lateccFunctionState struct {
	calls   uint32 // its cell's count at the last slow path
	credit  int32
	stride  uint16
	class   lateccClass
	met     bool // its class has been chosen
	lottery lateccLottery
}

// lateccProcessors lists every P that a thread has taken. A p is never freed.
var lateccProcessors atomic.Uintptr

// lateccSpareTable serves a g that has no P, and a P that has no table yet. Its
// countdowns are never refilled, so every call takes the slow path.
var lateccSpareTable uintptr

// lateccEpoch grows when every P should time its functions again. Its high half
// grows when they should also be judged anew, as for a window.
var lateccEpoch atomic.Uint32

const lateccFreshEpoch = 1 << 16

const lateccCellSize = unsafe.Sizeof(lateccCell{})

// lateccLongestPeriod keeps a function's Heavy near its count.
const lateccLongestPeriod = 1 << 20

// lateccFirstCell is the lowest offset that a probe can hold.
var lateccFirstCell, lateccCellCount uintptr

func lateccFindCells() {
	lateccFirstCell = alignDown(firstmoduledata.covctrs-lateccCellOrigin(), lateccCellSize)
	lateccCellCount = (firstmoduledata.ecovctrs-lateccCellOrigin()-lateccFirstCell)/lateccCellSize + 1
	lateccSpareTable = lateccUnrecordedTable()
}

func lateccUnrecordedTable() uintptr {
	return uintptr(lateccAnonymous(lateccCellCount*lateccCellSize)) - lateccFirstCell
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
	var ref lateccRef
	if lateccModeNow() != lateccModeOff {
		if ref = lateccClaim(lateccCacheLine+alignUp(lateccCellCount*lateccCellSize, lateccCacheLine), lateccCacheLine); ref == 0 {
			lateccCount(lateccLostProcessors)
		}
	}
	if ref == 0 {
		lp.table = lateccUnrecordedTable()
		return
	}
	record := (*lateccProcessor)(lateccAt(ref))
	record.Cells, record.CellCount = ref+lateccCacheLine/lateccRefUnit, uint32(lateccCellCount)
	lateccPush(&lateccFile.header.Processors, &record.Next, ref)
	lp.table, lp.random = uintptr(lateccAt(record.Cells))-lateccFirstCell, lateccRandom(lateccNow())
	lp.epoch, lp.quick = lateccEpoch.Load(), lateccMayBeQuick()
	atomic.Storeuintptr((*uintptr)(unsafe.Pointer(&lp.states)), uintptr(lateccAnonymous(lateccCellCount*unsafe.Sizeof(lateccFunctionState{}))))
}

func lateccMayBeQuick() bool { return lateccSampling() && !lateccClockIsMonotonic }

func (lp *lateccP) cell(index uintptr) *lateccCell {
	return (*lateccCell)(lateccPointer(lp.table + lateccFirstCell + index*lateccCellSize))
}

// refill sends the period-th call from now to the slow path, and keeps the count.
func (c *lateccCell) refill(period uint32) {
	*(*uint64)(unsafe.Pointer(c)) = uint64(c.Calls()+period-1)<<32 | uint64(period-1)
}

// restart has the next calls take the slow path, after a change of mode or of the named functions.
// A function that was only ever counted has no stride yet, and the longest countdown.
func (lp *lateccP) restart() {
	epoch := lateccEpoch.Load()
	fresh := epoch/lateccFreshEpoch != lp.epoch/lateccFreshEpoch
	lp.epoch, lp.quick = epoch, lateccMayBeQuick()
	for index := range lateccCellCount {
		if fn := &lp.states.all[index]; fn.met && (fresh || fn.class != lateccClassUntimed || fn.stride == 0) {
			fn.catchUp(lp.cell(index), index)
			fn.met = !fresh
			lp.cell(index).refill(1)
		}
	}
}

// catchUp returns the calls since the last slow path.
func (fn *lateccFunctionState) catchUp(cell *lateccCell, index uintptr) uint32 {
	calls := cell.Calls() - fn.calls
	if fn.calls += calls; calls >= 1024 && fn.met {
		atomic.Xadd64(&lateccFunctionOf(uint32(index+1)).Heavy, int64(calls))
	}
	return calls
}

// A lateccRandom is a stream of random numbers that the program's own do not notice.
type lateccRandom uint64

// below returns a number from 0 to n-1, for n up to 2³². It is nosplit for the scheduler's hooks.
//
//go:nosplit
func (r *lateccRandom) below(n uint64) uint64 {
	*r = *r*6364136223846793005 + 1442695040888963407
	return uint64(*r>>32) * n >> 32
}
