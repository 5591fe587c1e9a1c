package blockmap

import (
	"cmp"
	"slices"
)

// A Jump says that one block can run right after another.
type Jump struct{ From, To int }

// PlaceCounters sets the vertices of f's blocks, and gives counters to those outside a
// spanning tree of the greatest cost, as Knuth and Stevenson do. Flow is conserved at
// each vertex, which tells the rest. costs[i] is what a counter in block i would cost.
//
// The entry probe counts the first block. Every return has a counter, which is one more
// than the flow needs: calls less returns are the calls under way, which break its conservation.
func (f *Function) PlaceCounters(jumps []Jump, costs []float64) {
	boundaries := newPartition(2 * len(f.Blocks))
	for _, jump := range jumps {
		boundaries.join(2*jump.From+1, 2*jump.To)
	}
	vertices := map[int]int{}
	vertex := func(boundary int) int {
		class := boundaries.find(boundary)
		if _, ok := vertices[class]; !ok {
			vertices[class] = len(vertices)
		}
		return vertices[class]
	}
	var order []int
	for i := range f.Blocks {
		f.Blocks[i].From, f.Blocks[i].To = vertex(2*i), vertex(2*i+1)
		order = append(order, i)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(costs[b], costs[a]) })

	tree, inTree := newPartition(len(vertices)), make([]bool, len(f.Blocks))
	for _, i := range order {
		b := &f.Blocks[i]
		inTree[i] = !b.Returns && tree.join(b.From, b.To)
	}
	if only := f.Blocks[0]; len(f.Blocks) == 1 && !slices.ContainsFunc(only.Runs, func(r Run) bool { return r.Calls }) {
		return // no call of it can be under way for more than an instant
	}
	counters := 0
	for i := range f.Blocks {
		if !inTree[i] {
			counters++
			f.Blocks[i].Counter = counters
		}
	}
}

// A partition is a disjoint-set forest.
type partition []int

func newPartition(size int) partition {
	p := make(partition, size)
	for i := range p {
		p[i] = i
	}
	return p
}

func (p partition) find(i int) int {
	for p[i] != i {
		p[i], i = p[p[i]], p[p[i]]
	}
	return i
}

// join reports whether a and b were apart.
func (p partition) join(a, b int) bool {
	a, b = p.find(a), p.find(b)
	p[a] = b
	return a != b
}
