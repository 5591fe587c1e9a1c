//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// Package testing tells the runtime of a benchmark's timer (hooks.go). At each switch the benchmark's
// own thread folds all that has happened so far. While the timer is on, the period's rows are those of
// the round's Part, and when the benchmark ends, these are saved once more by themselves. All that
// costs the probes nothing, and happens outside the time that the benchmark measures.
//
// Other threads run on meanwhile, so what they do at that moment may fall on either side.
var lateccBenchmarking struct {
	// owner is the address of the running benchmark's N. A parent's timer is not its own.
	owner atomic.Uintptr
	// These are for the thread that folds.
	result lateccBenchmark
	parts  uint64
	lost   bool // some of the result's rows
}

// lateccTestingB stands for testing.B in the hooks.
type lateccTestingB struct {
	N                   int
	name, importPath    string
	duration            int64
	netAllocs, netBytes uint64
	failed              bool
}

//go:linkname lateccRoundBegins
func lateccRoundBegins(n *int, name string) {
	// One without a name is testing.Benchmark, as a step of a test or a program.
	if name != "" {
		lateccBenchmarking.owner.Store(uintptr(unsafe.Pointer(n)))
	}
}

//go:linkname lateccTimerResets
func lateccTimerResets(n *int) {
	lateccWithOwnTimer(n, func(lateccStamp) {
		lateccWork.Part = 0
		lateccBenchmarking.result, lateccBenchmarking.lost = lateccBenchmark{}, false
	})
}

//go:linkname lateccTimerSwitches
func lateccTimerSwitches(n *int, on bool) {
	lateccWithOwnTimer(n, func(began lateccStamp) {
		if w := &lateccWork; on && w.Part == 0 {
			w.startTimer()
		} else if !on && w.Part != 0 {
			w.stopTimer(began)
		}
	})
}

//go:linkname lateccBenchmarkEnds
func lateccBenchmarkEnds(n *int, name, pkg string, nanoseconds int64, objects, bytes uint64) {
	lateccWithOwnTimer(n, func(lateccStamp) {
		b := &lateccBenchmarking.result
		lateccWork.savePart()
		b.Operations, b.Procs, b.Nanoseconds = uint64(*n), uint32(gomaxprocs), nanoseconds
		b.Heap.Objects, b.Heap.Bytes = objects, bytes
		b.Name, b.Package = lateccStoreText(name), lateccStoreText(pkg)
		ref := lateccClaim(unsafe.Sizeof(*b), lateccRefUnit)
		if lateccBenchmarking.owner.Store(0); ref == 0 || b.Name == 0 || b.Package == 0 || lateccBenchmarking.lost {
			lateccCount(lateccLostBenchmarks)
		} else {
			record := (*lateccBenchmark)(lateccAt(ref))
			*record = *b
			lateccPush(&lateccFile.header.Benchmarks, &record.Next, ref)
		}
		*b = lateccBenchmark{}
	})
}

// lateccWithOwnTimer gives the goroutine neither its time nor its samples.
func lateccWithOwnTimer(n *int, change func(began lateccStamp)) {
	gp := getg()
	if lateccModeNow() == lateccModeOff || lateccBenchmarking.owner.Load() != uintptr(unsafe.Pointer(n)) {
		return
	}
	systemstack(func() {
		t := getg().m.latecc
		if t == nil {
			return
		}
		t.folding = true
		began := lateccStampNow() // before any wait for the watcher
		lateccHelp(func() { change(began) })
		t.folding = false
		if gr := lateccGoroutineOf(gp); gr != nil && lateccFollowing {
			atomic.Store64(&gr.since, min(gr.since+lateccSince(began.Tick, lateccNow()), lateccNow()))
		}
	})
}

// cut brings the period up to a tick, and goes on in another part.
//
//go:nowritebarrierrec
func (w *lateccWorker) cut(now, part uint64) {
	w.fold()
	w.stopCalls(part)
	w.eachGoroutine(func(gp *g) {
		if lateccFollowing && (gp.waitreason == waitReasonZero || lateccStateWhile(gp) != lateccStateIdle) {
			w.book(gp, now, 0, true)
		}
	})
	w.addCounts()
	w.Part = part
}

func (w *lateccWorker) startTimer() {
	b := &lateccBenchmarking.result
	if b.Part == 0 {
		lateccBenchmarking.parts++
		b.Part = lateccBenchmarking.parts
	}
	w.cut(lateccNow(), b.Part)
	getg().m.latecc.readCPU() // or the next sample would bring the set-up's time without a core
	lateccBookHelp()
	stamp := lateccStampNow() // last, so that the rest is not timed
	b.CPU, b.WatcherCPU = b.CPU-stamp.CPU, b.WatcherCPU-stamp.WatcherCPU
	if b.First == 0 {
		b.First = stamp.Tick
	}
}

func (w *lateccWorker) stopTimer(stamp lateccStamp) {
	b := &lateccBenchmarking.result
	b.Last, b.CPU, b.WatcherCPU = stamp.Tick, b.CPU+stamp.CPU, b.WatcherCPU+stamp.WatcherCPU
	w.cut(stamp.Tick, 0)
}

// savePart saves the period's rows of the round under way, for good.
func (w *lateccWorker) savePart() {
	part := lateccBenchmarking.result.Part
	if part == 0 {
		return
	}
	w.spare.empty()
	w.spare.Head = lateccHead{Kind: lateccSegmentBenchmark, First: part, Last: part, From: w.Head.From}
	w.spare.MergeSome(w.lateccTable, &w.Keys, func(r *lateccRow) bool { return r.Part == part })
	var kept lateccSaved
	// Results may take a quarter of the segments' room.
	if w.resultPages*lateccPageSize > w.room()/4 || !w.replace(&kept, &w.spare.lateccTable) {
		lateccBenchmarking.lost = true
	}
	w.resultPages += kept.pages
}
