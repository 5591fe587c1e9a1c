//go:build latecc

package runtime

import "internal/stringslite"

// lateccMeasureMemory gives a look the process's memory outside the heap.
func lateccMeasureMemory(head *lateccHead) {
	var stacks int64
	for i := range memstats.heapStats.stats {
		stacks += memstats.heapStats.stats[i].inStacks
	}
	head.Stacks, head.Taken = uint64(max(stacks, 0)), gcController.mappedReady.Load()
	var scratch [128]byte
	_, resident, _ := stringslite.Cut(lateccMemoryFile.read(scratch[:]), " ")
	_, files, _ := stringslite.Cut(resident, " ")
	head.Resident, head.ResidentFiles = lateccLeadingNumber(resident, 10)*uint64(physPageSize), lateccLeadingNumber(files, 10)*uint64(physPageSize)
}

// lateccStackBytes runs beside gp, and returns 0 if its stack is just moving.
func lateccStackBytes(gp *g) uintptr {
	if bounds := gp.stack; spanOf(bounds.lo) == spanOf(bounds.hi-1) && bounds.lo < bounds.hi {
		return bounds.hi - bounds.lo
	}
	return 0
}

// A leak is what grows. So that a reader can tell, the watcher keeps two baselines of what was in use.
// It takes one whenever the process has doubled its age, and at least each half hour.
type lateccBaselines struct {
	older, newer lateccSaved
	nextBaseline int64 // ns from the start
}

// keepBaseline follows a look.
func (w *lateccWorker) keepBaseline(now lateccStamp) {
	const longestStep = 30 * 60e9
	age := now.Monotonic - lateccFile.header.Start.Monotonic
	if age < w.nextBaseline {
		return
	}
	w.nextBaseline = age + min(age, longestStep)
	t, lastID := &w.spare.lateccTable, lateccLastObject.Load()
	t.AddHeld(w.Objects, &w.Keys, w.swept, lastID)
	t.MergeSome(&w.goroutines.lateccTable, &w.Keys, func(r *lateccRow) bool { return r.Kind == lateccRowGoroutine })
	t.Head = w.goroutines.Head
	t.Head.Kind, t.Head.Last = lateccSegmentBaseline, lastID
	t.Head.SetCollection(w.swept, &lateccFile.header.Collections)
	if t.Size() <= w.room()/32 && w.replace(&w.older, t) {
		w.older, w.newer = w.newer, w.older
	}
	w.spare.empty()
}
