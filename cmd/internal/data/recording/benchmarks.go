package recording

import "latecc/runtime/layout"

// A Benchmark is one result of a Go benchmark: its last round, while its timer was on.
type Benchmark struct {
	// Name has those of its parents, and not the number of Ps.
	Name, Package string
	Procs         int
	Operations    uint64
	// Wall and Heap are as package testing measured them.
	Wall, CPU float64
	Heap      layout.Heap

	// TimedPart returns what the process did while the benchmark's timer was on, as the
	// recording of a process that did nothing else.
	TimedPart func() (*Recording, error)
}
