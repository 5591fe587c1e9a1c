//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// Package testing tells the runtime of a benchmark's timer (hooks.go). As the timer
// starts, every sum in the recording is subtracted from a twin in private memory, and as
// it stops, added to it. That leaves in each twin what its sum grew by in the timed part,
// however often the timer stopped, and costs the probes nothing. It happens outside the
// time that the benchmark measures.
//
// Other threads run on meanwhile, so what they do at that moment may fall on either side.
var lateccBenchmarking struct {
	// held is 1 while a thread changes the rest. One that finds it so does nothing, since
	// a benchmark that calls its timer from two goroutines at once has no timed part.
	held atomic.Uint32
	// owner is the address of the running benchmark's N. A parent's timer is not its own.
	owner  atomic.Uintptr
	on     bool
	result lateccBenchmark
	twins  uintptr // a Growth for each Ref
	sign   int64   // of the pass under way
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
		lateccWithTimer(func() {
			if lateccMapTwins() {
				lateccBenchmarking.owner.Store(uintptr(unsafe.Pointer(n)))
			}
		})
	}
}

//go:linkname lateccTimerResets
func lateccTimerResets(n *int) {
	lateccWithOwnTimer(n, func() {
		if lateccBenchmarking.result.First != 0 {
			clear(lateccTwins())
		}
		lateccBenchmarking.on, lateccBenchmarking.result = false, lateccBenchmark{}
	})
}

//go:linkname lateccTimerSwitches
func lateccTimerSwitches(n *int, on bool) {
	gp := getg()
	lateccWithOwnTimer(n, func() {
		if t, lp := &lateccBenchmarking, lateccPreparedP(); t.on != on && lp.ref != 0 {
			if t.on = on; on {
				lp.startTimer(gp)
			} else {
				lp.stopTimer(gp)
			}
		}
	})
}

//go:linkname lateccBenchmarkEnds
func lateccBenchmarkEnds(n *int, name, pkg string, nanoseconds int64, objects, bytes uint64) {
	lateccWithOwnTimer(n, func() {
		b := &lateccBenchmarking.result
		b.Operations, b.Procs, b.Nanoseconds = uint64(*n), uint32(gomaxprocs), nanoseconds
		b.Heap.Objects, b.Heap.Bytes = objects, bytes
		b.Name, b.Package = lateccStoreText(name, lateccCoarse), lateccStoreText(pkg, lateccCoarse)
		if lateccBenchmarking.owner.Store(0); b.Name == 0 || b.Package == 0 || !b.publish() {
			lateccCountLoss(&lateccFile.header.LostBenchmarks)
		}
	})
}

func lateccWithTimer(change func()) {
	if lateccModeNow() != lateccModeOff && lateccBenchmarking.held.CompareAndSwap(0, 1) {
		systemstack(func() { change() })
		lateccBenchmarking.held.Store(0)
	}
}

func lateccWithOwnTimer(n *int, change func()) {
	if lateccBenchmarking.owner.Load() == uintptr(unsafe.Pointer(n)) {
		lateccWithTimer(change)
	}
}

func lateccMapTwins() bool {
	if lateccBenchmarking.twins == 0 {
		size := uintptr(lateccFile.limit/lateccRefUnit) * unsafe.Sizeof(lateccGrowth{})
		twins, err := mmap(nil, size, _PROT_READ|_PROT_WRITE, _MAP_ANON|_MAP_PRIVATE|lateccMapNoReserve, -1, 0)
		if err != 0 {
			lateccCountLoss(&lateccFile.header.LostBenchmarks)
			return false
		}
		lateccBenchmarking.twins = uintptr(twins)
	}
	return true
}

func lateccTwins() []lateccGrowth {
	return unsafe.Slice((*lateccGrowth)(lateccPointer(lateccBenchmarking.twins)), atomic.Load64(&lateccFile.header.Used)/lateccRefUnit)
}

// startTimer reads the clocks last, and stopTimer first, so that neither is timed.
//
//go:nowritebarrierrec
func (lp *lateccP) startTimer(gp *g) {
	b, began := &lateccBenchmarking.result, lateccNow()
	lateccBenchmarking.sign, lp.measuring = -1, true
	lateccNoteSums()
	read := lp.stopMeasuring(gp, began)
	stamp := lateccStampNow()
	now := lateccNow()
	// The end of this reading and the start of the next lie between the two.
	b.CPU -= stamp.CPU + lateccNanoseconds(min(lateccSince(read, now), lateccTicks.slowCall))
	b.WatcherCPU -= stamp.WatcherCPU
	if b.First == 0 {
		b.First = now
	}
	lateccNoteRunningTime(now)
}

//go:nowritebarrierrec
func (lp *lateccP) stopTimer(gp *g) {
	b, now := &lateccBenchmarking.result, lateccNow()
	lateccBenchmarking.sign, lp.measuring = +1, true
	stamp := lateccStampNow()
	b.Last, b.CPU, b.WatcherCPU = now, b.CPU+stamp.CPU, b.WatcherCPU+stamp.WatcherCPU
	lateccNoteRunningTime(now)
	lateccNoteSums()
	lp.stopMeasuring(gp, now)
}

// lateccNote passes the present value of the sum at a place on to its twin.
func lateccNote(at unsafe.Pointer, kind lateccGrowthKind, value uint64) {
	ref := lateccRefOf(at)
	twin := (*lateccGrowth)(lateccPointer(lateccBenchmarking.twins + uintptr(ref)*unsafe.Sizeof(lateccGrowth{})))
	twin.At, twin.Kind = ref, kind
	if kind == lateccGrowthFloat {
		twin.Amount = float64bits(float64frombits(twin.Amount) + float64(lateccBenchmarking.sign)*float64frombits(value))
	} else {
		twin.Amount += uint64(lateccBenchmarking.sign) * value
	}
}

func lateccNoteIntegers(sums ...*uint64) {
	for _, sum := range sums {
		if value := atomic.Load64(sum); value != 0 {
			lateccNote(unsafe.Pointer(sum), lateccGrowthInteger, value)
		}
	}
}

func lateccNoteFloats(sums ...*float64) {
	for _, sum := range sums {
		if value := atomic.Load64((*uint64)(unsafe.Pointer(sum))); value != 0 {
			lateccNote(unsafe.Pointer(sum), lateccGrowthFloat, value)
		}
	}
}

// lateccNoteSums notes all but running time. A sum that is not noted is 0 in a timed part.
func lateccNoteSums() {
	header := lateccFile.header
	if lateccSampling() {
		lateccLookAtParked(0, ^uintptr(0), 0)
	}
	lateccNoteBlocks()
	lateccNoteIntegers(&header.Costs.Signals, &header.Costs.HandlerTicks, &header.Losses.Folded, &header.Losses.Calls, &header.Losses.Samples, &header.Losses.LabelSets)
	for f := lateccFunctionAt(lateccLoad(&header.Functions)); f != nil; f = lateccFunctionAt(f.Next) {
		var sum lateccCellSum
		for p := lateccFollow[lateccProcessor](&header.Processors); p != nil; p = lateccFollow[lateccProcessor](&p.Next) {
			cell := atomic.Load64((*uint64)(lateccAt(p.Cells + lateccRef(f.Cell))))
			sum.Add(*(*lateccCell)(unsafe.Pointer(&cell)))
		}
		lateccNote(unsafe.Pointer(f), lateccGrowthCalls, sum.Count(atomic.Load64(&f.Laps)))
	}
	for p := lateccFollow[lateccProcessor](&header.Processors); p != nil; p = lateccFollow[lateccProcessor](&p.Next) {
		for t := lateccFollow[lateccTiming](&p.Timings); t != nil; t = lateccFollow[lateccTiming](&t.Next) {
			for i := range t.Octaves {
				for octave, bucket := lateccFollow[lateccOctave](&t.Octaves[i]), 0; octave != nil && bucket < len(octave); bucket++ {
					lateccNoteIntegers(&octave[bucket])
				}
			}
		}
	}
	for c := lateccFollow[lateccCall](&header.Calls); c != nil; c = lateccFollow[lateccCall](&c.Next) {
		lateccNoteIntegers(&c.Weight, &c.Variance, &c.Timed, &c.Self, &c.Probes, &c.Children)
	}
	for s := lateccFollow[lateccSample](&header.Samples); s != nil; s = lateccFollow[lateccSample](&s.Next) {
		lateccNoteIntegers(&s.Count)
		lateccNoteFloats(&s.Amount, &s.Variance, &s.Extra)
	}
}

// lateccNoteRunningTime notes the time up to now, with what open calls will add to their Calls.
func lateccNoteRunningTime(now uint64) {
	header := lateccFile.header
	for p := lateccFollow[lateccProcessor](&header.Processors); p != nil; p = lateccFollow[lateccProcessor](&p.Next) {
		lateccNoteIntegers(&p.ProbeTicks)
	}
	for gr := lateccFollow[lateccGoroutine](&header.Goroutines); gr != nil; gr = lateccFollow[lateccGoroutine](&gr.Next) {
		var running uint64
		if gr.isRunning() {
			running = lateccSince(gr.Mark, now)
		}
		for a := lateccFollow[lateccActivation](&gr.Top); a != nil; a = lateccFollow[lateccActivation](&a.Parent) {
			if c := lateccFollow[lateccCall](&a.Call); c != nil {
				lateccNote(unsafe.Pointer(&c.Self), lateccGrowthInteger, a.Self+running)
				lateccNote(unsafe.Pointer(&c.Probes), lateccGrowthInteger, a.Probes)
				lateccNote(unsafe.Pointer(&c.Children), lateccGrowthInteger, uint64(a.Children))
				running = 0
			}
		}
		lateccNote(unsafe.Pointer(&gr.Self), lateccGrowthInteger, gr.Self+running)
	}
}

// lateccFollow returns the record that a link leads to, or nil.
// publish copies b and the twins that are not 0 into the recording, if there is room.
//
//go:nowritebarrierrec
func (b *lateccBenchmark) publish() bool {
	twins := lateccTwins()
	for i := range twins {
		b.GrowthCount += uint64(bool2int(twins[i].Amount != 0))
	}
	ref := lateccAllocate(unsafe.Sizeof(*b)+uintptr(b.GrowthCount)*unsafe.Sizeof(twins[0]), lateccRefUnit, lateccCoarse)
	if ref == 0 {
		return false
	}
	record := (*lateccBenchmark)(lateccAt(ref))
	*record = *b
	growths := unsafe.Slice((*lateccGrowth)(unsafe.Add(unsafe.Pointer(record), unsafe.Sizeof(*b))), b.GrowthCount)
	for _, twin := range twins {
		if twin.Amount != 0 {
			growths[0], growths = twin, growths[1:]
		}
	}
	lateccPush(&lateccFile.header.Benchmarks, &record.Next, ref)
	return true
}
