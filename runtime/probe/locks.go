//go:build latecc

package runtime

import "unsafe"

// A lock is different, as the last to unlock it need not have held it for long. Each unlock
// that wakes a waiter ends a turn, and every waiter in the queue has waited for that turn.
// So a lock has a history of turns, from which a waiter takes its part as it leaves the queue.

// A lateccLockHistory is guarded by the lock of its semaphore's queue, which Go holds.
type lateccLockHistory struct {
	semaphore uintptr
	count     int32
	// crowd is the most that have waited at once. They all share the errors of the turns.
	crowd int32
	turns [16]lateccTurn
}

// A lateccTurn begins where the one before ends.
type lateccTurn struct {
	// Their shares leave out the time in which the lock was being handed over.
	holders     lateccHolders
	changes     uint32 // of holder
	from, until uint64
}

// lateccHolders are more than a waiter keeps, as all waiters share the error of dropping one here.
type lateccHolders struct {
	shares   [8]lateccShare
	variance float32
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
		h.semaphore, h.count, h.crowd = semaphore, 0, 0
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
// become one, which their holders share.
func (h *lateccLockHistory) add(holders *lateccHolders, since, until uint64) {
	since = max(since, h.end())
	switch {
	case since >= until:
		return
	case h.count > 0 && h.turns[h.count-1].changes == 0 && h.turns[h.count-1].holders.shares[0].place == holders.shares[0].place:
		h.turns[h.count-1] = h.turns[h.count-1].joined(&lateccTurn{holders: *holders, from: since, until: until})
		h.turns[h.count-1].changes = 0
		return
	case int(h.count) == len(h.turns):
		at, least := 0, float32(2)
		for i := range len(h.turns) - 1 {
			if part := float32(h.turns[i+1].until-h.turns[i].from) / float32(until-h.turns[i].from); part < least {
				at, least = i, part
			}
		}
		h.turns[at+1] = h.turns[at].joined(&h.turns[at+1])
		h.count = int32(at + copy(h.turns[at:], h.turns[at+1:]))
	}
	h.turns[h.count] = lateccTurn{holders: *holders, from: since, until: until}
	h.count++
}

func (turn *lateccTurn) joined(next *lateccTurn) lateccTurn {
	both := lateccTurn{changes: turn.changes + next.changes + 1, from: turn.from, until: next.until}
	both.holders.take(turn, both.from, both.until)
	both.holders.take(next, both.from, both.until)
	return both
}

// addWritersWait gives a part of a writer's turn to the reader that it waited for, as it kept others
// out meanwhile. The three semaphores of an RWMutex lie side by side, the writer's in the middle.
// That one's queue is not locked, but nobody waits there while the writer holds the lock.
func (h *lateccLockHistory) addWritersWait(semaphore uintptr, since, now uint64) {
	for i, ways := 0, &lateccLockHistories[semaphore>>3%semTabSize]; i < len(ways); i++ {
		if turn := &ways[i].turns[0]; ways[i].semaphore == semaphore {
			h.add(&turn.holders, since, min(turn.until, now))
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
	h, holder, since := lateccHistoryOf(semaphore), lateccPlaceOf(unlocker, lateccWaitLock), gr.mark
	if h.count > 0 {
		since = 0
	}
	if first.g.waitreason != waitReasonSyncRWMutexLock {
		h.addWritersWait(semaphore-4, since, now)
		h.addWritersWait(semaphore+4, since, now)
	}
	held := float32(1)
	// One that has not stopped since it waited for this lock has held it only since it began to run.
	own, taken := lateccGoroutineOf(unlocker), getg().m.latecc.lockTaken
	if from := max(since, h.end()); own != nil && own.lock == gr.lock && from < taken && taken < now {
		held = float32(now-taken) / float32(now-from)
	}
	h.add(&lateccHolders{shares: [8]lateccShare{{holder, held}}}, since, now)
	if h.crowd = max(h.crowd, int32(first.waiters)+1); gr.willBeDrawn(now) {
		h.share(gr, now)
	}
	if first.waitlink == nil {
		h.count, h.crowd = 0, 0
	}
}

// share gives a waiter the holders of its wait.
func (h *lateccLockHistory) share(gr *lateccGoroutine, now uint64) {
	var all lateccHolders
	var changes uint32
	// Others may have waited for longer than the first turn's waiter.
	h.turns[0].from = min(h.turns[0].from, gr.mark)
	for i := range h.turns[:h.count] {
		if turn := &h.turns[i]; turn.until > gr.mark {
			all.take(turn, gr.mark, now)
			changes += turn.changes + 1
		}
	}
	// The lock and unlock themselves lie a microsecond or two from what the hooks see, and always the same way.
	edges := min(1.5*float32(uint64(changes)*lateccTicks.Microsecond)/float32(now-gr.mark), 1) / 2
	gr.wakers.variance = (all.variance + edges*edges) * float32(h.crowd)
	for _, holder := range all.shares {
		gr.wakers.variance += holder.addTo(gr.wakers.turns[:])
	}
}

// take adds those of a turn, by its part of the time from one tick until another.
func (h *lateccHolders) take(turn *lateccTurn, from, until uint64) {
	within := float32(turn.until - max(turn.from, from))
	part := within / float32(until-from)
	for _, holder := range turn.holders.shares {
		h.variance += lateccShare{holder.place, holder.share * part}.addTo(h.shares[:])
	}
	if h.variance += part * part * turn.holders.variance; turn.changes > 0 {
		// The holders of a turn that is cut may have had either side of the cut.
		kept := within / float32(turn.until-turn.from)
		h.variance += part * part * (1 - kept) / 4 / max(kept*float32(turn.changes), 1)
	}
}

// addTo keeps the sums unbiased when there are too many holders: of the new one and the
// least, one is drawn by its share, and gets that of both. It returns the variance of that.
func (s lateccShare) addTo(shares []lateccShare) (variance float32) {
	if s.place == 0 {
		return 0
	}
	least := &shares[0]
	for i := range shares {
		if kept := &shares[i]; kept.place == s.place {
			kept.share += s.share
			return 0
		} else if kept.share < least.share {
			least = kept
		}
	}
	variance = least.share * s.share
	if least.share += s.share; least.place == 0 || lateccChance(s.share, least.share) {
		least.place = s.place
	}
	return variance
}
