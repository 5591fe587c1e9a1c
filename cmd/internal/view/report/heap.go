package report

import (
	"fmt"
	"path"
	"slices"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/inuse"
	"latecc/cmd/internal/view/words"
)

// Under a limit, the tables that follow the first are kept to a screen.
const shownLines, shownStacks = 10, 3

func within(limit, most int) int {
	if limit == 0 {
		return 0
	}
	return min(limit, most)
}

func bytes(n int64) string { return display.Bytes(float64(n)) }

func fileAndLine(place model.Place) string {
	if place.Line == 0 {
		return display.Unknown
	}
	return fmt.Sprintf("%s:%d", path.Base(place.File), place.Line)
}

func writeFacts(s *display.Screen, facts ...string) {
	for _, fact := range facts {
		if fact != "" {
			s.Line(display.Plain, fact)
		}
	}
	s.Line(display.Plain, "")
}

// Heap writes the memory in use by function, by line and by stack. A caveat may be empty.
func Heap(s *display.Screen, h *inuse.Heap, caveat string, limit int) {
	writeFacts(s, append(words.HeapFacts(h), caveat)...)
	if len(h.Functions) == 0 {
		s.Line(display.Plain, "No sampled object is in use there.")
		return
	}
	columns := []display.Column{{Title: "in use"}, {Title: "±", Optional: 1}, {Title: "share", Optional: 2}, {Title: "objects", Optional: 3}, {Title: "since", Optional: 4}}
	// Whoever compares two moments wants the change alone.
	compared := h.GrowthBytes != nil && h.GrowthOverNS == nil
	if compared {
		columns, h = []display.Column{{Title: "change"}, {Title: "±"}, {Title: "in use"}, {Title: "objects", Optional: 3}}, withoutUnchanged(h)
	} else if h.GrowthBytes != nil {
		columns = append(columns, display.Column{Title: "grew"})
	}
	row := func(m inuse.InUse, more ...string) display.Row {
		objects := display.Count(float64(m.Objects))
		if !compared {
			cells := []string{bytes(m.Bytes), bytes(m.ErrorBytes), display.Percent(float64(m.Bytes), float64(h.Bytes)), objects, bytes(m.RecentBytes)}
			if m.GrowthBytes != nil {
				cells = append(cells, grownCell(m))
			}
			return display.Row{Cells: append(cells, more...)}
		}
		return display.Row{Cells: append([]string{words.Signed(display.Bytes, *m.GrowthBytes), bytes(*m.GrowthErrorBytes), bytes(m.Bytes), objects}, more...), Style: growthStyle(*m.GrowthBytes, *m.GrowthErrorBytes)}
	}
	var functions, lines []display.Row
	for _, f := range h.Functions {
		functions = append(functions, row(f.InUse, bytes(f.TotalBytes), f.Name))
	}
	for _, line := range h.Lines {
		lines = append(lines, row(line.InUse, fileAndLine(line.Place), nameIn(line.Function, line.In)))
	}
	s.FirstRows(append(slices.Clip(columns), display.Column{Title: "total"}, display.Column{Title: "function", Text: true}), functions, limit)
	if len(lines) > 0 {
		s.Line(display.Plain, "")
		s.FirstRows(append(slices.Clip(columns), display.Column{Title: "line", Text: true}, display.Column{Title: "function", Text: true}), lines, within(limit, shownLines))
	}
	stacks := h.Limit(within(limit, shownStacks)).Stacks
	for _, stack := range stacks {
		title := fmt.Sprintf("%s in %s objects", bytes(stack.Bytes), display.Count(float64(stack.Objects)))
		if stack.Objects == 1 {
			title = bytes(stack.Bytes) + " in 1 object"
		}
		if compared || stack.Grown() > 0 {
			title = words.Signed(display.Bytes, *stack.GrowthBytes) + ", to " + title
		} else if stack.RecentBytes > 0 {
			title += ", and " + bytes(stack.RecentBytes) + " since"
		}
		writeStack(s, title+", allocated at", stack.Frames, nil)
	}
	s.More(len(h.Stacks) - len(stacks))
	s.Line(display.Plain, "")
	s.Line(display.Faint, "Memory goes to your code that allocated it or had a library do so, by the runtime's heap samples. ±: the 95% error. total: with callees.")
	if h.GrowthBytes == nil {
		s.Line(display.Faint, "since: allocated after that collection. To see what grows, use -for=1m -gc, or diff two snapshots.")
	} else if !compared {
		s.Line(display.Faint, "since: allocated after that collection. grew: in that last time, if by more than its error.")
	}
}

func grownCell(m inuse.InUse) string {
	if m.Grown() == 0 {
		return ""
	}
	return "+" + bytes(m.Grown()) + " ±" + bytes(*m.GrowthErrorBytes)
}

// withoutUnchanged drops from a comparison the lines and stacks that hold as much as before,
// and the functions that hold nothing on either side.
func withoutUnchanged(h *inuse.Heap) *inuse.Heap {
	changed := *h
	changed.Functions = slices.DeleteFunc(slices.Clone(h.Functions), func(f inuse.HeapFunction) bool { return *f.GrowthBytes == 0 && f.TotalBytes == 0 })
	changed.Lines = slices.DeleteFunc(slices.Clone(h.Lines), func(line inuse.HeapLine) bool { return *line.GrowthBytes == 0 })
	changed.Stacks = slices.DeleteFunc(slices.Clone(h.Stacks), func(stack inuse.HeapStack) bool { return *stack.GrowthBytes == 0 })
	return &changed
}

func growthStyle(growth, margin int64) display.Style {
	switch {
	case growth > margin:
		return display.Red
	case growth < -margin:
		return display.Green
	}
	return display.Faint
}

func writeStack(s *display.Screen, title string, frames []model.Place, creator *model.Place) {
	s.Line(display.Plain, "")
	var rows []display.Row
	for _, frame := range frames {
		rows = append(rows, display.Row{Cells: []string{"  " + frame.Function, fileAndLine(frame)}})
	}
	if creator != nil {
		rows = append(rows, display.Row{Cells: []string{"  created by " + creator.Function, fileAndLine(*creator)}})
	}
	s.Table([]display.Column{{Title: title, Text: true}, {}}, rows)
}
