package report

import (
	"fmt"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/words"
)

// Neighbours writes one function with its callers and callees.
func Neighbours(s *display.Screen, p *profile.Profile, f *profile.Function, by model.Clock, limit int) {
	s.Line(display.Bold, fmt.Sprintf("%s at %s:%d", f.Name, f.File, f.StartLine))
	if by == model.Wall {
		WallTimes(s, p, filter.Only(f))
	} else {
		Functions(s, p, filter.Only(f))
	}
	callers, callees := model.Neighbours(p, f, by)
	s.Line(display.Plain, "")
	neighbourTable(s, p, "callers", callers, by, limit)
	s.Line(display.Plain, "")
	neighbourTable(s, p, "callees", callees, by, limit)
}

// Peek writes several functions, each with all of its callers and callees.
func Peek(s *display.Screen, p *profile.Profile, peeks []model.Peek, by model.Clock, more int) {
	for _, peek := range peeks {
		s.Line(display.Bold, markedName(peek.Summary.Function))
		s.Line(display.Plain, figures(p, peek.Summary, by))
		neighbourTable(s, p, "callers", peek.Callers, by, 0)
		neighbourTable(s, p, "callees", peek.Callees, by, 0)
		s.Line(display.Plain, "")
	}
	s.More(more)
}

func neighbourTable(s *display.Screen, p *profile.Profile, title string, neighbours []model.Neighbour, by model.Clock, limit int) {
	if len(neighbours) == 0 {
		s.Line(display.Plain, "No "+title+" were seen.")
		return
	}
	var rows []display.Row
	for _, n := range neighbours {
		if n.InlinedCalls != nil && *n.InlinedCalls > 0 {
			n.Name += " (" + words.CountText(n.InlinedCalls, nil) + " inlined calls)"
		} else if n.Inlined {
			n.Name += " (inlined call)"
		}
		rows = append(rows, display.Row{Cells: append(append([]string{countCell(n.Calls, n.Exact)}, totalCells(p, by, n.TotalNS, n.WallNS, n.Errors)...), n.Name)})
	}
	s.FirstRows(append(append([]display.Column{{Title: "calls"}}, totalColumns(by)...), display.Column{Title: title, Text: true}), rows, limit)
}

func totalColumns(by model.Clock) []display.Column {
	if by == model.Wall {
		return []display.Column{{Title: "wall"}, {Title: "±", Optional: 2}, {Title: "CPU"}}
	}
	return []display.Column{{Title: "total"}, {Title: "total%"}, {Title: "±", Optional: 2}}
}

func totalCells(p *profile.Profile, by model.Clock, cpu int64, wall *int64, e model.Errors) []string {
	if by == model.Wall {
		return []string{estimateCell(wall, e.WallErrorNS), durationIfKnown(e.WallErrorNS), estimateCell(&cpu, e.TotalErrorNS)}
	}
	return []string{estimateCell(&cpu, e.TotalErrorNS), shareCell(p, &cpu), shareCell(p, e.TotalErrorNS)}
}
