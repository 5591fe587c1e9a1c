package layout

// Benchmark is one result of a Go benchmark: its last round, as far as its timer was on.
// It is followed by GrowthCount Growths.
type Benchmark struct {
	Next          Ref
	Name, Package Ref // Texts
	Procs         uint32
	Operations    uint64
	// First and Last are the ticks at which the timer first started and last stopped.
	First, Last uint64
	// Package testing measured these two.
	Nanoseconds     int64
	Heap            Heap
	CPU, WatcherCPU int64 // as in a Stamp
	GrowthCount     uint64
	_               [2]uint64
}

// Growth is how much a sum in another record grew while a benchmark's timer was on.
type Growth struct {
	Amount uint64
	At     Ref
	Kind   GrowthKind
}

// GrowthKind says what a Growth is at, and so how to read its Amount.
type GrowthKind uint32

// The kinds of Growth.
const (
	GrowthInteger GrowthKind = iota // a uint64
	GrowthFloat                     // a float64
	GrowthCalls                     // a Function, whose count is spread over Cells
	GrowthSigned                    // an int64, which can fall
)

// CellSum adds up one Function's Cells.
type CellSum struct {
	Calls uint32 // exact, modulo 2³²
	// withinLaps is the calls beyond the cells' whole laps.
	withinLaps int64
}

// Add adds the cell of one more Processor.
func (s *CellSum) Add(cell Cell) {
	s.Calls += cell.Issued - uint32(cell.Countdown)
	s.withinLaps += int64(cell.Issued%(1<<LapBits)) - int64(cell.Countdown)
}

// Count returns the number that has the exact low bits, and is nearest to what the laps say.
func (s CellSum) Count(laps uint64) uint64 {
	about := int64(laps<<LapBits) + s.withinLaps
	return uint64(max(about+int64(int32(s.Calls-uint32(about))), 0))
}
