//go:build latecc

package main

import (
	"cmd/compile/internal/blockmap"
	"cmd/compile/internal/ssa"
	"slices"
	"strings"
)

// A tracker follows the blocks of the source graph through the optimiser, which it only
// watches. A source block stays with a block for as long as they must run equally often.
// When in doubt it is dropped: the reader then finds its count from its neighbours', or has none.
type tracker struct {
	*sourceGraph
	groups map[*ssa.Block]*group
}

// A group is a block of the optimiser, or the several that write barriers split it into.
type group struct {
	head   *ssa.Block
	source []int
}

func newTracker(g *sourceGraph) *tracker {
	t := &tracker{sourceGraph: g, groups: map[*ssa.Block]*group{}}
	for i, b := range g.blocks {
		t.groups[b] = &group{head: b, source: []int{i}}
	}
	return t
}

// watch runs a pass. Those that it does not name leave the graph alone, split edges, or
// remove edges that are never taken.
func (t *tracker) watch(f *ssa.Func, name string, run func(*ssa.Func)) {
	existed := t.buryUnreachable(f)
	switch {
	case name == "short circuit" || strings.HasSuffix(name, " fuse"):
		t.watchFusing(f, run, name == "late fuse")
	case name == "branchelim" || name == "trim":
		t.watchMerging(f, run)
	case name == "writebarrier":
		run(f)
		for _, b := range f.Blocks {
			split := b
			for !existed.has(split) && len(split.Preds) > 0 {
				split = split.Preds[0].Block()
			}
			if split != b {
				t.groups[b] = t.groupOf(split)
			}
		}
	default:
		run(f)
	}
}

// buryUnreachable notes the blocks that the passes so far have proved never to run.
func (t *tracker) buryUnreachable(f *ssa.Func) (reachable blockSet) {
	reachable = ssa.ReachableBlocks(f)
	for b, g := range t.groups {
		if reachable.has(b) {
			continue
		}
		if delete(t.groups, b); g.head == b {
			for _, i := range g.source {
				t.Source[i].Match = blockmap.Dead
			}
		}
	}
	return reachable
}

// A chain is blocks that follow each other with no other way in or out.
type chain struct {
	source []int
	last   *ssa.Block
	tests  bool
	// entries are the edges into its first block.
	entries []entry
	anchor  heldValue
	// witnesses are values that keep it from being empty.
	witnesses []heldValue
}

type entry struct {
	from *ssa.Block
	ways int
}

func entriesOf(b *ssa.Block) (all []entry) {
	for _, e := range b.Preds {
		all = append(all, entry{e.Block(), len(e.Block().Succs)})
	}
	return all
}

// watchFusing runs a pass that makes one block of each chain, and also changes how often
// some blocks run: it jumps around a test whose outcome it knows, joins two tests into one,
// and, if mergesEmpty, sends both ways of a test through one empty block. None of that
// happens to a block with a side effect, and the blocks behind a test keep their counts.
func (t *tracker) watchFusing(f *ssa.Func, run func(*ssa.Func), mergesEmpty bool) {
	var chains []chain
	for _, b := range f.Blocks {
		if len(b.Preds) == 1 && b.Preds[0].Block().Kind == ssa.BlockPlain {
			continue
		}
		c := chain{entries: entriesOf(b)}
		for ; b != nil; b = onlyWayOn(b) {
			if g := t.groups[b]; g != nil {
				c.source = append(c.source, g.source...)
			}
			if c.last, c.tests = b, len(b.Succs) > 1; c.anchor.Value == nil {
				c.anchor = anchorIn(b)
			}
			for i := 0; i < len(b.Values) && mergesEmpty && c.anchor.Value == nil; i++ {
				c.witnesses = append(c.witnesses, hold(b.Values[i]))
			}
		}
		chains = append(chains, c)
	}
	run(f)
	clear(t.groups)
	reachable := blockSet(ssa.ReachableBlocks(f))
	for _, c := range chains {
		now := c.last
		switch {
		case c.anchor.stands():
			now = c.anchor.Block
		case !reachable.has(now):
			continue
		case slices.Equal(c.entries, entriesOf(now)):
		case c.tests || mergesEmpty && !slices.ContainsFunc(c.witnesses, heldValue.stands):
			continue
		}
		if reachable.has(now) {
			t.groupOf(now).source = append(t.groupOf(now).source, c.source...)
		}
	}
}

// watchMerging runs a pass that removes blocks, and leaves the others' counts as they were.
func (t *tracker) watchMerging(f *ssa.Func, run func(*ssa.Func)) {
	before := slices.Clone(f.Blocks)
	anchors, next := map[*ssa.Block]heldValue{}, map[*ssa.Block]*ssa.Block{}
	for _, b := range before {
		anchors[b], next[b] = anchorIn(b), onlyWayOn(b)
	}
	run(f)
	reachable := blockSet(ssa.ReachableBlocks(f))
	for _, b := range before {
		g := t.groups[b]
		if g == nil || reachable.has(b) {
			continue
		}
		now := b
		for now != nil && !reachable.has(now) {
			if anchor := anchors[now]; anchor.stands() && anchor.Block != now {
				now = anchor.Block
			} else {
				now = next[now]
			}
		}
		switch delete(t.groups, b); {
		case now == nil:
		case g.head == b:
			t.groupOf(now).source = append(t.groupOf(now).source, g.source...)
		default:
			// What follows a write barrier has taken in the block after it.
			taken := t.groupOf(now)
			for member, its := range t.groups {
				if its == taken {
					t.groups[member] = g
				}
			}
			if taken != g {
				g.source = append(g.source, taken.source...)
			}
		}
	}
}

func (t *tracker) groupOf(b *ssa.Block) *group {
	if t.groups[b] == nil {
		t.groups[b] = &group{head: b}
	}
	return t.groups[b]
}

// onlyWayOn returns the next block of b's chain, or nil.
func onlyWayOn(b *ssa.Block) *ssa.Block {
	if b.Kind == ssa.BlockPlain && len(b.Succs) == 1 && len(b.Succs[0].Block().Preds) == 1 {
		return b.Succs[0].Block()
	}
	return nil
}

// A heldValue can tell whether a pass has removed it.
type heldValue struct {
	*ssa.Value
	op ssa.Op
}

func hold(v *ssa.Value) heldValue { return heldValue{v, v.Op} }

func (v heldValue) stands() bool {
	return v.Value != nil && v.Op == v.op && v.Block != nil && (v.Uses > 0 || v.Op.IsCall() || v.Type.IsVoid() || v.Op.LateccChecksNil())
}

// anchorIn returns a value with a side effect, which runs as often as b did wherever it goes.
func anchorIn(b *ssa.Block) heldValue {
	for _, v := range b.Values {
		if v.Op.IsCall() || v.Op.LateccChecksNil() || v.Type.IsMemory() && v.Uses > 0 && v.Op != ssa.OpPhi && v.Op != ssa.OpCopy {
			return hold(v)
		}
	}
	return heldValue{}
}

// A blockSet is indexed by ID.
type blockSet []bool

func (s blockSet) has(b *ssa.Block) bool { return int(b.ID) < len(s) && s[b.ID] }
