//go:build latecc

package runtime

import "internal/runtime/atomic"

// A collection that a reader asks for is run by the goroutine that starts the periodic ones.
// Only sysmon may wake that, so the watcher passes the request on to sysmon.
var lateccCollecting struct{ asked, leaks, done atomic.Uint64 }

func lateccCollectionDue() bool {
	return lateccCollecting.asked.Load() != lateccCollecting.done.Load() && memstats.enablegc
}

func lateccTakeUpCollection() {
	heap := lateccFile.header
	atomic.Store64(&heap.CollectDone, lateccCollecting.done.Load())
	asked := atomic.Load64(&heap.CollectAsked) // a reader writes it last
	lateccCollecting.leaks.Store(atomic.Load64(&heap.LeaksAsked))
	lateccCollecting.asked.Store(asked)
	if lateccCollectionDue() && sched.sysmonwait.Load() {
		lock(&sched.lock)
		if sched.sysmonwait.Load() {
			sched.sysmonwait.Store(false)
			notewakeup(&sched.sysmonnote)
		}
		unlock(&sched.lock)
	}
}

// lateccWakeCollector runs on sysmon.
func lateccWakeCollector() {
	if lateccCollectionDue() && forcegc.idle.Load() {
		lock(&forcegc.lock)
		forcegc.idle.Store(false)
		var woken gList
		woken.push(forcegc.g)
		injectglist(&woken)
		unlock(&forcegc.lock)
	}
}

func lateccCollectIfDue() {
	if asked := lateccCollecting.asked.Load(); lateccCollectionDue() {
		if lateccCollecting.leaks.Load() > lateccCollecting.done.Load() {
			goroutineLeakGC()
		} else {
			GC()
		}
		lateccCollecting.done.Store(asked)
	}
}
