package report

import (
	"fmt"
	"path"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/code/remarks"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/words"
	"latecc/runtime/layout"
)

// List writes annotated source.
func List(s *display.Screen, p *profile.Profile, listings []model.Listing, remarked []remarks.Remark, by model.Clock, more int) {
	summaries := map[string]profile.Summary{}
	for _, summary := range p.Summaries() {
		summaries[summary.Name] = summary
	}
	columns := []display.Column{
		{Title: "calls"}, {Title: "self"}, {Title: "total"}, {Title: "±", Optional: 2}, {Title: "allocated", Optional: 1}, {Title: "line"}, {Title: "source", Text: true, KeepStart: true},
	}
	if by == model.Wall {
		columns[1].Title, columns[2].Title, columns[3].Title = "wall", "CPU", "wall ±"
	}
	for _, listing := range listings {
		f := summaries[listing.Function]
		s.Line(display.Bold, fmt.Sprintf("%s in %s", markedName(f.Function), f.File))
		s.Line(display.Plain, figures(p, &f, by)+workFigures(p, &f))
		if listing.Note != "" {
			s.Line(display.Yellow, "Note: "+listing.Note+".")
		}
		table := newLineTable(p, columns)
		for i, line := range listing.Lines {
			if i > 0 && listing.Lines[i-1].Line > 0 && line.Line > listing.Lines[i-1].Line+1 && line.Text != nil {
				table.add(display.Row{Cells: []string{"", "", "", "", "", "…", ""}, Style: display.Faint}, model.LineWork{})
			}
			var notes []string
			for _, r := range remarked {
				if r.Function == f.Name && r.File == line.File && r.Line == line.Line {
					notes = append(notes, words.RemarkNote(&r))
				}
			}
			table.add(lineRow(&line, &f, by), line.LineWork, notes...)
		}
		s.Table(table.columns, table.rows)
		s.Line(display.Plain, "")
	}
	s.More(more)
	s.Line(display.Faint, listLegend(p))
	if by == model.Wall {
		wallLegend(s, p)
	}
}

func figures(p *profile.Profile, f *profile.Summary, by model.Clock) string {
	if !p.Timed {
		return "calls " + callsCell(p, f)
	}
	total := timeCell(f.Total.CPU, f.TotalError)
	if by == model.Wall {
		return fmt.Sprintf("calls %s, wall %s, blocked %s, CPU %s", callsCell(p, f),
			wallCell(f, f.Total.Wall, f.WallError), wallCell(f, f.Waits[layout.WaitOther], f.BlockedError), total)
	}
	return fmt.Sprintf("calls %s, self %s, total %s (%s)", callsCell(p, f), timeCell(f.Self.CPU, f.SelfError), total, display.Percent(f.Total.CPU, p.ProgramCPU()))
}

func lineRow(line *model.Line, f *profile.Summary, by model.Clock) display.Row {
	var calls, first, total, margin, allocated, text string
	if line.Calls != nil {
		calls = countCell(line.Calls, line.Exact)
	}
	time, timeError, weight, weightError := &line.SelfNS, &line.SelfErrorNS, &line.TotalNS, line.TotalErrorNS
	if by == model.Wall {
		time, timeError, weight, weightError = line.WallNS, line.WallErrorNS, line.WallNS, line.WallErrorNS
	}
	if time == nil || *time > 0 {
		first = estimateCell(time, timeError)
	}
	if line.TotalNS > 0 {
		total = estimateCell(&line.TotalNS, line.TotalErrorNS)
	}
	if weight != nil && *weight > 0 {
		margin = durationIfKnown(weightError)
	}
	if line.AllocBytes != nil && *line.AllocBytes > 0 {
		allocated = display.Estimate(display.Bytes(float64(*line.AllocBytes)), *line.AllocErrorBytes > 0)
	}
	number := fmt.Sprint(line.Line)
	if line.File != f.File {
		number = fmt.Sprintf("%s:%d", path.Base(line.File), line.Line)
	}
	if line.Line == 0 {
		number, text = display.Unknown, "(no sample says which line)"
	} else if line.Text != nil {
		text = strings.ReplaceAll(*line.Text, "\t", "    ")
	}
	row := display.Row{Cells: []string{calls, first, total, margin, allocated, number, text}}
	if weight != nil && float64(*weight) > by.Of(f.Total)/5 {
		row.Style = display.Red
	}
	return row
}
