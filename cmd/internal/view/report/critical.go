package report

import (
	"fmt"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model/flight"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/words"
)

// Critical writes the functions that a run's or a call's wall time depended on.
func Critical(s *display.Screen, p *profile.Profile, c *flight.Critical, limit int) {
	path := words.NewCriticalPath(c)
	share := func(ns int64) string { return display.Percent(float64(ns), float64(path.WallNS)) }
	if c.Call != nil {
		call := words.NewSlowCall(p, c.Call)
		s.Line(display.Bold, "Critical path of "+call.Function+": "+call.Heading())
	} else if len(p.Processes) > 1 {
		s.Line(display.Bold, fmt.Sprintf("Critical path of process %d, which ran longest", path.PID))
	} else {
		s.Line(display.Bold, "Critical path of the run")
	}
	known := fmt.Sprintf("Known: %s of %s (%s), in %d goroutines", duration(path.KnownNS), duration(path.WallNS), share(path.KnownNS), path.Goroutines)
	if path.Goroutines == 1 {
		known = known[:len(known)-1]
	}
	if path.KnownNS > 0 {
		known += ": " + largestFirst(path.Kinds)
	}
	if path.TimersNS > path.KnownNS/100 {
		known += ". Of those waits, " + duration(path.TimersNS) + " were for timers"
	}
	s.Line(display.Plain, known+".")
	if path.UnknownNS > path.WallNS/1000 {
		s.Line(display.Plain, fmt.Sprintf("Not known: %s (%s): %s.", duration(path.UnknownNS), share(path.UnknownNS), path.Gaps()))
	}
	if c.Call == nil {
		s.Line(display.Plain, words.CoverageLine(p))
	}
	if path.Note != "" {
		s.Line(display.Plain, path.Note)
	}

	var steps, rows []display.Row
	for _, step := range path.Steps {
		goroutine := display.Unknown
		if step.Goroutine != 0 {
			goroutine = fmt.Sprint(step.Goroutine)
		}
		steps = append(steps, display.Row{Cells: []string{duration(step.StartNS), duration(step.WallNS), goroutine, string(step.Kind), lineCell(step.File, step.Line), step.Function}})
	}
	if len(steps) > 0 {
		s.Line(display.Plain, "")
		s.Table([]display.Column{
			{Title: "from"}, {Title: "for"}, {Title: "goroutine", Optional: 1}, {Title: "kind"}, {Title: "line", Text: true}, {Title: "longest steps", Text: true},
		}, steps)
	}
	for _, f := range c.Functions {
		rows = append(rows, display.Row{Cells: []string{
			timeCell(float64(f.WallNS), float64(f.ErrorNS)), display.Percent(float64(f.WallNS), float64(path.WallNS-path.UncoveredNS)), duration(f.ErrorNS),
			duration(f.SelfNS), string(f.Kind), lineCell(f.File, f.Line), f.Name,
		}})
	}
	if len(rows) == 0 {
		return
	}
	s.Line(display.Plain, "")
	s.FirstRows([]display.Column{
		{Title: "wall"}, {Title: "%"}, {Title: "±", Optional: 2}, {Title: "self", Optional: 1}, {Title: "mostly"}, {Title: "line", Text: true}, {Title: "function", Text: true},
	}, rows, limit)
	s.Line(display.Plain, "")
	s.Line(display.Faint, "wall: time on the path, with callees; %: of what the timeline covers; ±: its 95% error. "+path.Unlisted())
}
