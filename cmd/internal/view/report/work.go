package report

import (
	"fmt"
	"slices"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/words"
)

func inlinedCell(p *profile.Profile, s *profile.Summary) string {
	work := model.NewFunctionWork(p, s.Function)
	return words.CountText(work.InlinedCalls, work.InlinedCallsError)
}

func instructionsCell(p *profile.Profile, s *profile.Summary) string {
	work := model.NewFunctionWork(p, s.Function)
	return words.CountText(work.Instructions, work.UnplacedCalls)
}

// withWork puts the columns of block counters, if p has them, after the first.
func withWork(p *profile.Profile, columns ...column) []column {
	if !model.HasWork(p) {
		return columns
	}
	return slices.Insert(columns, 1, number("inlined", 1, inlinedCell), number("instructions", 0, instructionsCell))
}

func workLegend(s *display.Screen, p *profile.Profile) {
	if model.HasWork(p) {
		s.Line(display.Faint, "inlined: calls that ran as inlined copies. instructions: those that a plain build runs for the function's own lines.")
	}
}

func workFigures(p *profile.Profile, f *profile.Summary) string {
	if !model.HasWork(p) {
		return ""
	}
	return fmt.Sprintf(", inlined %s, instructions %s", inlinedCell(p, f), instructionsCell(p, f))
}

// A lineTable is a listing's table. Its first columns are calls and times, and its last the line's number and text.
type lineTable struct {
	columns []display.Column
	rows    []display.Row
	profile *profile.Profile
}

func newLineTable(p *profile.Profile, columns []display.Column) *lineTable {
	return &lineTable{profile: p, columns: arrange(p, columns, display.Column{Title: "count"}, display.Column{Title: "instructions", Optional: 2})}
}

// arrange adds the cells of block counters to a row, and drops those of times if there are none.
func arrange[Cell any](p *profile.Profile, cells []Cell, work ...Cell) []Cell {
	if !p.Timed {
		cells = slices.Concat(cells[:1], cells[len(cells)-2:])
	}
	if model.HasWork(p) {
		return slices.Concat(work, cells)
	}
	return cells
}

func (t *lineTable) add(row display.Row, work model.LineWork, notes ...string) {
	var count, instructions string
	if work.Count != nil {
		count = words.CountText(work.Count, work.CountError)
	}
	if work.Instructions != nil && *work.Instructions > 0 {
		instructions = words.CountText(work.Instructions, work.CountError)
	}
	text := row.Cells[len(row.Cells)-1]
	row.Cells = arrange(t.profile, row.Cells, count, instructions)
	t.rows = append(t.rows, row)
	for _, said := range slices.DeleteFunc(slices.Insert(notes, 0, words.LineNote(work)), func(said string) bool { return said == "" }) {
		note := display.Row{Cells: make([]string, len(row.Cells)), Style: display.Faint}
		note.Cells[len(row.Cells)-1] = text[:len(text)-len(strings.TrimLeft(text, " "))] + "↳ " + said
		t.rows = append(t.rows, note)
	}
}

func listLegend(p *profile.Profile) string {
	switch counts := "count: how often the line ran; blank if it has no code, or the compiler has merged its branch away. calls: those made from it that were not inlined."; {
	case !model.HasWork(p):
		return "calls: made from the line to probed functions. Times of lines, and allocations, are estimates from samples."
	case p.Timed:
		return counts + " Times and allocations are estimates from samples."
	default:
		return counts
	}
}
