package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
)

// CallTree writes the heaviest part of the tree. With sel.Match it starts at
// the functions that match.
func CallTree(s *display.Screen, p *profile.Profile, sel filter.Selection, by model.Clock) {
	roots := model.Tree(p, by)
	if sel.Match != nil || sel.Packages != nil {
		roots = matchingSubtrees(roots, sel, by)
	}
	var totals []float64
	visit(roots, 0, func(n *model.TreeNode, _ int) bool {
		totals = append(totals, by.Of(n.Total))
		return true
	})
	// A caller weighs at least as much as its callee, so the heaviest nodes form a tree.
	least := -1.0
	if slices.Sort(totals); sel.Limit > 0 && len(totals) > sel.Limit {
		least = totals[len(totals)-sel.Limit]
	}
	var rows []display.Row
	visit(roots, 0, func(n *model.TreeNode, depth int) bool {
		if by.Of(n.Total) < least || sel.Limit > 0 && len(rows) == sel.Limit {
			return false
		}
		rows = append(rows, treeRow(p, n, by, depth))
		return true
	})
	s.Table(treeColumns(by), rows)
	if more := len(totals) - len(rows); more > 0 {
		s.Line(display.Faint, fmt.Sprintf("… and %s lighter ones; -n=0 shows all", display.Count(float64(more))))
	}
	if by == model.Wall {
		s.Line(display.Plain, "")
		wallLegend(s, p)
	}
}

func treeColumns(by model.Clock) []display.Column {
	columns := []display.Column{{Title: "calls"}}
	if by == model.CPU {
		columns = append(columns, display.Column{Title: "self", Optional: 1})
	}
	return append(append(columns, totalColumns(by)...), display.Column{Title: "function", Text: true})
}

func treeRow(p *profile.Profile, n *model.TreeNode, by model.Clock, depth int) display.Row {
	cells, name := []string{countCell(n.Calls, n.Exact)}, strings.Repeat(" ", depth)+n.Name
	if by == model.CPU {
		cells = append(cells, estimateCell(&n.SelfNS, &n.SelfErrorNS))
	}
	if n.Inlined {
		name += " (inlined)"
	}
	return display.Row{Cells: append(append(cells, totalCells(p, by, n.TotalNS, n.WallNS, n.Errors)...), name)}
}

// visit walks the trees, and skips the callees of a node that f refuses.
func visit(nodes []*model.TreeNode, depth int, f func(n *model.TreeNode, depth int) bool) {
	for _, n := range nodes {
		if f(n, depth) {
			visit(n.Callees, depth+1, f)
		}
	}
}

func matchingSubtrees(roots []*model.TreeNode, sel filter.Selection, by model.Clock) (found []*model.TreeNode) {
	visit(roots, 0, func(n *model.TreeNode, _ int) bool {
		matches := sel.Has(n.Function)
		if matches {
			found = append(found, n)
		}
		return !matches
	})
	slices.SortStableFunc(found, func(a, b *model.TreeNode) int { return cmp.Compare(by.Of(b.Total), by.Of(a.Total)) })
	return found
}
