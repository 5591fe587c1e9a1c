package recording

import "latecc/runtime/layout"

// A Period is what a process did in some ten seconds.
type Period struct {
	Range
	// Merged says that it is the sum of many that there was no room to keep apart.
	Merged bool
	CPU    float64
	// Waits are summed over goroutines.
	Waits [layout.WaitKinds]float64
	// HeapBytes were in use at the last collection. It and Goroutines are 0 if unknown.
	HeapBytes, Goroutines uint64
	Functions             []PeriodCalls
}

// PeriodCalls are those of one symbol that began in a period. The times are of its timed calls that Returned in it.
type PeriodCalls struct {
	Symbol              *Symbol
	Count, Returned     uint64
	Open                uint64 // timed calls under way at its end
	Wall, P50, P99, Max float32
}
