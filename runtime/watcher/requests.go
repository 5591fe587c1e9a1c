//go:build latecc

package runtime

import (
	"internal/bytealg"
	"internal/runtime/atomic"
	"internal/stringslite"
)

// lateccWishes is what the watcher has taken up of the readers' requests.
type lateccWishes struct {
	namesHash, windowStart, lastObeyed uint64
}

// lateccHeldRequests has a bit for each Request that is in force.
var lateccHeldRequests atomic.Uint32

func (w *lateccWorker) obey() {
	header, now := lateccFile.header, lateccNow()
	old, mode := lateccModeNow(), header.Mode
	if mode == lateccModeCount && now < atomic.Load64(&header.RaiseUntil) {
		mode = lateccModeAuto
	}
	if now < atomic.Load64(&header.LowerUntil) {
		mode = lateccModeCount
	}
	if old == lateccModeCount && header.Mode != lateccModeCount {
		atomic.Xadd64(&header.Counters[lateccLoweredTicks], int64(lateccSince(w.lastObeyed, now)))
	}
	w.lastObeyed = now
	var epoch uint32 // what it grows by
	if window := atomic.Load64(&header.WindowStart); window != w.windowStart {
		// A window is a short run of its own, and gets the detail of one.
		stamp := w.lookAndSave(lateccStampNow(), false, true)
		w.Keys.Age()
		w.forgetSlowest()
		w.windowStart, w.agedAt, epoch = window, stamp.Monotonic, epoch+lateccFreshEpoch
		w.budget.BeginWindow()
		w.publishTerms()
		w.windowSerial = w.unseen
	}
	if w.takeUpNames(now) {
		epoch += lateccFreshEpoch
	}
	switch {
	case old == lateccModeOff:
		return // the recording has just been detached
	// The hooks come first, or a goroutine that was timed could stop unseen.
	case mode != lateccModeCount && !lateccFollowing:
		lateccFollowedSince = lateccNow()
		lateccCoarseClock.now.Store(lateccFollowedSince)
		lateccFollowing = true
	// They go last, once no wall timer is left that could interrupt a system call.
	case mode == lateccModeCount && old == lateccModeCount:
		lateccFollowing = false
	}
	if lateccActiveMode.CompareAndSwap(uint32(old), uint32(mode)) && mode != old {
		header.ActiveMode, epoch = mode, epoch+1
	}
	for pp := lateccFirstProcessor(); pp != nil && mode == lateccModeCount; pp = pp.latecc.next.ptr() {
		pp.latecc.quick = false
	}
	lateccEpoch.Add(int32(epoch))
}

// lateccIsNamed reports whether LATECC_TIME or a reader's request has a symbol.
func lateccIsNamed(symbol string) bool {
	if stringslite.HasPrefix(symbol, "runtime.lateccProbed") || lateccNamesInclude(lateccTextAt(lateccFile.header.Names), symbol) {
		return true
	}
	for held, i := lateccHeldRequests.Load(), 0; held != 0; held, i = held>>1, i+1 {
		if held&1 != 0 && lateccNamesInclude(lateccRequestAt(i).names(), symbol) {
			return true
		}
	}
	return false
}

func lateccRequestAt(i int) *lateccRequest {
	return &(*lateccRequests)(lateccAt(lateccFile.header.Requests))[i]
}

func (r *lateccRequest) names() string {
	return lateccString(&r.Names[0], max(bytealg.IndexByte(r.Names[:], 0), 0))
}

func (f *lateccFunction) setNamed(named bool) {
	if named {
		atomic.Or(&f.Flags, lateccFunctionNamed|lateccFunctionAsked)
	} else if f.is(lateccFunctionNamed) {
		atomic.And(&f.Flags, ^uint32(lateccFunctionNamed))
	}
}

// takeUpNames applies the requests that hold at the tick now, and reports whether they have changed.
func (w *lateccWorker) takeUpNames(now uint64) bool {
	var held uint32
	var hash uint64
	for i := range len(lateccRequests{}) {
		if request := lateccRequestAt(i); now < atomic.Load64(&request.Until) {
			held |= 1 << i
			hash = lateccMix(hash+uint64(i), lateccHashOf(lateccBytes(request.names())))
		}
	}
	if hash == w.namesHash {
		return false
	}
	w.namesHash = hash
	lateccHeldRequests.Store(held)
	w.nameFunctions()
	for _, ref := range w.called[:w.calls] {
		f := (*lateccFunction)(lateccAt(ref))
		f.setNamed(lateccIsNamed(lateccNameOf(f.Symbol)))
	}
	return true
}
