package report

import (
	"fmt"
	"slices"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/words"
)

// Summary says what to look at first. again are the arguments with which latecc report shows the same profile.
func Summary(s *display.Screen, p *profile.Profile, again []string) {
	defer s.AtMost(80)()
	ownCode(s, p, "CPU", model.ByCPU, p.ProgramCPU(), display.Duration)
	findings := words.Findings(p)
	for _, f := range findings {
		s.Suggest(display.Yellow, fmt.Sprintf("%-5s %s", f.Topic, f.Text), slices.Concat([]string{"latecc", "report"}, f.Flags, again))
	}
	const tooRough = 5
	points := model.Precision(p)
	if points > tooRough {
		s.Labelled(display.Yellow, "Short: ", words.TooShort(p, points))
	}
	if len(findings) > 0 || points > tooRough {
		s.Line(display.Plain, "")
	}
}

// ownCode lists the user's functions by a measure that has a title, of which the profile has so much in all.
func ownCode(s *display.Screen, p *profile.Profile, title string, by model.Measure, all float64, format func(float64) string) {
	functions, self := model.OwnFunctions(p, by)
	if self > 0.9*all {
		return // the table says the same
	}
	const mostRows = 5
	var rows []display.Row
	for _, f := range functions[:min(len(functions), mostRows)] {
		if f.Amount < all/100 {
			break
		}
		largest := "itself"
		if f.Largest != f.Function {
			largest = f.Largest.Name
		}
		rows = append(rows, display.Row{Cells: []string{
			"~" + format(f.Amount), display.Percent(f.Amount, all), display.Percent(f.Error, all), f.Name, largest, fmt.Sprintf("%.0f%%", 100*f.LargestAmount/f.Amount),
		}})
	}
	if len(rows) > 0 {
		s.Line(display.Plain, "Your functions, each with the library and runtime code that it calls:")
		s.Table([]display.Column{{Title: title}, {Title: title + "%"}, {Title: "±"}, {Title: "function", Text: true}, {Title: "largest part", Text: true}, {}}, rows)
		s.Line(display.Plain, "")
	}
}
