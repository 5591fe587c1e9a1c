//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// Whoever makes a goroutine ready notes its own stack, if the wait will be kept. The
// poller, the collector and the end of a sleep are told by the wait's kind, and note nothing.
//
// A lock is different, as the last to unlock it need not have held it for long. Each
// unlock that wakes a waiter ends a turn, and every waiter in the queue has waited for
// that turn. Turns are drawn by length as waits are, and the waiters sum them by holder.

// lateccWaking runs in ready, on the system stack, after the status has changed.
//
//go:nowritebarrierrec
func lateccWaking(gr *lateccGoroutine) {
	wait := lateccWait(gr.State)
	if lateccImpliesWaker(wait) {
		return
	}
	// Timers run in the scheduler, with no goroutine.
	waker := getg().m.curg
	if waker != nil {
		gr.WakerID = uint32(waker.goid)
	}
	if wait != lateccWaitLock {
		if gr.Waker = 0; gr.isDrawn(gr.Woken-gr.Mark, lateccWaitThreshold.Load()) {
			gr.Waker = lateccPlaceOf(waker)
		}
	}
}

func lateccImpliesWaker(wait lateccWait) bool {
	return wait <= lateccWaitGC && wait != lateccWaitOther || wait == lateccWaitNetwork || wait == lateccWaitSleep
}

// lateccPlaceOf returns the SampleWaker for the goroutine that has switched to this system stack,
// or 0 if there is no room.
func lateccPlaceOf(gp *g) lateccRef {
	var stack lateccStack
	var gr *lateccGoroutine
	if gp != nil {
		gr = lateccGoroutineOf(gp)
		stack.walk(gp.sched.pc, gp.sched.bp, gp.stack, lateccTimedFP(gp))
	}
	if s := lateccSampleOf(gr, lateccSampleWaker, lateccNoWait, &stack, 0); s != nil {
		return s.ref()
	}
	return 0
}

// lateccHolders is what a goroutine knows of the lock that it waits for. It lies in the
// recording, where no reader looks at it.
type lateccHolders struct {
	turns [3]lateccTurn
	// A writer of an RWMutex keeps readers out while it waits for earlier ones. That part
	// of its turn is theirs: until the tick, on this semaphore, with this weight.
	reader           lateccTurn
	until, semaphore uint64
}

type lateccTurn struct {
	holder lateccRef // a SampleWaker
	ticks  float32
}

// lateccUnlocking runs with the semaphore's queue locked, before its first waiter leaves.
//
//go:nowritebarrierrec
func lateccUnlocking(first *sudog, semaphore *uint32) {
	gr := lateccGoroutineOf(first.g)
	if gr == nil || gr.State != lateccState(lateccWaitLock) {
		return
	}
	since, now := max(first.lateccTurnBegan, gr.Mark), gr.now()
	if first.waitlink != nil {
		first.waitlink.lateccTurnBegan = now
	}
	if since < now {
		systemstack(func() { lateccEndTurn(first, uint64(uintptr(unsafe.Pointer(semaphore))), since, now) })
	}
}

func lateccEndTurn(first *sudog, semaphore, since, now uint64) {
	holder := getg().m.curg
	if holder == nil {
		return
	}
	// The three semaphores of an RWMutex lie side by side, the writer's in the middle.
	if gr := lateccGoroutineOf(holder); gr != nil && gr.Holders != 0 {
		if h := gr.holders(); h.until > since && (semaphore == h.semaphore+4 || semaphore == h.semaphore-4) {
			lateccChargeQueue(first, h.reader, since, min(h.until, now))
			since = min(h.until, now)
		}
	}
	// A long queue takes long to charge, and so draws fewer turns.
	threshold := max(lateccWaitThreshold.Load()/4, lateccTicks.slowCall/2, uint64(first.waiters)*lateccTicks.slowCall/4)
	var turn lateccTurn
	if getg().m.latecc.random.below(threshold) < now-since {
		turn = lateccTurn{lateccPlaceOf(holder), max(float32(threshold)/float32(now-since), 1)}
		lateccChargeQueue(first, turn, since, now)
	}
	if first.g.waitreason == waitReasonSyncRWMutexLock {
		if h := lateccGoroutineOf(first.g).holders(); h != nil {
			h.reader, h.until, h.semaphore = turn, now, semaphore
		}
	}
}

// lateccChargeQueue gives each waiter its part of a turn. Here the turn's ticks are its weight.
func lateccChargeQueue(first *sudog, turn lateccTurn, since, until uint64) {
	for s := first; s != nil && turn.holder != 0; s = s.waitlink {
		gr := lateccGoroutineOf(s.g)
		if gr == nil || gr.State != lateccState(lateccWaitLock) || gr.Mark >= until {
			continue
		}
		if h := gr.holders(); h != nil {
			h.add(lateccTurn{turn.holder, turn.ticks * float32(until-max(since, gr.Mark))})
			gr.Waker = turn.holder
		}
	}
}

// holders returns nil if there is no room.
func (gr *lateccGoroutine) holders() *lateccHolders {
	if gr.Holders == 0 {
		gr.Holders = lateccAllocate(unsafe.Sizeof(lateccHolders{}), lateccRefUnit, lateccCoarse)
	}
	return lateccFollow[lateccHolders](&gr.Holders)
}

// add keeps the sums unbiased when there are too many holders: of the new one and the
// least, one is drawn by its time, and gets that of both.
func (h *lateccHolders) add(turn lateccTurn) {
	least := &h.turns[0]
	for i := range h.turns {
		if kept := &h.turns[i]; kept.holder == turn.holder {
			kept.ticks += turn.ticks
			return
		} else if kept.ticks < least.ticks {
			least = kept
		}
	}
	const steps = 1 << 20
	if least.ticks += turn.ticks; float32(getg().m.latecc.random.below(steps))*least.ticks <= steps*turn.ticks {
		least.holder = turn.holder
	}
}

// bookWakers records who ended the wait whose Sample is s, which stands for so many ticks. It
// returns the SampleWoken with the most of that, or s.
func (gr *lateccGoroutine) bookWakers(s *lateccSample, ticks uint64) *lateccSample {
	turns := []lateccTurn{{gr.Waker, float32(ticks)}}
	if gr.Waker == 0 || lateccImpliesWaker(s.Wait) || s.Wait == lateccWaitLock && gr.Holders == 0 {
		return s
	}
	if s.Wait == lateccWaitLock {
		turns = gr.holders().turns[:]
	}
	largest, most := s, float32(0)
	for _, turn := range turns {
		if turn.ticks == 0 {
			continue
		}
		if woken := s.wokenBy(turn.holder); woken != nil {
			lateccAddFloat(&woken.Amount, float64(turn.ticks))
			if atomic.Xadd64(&woken.Count, 1); turn.ticks > most {
				largest, most = woken, turn.ticks
			}
		}
	}
	return largest
}

// forgetWakers runs as a wait ends.
func (gr *lateccGoroutine) forgetWakers() {
	if gr.Waker != 0 && gr.Holders != 0 {
		gr.holders().turns = [len(lateccHolders{}.turns)]lateccTurn{}
	}
	gr.Waker, gr.WakerID = 0, 0
}

// wokenBy returns nil, and counts a loss, if there is no room.
func (s *lateccSample) wokenBy(waker lateccRef) *lateccSample {
	key := lateccMix(uint64(lateccSampleWoken), uint64(s.ref())<<32|uint64(waker)) | lateccKeyHashed
	ref := lateccFind(lateccTreeFor(key), key)
	if ref == 0 {
		woken := lateccSample{Kind: lateccSampleWoken, Wait: s.Wait, Caller: s.Caller, Function: s.Function, Stack: s.Stack, Labels: s.Labels, Waker: waker}
		if ref = woken.insert(key, lateccDetail); ref == 0 {
			lateccCountLoss(&lateccFile.header.Losses.Samples)
			return nil
		}
	}
	return (*lateccSample)(lateccAt(ref))
}
