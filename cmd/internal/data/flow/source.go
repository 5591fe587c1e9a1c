package flow

import (
	"sort"

	"latecc/pass/blockmap"
)

// A sourceStop is a stop as the source graph has it.
type sourceStop struct {
	blockmap.Progress
	calls int64
}

// sourceStops returns the stops by their block's head and by their source block, and
// how many calls stopped at no known place of the source.
func (s *solver) sourceStops() (byHead, byBlock map[int][]sourceStop, unplaced uint64) {
	byHead, byBlock = map[int][]sourceStop{}, map[int][]sourceStop{}
	for i, stops := range s.stops {
		b := &s.Blocks[i]
		for _, at := range stops {
			last := sort.Search(len(b.Runs), func(j int) bool { return b.Runs[j].Offset >= at.offset }) - 1
			stop := sourceStop{calls: at.calls}
			switch {
			case at.offset == 0:
			case last+1 < len(b.Runs) && b.Runs[last+1].Offset == at.offset:
				// Only a recovered call is between two instructions. It runs no more of its source.
				continue
			case last < 0 || !b.Runs[last].Origin.Known:
				unplaced += magnitude(at.calls)
				continue
			default:
				stop.Progress = b.Runs[last].Origin
			}
			byHead[b.Head], byBlock[stop.Block] = append(byHead[b.Head], stop), append(byBlock[stop.Block], stop)
		}
	}
	return byHead, byBlock, unplaced
}

// solveSource carries the counts over to the graph from before optimisation. Source block
// i is edge i of the network, from vertex 2i to 2i+1, and the jumps are further edges.
func (s *solver) solveSource() {
	byHead, byBlock, unplaced := s.sourceStops()
	outside := 2 * len(s.Source)
	n := newNetwork(outside + 1)
	for i, b := range s.Source {
		e := edge{from: 2 * i, to: 2*i + 1, known: b.Match != blockmap.Lost}
		if b.Match == blockmap.Kept {
			e.flow, e.terms = s.entered[b.Head], 1
			for _, stop := range byHead[b.Head] {
				if stop.Block < i {
					e.flow -= stop.calls
				}
			}
		}
		n.add(e)
		for _, stop := range byBlock[i] {
			n.lost[e.to] += stop.calls
		}
	}
	n.add(edge{from: outside, to: 0, known: true, flow: int64(s.counts.Entries)})
	firstJump := make([]int, len(s.Source))
	for i, b := range s.Source {
		firstJump[i] = len(n.edges)
		for _, next := range b.Next {
			n.add(edge{from: 2*i + 1, to: 2 * next, known: b.Match == blockmap.Dead || s.Source[next].Match == blockmap.Dead})
		}
		if len(b.Next) == 0 {
			n.add(edge{from: 2*i + 1, to: outside})
		}
	}
	doubtful := s.Open + unplaced
	for n.solve(outside); doubtful == 0 && n.closeUnreached(); {
		n.solve(outside)
	}

	count := func(e edge, stopped int64) Count {
		if !e.known {
			return Count{}
		}
		// A doubtful call can put each measured term off by one, and be missing from the sum itself.
		return Count{N: uint64(max(e.flow-stopped, 0)), Error: doubtful * uint64(e.terms+1), Known: true}
	}
	for i, b := range s.Source {
		marks := make([]Count, len(b.Marks))
		for j := range marks {
			var stopped int64
			for _, stop := range byBlock[i] {
				if stop.Marks <= j {
					stopped += stop.calls
				}
			}
			if marks[j] = count(n.edges[i], stopped); b.Match == blockmap.Dead {
				marks[j].Error = 0
			}
		}
		s.Marks = append(s.Marks, marks)
	}
	for _, b := range s.Function.Branches {
		s.Solution.Branches = append(s.Solution.Branches, count(n.edges[firstJump[b.Block]+b.Edge], 0))
	}
}
