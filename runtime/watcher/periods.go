//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// Sums go to the current period, which is saved now and then in place of its last copy. After
// ten seconds it is closed, and joins the history. The oldest periods are merged into one.

const (
	lateccPeriodLength = 10e9 // ns
	// Periods are kept apart for lateccHistoryLength, if there is room. Windows make them shorter, and so more.
	lateccHistoryLength = 64 * 60e9
	lateccMostPeriods   = 2048
)

type lateccPeriods struct {
	lateccFolder
	period, spare, objects lateccRoomyTable
	mergeKeys              lateccLabelKeys
	current, savedObjects  lateccSaved
	history                [lateccMostPeriods + 64]lateccClosed
	closed                 int
	agedAt, savedAt        int64 // on the monotonic clock
	sweptObjects           int
	resultPages            int // of benchmarks

	// What is in the periods already: by cell, by Counter, and of the Ps' running outside timed calls.
	counted, heavy, sums []uint64
	counters             [lateccCounters]uint64
	outside              uint64
	evidence             []lateccEvidence
	weighedAt            int64
}

type lateccClosed struct {
	lateccSaved
	at int64 // on the monotonic clock
}

// A lateccRoomyTable knows its memory, so as to give it back.
type lateccRoomyTable struct {
	lateccTable
	memory, size uintptr
}

func (t *lateccRoomyTable) empty() {
	const worthIt = 4 << 20
	if t.Size() > worthIt {
		madvise(lateccPointer(t.memory), t.size, lateccMadvRemove)
	}
	t.Reset()
}

// lateccInitWork reports false if there is not enough address space.
func lateccInitWork(limit uint64) bool {
	w, mapped := &lateccWork, true
	anonymous := func(size uintptr) unsafe.Pointer {
		memory := lateccMapRoom(size)
		mapped = mapped && memory != nil
		return memory
	}
	// There is a row for each count, besides the others.
	rows := min(int(limit>>10), 1<<22)
	for i, t := range [...]*lateccRoomyTable{&w.period, &w.spare, &w.objects, &w.goroutines} {
		scale := max(rows>>(i/2), 2*int(lateccCellCount)+16*lateccPageScale)
		t.size = t.Init(nil, scale)
		t.memory = uintptr(anonymous(t.size))
		t.Init(lateccPointer(t.memory), scale)
	}
	w.lateccTable, w.Objects = &w.period.lateccTable, &w.objects.lateccTable
	w.period.Describe, w.objects.Describe, w.goroutines.Describe = lateccDescribe, lateccDescribe, lateccDescribe
	pages := uintptr(2)
	for pages < uintptr(limit/lateccPageSize) {
		pages *= 2
	}
	const mostNames = 1 << 20
	w.known.Init(anonymous(w.known.Init(nil, mostNames)), mostNames)

	cells := lateccCellCount + 1
	next := uintptr(anonymous(cells*(4*8+4+unsafe.Sizeof(lateccEvidence{})) + pages*(4*4+2*8) + uintptr(limit/2) + 8))
	if !mapped {
		return false
	}
	w.counted, w.heavy, w.sums = lateccSlice[uint64](&next, cells), lateccSlice[uint64](&next, cells), lateccSlice[uint64](&next, cells)
	w.excerpted, w.evidence = lateccSlice[uint64](&next, cells), lateccSlice[lateccEvidence](&next, cells)
	w.open, w.around = lateccSlice[lateccOpenPage](&next, pages), lateccSlice[uintptr](&next, pages)
	for _, ring := range [...]*lateccRing{&lateccSupply.ready, &lateccSupply.opened, &w.done} {
		*ring = lateccRing{next, pages - 1}
		next += 4 * pages
	}
	w.links, w.called, w.buffer = lateccSlice[lateccRef](&next, pages), lateccSlice[lateccRef](&next, cells), lateccSlice[byte](&next, uintptr(limit/2))
	w.unseen, w.count = 1, 32
	lateccSupply.fresh.Store(int64(w.count))
	return true
}

func lateccSlice[T uint64 | uintptr | byte | lateccRef | lateccEvidence | lateccOpenPage](next *uintptr, n uintptr) []T {
	var zero T
	start := *next
	*next += n * unsafe.Sizeof(zero)
	return unsafe.Slice((*T)(lateccPointer(start)), n)
}

// room is the bytes that all segments may take. The rest is kept for the log, and for a cell on each P and a name for every function.
func (w *lateccWorker) room() int {
	const bytesForName = 320
	limit := int(lateccFile.limit)
	counts := int(lateccCellCount) * (bytesForName + int(lateccCellSize)*int(max(gomaxprocs, numCPUStartup)))
	return max(limit-min(counts, limit/2)-w.count*lateccPageSize, limit/8)
}

func (w *lateccWorker) periodIsOver(now lateccStamp) bool {
	return now.Monotonic-w.agedAt >= lateccPeriodLength
}

// makeRoom sees to it that the tables can take another page of events.
func (w *lateccWorker) makeRoom() {
	// The rows of a key that has proved wide are of no more use, and not worth saving again and again.
	if w.Keys.Widened || w.Room() < int(lateccCellCount)+8*lateccPageScale || w.Size() > w.room()/16 && len(w.Rows()) > 256+w.calls {
		w.save(lateccStampNow(), true)
	}
	w.makeRoomForObjects()
}

// saveForRoom lets the log forget. Where that is needed all the time, a large period
// is cheaper to close than to save again and again.
func (w *lateccWorker) saveForRoom() {
	now := lateccStampNow()
	closing := now.Monotonic-w.savedAt < lateccBusyBeat && w.Size() > w.count*lateccPageSize/16
	if !closing {
		w.letLogForget(now)
	}
	w.save(now, closing)
}

// letLogForget must be followed by a save.
func (w *lateccWorker) letLogForget(now lateccStamp) {
	if w.saved = w.newest; lateccFile.header.Ending == lateccEndingNone {
		w.keepExcerpts(lateccWorked(now))
	}
}

// save brings the period up to date in the recording, and may close it.
func (w *lateccWorker) save(now lateccStamp, closing bool) {
	header := lateccFile.header
	w.addCounts()
	if closing {
		w.letLogForget(now)
	}
	if lateccModeNow() == lateccModeAuto && now.Monotonic-w.weighedAt >= lateccBusyBeat/2 && header.Ending == lateccEndingNone {
		w.weighedAt = now.Monotonic
		w.admit()
	}
	w.saveObjects()
	w.notePositions(w.lateccTable)
	w.Head.Kind, w.Head.To, w.savedAt = lateccSegmentPeriods, now, now.Monotonic
	if !w.replace(&w.current, w.lateccTable) {
		lateccCount(lateccLostPeriods)
	}
	if !closing {
		return
	}
	w.savePart()
	w.Keys.Widened = false
	if w.closed == len(w.history) {
		w.release(&w.current) // it has not been possible to merge any
		lateccCount(lateccLostPeriods)
	} else if w.current.pages > 0 {
		w.history[w.closed], w.current = lateccClosed{w.current, now.Monotonic}, lateccSaved{}
		w.closed++
	}
	w.begin(w.Head.Last+1, now)
	if w.periodIsOver(now) {
		w.agedAt = now.Monotonic
		w.Keys.Age()
		w.fadeSlowest()
	}
}

func (w *lateccWorker) begin(period uint64, now lateccStamp) {
	w.period.empty()
	w.Head.First, w.Head.Last, w.Head.From = period, period, now
}

// addCounts adds what the counters have gained since it last ran.
func (w *lateccWorker) addCounts() {
	w.nameFunctions()
	var outside uint64
	for pp := lateccFirstProcessor(); pp != nil; pp = pp.latecc.next.ptr() {
		if outside += pp.latecc.outside; pp.latecc.states != nil {
			w.sumCells(&pp.latecc)
		}
	}
	for _, ref := range w.called[:w.calls] {
		f := (*lateccFunction)(lateccAt(ref))
		heavy := atomic.Load64(&f.Heavy)
		w.sums[f.Cell] = lateccCountNear(w.counted[f.Cell]+heavy-w.heavy[f.Cell], uint32(w.sums[f.Cell]))
		for i := range f.Counters + 1 {
			if sum, counted := w.sums[f.Cell+i], &w.counted[f.Cell+i]; sum > *counted {
				row := w.Row(&lateccKey{Kind: lateccRowCount, Function: f.Cell + 1, Size: uint64(i)})
				row.Count, *counted = row.Count+float64(sum-*counted), sum
				row.Extra, w.heavy[f.Cell] = row.Extra+float64(heavy-w.heavy[f.Cell]), heavy
			}
			w.sums[f.Cell+i] = 0
		}
	}
	w.AddRunning(&lateccLocation{}, outside-w.outside)
	w.outside = outside
	for i := range w.counters {
		if sum := atomic.Load64(&lateccFile.header.Counters[i]); sum != w.counters[i] {
			w.Row(&lateccKey{Kind: lateccRowCounter, Size: uint64(i)}).Count += float64(sum - w.counters[i])
			w.counters[i] = sum
		}
	}
}

func (w *lateccWorker) sumCells(lp *lateccP) {
	for _, ref := range w.called[:w.calls] {
		f := (*lateccFunction)(lateccAt(ref))
		for i := range f.Counters + 1 {
			word := atomic.Load64((*uint64)(unsafe.Pointer(lp.cell(uintptr(f.Cell + i)))))
			if i == 0 {
				word = uint64((*lateccCell)(unsafe.Pointer(&word)).Calls())
			}
			w.sums[f.Cell+i] += word
		}
	}
}

// admit has the functions timed that the period's samples and waits show to be long.
func (w *lateccWorker) admit() {
	w.Weigh(w.evidence)
	promoted := false
	for _, ref := range w.called[:w.calls] {
		f, class := (*lateccFunction)(lateccAt(ref)), lateccClassLibrary
		if f.is(lateccFunctionOwn) {
			class = lateccClassOwn
		}
		credit := w.evidence[f.Cell+1].Credit(class, &lateccPolicy, &lateccTicks)
		w.evidence[f.Cell+1] = lateccEvidence{}
		for pp := lateccFirstProcessor(); pp != nil && credit > 0; pp = pp.latecc.next.ptr() {
			if states := pp.latecc.states; states != nil && states.all[f.Cell].met && states.all[f.Cell].credit < credit {
				fn := &states.all[f.Cell]
				promoted = promoted || fn.class == lateccClassUntimed
				fn.credit, fn.class = credit, max(fn.class, class)
			}
		}
	}
	if promoted {
		lateccEpoch.Add(1)
	}
}

// trim merges the oldest periods, once they are too old, too many or too large.
func (w *lateccWorker) trim() {
	size := func(from int) (bytes int) {
		for _, s := range w.history[min(from, w.closed):w.closed] {
			bytes += s.pages * lateccPageSize
		}
		return bytes
	}
	// The history may have what the other segments leave of five eighths.
	room, batch := w.room(), 32
	most := max(room/3, room*5/8-(w.made-w.free.pages)*lateccPageSize+size(1))
	isOld := func(i int) bool {
		return w.closed-i > lateccMostPeriods || i < w.closed && w.savedAt-w.history[i].at > lateccHistoryLength
	}
	if !isOld(batch) && size(1) <= most {
		return
	}
	// The period's table is needed for the sum.
	now := lateccStampNow()
	w.save(now, true)
	period, part, merged := w.Head.Last, w.Part, 0
	w.Part = 0
	w.mergeKeys.Forget()
	for ; merged < 2 || isOld(merged) || size(merged) > most-room/16; merged++ {
		w.spare.Decode(w.load(&w.history[merged].lateccSaved))
		if w.Merge(&w.spare.lateccTable, &w.mergeKeys, room/4); merged == 0 {
			w.Head = w.spare.Head
		}
	}
	w.Head.Last, w.Head.To = w.spare.Head.Last, w.spare.Head.To
	// If this is the newest, it tells how far the log has been folded.
	w.notePositions(w.lateccTable)
	for i := 1; i < merged; i++ {
		w.join(&w.history[0].lateccSaved, &w.history[i].lateccSaved)
	}
	if !w.replace(&w.history[0].lateccSaved, w.lateccTable) {
		lateccCount(lateccLostPeriods)
	}
	w.closed = 1 + copy(w.history[1:], w.history[merged:w.closed])
	w.spare.empty()
	w.begin(period, now)
	w.Part = part
}
