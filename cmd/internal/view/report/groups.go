package report

import (
	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
)

// GroupTable writes the first groups, whose kind is given as title.
func GroupTable(s *display.Screen, p *profile.Profile, title string, groups []model.Group, by model.Clock, limit int) {
	if by == model.Wall {
		groupsByWall(s, p, title, groups, limit)
		return
	}
	var rows []display.Row
	for _, g := range groups {
		cells := []string{
			countCell(g.Calls, g.Exact), estimateCell(g.SelfNS, g.SelfErrorNS), shareCell(p, g.SelfNS),
			estimateCell(g.TotalNS, g.TotalErrorNS), shareCell(p, g.TotalNS), shareCell(p, g.TotalErrorNS),
		}
		bytes := display.Unknown
		if g.AllocBytes != nil {
			bytes = "~" + display.Bytes(float64(*g.AllocBytes))
		}
		rows = append(rows, display.Row{Cells: append(cells, bytes, g.Name)})
	}
	s.FirstRows([]display.Column{
		{Title: "calls"}, {Title: "self"}, {Title: "self%", Optional: 1}, {Title: "total"}, {Title: "total%", Optional: 2}, {Title: "±", Optional: 2},
		{Title: "allocated", Optional: 3}, {Title: title, Text: true},
	}, rows, limit)
}

func groupsByWall(s *display.Screen, p *profile.Profile, title string, groups []model.Group, limit int) {
	var rows []display.Row
	for _, g := range groups {
		rows = append(rows, display.Row{Cells: []string{countCell(g.Calls, g.Exact), estimateCell(g.WallNS, g.WallErrorNS), durationIfKnown(g.WallErrorNS), estimateCell(g.TotalNS, g.TotalErrorNS), g.Name}})
	}
	s.FirstRows([]display.Column{{Title: "calls"}, {Title: "wall"}, {Title: "±", Optional: 1}, {Title: "CPU"}, {Title: title, Text: true}}, rows, limit)
	s.Line(display.Plain, "")
	wallLegend(s, p)
}
