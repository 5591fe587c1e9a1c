//go:build latecc

package main

import (
	"cmd/compile/internal/blockmap"
	"cmd/compile/internal/ir"
	"cmd/compile/internal/ssa"
	"cmd/internal/src"
	"slices"
	"strings"
)

// Optimised code says little of how often a line ran: its instructions are hoisted out of
// branches, shared with other lines, or gone. So lines and inlined calls are marked in the
// graph that the compiler first builds, which is the source's.

// A sourceGraph fills in the Source of a function's map.
type sourceGraph struct {
	*siteTable
	blocks     []*ssa.Block
	index      map[*ssa.Block]int
	statements map[int]statement // by site
	labelled   map[int]bool
	// touched has the sites of each block in order.
	touched [][]int
	// stoppers are the values at which a call can stop for good, by site.
	stoppers map[int][]stopper
}

// statement tells the lines that need care.
type statement int

const (
	forLine statement = iota + 1
	// The jump at the end of each clause has the position of its switch.
	switchLine
	// Some lines get no count. How often a case is tested depends on the search that the compiler chose.
	uncountedLine
)

type stopper struct {
	pos  src.XPos
	call bool // or else a nil check
	blockmap.Progress
}

func newSourceGraph(f *ssa.Func, c *config) *sourceGraph {
	g := &sourceGraph{siteTable: newSiteTable(c), index: map[*ssa.Block]int{}, statements: map[int]statement{}, labelled: map[int]bool{}, stoppers: map[int][]stopper{}}
	g.siteOf(f.Frontend().Func().Pos())
	g.blocks = slices.Clone(f.Postorder())
	slices.Reverse(g.blocks)
	reachable := len(g.blocks)
	for i, b := range g.blocks {
		g.index[b] = i
	}
	for _, b := range f.Blocks {
		if _, ok := g.index[b]; !ok {
			g.index[b], g.blocks = len(g.blocks), append(g.blocks, b)
		}
	}
	g.Source, g.touched = make([]blockmap.SourceBlock, len(g.blocks)), make([][]int, len(g.blocks))
	for i, b := range g.blocks {
		for _, next := range b.Succs {
			g.Source[i].Next = append(g.Source[i].Next, g.index[next.Block()])
		}
		if b.Kind == ssa.BlockDefer {
			g.Source[i].Next = g.Source[i].Next[:1] // the other only stands for a recovery
		}
	}
	ir.VisitList(f.Frontend().Func().Body, g.noteStatement)
	g.mark(f, reachable)
	g.findBranches()
	f.LateccForgetOrder()
	return g
}

// noteStatement finds the clauses by what lowering has left of them.
func (g *sourceGraph) noteStatement(n ir.Node) {
	var clauses []ir.Node
	switch n := n.(type) {
	case *ir.ForStmt:
		if n.Pos().IsKnown() && g.statements[g.siteOf(n.Pos())] == 0 {
			g.statements[g.siteOf(n.Pos())] = forLine
		}
		return
	case *ir.LabelStmt:
		if !strings.HasPrefix(n.Label.Name, ".") {
			g.labelled[g.siteOf(n.Pos())] = true
		}
		return
	case *ir.IfStmt:
		// A loop that clears an array has become one call, and an assignment to its index.
		// Those borrow an operand from the loop's body.
		if last := len(n.Body) - 1; last > 0 && n.Body[last].Op() == ir.OAS && n.Body[last-1].Op() != ir.OIF && callsMemclr(n.Body[last-1]) && n.Body[last-1].Pos().SameFileAndLine(n.Pos()) {
			ir.Visit(n, func(part ir.Node) {
				if ir.HasUniquePos(part) && part.Pos().Line() > n.Pos().Line() {
					g.statements[g.siteOf(part.Pos())] = uncountedLine
				}
			})
		}
		return
	case *ir.SwitchStmt:
		for _, part := range n.Compiled {
			if label, ok := part.(*ir.LabelStmt); ok && strings.HasPrefix(label.Label.Name, ".s") {
				clauses = append(clauses, label)
			}
		}
	case *ir.SelectStmt:
		for _, part := range n.Compiled {
			body := ir.Nodes{part}
			if test, ok := part.(*ir.IfStmt); ok {
				body = test.Body
			} else if block, ok := part.(*ir.BlockStmt); ok {
				body = block.List
			}
			if len(body) > 0 && body[len(body)-1].Op() == ir.OBREAK {
				clauses = append(clauses, body[len(body)-1])
			}
		}
	default:
		return
	}
	for _, clause := range clauses {
		g.statements[g.siteOf(clause.Pos())] = uncountedLine
	}
	g.statements[g.siteOf(n.Pos())] = switchLine
}

func callsMemclr(n ir.Node) bool {
	return ir.Any(n, func(n ir.Node) bool {
		name, ok := n.(*ir.Name)
		return ok && name.Class == ir.PFUNC && name.Sym().Pkg == ir.Pkgs.Runtime && strings.HasPrefix(name.Sym().Name, "memclr")
	})
}

// placed reports whether a value is in the block of the code that has its position.
func placed(v *ssa.Value) bool {
	switch v.Op {
	case ssa.OpPhi, ssa.OpCopy, ssa.OpUnknown, ssa.OpArg:
		return false
	case ssa.OpZero:
		v = v.Args[0]
	}
	// The buffer of an append, wherever that is, is cleared at the function's entry.
	temporary, _ := v.Aux.(*ir.Name)
	return v.Pos.IsKnown() && (v.Block != v.Block.Func.Entry || temporary == nil || !temporary.AutoTemp())
}

// ownsPosition reports whether a block ends in the line of its position. An empty block
// is lent one by the next, and one that runs into a label has the label's.
func (g *sourceGraph) ownsPosition(b *ssa.Block) bool {
	if !b.Pos.IsKnown() || g.statements[g.siteOf(b.Pos)] == switchLine {
		return false
	}
	if b.Kind != ssa.BlockPlain || len(b.Succs) != 1 {
		return true
	}
	next := b.Succs[0].Block()
	return !g.labelled[g.siteOf(b.Pos)] && !next.Pos.SameFileAndLine(b.Pos) &&
		!slices.ContainsFunc(next.Values, func(v *ssa.Value) bool { return v.Pos.SameFileAndLine(b.Pos) })
}

// mark marks the start of each line. A line with parts that can run without its first gets
// no mark: the compiler has used its position elsewhere, as when it moves a slice to the heap.
func (g *sourceGraph) mark(f *ssa.Func, reachable int) {
	dominators, marked := f.Sdom(), map[int][]*ssa.Block{}
	bodies := map[ssa.ID]int{} // the line of each loop, by the first block of its body
	for i, b := range g.blocks {
		marks := &g.Source[i].Marks
		touch := func(site int) {
			g.touched[i] = append(g.touched[i], site)
			covers := func(earlier *ssa.Block) bool { return i >= reachable || dominators.IsAncestorEq(earlier, b) }
			if g.statements[site] != uncountedLine && !slices.ContainsFunc(marked[site], covers) {
				marked[site], *marks = append(marked[site], b), append(*marks, blockmap.Mark{Kind: blockmap.Line, Of: site})
			}
		}
		if i == 0 {
			touch(0)
		}
		if site, ok := bodies[b.ID]; ok {
			*marks = append(*marks, blockmap.Mark{Kind: blockmap.Iteration, Of: site})
		}
		for _, v := range b.Values {
			if !placed(v) {
				continue
			}
			site := g.siteOf(v.Pos)
			touch(site)
			switch calls := v.Op.IsCall(); {
			case v.Op == ssa.OpInlMark:
				*marks = append(*marks, blockmap.Mark{Kind: blockmap.InlinedCall, Of: g.copyOf(int(v.AuxInt32()))})
			case calls || v.Op == ssa.OpNilCheck:
				g.stoppers[site] = append(g.stoppers[site], stopper{v.Pos.WithNotStmt(), calls, blockmap.Progress{Known: true, Block: i, Marks: len(*marks)}})
			}
		}
		if g.ownsPosition(b) {
			touch(g.siteOf(b.Pos))
		}
		// A loop's line counts how often the loop was reached, even if it starts with the condition.
		if len(b.Succs) == 1 && b.Succs[0].Index() == 0 {
			if site, ok := g.conditionOfLoop(b.Succs[0].Block()); ok {
				touch(site)
				bodies[b.Succs[0].Block().ID+1] = site
			}
		}
	}
	for i := range g.Source {
		for j, mark := range g.Source[i].Marks {
			if mark.Kind == blockmap.Line && len(marked[mark.Of]) > 1 {
				g.Source[i].Marks[j].Of = g.siteOf(src.NoXPos) // stoppers count on its place in the list
			}
		}
	}
}

// conditionOfLoop returns the line of the for statement whose condition starts in a block.
// The compiler makes the blocks of the condition, the body and the step one after the other.
func (g *sourceGraph) conditionOfLoop(b *ssa.Block) (site int, ok bool) {
	if len(b.Preds) != 2 || b.Preds[1].Block().ID < b.ID+2 || g.index[b.Preds[1].Block()] < g.index[b] {
		return 0, false
	}
	pos := b.Pos
	if first := slices.IndexFunc(b.Values, placed); first >= 0 {
		pos = b.Values[first].Pos
	} else if len(b.Succs) < 2 {
		return 0, false // a loop without a condition, whose position is lent
	}
	if !pos.IsKnown() {
		return 0, false
	}
	site = g.siteOf(pos)
	return site, g.statements[site] == forLine
}

// origin returns the place in the source of a call, or of an instruction that may
// fault. here tells the source blocks that are known to be where it is.
func (g *sourceGraph) origin(pos src.XPos, call bool, here func(block int) bool) blockmap.Progress {
	var best blockmap.Progress
	bestScore := 0
	for _, s := range g.stoppers[g.siteOf(pos)] {
		if s.call != call || g.Source[s.Block].Match == blockmap.Dead || g.Source[s.Block].Match == blockmap.Kept && !here(s.Block) {
			continue
		}
		score := 1
		if here(s.Block) {
			score += 2
		}
		if s.pos == pos.WithNotStmt() {
			score++
		}
		if score > bestScore {
			best, bestScore = s.Progress, score
		}
	}
	return best
}
