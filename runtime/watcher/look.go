//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// A wait or a run that has not ended is in no event yet. So the watcher and the exit path look at
// the goroutines from outside, book their time as far as it has got, and note where each stands.
//
// A look takes no lock and no scan bit, so it can hold nobody up. It reads a stack while the
// goroutine may wake, or the collector move it. That is safe since the memory of a freed stack
// stays mapped, and a walk stays within the bounds that it read first. What it read counts only
// if the stack and the wait are still the same afterwards. The world is not stopped: a goroutine
// that starts or ends meanwhile may count or not.

type lateccScanner struct {
	goroutines lateccRoomyTable
	lastLook   lateccSaved
	nextLook   int64 // on the monotonic clock
	lookPaid   int64 // by lateccWorked
	at         lateccSpot
}

// look books all time up to now, and saves the goroutines.
// Unless it is thorough, it leaves the waits whose stacks it cannot read.
func (w *lateccWorker) look(now lateccStamp, thorough bool) {
	t := &w.goroutines.lateccTable
	w.fold()
	w.goroutines.empty()
	t.Head.Kind, t.Head.From, t.Head.To = lateccSegmentLook, now, now
	w.eachGoroutine(func(gp *g) {
		if seen := w.book(gp, now.Tick, lateccTicks.LongWait/10, thorough); seen.status != _Gdead && !isSystemGoroutine(gp, false) {
			w.note(gp, &seen)
		}
	})
	w.Head.Goroutines = t.Head.Goroutines
	lateccMeasureMemory(&t.Head)
	w.replace(&w.lastLook, t)
}

// eachGoroutine keeps folding meanwhile.
func (w *lateccWorker) eachGoroutine(visit func(*g)) {
	// These settings make freed memory fault.
	if debug.efence != 0 || debug.harddecommit != 0 {
		return
	}
	for i := range atomic.Loaduintptr(&allglen) {
		if i%1024 == 1023 {
			w.fold()
		}
		gp := lateccGAt(i)
		if status := readgstatus(gp) &^ _Gscan; status != _Gidle && status != _Gdead && status != _Gdeadextra {
			w.makeRoom()
			visit(gp)
		}
	}
}

// lateccGAt returns allgs[i]. A look's stack keeps nothing alive, so the collector
// frees the array once it has been outgrown, and an entry counts only if it has not.
func lateccGAt(i uintptr) *g {
	for {
		all, length := atomicAllG()
		gp := atomic.Loaduintptr((*uintptr)(add(unsafe.Pointer(all), i*unsafe.Sizeof(all))))
		if again, lengthAgain := atomicAllG(); again == all && lengthAgain == length {
			return guintptr(gp).ptr()
		}
	}
}

// A lateccGoroutineStatus is a goroutine as a look found it. Its place is in lateccScanner.at.
type lateccGoroutineStatus struct {
	status uint32
	state  lateccState
	// start and woken are of its wait, if it is followed.
	start, woken uint64
	// whole says that its stack is known, and not only its timed calls.
	whole bool
}

// book adds the time of a goroutine up to a tick, unless it is in a wait that is shorter than age.
func (w *lateccWorker) book(gp *g, now, age uint64, thorough bool) (s lateccGoroutineStatus) {
	gr := lateccGoroutineOf(gp)
	if lateccFollowing {
		gr = lateccEnsureRecord(gp)
	}
	var before lateccGoroutineTimes
	// One that is running seldom stands still for long enough.
	for range 3 {
		if before = gr.times(); w.place(gp, gr, &s) && gr.times() == before {
			break
		}
		s.whole, w.at.function, w.at.stack.depth, w.at.context.depth = false, 0, 0, 0
		before.since = 0
	}
	if !lateccFollowing || s.status == _Gdead {
		return s
	}
	at := w.location()
	if gr.coarse != 0 {
		now = min(now, gr.now())
	}
	if s.start = lateccFollowedSince; before.mark >= s.start && before.state != lateccStateUntracked {
		s.state, s.start, s.woken = before.state, before.mark, before.woken
		// Running is booked up to its end, or to now.
		until := now
		if s.state != lateccStateRunning && s.state != lateccStateGCWork {
			until = min(now, s.start)
		}
		if before.since != 0 && before.since < until && atomic.Cas64(&gr.since, before.since, until) {
			w.AddRunning(&at, until-before.since)
		}
	} else if !s.whole || lateccIsNew(gp) {
		s.start = 0
		return s
	}
	from := max(before.booked, s.start)
	if !s.state.isWait() || lateccSince(s.start, now) < age || from >= now || !s.whole && !thorough {
		return s
	}
	lateccBeforeBookingParked.reach()
	if gr.times().mark != before.mark || readgstatus(gp)&^_Gscan != s.status || !atomic.Cas64(&gr.booked, before.booked, now) {
		return s
	}
	woken := now
	if s.woken != 0 {
		woken = min(max(s.woken, from), now)
	}
	if !s.whole {
		at.Stack = lateccUnknownStack[:]
	}
	key := w.KeyOf(w.lateccTable, lateccSampleWait, lateccWait(s.state), &at)
	if w.Row(&key).Amount += float64(woken - from); woken < now {
		key.Wait = lateccWaitRunnable
		w.Row(&key).Amount += float64(now - woken)
	}
	return s
}

var lateccUnknownStack = [...]lateccPC{lateccGap}

// lateccGoroutineTimes changes whenever a goroutine switches, or a timed call of it begins or ends.
type lateccGoroutineTimes struct {
	since, mark, woken, booked uint64
	state                      lateccState
}

func (gr *lateccGoroutine) times() lateccGoroutineTimes {
	if gr == nil {
		return lateccGoroutineTimes{}
	}
	return lateccGoroutineTimes{
		atomic.Load64(&gr.since), atomic.Load64(&gr.mark), atomic.Load64(&gr.woken), atomic.Load64(&gr.booked), lateccState(atomic.Load((*uint32)(&gr.state))),
	}
}

// place reports whether the goroutine's status stayed the same.
func (w *lateccWorker) place(gp *g, gr *lateccGoroutine, s *lateccGoroutineStatus) bool {
	*s = lateccGoroutineStatus{status: readgstatus(gp) &^ _Gscan, state: lateccState(lateccWaitRunnable)}
	pc, fp := gp.sched.pc, gp.sched.bp
	switch s.status {
	case _Gsyscall:
		s.state, pc, fp = lateccState(lateccWaitSyscall), gp.syscallpc, gp.syscallbp
	case _Gwaiting, _Gleaked:
		s.state = lateccStateWhile(gp)
	case _Grunning, _Gcopystack:
		s.state, fp = lateccStateRunning, 0
	}
	at := &w.at
	at.clear()
	at.within(gp, gr)
	// Anywhere else it was preempted, and frame pointers may not hold.
	if fp != 0 && s.state != lateccStateIdle && (s.status == _Gsyscall || lateccIsParkedAt(pc)) {
		lateccBeforeReadingBounds.reach()
		bounds := gp.stack
		// By now the goroutine may have ended and have no stack, or be halfway to another.
		if span := spanOf(bounds.lo); span != nil && span == spanOf(bounds.hi-1) {
			lateccBeforeWalkingParked.reach()
			if !at.stack.walk(pc, fp, bounds, gp.lateccTimedSP) {
				at.stack.push(lateccGap)
			}
			s.whole = gp.stack == bounds && (s.status == _Gsyscall && gp.syscallpc == pc && gp.syscallbp == fp || gp.sched.pc == pc && gp.sched.bp == fp)
		}
	}
	if !s.whole {
		at.stack.depth = 0
	}
	if s.status == _Grunnable && pc == gp.startpc {
		s.whole = at.stack.pushUnstarted(gp)
	}
	return readgstatus(gp)&^_Gscan == s.status
}

func (w *lateccWorker) location() lateccLocation {
	at := &w.at
	return lateccLocation{at.function, at.stack.frames(), at.context.frames(), at.labels.bytes[:at.labels.length]}
}

// note adds a goroutine to the list, with what it is in the middle of.
func (w *lateccWorker) note(gp *g, s *lateccGoroutineStatus) {
	t, room := &w.goroutines.lateccTable, w.room()
	if t.Head.Goroutines++; t.Room() < lateccPageScale/2 || t.Size() > room/8 {
		t.Head.Missed++
		return
	}
	wait, state := lateccWaitRunnable, "runnable"
	switch s.status {
	case _Gsyscall:
		wait, state = lateccWaitSyscall, "syscall"
	case _Gwaiting, _Gleaked:
		if wait, state = lateccWaitGC, gp.waitreason.String(); s.status == _Gleaked {
			state = lateccLeaked
		}
		if while := lateccStateWhile(gp); while.isWait() {
			wait = lateccWait(while)
		}
	case _Grunning, _Gcopystack:
		state = "running"
	}
	at := w.location()
	if lateccIsNew(gp) && s.status != _Grunning {
		state, at.Stack = lateccNotStarted, nil
	}
	key := w.KeyOf(t, lateccRowGoroutine, wait, &at)
	gr, about := lateccGoroutineOf(gp), lateccKey{Kind: lateccRowText, Labels: t.TextID(lateccBytes(state))}
	if gr != nil {
		creator := gr.creator
		lateccDescribe(creator)
		about.Size = uint64(creator)
	}
	key.Waker, key.Size = t.RowID(&about), lateccOriginOf(gp)
	span := lateccSpan{Kind: lateccEventGoroutine, Goroutine: gp.goid, Row: t.RowID(&key), Start: s.start, End: t.Head.To.Tick}
	t.Rows()[span.Row].Add(float64(lateccStackBytes(gp)), 0)
	if t.Room() < lateccPageScale || t.Size() > room/16 {
		return // it is counted, but not listed
	}
	if s.start != 0 {
		span.Born = max(gr.born, lateccFollowedSince)
	}
	switch {
	case s.start == 0:
	case gr.coarse != 0:
		t.AddSpan(&lateccSpan{Kind: lateccEventCoarse, Goroutine: gp.goid, Start: gr.countedSince, End: span.End})
	case s.state.isWait():
		if span.Kind, span.Wait = lateccEventWait, uint8(s.state); s.woken != 0 {
			span.Queued, span.Waker = lateccSince(max(s.woken, s.start), span.End), gr.waker
		}
	}
	if t.AddSpan(&span); at.Function != 0 && s.start != 0 && t.Head.Goroutines <= lateccMostOpenCalls {
		w.noteOpenCalls(gp, gr, key.Labels)
	}
}

// lateccMostOpenCalls is the most goroutines whose calls under way are in a timeline, and the most calls of one.
const lateccMostOpenCalls = 1024

func (w *lateccWorker) noteOpenCalls(gp *g, gr *lateccGoroutine, labels uint32) {
	t, top, context := &w.goroutines.lateccTable, gr.top, uint32(0)
	for a := gr.bottom; a != nil && top != nil && a.depth <= min(top.depth, lateccMostOpenCalls) && t.Room() >= lateccPageScale; a = a.child {
		context = t.Context(context, a.callers())
		row := t.RowID(&lateccKey{Kind: lateccRowCall, Function: a.function, Context: context, Labels: labels})
		if a.start < t.Head.To.Tick {
			t.AddSpan(&lateccSpan{Kind: lateccEventCall, Goroutine: gp.goid, Row: row, Start: a.start, End: t.Head.To.Tick})
		}
	}
}

// lateccOriginOf returns the Size of a goroutine's RowGoroutine.
func lateccOriginOf(gp *g) uint64 {
	start, creator := lateccCodeOf(startPCForTrace(gp.startpc)), lateccCodeOf(gp.gopc-1)
	if gp.goid == 1 {
		creator = lateccGap // the runtime's own start
	}
	lateccDescribe(start)
	lateccDescribe(creator)
	return uint64(start)<<32 | uint64(creator)
}
