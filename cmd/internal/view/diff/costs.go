package diff

import (
	"cmp"
	"fmt"
	"path"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/change"
	"latecc/cmd/internal/data/model/comparison"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/words"
)

func subjectName(s comparison.Subject) string {
	name := words.ShortName(&profile.Function{Name: s.Function})
	if s.Key != "" {
		name += " (" + s.Key + "=" + s.Value + ")"
	}
	return name
}

// what says how the cause took its time.
func what(c *comparison.CauseChange) string {
	text := string(c.Kind)
	if c.Kind == "running" {
		text = "CPU"
	}
	if c.In != "" {
		text += " in " + words.ShortName(&profile.Function{Name: c.In})
	}
	if c.HeldBy != "" {
		text += ", held by " + words.ShortName(&profile.Function{Name: c.HeldBy})
	}
	return text
}

// Lead says what changed most, or that nothing did. It is empty if that is not known, as of counts alone.
func Lead(costs *comparison.Costs) string {
	c := costs.Leading
	if c == nil {
		if len(costs.Causes) == 0 || len(costs.Latencies) > 0 && costs.Latencies[0].Real() {
			return ""
		}
		return "No change in CPU, waits or latency of your functions is beyond noise."
	}
	from := func(c *change.Change) string {
		return fmt.Sprintf("from %s to %s", display.Duration(c.Judged().Before), display.Duration(c.Judged().After))
	}
	text := "Largest change: " + subjectName(c.Subject)
	if c.Line != nil {
		text += fmt.Sprintf(" at %s:%d", path.Base(*c.File), *c.Line)
	}
	if text += ", " + what(c) + ": " + from(c.Change); c.Change.PerRequest != nil {
		text += " for each request"
	}
	for _, l := range costs.Latencies {
		for _, figure := range []struct {
			title string
			*change.Change
		}{{"p50", l.P50}, {"p99", l.P99}, {"mean", l.Mean}} {
			if l.Handler && l.Route == c.Route && figure.Change != nil && figure.Verdict == c.Change.Verdict {
				return fmt.Sprintf("%s. The %s of %s went %s.", text, figure.title, subjectName(comparison.Subject{Function: l.Function}), from(figure.Change))
			}
		}
	}
	return text + "."
}

// WriteCosts writes the largest change, and tables of the causes and latencies.
func (r *Result) WriteCosts(s *display.Screen, layout Layout) {
	if lead := Lead(&r.Costs); lead != "" {
		s.Line(display.Plain, "")
		s.Line(display.Bold, lead)
	}
	rowsOf := func(all []CostRow) (rows []display.Row) {
		for _, row := range all {
			rows = append(rows, row.Row)
		}
		return rows
	}
	causes, latencies := CostRows(r.Result, layout)
	writeTable(s, r.forEachRequest("CPU and waits, by your nearest function"), rowsOf(causes), layout.Limit)
	writeTable(s, "latency of one call", rowsOf(latencies), layout.Limit)
}

// A CostRow is a change in words, and where it is.
type CostRow struct {
	display.Row
	Place  model.Place
	Change *change.Change
}

// CostRows returns those of the causes and latencies that a layout shows.
func CostRows(r *comparison.Result, layout Layout) (causes, latencies []CostRow) {
	for i := range r.Causes {
		// The tables by function have the CPU of a program that serves nothing.
		if c := &r.Causes[i]; layout.shows(c.Change) && (r.IsService() || c.Kind != "running" || c.Key != "") {
			at := model.Place{Function: c.Function, File: *cmp.Or(c.File, new(string)), Line: *cmp.Or(c.Line, new(int))}
			causes = append(causes, CostRow{changeRow(c.Change, comparison.Self, subjectName(c.Subject)+": "+what(c)), at, c.Change})
		}
	}
	for _, l := range r.Latencies {
		for i, c := range []*change.Change{l.P50, l.P99, l.Mean} {
			if layout.shows(c) && (r.IsService() || l.Key != "") {
				row := changeRow(c, comparison.P50, []string{"p50", "p99", "mean"}[i]+" of "+subjectName(l.Subject))
				latencies = append(latencies, CostRow{row, model.Place{Function: l.Function}, c})
			}
		}
	}
	return causes, latencies
}

func (layout Layout) shows(c *change.Change) bool {
	return c != nil && (c.Real() || layout.Noise && c.Verdict != change.Same)
}

func (r *Result) forEachRequest(title string) string {
	if r.IsService() {
		return title + ", for each request"
	}
	return title
}
