package serve

import (
	"sync"
	"time"

	"latecc/cmd/internal/data/live"
)

// An allowance bounds the time for which windows raise what the processes cost. It is a
// token bucket that holds an hour's worth. A window that finds any left may run its length.
type allowance struct {
	perHour time.Duration // 0 for no bound

	mu    sync.Mutex
	spent time.Duration
	open  int
	// A process stays raised until its lease has run out.
	updated, leasedUntil time.Time
}

func (a *allowance) advance(now time.Time) {
	if a.updated.IsZero() {
		a.updated = now
	}
	elapsed := max(now.Sub(a.updated), 0)
	raised := elapsed
	if a.open == 0 {
		raised = min(max(a.leasedUntil.Sub(a.updated), 0), elapsed)
	}
	a.spent = max(a.spent+raised-time.Duration(float64(elapsed)*a.perHour.Hours()), 0)
	a.updated = a.updated.Add(elapsed)
}

// begin opens a window, or returns how long it is at least until one may open.
func (a *allowance) begin(now time.Time) (wait time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.advance(now); a.perHour > 0 && a.spent > a.perHour {
		return time.Duration(float64(a.spent-a.perHour)/a.perHour.Hours()) + time.Second
	}
	a.open++
	return 0
}

func (a *allowance) end(now time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.advance(now)
	a.open, a.leasedUntil = a.open-1, now.Add(live.Lease)
}
