//go:build latecc

package runtime

import "internal/runtime/atomic"

// The watcher keeps ahead of the program's threads, so they wait for room only
// if it is held up, or if they write faster than it folds.

// lateccPatience is how long a thread waits while the watcher gets nothing done, in ns.
const lateccPatience = 5_000_000_000

var lateccRoom struct {
	// round is a futex. The watcher adds to it as it gets on.
	round   uint32
	waiters atomic.Int32
	// starved says that a thread has waited in vain in this round.
	starved atomic.Bool
}

// lateccAwaitRoom tries something until it succeeds, or patience runs out. Waiters
// sleep, since many that polled would leave the watcher no core.
func lateccAwaitRoom(try func() bool) {
	const longestSleep = 50_000_000
	r := &lateccRoom
	for waited := int64(0); ; {
		round := atomic.Load(&r.round)
		if try() {
			return
		}
		lateccWakeWatcher()
		if r.starved.Load() || getg() == getg().m.gsignal || lateccIsFolding() || lateccModeNow() == lateccModeOff {
			return
		}
		getg().m.latecc.disarmForSleep()
		began := nanotime()
		r.waiters.Add(1)
		futexsleep(&r.round, round, longestSleep)
		r.waiters.Add(-1)
		// The clock also runs while the process is stopped.
		if waited += min(nanotime()-began, longestSleep); atomic.Load(&r.round) != round {
			waited = 0
		} else if waited >= lateccPatience {
			r.starved.Store(true)
		}
	}
}

// lateccOfferRoom has the waiters try again.
func lateccOfferRoom() {
	r := &lateccRoom
	r.starved.Store(false)
	if atomic.Xadd(&r.round, 1); r.waiters.Load() > 0 {
		futexwakeup(&r.round, 1<<31-1)
	}
}
