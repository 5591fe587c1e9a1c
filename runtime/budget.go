//go:build latecc

package runtime

import "internal/runtime/atomic"

// lateccSpent holds how far below its reserve each budget is, in ns. It is
// negative for savings.
var lateccSpent [lateccBudgetKinds]struct {
	ns atomic.Int64
	_  [lateccCacheLine - 8]byte
}

func (kind lateccBudgetKind) health() float64 {
	return 1 - float64(lateccSpent[kind].ns.Load())/float64(lateccTerms[kind].reserve)
}

// lateccServing is set once a goroutine has been seen to wait for the network.
var lateccServing atomic.Bool

// lateccEarn gives each budget its share of some CPU.
func lateccEarn(ns int64) {
	if !lateccServing.Load() && netpollAnyWaiters() {
		lateccServing.Store(true)
	}
	for kind := range lateccBudgetKinds {
		// Income comes with samples, so each busy P spends a little ahead of it.
		mostSaved := lateccTerms[kind].reserve * int64(gomaxprocs) / 4
		if spent := &lateccSpent[kind].ns; spent.Load() > -mostSaved {
			spent.Add(-min(int64(float64(ns)*lateccTerms[kind].share), spent.Load()+mostSaved))
		}
	}
}

// lateccRefillBudgets gives a window what a new process has.
func lateccRefillBudgets() {
	for kind := range lateccSpent {
		lateccSpent[kind].ns.Store(min(lateccSpent[kind].ns.Load(), 0))
	}
}

// pay takes ns from a budget, in lumps, since all Ps share it.
func (lp *lateccP) pay(kind lateccBudgetKind, ns uint64) {
	const lump = 10_000
	if lp.unpaid[kind] += int32(ns); lp.unpaid[kind] >= lump {
		lateccSpent[kind].ns.Add(int64(lp.unpaid[kind]))
		lp.unpaid[kind] = 0
	}
}

// A lateccRandom is a stream of random numbers that the program's own do not notice.
type lateccRandom uint64

// next is nosplit for the scheduler's hooks.
//
//go:nosplit
func (r *lateccRandom) next() uint32 {
	*r = *r*6364136223846793005 + 1442695040888963407
	return uint32(*r >> 32)
}

// below returns a number from 0 to n-1, for n up to 2³².
//
//go:nosplit
func (r *lateccRandom) below(n uint64) uint64 { return uint64(r.next()) * n >> 32 }
