//go:build latecc

package main

import (
	"cmd/compile/internal/blockmap"
	"cmd/compile/internal/ssa"
	"slices"
)

// findBranches lists the edges by which a line chooses between other lines. That leaves
// out what the compiler tests on its own account, such as whether a slice must grow.
func (g *sourceGraph) findBranches() {
	var all []blockmap.Branch
	firstLine, chooses := map[int]int{}, map[int]bool{}
	for i, b := range g.blocks {
		if b.Kind != ssa.BlockIf || !b.Pos.IsKnown() || g.statements[g.siteOf(b.Pos)] != 0 {
			continue
		}
		site := g.siteOf(b.Pos)
		for edge, next := range g.Source[i].Next {
			line, leaves := g.nextLine(site, next)
			if !leaves {
				continue
			}
			all = append(all, blockmap.Branch{Site: site, Line: line, Block: i, Edge: edge})
			if first, seen := firstLine[site]; !seen {
				firstLine[site] = line
			} else if first != line {
				chooses[site] = true
			}
		}
	}
	g.Branches = slices.DeleteFunc(all, func(b blockmap.Branch) bool { return !chooses[b.Site] })
}

// nextLine returns the first other line of a site's copy that a block leads straight
// to, or 0 for leaving the copy. It finds none if another test or a panic comes first.
func (g *sourceGraph) nextLine(site, block int) (line int, found bool) {
	const longerThanAnyRunOfEmptyBlocks = 100 // an empty loop has no end
	for range longerThanAnyRunOfEmptyBlocks {
		for _, next := range g.touched[block] {
			if lifted, within := g.lift(next, g.Sites[site].Copy); !within {
				return 0, true
			} else if lifted != site {
				return g.Sites[lifted].Line, true
			}
		}
		if len(g.Source[block].Next) != 1 {
			return 0, g.blocks[block].Kind == ssa.BlockRet
		}
		block = g.Source[block].Next[0]
	}
	return 0, false
}
