//go:build latecc

package runtime

// Whoever makes a goroutine ready leaves its own stack for it, if the wait will be drawn. The
// poller, the collector and the end of a sleep are told by the wait's kind, and leave nothing.

// lateccWakers is what a goroutine knows of who ended its wait.
type lateccWakers struct {
	turns    [3]lateccShare
	variance float32 // of any one share, where there were too many to keep
}

type lateccShare struct {
	place uint32
	share float32 // of the wait
}

// lateccWakerPlaces holds each waker's stack in the set of its hash, which is what waiters know it by. Anyone
// writes there at any time. A stack that another has replaced no longer fits its hash, and is unknown.
// A set has several ways, or two stacks that collide would push each other out for the whole run.
var lateccWakerPlaces [512][4]lateccWakerPlace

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
	// A timer's has no frames, and is not kept.
	*p = lateccWakerPlace{}
	set := &lateccWakerPlaces[turn.place%uint32(len(lateccWakerPlaces))]
	for way := 0; p.hash() != turn.place; way++ {
		if way == len(set) {
			return false
		}
		*p = set[way]
	}
	p.share = turn.share
	return true
}

// keep returns the place's hash.
func (p *lateccWakerPlace) keep() uint32 {
	hash := p.hash()
	set := &lateccWakerPlaces[hash%uint32(len(lateccWakerPlaces))]
	way := 0
	for way < len(set) && set[way].depth != 0 && set[way] != *p {
		way++
	}
	if way == len(set) {
		way = int(cheaprandn(uint32(len(set))))
	}
	if p.depth != 0 && set[way] != *p {
		set[way] = *p
	}
	return hash
}

// lateccPlaceOf returns that of the goroutine that has switched to this system stack, or for nil of a timer.
func lateccPlaceOf(gp *g, wait lateccWait) uint32 {
	var place lateccWakerPlace
	if gp != nil {
		stack := &lateccScratch().stack
		if stack.captureStopped(gp, lateccWaitOther); gp.lateccRecord != 0 {
			stack.pushCallers(lateccGoroutineOf(gp).top)
			// WaitGroup.Go calls Done after the user's function has returned.
			if creator := lateccGoroutineOf(gp).creator; wait == lateccWaitGroup && creator != lateccGap && lateccUsersCall(gp) == lateccGap {
				stack.push(creator)
			}
		}
		if place.depth = uint32(copy(place.pcs[:], stack.frames())); int(place.depth) < stack.depth {
			place.pcs[place.depth-1] = lateccGap
		}
	}
	return place.keep()
}

// lateccWaking runs in ready, on the system stack, after the status has changed.
//
//go:nowritebarrierrec
func lateccWaking(gr *lateccGoroutine) {
	wait := lateccWait(gr.state)
	if wait <= lateccWaitGC && wait != lateccWaitOther || wait == lateccWaitSleep {
		return
	}
	// Timers run in the scheduler, with no goroutine. The poller does not come here, but a connection's deadline and its closing do.
	waker := getg().m.curg
	if gr.waker = lateccByTimer; waker != nil {
		gr.waker = waker.goid
	}
	if wait != lateccWaitLock && gr.willBeDrawn(gr.woken) {
		gr.wakers.turns[0] = lateccShare{lateccPlaceOf(waker, wait), 1}
	}
}

// lateccHandOver runs as gp passes its thread to a coroutine, whose record may be nil. It returns the time, if it read the clock.
//
//go:nowritebarrierrec
func lateccHandOver(gp *g, next *lateccGoroutine, ends bool) (now uint64) {
	if !ends {
		now = lateccPause(gp, lateccState(lateccWaitCoroutine))
	}
	if next == nil || next.state != lateccState(lateccWaitCoroutine) || next.coarse != 0 {
		return now
	}
	if now == 0 {
		now = lateccNow()
	}
	if next.willBeDrawn(max(now, next.mark)) {
		next.wakers.turns[0] = lateccShare{lateccPlaceOf(gp, lateccWaitCoroutine), 1}
	}
	return now
}

func (gr *lateccGoroutine) willBeDrawn(woken uint64) bool {
	if gr.booked > gr.mark {
		return true
	}
	threshold, lottery := gr.lottery()
	return lottery.draw(&gr.bar, woken-gr.mark, threshold)
}
