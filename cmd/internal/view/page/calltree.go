package page

import "latecc/cmd/internal/data/profile"

// A frame is what a box of a flame graph stands for: a function, or a mark such as a kind of wait.
type frame struct {
	name string
	mark bool
}

// A callTree merges the stacks of the profiles by function, whatever the line. Compiled and
// inlined copies are one, as they are in the table. Node 0 is the root, and callers come first.
type callTree struct {
	nodes  []node
	frames []frame

	frameIDs map[frame]int32
	callees  map[[2]int32]int32
}

type node struct {
	caller, frame int32
	// The callees form a list, which 0 ends.
	firstCallee, sibling int32
	// compiled says that a copy was not inlined.
	compiled bool
}

func newCallTree() *callTree {
	return &callTree{nodes: []node{{}}, frameIDs: map[frame]int32{}, callees: map[[2]int32]int32{}}
}

func (t *callTree) frameID(f frame) int32 {
	id, known := t.frameIDs[f]
	if !known {
		id, t.frameIDs[f], t.frames = int32(len(t.frames)), int32(len(t.frames)), append(t.frames, f)
	}
	return id
}

func (t *callTree) callee(caller, frame int32, inlined bool) int32 {
	id, known := t.callees[[2]int32{caller, frame}]
	if !known {
		id = int32(len(t.nodes))
		t.nodes = append(t.nodes, node{caller: caller, frame: frame, sibling: t.nodes[caller].firstCallee})
		t.callees[[2]int32{caller, frame}], t.nodes[caller].firstCallee = id, id
	}
	t.nodes[id].compiled = t.nodes[id].compiled || !inlined
	return id
}

func (t *callTree) call(caller int32, function string, inlined bool) int32 {
	return t.callee(caller, t.frameID(frame{name: function}), inlined)
}

func (t *callTree) mark(caller int32, name string) int32 {
	return t.callee(caller, t.frameID(frame{name, true}), false)
}

// add returns the node of each of p's stacks, by ID.
func (t *callTree) add(p *profile.Profile) []int32 {
	frames := mapped(p.Functions, func(f *profile.Function) int32 { return t.frameID(frame{name: f.Name}) })
	nodes := make([]int32, len(p.Stacks))
	for id, s := range p.Stacks {
		var caller int32
		if s.Caller != nil {
			caller = nodes[s.Caller.ID]
		}
		nodes[id] = t.callee(caller, frames[s.Function.ID], s.Inlined)
	}
	return nodes
}

// An amount is a metric's value in the profile, and in the one that it is compared with.
type amount struct{ now, base float64 }

func (a *amount) add(b amount) { a.now, a.base = a.now+b.now, a.base+b.base }

// width is what a box is drawn by. It shows what only one of the profiles has.
func (a amount) width() float64 { return a.now + a.base }

// A box is one rectangle of a flame graph.
type box struct {
	frame      int32
	compiled   bool
	own, total amount
	// expand works out the boxes below. fold calls it, and keeps some of them.
	expand func() []*box
	above  *box
	below  []*box
	folded amount
}

// topDown returns the root of the graph of callees. own is by node.
func (t *callTree) topDown(own []amount) *box {
	total := append([]amount{}, own...)
	for id := len(own) - 1; id > 0; id-- {
		total[t.nodes[id].caller].add(total[id])
	}
	var boxOf func(id int32) *box
	boxOf = func(id int32) *box {
		n := t.nodes[id]
		return &box{frame: n.frame, compiled: n.compiled, own: own[id], total: total[id], expand: func() (below []*box) {
			for callee := n.firstCallee; callee != 0; callee = t.nodes[callee].sibling {
				if total[callee].width() > 0 {
					below = append(below, boxOf(callee))
				}
			}
			return below
		}}
	}
	return boxOf(0)
}

// inverted returns the root of the graph of callers.
func (t *callTree) inverted(own []amount) *box {
	// A climb is a stack that is followed from its innermost node, and has got as far as at.
	type climb struct{ innermost, at int32 }
	groupOf := make([]int, len(t.frames)) // from 1, and all 0 between uses
	var callers func(climbs []climb) []*box
	callers = func(climbs []climb) (boxes []*box) {
		var groups [][]climb
		for _, c := range climbs {
			n := t.nodes[c.at]
			if groupOf[n.frame] == 0 {
				boxes, groups = append(boxes, &box{frame: n.frame}), append(groups, nil)
				groupOf[n.frame] = len(boxes)
			}
			i := groupOf[n.frame] - 1
			boxes[i].total.add(own[c.innermost])
			if boxes[i].compiled = boxes[i].compiled || n.compiled; n.caller == 0 {
				boxes[i].own.add(own[c.innermost])
			} else {
				groups[i] = append(groups[i], climb{c.innermost, n.caller})
			}
		}
		for i, b := range boxes {
			group := groups[i]
			groupOf[b.frame], b.expand = 0, func() []*box { return callers(group) }
		}
		return boxes
	}
	var all []climb
	for id, a := range own {
		if a.width() > 0 {
			all = append(all, climb{int32(id), int32(id)})
		}
	}
	return &box{expand: func() []*box { return callers(all) }}
}
