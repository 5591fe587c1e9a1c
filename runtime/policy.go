//go:build latecc

package runtime

// This file is auto mode's policy: which functions have every call timed, how often a
// call of the others is drawn, and how often a sample is taken. It is pure, and
// tested by simulation.
//
// Timing is paid for from a budget, which earns a share of the process's CPU.
// Its health is its balance over its reserve: 1 or more when full, and 0 or less
// when spent. The lower the health, the longer a function's calls must be to stay
// timed. So the shortest go first, until the rest cost what the budget earns.

// A lateccBudgetKind names what a budget pays for. They are apart so that
// libraries never crowd out the main module, nor its short calls a service's
// handlers, nor timing the draws.
type lateccBudgetKind int

const (
	lateccForMain lateccBudgetKind = iota
	lateccForHandlers
	lateccForLibraries
	lateccForDraws
	lateccBudgetKinds
)

// lateccTerms gives each budget's share of the CPU, and its reserve in ns. The
// reserve is what it starts with, so it bounds the cost to a short run.
var lateccTerms = [lateccBudgetKinds]struct {
	share   float64
	reserve int64
}{
	lateccForMain:      {0.015, 6_000_000},
	lateccForHandlers:  {0.06, 6_000_000}, // ten nested calls in a request of 70 µs
	lateccForLibraries: {0.003, 1_000_000},
	lateccForDraws:     {0.002, 1_500_000},
}

// lateccEvidence is what is known of one function's calls.
type lateccEvidence struct {
	main               bool
	calls, nanoseconds uint64
}

// lateccLongCall, in ns, is the time from which timing a call adds about 1% to it.
const lateccLongCall = 8000

// budget returns the one that pays for timing a function. In a process that serves
// the network, the long calls of the main module are the handlers and what wraps them.
func (e lateccEvidence) budget(serving bool) lateccBudgetKind {
	switch {
	case !e.main:
		return lateccForLibraries
	case serving && e.nanoseconds >= max(e.calls, 1)*lateccLongCall:
		return lateccForHandlers
	}
	return lateccForMain
}

// isBrief reports whether a function's ordinary calls would crowd the flight recorder.
func (e lateccEvidence) isBrief() bool {
	const enough = 128
	return e.calls >= enough && e.nanoseconds < e.calls*lateccLongCall/2
}

// lateccWaitWeight is how many times a wait counts as evidence. A function that
// sometimes waits has a tail of slow calls, however short its mean.
const lateccWaitWeight = 8

// lateccNewRecordCost, in ns, is what a new context or histogram costs beyond the
// slow path that makes it: its pages are zeroed, and it crowds the caches.
const lateccNewRecordCost = 2000

// lateccShortfall is 0 for a budget that is half full, and grows by one with each
// further sixteenth that is missing. The upper half is for trials, which so never
// cost a longer function its place.
func lateccShortfall(health float64) uint {
	return uint(min(max((0.5-health)*16, 0), 24))
}

// threshold is the least mean time of a call that is timed, in ns. The main
// module's starts low, for functions that are nearly always fast and sometimes slow.
func (e lateccEvidence) threshold(health float64) uint64 {
	if e.main {
		return lateccLongCall / 8 << lateccShortfall(health)
	}
	return lateccLongCall << lateccShortfall(health)
}

// lateccStartsTimed reports whether a function is timed from its first call,
// before anything is known of it. The rest of the budget is for those that prove long.
func lateccStartsTimed(health float64) bool { return health > 0.375 }

// staysTimed reports whether a timed function keeps its place.
func (e lateccEvidence) staysTimed(health float64) bool {
	// A function that is slow once in a hundred calls, or a thousand, needs that many to show it.
	const longestTrial = 8192
	if e.main && float64(e.calls) < longestTrial*min(2*health-1, 1) {
		return true
	}
	return e.nanoseconds >= e.calls*e.threshold(health)
}

// becomesTimed reports whether an untimed function has proved long. It asks for
// more than staysTimed, since a function that comes and goes has no percentiles.
func (e lateccEvidence) becomesTimed(health float64) bool {
	return e.nanoseconds >= max(e.calls, 1)*max(2*e.threshold(health), lateccLongCall/2)
}

// A lateccPeriod is the mean number of calls from one draw of a function to the
// next, in sixteenths. It is 0 before the first.
type lateccPeriod uint32

// next returns the period after a draw. It grows by a sixteenth, so that a
// function's draws grow with the logarithm of its calls, and at any time some
// two dozen carry most of the weight. A low budget makes it grow faster and further.
func (p lateccPeriod) next(health float64) lateccPeriod {
	shortfall := min(lateccShortfall(health), 7)
	period := uint64(max(p, 16))
	return lateccPeriod(min(period+period<<shortfall/16, 16*4096<<shortfall))
}

// lateccHealthAfterDraw returns the health that paces a function whose draw took so many ns. One
// that walks a deep stack counts as a low budget at once. Otherwise a recursion would spend
// the reserve on its first calls, and have too few draws left for the rest.
func lateccHealthAfterDraw(health float64, cost uint64) float64 {
	const deep, low = 4000, 0.4
	if cost >= deep {
		return min(health, low)
	}
	return health
}

// draw returns the number of calls until the next draw. It is random, since a
// fixed one could fall in step with a loop.
func (p lateccPeriod) draw(random uint32) uint32 {
	return 1 + uint32(uint64(random)*uint64(2*max(p/16, 1)-1)>>32)
}

// lateccIntervalAfter returns the mean CPU from one sample to the next, once so many have
// been taken at some cost each. The error of a share falls as samples pile up, so only
// the first second needs the highest rate. Where samples are cheap, up to four get it.
// All times are in ns.
func lateccIntervalAfter(samples, cost int64) int64 {
	const shortest, longest, spentAtFullRate = 900_000, 10_000_000, 20_000_000
	atFullRate := min(max(spentAtFullRate/max(cost, 1), 1024), 4096)
	beyond := float64(max(samples, atFullRate)) / float64(atFullRate)
	return int64(min(shortest*beyond*beyond, longest))
}
