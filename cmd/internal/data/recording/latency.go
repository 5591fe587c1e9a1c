package recording

import "slices"

// A Bucket of a histogram stands for Calls calls that took from Low to High.
type Bucket struct {
	Index            int // the same in every reading of one process
	Low, High, Calls float64
}

// A Histogram has the calls of a function that had some labels.
type Histogram struct {
	Labels  *LabelSet
	Buckets []Bucket // in ascending order
	Max     float64
}

// Quantile returns the time that a share q of so many calls stayed within, given the longest.
func Quantile(buckets []Bucket, calls, longest, q float64) float64 {
	rank := q * calls
	for i, b := range buckets {
		if rank -= b.Calls; rank > 0 {
			continue
		}
		if i == len(buckets)-1 && b.Calls == 1 {
			break // the one call whose time is known exactly
		}
		return min((b.Low+b.High)/2, longest)
	}
	return longest
}

// subtract takes a look-up of the longest call with some labels that is known to have ended since the earlier reading.
func (h *Histogram) subtract(before Histogram, slowestWith func(*LabelSet) float64) {
	for _, old := range before.Buckets {
		if i, ok := slices.BinarySearchFunc(h.Buckets, old.Index, func(b Bucket, index int) int { return b.Index - index }); ok {
			h.Buckets[i].Calls = growth(h.Buckets[i].Calls, old.Calls)
		}
	}
	h.Buckets = slices.DeleteFunc(h.Buckets, func(b Bucket) bool { return b.Calls == 0 })
	// The maximum is exact if it is a new record or was kept as a slow call.
	if h.Max > before.Max {
		return
	}
	slowest := slowestWith(h.Labels)
	if n := len(h.Buckets); n > 0 && slowest < h.Buckets[n-1].Low {
		slowest = min((h.Buckets[n-1].Low+h.Buckets[n-1].High)/2, h.Max)
	}
	h.Max = slowest
}

// A Bound says that every call of a symbol with some labels was kept, if it was timed and took longer than Wall.
type Bound struct {
	Symbol *Symbol
	Labels []Label
	Wall   float64
}
