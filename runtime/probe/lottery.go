//go:build latecc

package runtime

// A wait that is as long as the threshold is always drawn. A shorter one is drawn with a
// probability in proportion to its length, and then stands for the whole threshold.
//
// With independent draws, the sum of n would be off by the root of n thresholds. So each of the user's timed
// functions has a lottery on each P, whose draws never stray from their expected number by a whole one
// (Chromy's sequential sampling). No wait's probability changes, and no part of the sum varies more for it.

// A lateccLottery is the draws that are expected so far, less those made, in parts of lateccOneDraw.
type lateccLottery int32

const lateccOneDraw = 1<<16 - 1

// draw reports whether a wait reaches its bar. The first to ask sets that, so waker and waiter agree.
func (l *lateccLottery) draw(bar *uint16, ticks, threshold uint64) bool {
	if ticks >= threshold || ticks == 0 {
		return ticks != 0
	}
	chance := lateccLottery((ticks*lateccOneDraw + threshold/2) / threshold)
	if *bar == 0 {
		owed := *l
		*bar = uint16(max(-owed, 0)) + 1 + uint16(getg().m.latecc.random.below(uint64(lateccOneDraw-max(owed, -owed))))
		if owed += chance; chance >= lateccLottery(*bar) {
			owed -= lateccOneDraw
		}
		*l = owed
	}
	return chance >= lateccLottery(*bar)
}

// lottery returns the threshold of the wait under way, and the lottery that draws it.
func (gr *lateccGoroutine) lottery() (uint64, *lateccLottery) {
	mp, a := getg().m, gr.top
	for a != nil && a.class < lateccClassOwn {
		a = a.parent
	}
	switch pp := mp.p.ptr(); {
	case a != nil && pp != nil && pp.latecc.states != nil:
		return lateccPolicy.WaitThreshold, &pp.latecc.states.all[a.function-1].lottery
	case a != nil || gr.state == lateccState(lateccWaitSyscall):
		return lateccPolicy.WaitThreshold, &mp.latecc.lottery
	}
	return lateccPolicy.IdleThreshold, &mp.latecc.lottery
}
