//go:build latecc

package runtime

import "unsafe"

// Whoever makes a goroutine ready leaves its own stack for it, if the wait will be drawn. The
// poller, the collector and the end of a sleep are told by the wait's kind, and leave nothing.

// lateccWakers is what a goroutine knows of who ended its wait.
type lateccWakers struct{ turns [3]lateccShare }

type lateccShare struct {
	place uint32
	share float32 // of the wait
}

// lateccWakerPlaces holds each waker's stack at its hash, which is what waiters know it by. Anyone
// writes there at any time. A stack that another has replaced no longer fits its hash, and is unknown.
var lateccWakerPlaces [2048]lateccWakerPlace

type lateccWakerPlace struct {
	share float32 // only in a waiter's copy
	depth uint32
	pcs   [62]lateccPC
}

func (p *lateccWakerPlace) hash() uint32 {
	hash := uint64(1)
	for _, pc := range p.pcs[:min(p.depth, uint32(len(p.pcs)))] {
		hash = lateccMix(hash, uint64(pc))
	}
	return uint32(hash) | 1<<31
}

func (p *lateccWakerPlace) find(turn lateccShare) bool {
	if turn.place == 0 {
		return false
	}
	*p = lateccWakerPlaces[turn.place%uint32(len(lateccWakerPlaces))]
	p.share = turn.share
	return p.hash() == turn.place
}

// lateccPlaceOf returns that of the goroutine that has switched to this system stack, or for nil of a timer.
func lateccPlaceOf(gp *g) uint32 {
	var place lateccWakerPlace
	if gp != nil {
		stack := &lateccScratch().stack
		if stack.captureStopped(gp, lateccWaitOther); gp.lateccRecord != 0 {
			stack.pushCallers(lateccGoroutineOf(gp).top)
		}
		if place.depth = uint32(copy(place.pcs[:], stack.frames())); int(place.depth) < stack.depth {
			place.pcs[place.depth-1] = lateccGap
		}
	}
	hash := place.hash()
	if kept := &lateccWakerPlaces[hash%uint32(len(lateccWakerPlaces))]; *kept != place {
		*kept = place
	}
	return hash
}

// lateccWaking runs in ready, on the system stack, after the status has changed.
//
//go:nowritebarrierrec
func lateccWaking(gr *lateccGoroutine) {
	wait := lateccWait(gr.state)
	if wait <= lateccWaitGC && wait != lateccWaitOther || wait == lateccWaitNetwork || wait == lateccWaitSleep {
		return
	}
	// Timers run in the scheduler, with no goroutine.
	waker := getg().m.curg
	if waker != nil {
		gr.waker = waker.goid
	}
	if wait != lateccWaitLock && gr.willBeDrawn(gr.woken) {
		gr.wakers.turns[0] = lateccShare{lateccPlaceOf(waker), 1}
	}
}

func (gr *lateccGoroutine) willBeDrawn(woken uint64) bool {
	return gr.booked > gr.mark || gr.isDrawn(woken-gr.mark, gr.waitThreshold())
}

// A lock is different, as the last to unlock it need not have held it for long. Each unlock
// that wakes a waiter ends a turn, and every waiter in the queue has waited for that turn.
// So a lock has a history of turns, from which a waiter takes its part as it leaves the queue.

// A lateccLockHistory is guarded by the lock of its semaphore's queue, which Go holds.
type lateccLockHistory struct {
	semaphore uintptr
	count     int
	turns     [16]lateccTurn
}

// A lateccTurn begins where the one before ends.
type lateccTurn struct {
	holder      uint32
	from, until uint64
}

// lateccLockHistories parallels Go's table of queues. If more locks share one, the idlest loses its history.
var lateccLockHistories [semTabSize][2]lateccLockHistory

func lateccHistoryOf(semaphore uintptr) *lateccLockHistory {
	ways := &lateccLockHistories[semaphore>>3%semTabSize]
	h := &ways[0]
	if ways[1].semaphore == semaphore || h.semaphore != semaphore && ways[1].turns[max(ways[1].count, 1)-1].until < h.turns[max(h.count, 1)-1].until {
		h = &ways[1]
	}
	if h.semaphore != semaphore {
		h.semaphore, h.count = semaphore, 0
	}
	return h
}

func (h *lateccLockHistory) end() uint64 {
	if h.count == 0 {
		return 0
	}
	return h.turns[h.count-1].until
}

// add ends a turn. Where they are too many, two neighbours that are short for their age
// become one, whose holder is drawn by their lengths.
func (h *lateccLockHistory) add(holder uint32, since, until uint64) {
	since = max(since, h.end())
	switch {
	case since >= until:
		return
	case h.count > 0 && h.turns[h.count-1].holder == holder:
		h.turns[h.count-1].until = until
		return
	case h.count == len(h.turns):
		at, least := 0, float32(2)
		for i := range len(h.turns) - 1 {
			if part := float32(h.turns[i+1].until-h.turns[i].from) / float32(until-h.turns[i].from); part < least {
				at, least = i, part
			}
		}
		older, newer := h.turns[at], &h.turns[at+1]
		if lateccChance(float32(older.until-older.from), float32(newer.until-older.from)) {
			newer.holder = older.holder
		}
		newer.from = older.from
		h.count = at + copy(h.turns[at:], h.turns[at+1:])
	}
	h.turns[h.count] = lateccTurn{holder, since, until}
	h.count++
}

// addWritersWait gives a part of a writer's turn to the reader that it waited for, as it kept others
// out meanwhile. The three semaphores of an RWMutex lie side by side, the writer's in the middle.
// That one's queue is not locked, but nobody waits there while the writer holds the lock.
func (h *lateccLockHistory) addWritersWait(semaphore uintptr, since, now uint64) {
	for i, ways := 0, &lateccLockHistories[semaphore>>3%semTabSize]; i < len(ways); i++ {
		if turn := ways[i].turns[0]; ways[i].semaphore == semaphore {
			h.add(turn.holder, since, min(turn.until, now))
		}
	}
}

// lateccChance is true with the probability part/whole.
func lateccChance(part, whole float32) bool {
	const steps = 1 << 20
	return float32(getg().m.latecc.random.below(steps))*whole < steps*part
}

// lateccUnlocking runs on the system stack with the semaphore's queue locked, before its first waiter leaves.
//
//go:nowritebarrierrec
func lateccUnlocking(first *sudog, address *uint32) {
	gr, unlocker := lateccGoroutineOf(first.g), getg().m.curg
	if gr == nil || gr.state != lateccState(lateccWaitLock) || !gr.isFollowed() || unlocker == nil || gr.inSameTick() {
		return
	}
	semaphore, now := uintptr(unsafe.Pointer(address)), gr.now()
	h, holder, since := lateccHistoryOf(semaphore), lateccPlaceOf(unlocker), gr.mark
	if h.count > 0 {
		since = 0
	}
	if first.g.waitreason != waitReasonSyncRWMutexLock {
		h.addWritersWait(semaphore-4, since, now)
		h.addWritersWait(semaphore+4, since, now)
	}
	h.add(holder, since, now)
	for i := 0; i < h.count && gr.willBeDrawn(now); i++ {
		turn := h.turns[i]
		if i == 0 {
			turn.from = 0 // others may have waited for longer than its first waiter
		}
		if from := max(turn.from, gr.mark); from < turn.until {
			gr.wakers.add(lateccShare{turn.holder, float32(turn.until-from) / float32(now-gr.mark)})
		}
	}
	if first.waitlink == nil {
		h.count = 0
	}
}

// add keeps the sums unbiased when there are too many holders: of the new one and the
// least, one is drawn by its share, and gets that of both.
func (w *lateccWakers) add(turn lateccShare) {
	least := &w.turns[0]
	for i := range w.turns {
		if kept := &w.turns[i]; kept.place == turn.place {
			kept.share += turn.share
			return
		} else if kept.share < least.share {
			least = kept
		}
	}
	if least.share += turn.share; least.place == 0 || lateccChance(turn.share, least.share) {
		least.place = turn.place
	}
}
