//go:build latecc

package runtime

// The refill of a countdown is the whole policy: it says which call of a
// function is timed next.
const (
	// lateccLongestPeriod leaves Tally.Count within 2³¹ of the cell's count.
	lateccLongestPeriod = 1 << 29
	// lateccLongestAutoPeriod gives the hottest functions enough timed calls for
	// percentiles, and lets one that cools down be timed again.
	lateccLongestAutoPeriod = 1 << 14

	// lateccBudgetShare is the part of a P's CPU, one in this many, that timing
	// may take. A program that wants far more gains little from each further
	// call, and gets lateccLeanShare.
	lateccBudgetShare = 100
	lateccLeanShare   = 300
	// lateccFirstCalls are timed whatever they are worth, while the budget lasts.
	lateccFirstCalls = 1024
	// A function that is not worth timing always gets this much less than its worth.
	lateccHotDiscount = 128
	// lateccOverlappingCalls are timed while none has returned to say how long they take.
	lateccOverlappingCalls = 32
)

// A lateccBudget steers auto mode on one P. A call is worth its duration plus a
// part of the time between calls, so both long and rare functions are worth
// much. Functions worth the price are always timed. The price follows what the
// slow paths have been costing.
type lateccBudget struct {
	price uint64
	// savings is what the P may still spend, in ticks.
	savings int64
	// spent is the cost of timing since reviewed.
	spent    uint64
	reviewed uint64
	random   uint64
	// samples is the P's CPU clock. The signal handler alone advances it.
	samples, samplesReviewed uint32
}

func (b *lateccBudget) init() {
	b.price, b.savings = lateccTicks.lowestPrice, int64(lateccTicks.firstSavings)
	b.reviewed = lateccNow()
	b.random = b.reviewed | 1
}

// spend charges the cost of one timed call.
func (b *lateccBudget) spend(cost, now uint64) {
	b.spent += cost
	// An idle P earns a little too, for its rare calls.
	samples := b.samples
	elapsed := max(uint64(samples-b.samplesReviewed)*lateccTicks.sampleInterval, lateccSince(b.reviewed, now)/16)
	if elapsed < lateccTicks.review && b.spent < lateccTicks.review/16 {
		return
	}
	earned := elapsed / lateccBudgetShare
	if b.price > 4*lateccTicks.lowestPrice {
		earned = elapsed / lateccLeanShare
	}
	most := int64(lateccTicks.firstSavings)
	b.savings = max(min(b.savings+int64(earned)-int64(b.spent), most), -most)
	switch {
	case b.spent > earned && b.savings <= 0:
		b.price = min(b.price*min(b.spent/(earned+1)+1, 8), lateccTicks.highestPrice)
	case b.spent < earned/2:
		// Long quiet spells count as several reviews.
		b.price = max((b.price-b.price/4)>>min(elapsed/lateccTicks.review/4, 16), lateccTicks.lowestPrice)
	}
	b.spent, b.reviewed, b.samplesReviewed = 0, now, samples
}

// period returns how many calls from now the function is timed again. It has
// been called calls times since its last refill.
func (b *lateccBudget) period(tally *lateccTally, calls uint32, now uint64) uint32 {
	gap := min((now-tally.LastRefill)/uint64(calls), lateccTicks.highestPrice*16)
	if tally.LastRefill == 0 {
		gap = 0
	}
	tally.MeanGap, tally.LastRefill = tally.MeanGap-tally.MeanGap/8+gap/8, now

	return b.draw(tally)
}

func (b *lateccBudget) draw(tally *lateccTally) uint32 {
	unknown := tally.MeanTicks == 0 && tally.Count < lateccOverlappingCalls
	if unknown || tally.MeanTicks+tally.MeanGap/16 >= b.price || tally.isLongAndRare() || tally.Count < lateccFirstCalls && b.savings > 0 {
		return 1
	}
	// Recursive calls overlap, so together they are worth only the time between them.
	worth := min(tally.MeanTicks, tally.MeanGap) + tally.MeanGap/16 + 1
	// Little is known about a function's worth at first, so the period grows with its count.
	known := tally.Count
	if b.savings <= 0 {
		known *= 16
	}
	mean := min(b.price*lateccHotDiscount/worth, known, lateccLongestAutoPeriod)
	// A fixed period could fall in step with a loop.
	b.random ^= b.random << 13
	b.random ^= b.random >> 7
	b.random ^= b.random << 17
	return 1 + uint32(b.random>>32*(2*max(mean, 1)-1)>>32)
}

// firstReturned draws the period that waited for a call's duration.
func (b *lateccBudget) firstReturned(tally *lateccTally) {
	if cell := (*lateccCell)(lateccAt(tally.Cell)); cell.Countdown == 0 && lateccModeNow() == lateccModeAuto && !lateccCalibratingTimed {
		cell.refill(b.draw(tally))
	}
}

// isLongAndRare reports whether timing every call costs next to nothing,
// however high the start of a large program has driven the price.
func (t *lateccTally) isLongAndRare() bool {
	return t.MeanTicks >= lateccTicks.longCall && (t.MeanGap >= lateccTicks.longCall || t.Count < lateccFirstCalls)
}

// reconsider runs after a slow call. The period was drawn as it began, when
// perhaps nothing was known of the function.
func (t *lateccTally) reconsider() {
	if cell := (*lateccCell)(lateccAt(t.Cell)); cell.Countdown > 0 && lateccModeNow() == lateccModeAuto && t.isLongAndRare() {
		cell.refill(1)
	}
}
