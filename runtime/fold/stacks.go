package fold

import "latecc/runtime/layout"

// A Node is a call stack: its Parent's, which has a lower index, and one more frame.
type Node struct {
	Parent uint32
	PC     layout.PC

	Code
	alias uint32 // the shorter stack that this recursive one folds into
	novel bool   // no ancestor has the same Chain
	child uint32 // the last that was asked for
}

// Code is what folding needs to know of a PC.
type Code struct {
	// Symbol tells the compiled function from others, and Chain what is inlined at the PC as well.
	Symbol, Chain uint32
	// Function is its number, if it has been called through probes.
	Function uint32
}

// Node 0 is the empty stack. These two are empty as well.
const (
	// contextRoot starts the stacks above timed calls, with recursion folded.
	contextRoot = iota + 1
	// stackRoot starts stacks as they were seen.
	stackRoot
	roots
)

// Nodes returns all nodes. Those without a Parent are empty stacks.
func (t *Table) Nodes() []Node { return t.nodes.all[:t.nodes.used] }

// Context returns the node for some callers, innermost first, below another context or 0.
func (t *Table) Context(parent uint32, pcs []layout.PC) uint32 {
	return t.under(max(parent, contextRoot), pcs, true)
}

// Stack returns the node for some frames, innermost first.
func (t *Table) Stack(pcs []layout.PC) uint32 { return t.under(stackRoot, pcs, false) }

func (t *Table) under(id uint32, pcs []layout.PC, folding bool) uint32 {
	for i := len(pcs) - 1; i >= 0 && id != 0; i-- {
		if pcs[i] != layout.NoPC {
			id = t.child(id, pcs[i], folding)
		}
	}
	if id < roots {
		return 0
	}
	return id
}

// child returns 0 if there is no room.
func (t *Table) child(parent uint32, pc layout.PC, folding bool) uint32 {
	id := t.nodes.all[parent].child
	if id == 0 || t.nodes.all[id].PC != pc {
		id = t.findChild(parent, pc, folding)
		t.nodes.all[parent].child = id
	}
	if alias := t.nodes.all[id].alias; alias != 0 {
		return alias
	}
	return id
}

func (t *Table) findChild(parent uint32, pc layout.PC, folding bool) (id uint32) {
	hash := uint32(layout.Mix(1, uint64(parent)<<32|uint64(pc)))
	slot := hash
	for ; ; slot++ {
		if id, slot = t.nodeIndex.probe(slot, hash); id == 0 {
			break
		}
		if n := &t.nodes.all[id]; n.Parent == parent && n.PC == pc {
			return id
		}
	}
	if t.frozen || t.nodes.room() == 0 {
		return 0
	}
	id = t.nodes.add()
	t.nodeIndex.insert(slot, hash, id)
	n := &t.nodes.all[id]
	if n.Parent, n.PC, n.novel = parent, pc, true; t.Describe != nil && pc != layout.Gap {
		n.Code = t.Describe(pc)
	}
	if folding {
		if outer := t.recursionStart(n); outer != 0 {
			n.alias = t.child(t.nodes.all[outer].Parent, pc, true)
		}
	}
	return id
}

// recursionStart returns an outer frame of the same function that n can replace, and sets n.novel.
//
// Without folding, Fibonacci has a context for every call. Dropping the frames
// from the outer one down is harmless if each of their functions is still on
// the stack afterwards: every function keeps its total, and every frame keeps
// a true caller.
func (t *Table) recursionStart(n *Node) (outer uint32) {
	droppable := true
	for id := n.Parent; id >= roots; id = t.nodes.all[id].Parent {
		above := &t.nodes.all[id]
		sameChain := above.Chain == n.Chain
		if droppable && above.Symbol == n.Symbol && (!above.novel || sameChain) {
			outer = id
		}
		n.novel = n.novel && !sameChain
		if droppable = droppable && !above.novel; !droppable && !n.novel {
			break
		}
	}
	return outer
}
