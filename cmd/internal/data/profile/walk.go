package profile

import "iter"

// walkBatch is how many stacks a walk hands over at once. In a large profile each
// look-up by stack misses the cache, and only those of a tight loop overlap.
const walkBatch = 256

// depthFirst yields every stack before its callees. A batch is valid until the next.
func (p *Profile) depthFirst() iter.Seq[[]*Stack] {
	return func(yield func([]*Stack) bool) {
		batch := make([]*Stack, 0, walkBatch)
		var later []stackRef // the siblings of the path's stacks
		for next := p.firstOutermost; next != 0; {
			s := p.stackAt(next)
			if s.sibling != 0 {
				later = append(later, s.sibling)
			}
			if next = s.firstCallee; next == 0 && len(later) > 0 {
				next, later = later[len(later)-1], later[:len(later)-1]
			}
			if batch = append(batch, s); len(batch) == walkBatch || next == 0 {
				if !yield(batch) {
					return
				}
				batch = batch[:0]
			}
		}
	}
}

// OutermostCalls says, for each stack by ID, whether its function is absent
// from its callers.
func (p *Profile) OutermostCalls() []bool {
	all, active := make([]bool, len(p.Stacks)), make([]int32, len(p.Functions))
	var path []*Function
	for batch := range p.depthFirst() {
		for _, s := range batch {
			for _, left := range path[s.Depth-1:] {
				active[left.ID]--
			}
			all[s.ID], path = active[s.Function.ID] == 0, append(path[:s.Depth-1], s.Function)
			active[s.Function.ID]++
		}
	}
	return all
}

// sumByFunction returns, by function ID, the sums of the entries that have it on top,
// of those that have it anywhere, and the CPU under its compiled copy.
func (p *Profile) sumByFunction() (self, total []sums, compiledCPU []float64) {
	self, total, compiledCPU = make([]sums, len(p.Functions)), make([]sums, len(p.Functions)), make([]float64, len(p.Functions))
	// Each stack's entries form a list of positions, from 1.
	firstEntry, nextEntry := make([]int32, len(p.Stacks)), make([]int32, len(p.Entries))
	for i := len(p.Entries) - 1; i >= 0; i-- {
		first := &firstEntry[p.Entries[i].Stack.ID]
		nextEntry[i], *first = *first, int32(i+1)
	}

	// Only the stacks on the walk's path have sums, as there can be millions in all.
	type step struct {
		*Frame
		below sums
	}
	path, active := make([]step, 1), make([]int32, len(p.Functions))
	returnTo := func(depth int32) {
		for ; len(path) > int(depth); path = path[:len(path)-1] {
			last := &path[len(path)-1]
			path[len(path)-2].below.add(&last.below)
			id := last.Function.ID
			if active[id]--; active[id] > 0 {
				continue
			}
			if total[id].add(&last.below); !last.Inlined {
				compiledCPU[id] += last.below.CPU
			}
		}
	}
	var next [walkBatch]int32
	var entries [walkBatch]Entry
	for batch := range p.depthFirst() {
		for i, s := range batch {
			next[i] = firstEntry[s.ID]
		}
		for i, first := range next[:len(batch)] {
			if entries[i].Stack = nil; first != 0 {
				entries[i], next[i] = p.Entries[first-1], nextEntry[first-1]
			}
		}
		for i, s := range batch {
			returnTo(s.Depth)
			path = append(path, step{Frame: s.Frame})
			active[s.Function.ID]++
			add := func(e *Entry) {
				own := sumsOf(e)
				self[s.Function.ID].add(&own)
				path[len(path)-1].below.add(&own)
			}
			if entries[i].Stack != nil {
				add(&entries[i])
			}
			for at := next[i]; at != 0; at = nextEntry[at-1] {
				add(&p.Entries[at-1])
			}
		}
	}
	returnTo(1)
	return self, total, compiledCPU
}
