package report

import (
	"slices"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model/inuse"
	"latecc/cmd/internal/view/words"
)

// Goroutines writes a row for each group, and then the stacks of the first.
func Goroutines(s *display.Screen, all *inuse.Goroutines, limit int) {
	writeFacts(s, words.CensusFacts(all.Census)...)
	if len(all.Groups) == 0 {
		return
	}
	columns := []display.Column{
		{Title: "count"}, {Title: "oldest"}, {Title: "newest", Optional: 2}, {Title: "kind"}, {Title: "function", Text: true}, {Title: "created by", Text: true, Optional: 1},
	}
	if all.Growth != nil {
		columns = slices.Insert(columns, 0, display.Column{Title: "change"})
	}
	var rows []display.Row
	for _, g := range all.Groups {
		row := display.Row{Cells: []string{display.Count(float64(g.Count)), durationIfKnown(g.OldestNS), durationIfKnown(g.NewestNS), string(g.Kind), nameIn(g.Function, g.In), display.Unknown}}
		if g.CreatedBy != nil {
			row.Cells[len(row.Cells)-1] = nameIn(*g.CreatedBy, g.CreatedThrough)
		}
		if g.Growth != nil {
			row.Cells, row.Style = slices.Insert(row.Cells, 0, words.Signed(display.Count, int64(*g.Growth))), growthStyle(int64(*g.Growth), 0)
		}
		rows = append(rows, row)
	}
	s.FirstRows(columns, rows, limit)
	for i, g := range all.Groups {
		if limit > 0 && i == limit {
			break
		}
		title := display.Count(float64(g.Count)) + " × " + g.Doing()
		if g.Growth != nil && *g.Growth != 0 {
			title = words.Signed(display.Count, int64(*g.Growth)) + ", to " + title
		}
		if g.LongestWaitNS != nil && *g.LongestWaitNS > 0 {
			title += ", for up to " + duration(*g.LongestWaitNS)
		}
		if g.StackBytes != nil {
			title += ", with " + bytes(*g.StackBytes) + " of stacks"
		}
		// Of the frames that carry out the wait, the outermost says enough.
		writeStack(s, title, g.Frames[max(g.Waiter-1, 0):], g.CreatedAt)
	}
	s.Line(display.Plain, "")
	s.Line(display.Faint, "oldest, newest: the time since they first ran. A leak keeps gaining new ones, and a pool does not.")
}
