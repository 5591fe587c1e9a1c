// Package flow finds how often each block of a function ran, from the counters of a few.
package flow

import (
	"maps"
	"slices"
	"sort"

	"latecc/pass/blockmap"
)

// Counts is what a recording has of one compiled function.
type Counts struct {
	Entries  uint64
	Counters []uint64
	// Stops counts the calls that got only as far as an offset in the code: the instructions
	// that start below it ran. A call that goes on from there counts as -1: a recovered one,
	// or one that was under way as a benchmark's timer started.
	Stops map[int]int64
	// Open is the calls that were under way at an unknown place as the counting began.
	Open uint64
}

// Since returns what was counted between two readings.
func Since(f *blockmap.Function, after, before Counts) Counts {
	since := Counts{Entries: after.Entries - min(before.Entries, after.Entries), Counters: slices.Clone(after.Counters), Stops: map[int]int64{}}
	for i := range min(len(since.Counters), len(before.Counters)) {
		since.Counters[i] -= min(before.Counters[i], since.Counters[i])
	}
	maps.Copy(since.Stops, after.Stops)
	for offset, calls := range before.Stops {
		since.Stops[offset] -= calls
	}
	maps.DeleteFunc(since.Stops, func(_ int, calls int64) bool { return calls == 0 })
	since.Open = before.Open + magnitude(unaccounted(f, before))
	return since
}

// A Count is how often something ran, give or take Error.
type Count struct {
	N, Error uint64
	Known    bool
}

// A Solution is indexed as its function is.
type Solution struct {
	// Open is the calls that were under way at an unknown place, at either end of the
	// counting. Each can put a run's count off by one.
	Open     uint64
	Runs     [][]uint64 // by block
	Marks    [][]Count  // by source block
	Branches []Count
}

// Solve takes one count for each of f's counters.
func Solve(f *blockmap.Function, counts Counts) *Solution {
	s := &solver{Function: f, counts: counts, stops: placeStops(f, counts)}
	// The calls that were open at the start may all have returned, and as many others be open now.
	s.Open = counts.Open + magnitude(int64(counts.Open)+unaccounted(f, counts))
	s.solveBlocks()
	s.solveSource()
	return &s.Solution
}

type solver struct {
	*blockmap.Function
	Solution
	counts Counts
	stops  [][]stop // by block
	// entered is how often each block began.
	entered []int64
}

type stop struct {
	offset int
	calls  int64
}

// placeStops sorts the stops into blocks. A call that was growing its stack had run none.
func placeStops(f *blockmap.Function, counts Counts) [][]stop {
	stops := make([][]stop, len(f.Blocks))
	for offset, calls := range counts.Stops {
		if offset < f.End {
			block := sort.Search(len(f.Blocks)-1, func(i int) bool { return f.Blocks[i+1].Runs[0].Offset > offset })
			stops[block] = append(stops[block], stop{offset, calls})
		} else if f.CountsBeforeStackCheck {
			stops[0] = append(stops[0], stop{0, calls})
		}
	}
	return stops
}

// stoppedBefore counts the calls that did not get to the instruction at offset.
func stoppedBefore(stops []stop, offset int) (calls int64) {
	for _, s := range stops {
		if s.offset <= offset {
			calls += s.calls
		}
	}
	return calls
}

// unaccounted is the calls that began, less those that returned or stopped.
func unaccounted(f *blockmap.Function, counts Counts) int64 {
	calls := int64(counts.Entries)
	for i, stops := range placeStops(f, counts) {
		switch b := &f.Blocks[i]; {
		case b.Returns && b.Counter == 0:
			return 0
		case b.Returns:
			calls -= int64(counts.Counters[b.Counter-1])
		}
		calls -= stoppedBefore(stops, f.End)
	}
	return calls
}

func (s *solver) solveBlocks() {
	// Open calls are taken to be where the most happened, as in a program's main loop.
	root, busiest := s.Blocks[0].To, uint64(0)
	n := newNetwork(s.Vertices())
	for i, b := range s.Blocks {
		e := edge{from: b.From, to: b.To}
		if i == 0 {
			e.known, e.flow = true, int64(s.counts.Entries)
		} else if b.Counter > 0 {
			counted := s.counts.Counters[b.Counter-1]
			e.known, e.flow = true, int64(counted)+stoppedBefore(s.stops[i], b.CounterOffset)
			if counted > busiest {
				root, busiest = b.From, counted
			}
		}
		n.add(e)
		n.lost[b.To] += stoppedBefore(s.stops[i], s.End)
	}
	n.solve(root)
	for i, b := range s.Blocks {
		runs := make([]uint64, len(b.Runs))
		for j, run := range b.Runs {
			runs[j] = uint64(max(n.edges[i].flow-stoppedBefore(s.stops[i], run.Offset), 0))
		}
		s.entered, s.Runs = append(s.entered, n.edges[i].flow), append(s.Runs, runs)
	}
}

func magnitude(n int64) uint64 { return uint64(max(n, -n)) }
