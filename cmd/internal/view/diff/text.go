package diff

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"latecc/cmd/internal/base/display"
)

// A Layout says how much of a result to write.
type Layout struct {
	Limit int // rows in each table; 0 for all
	Noise bool
}

// WriteTitles says what was compared.
func (r *Result) WriteTitles(s *display.Screen) {
	if r.Benchmark != "" {
		s.Line(display.Bold, fmt.Sprintf("%s, for %s operations", r.Benchmark, display.Count(float64(r.Operations))))
	}
	s.Line(display.Bold, "before: "+r.Before.describe())
	s.Line(display.Bold, "after:  "+r.After.describe())
}

// WriteChanges writes the totals, a table for each metric in which functions changed, and the gate's verdict.
func (r *Result) WriteChanges(s *display.Screen, layout Layout) {
	writeTable(s, "whole run", r.totalRows(), 0)

	hidden := 0
	for metric := range Wall {
		rows, noise := r.rows(metric, layout.Noise)
		writeTable(s, metrics[metric].title, rows, layout.Limit)
		hidden += noise
	}
	r.writeInlining(s, layout.Limit)

	s.Line(display.Plain, "")
	if hidden > 0 {
		s.Line(display.Faint, fmt.Sprintf("%s differences are within noise; -noise shows them.", display.Count(float64(hidden))))
	}
	if r.Totals[Total] != nil && min(r.Before.Repeats, r.After.Repeats) < EnoughRepeats {
		s.Line(display.Faint, fmt.Sprintf("With fewer than %d runs a side, a time must change by %.0f%% and its error to count.", EnoughRepeats, 100*unmeasuredDrift))
	}
	if r.Gate != nil {
		r.Gate.write(s, layout.Limit)
	}
}

func (r *Result) totalRows() (rows []display.Row) {
	for _, metric := range []Metric{Wall, Total, Instructions, Calls, Allocated} {
		if c := r.Totals[metric]; c != nil {
			rows = append(rows, c.row(metric, metrics[metric].title))
		}
	}
	return rows
}

func (s *Side) describe() string {
	if s.Repeats > 1 {
		return fmt.Sprintf("%s, median of %d runs", s.Title, s.Repeats)
	}
	return s.Title
}

// rows puts real changes first, and the largest of each kind first.
func (r *Result) rows(metric Metric, withNoise bool) (rows []display.Row, hidden int) {
	var changed, noise []Function
	for _, f := range r.Functions {
		switch c := f.Changes[metric]; {
		case c == nil || c.Verdict == Same:
		case c.Real():
			changed = append(changed, f)
		case withNoise:
			noise = append(noise, f)
		default:
			hidden++
		}
	}
	for _, functions := range [][]Function{changed, noise} {
		slices.SortStableFunc(functions, func(a, b Function) int { return cmp.Compare(b.Changes[metric].size(), a.Changes[metric].size()) })
		for _, f := range functions {
			rows = append(rows, f.Changes[metric].row(metric, f.Name))
		}
	}
	return rows, hidden
}

func (c *Change) size() float64 { return math.Abs(c.After - c.Before) }

func (c *Change) describe() string {
	switch {
	case !c.Real():
		return string(c.Verdict)
	case c.Before == 0:
		return "new"
	case c.After >= 3*c.Before:
		return fmt.Sprintf("×%.1f", c.After/c.Before)
	case c.size() < c.Before/2000:
		return fmt.Sprintf("%+.0f", c.After-c.Before) // a count that a percentage would round away
	}
	return fmt.Sprintf("%+.1f%%", 100*(c.After/c.Before-1))
}

func (c *Change) row(metric Metric, name string) display.Row {
	format := metrics[metric].format
	styles := map[Verdict]display.Style{Grew: display.Red, Shrank: display.Green, Noise: display.Faint}
	return display.Row{Cells: []string{format(c.Before), format(c.After), c.describe(), name}, Style: styles[c.Verdict]}
}

func writeTable(s *display.Screen, title string, rows []display.Row, limit int) {
	if len(rows) > 0 {
		s.Line(display.Plain, "")
		s.FirstRows([]display.Column{{Title: "before"}, {Title: "after"}, {Title: "change"}, {Title: title, Text: true}}, rows, limit)
	}
}

func (r *Result) writeInlining(s *display.Screen, limit int) {
	var rows []display.Row
	for _, f := range r.Functions {
		if f.Inlining != nil {
			rows = append(rows, display.Row{Cells: []string{string(f.Inlining.Before), string(f.Inlining.After), f.Name}})
		}
	}
	if len(rows) > 0 {
		s.Line(display.Plain, "")
		s.FirstRows([]display.Column{{Title: "before"}, {Title: "after"}, {Title: "inlined differently, so calls are not compared", Text: true}}, rows, limit)
	}
}

func (g *GateResult) write(s *display.Screen, limit int) {
	if g.Unseen != nil {
		s.Line(display.Yellow, *g.Unseen)
	}
	if g.Checks[0] == MoreCalls {
		g.writeCalls(s, limit)
		return
	}
	s.FirstRows([]display.Column{{Title: "before"}, {Title: "after"}, {Title: "change"}, {Title: "gated functions", Text: true}}, g.totalRows(), 0)
	s.Line(display.Plain, "")
	if g.Passed {
		s.Line(display.Green, fmt.Sprintf("The gate passed: no growth beyond %g%% in a function that matters.", g.Threshold))
		return
	}
	s.Line(display.Bold, fmt.Sprintf("Regressions beyond %g%%:", g.Threshold))
	shown := min(cmp.Or(limit, len(g.Exceeded)), len(g.Exceeded))
	for _, e := range g.Exceeded[:shown] {
		cells := e.row().Cells
		s.Line(display.Red, strings.TrimPrefix(fmt.Sprintf("%s: %s %v", e.place(), e.Name, e.Cause), ": "))
		s.Line(display.Plain, fmt.Sprintf("    %s: %s before, %s after (%s)", e.title(), cells[0], cells[1], cells[2]))
	}
	s.More(len(g.Exceeded) - shown)
}

func (g *GateResult) writeCalls(s *display.Screen, limit int) {
	if g.Passed {
		s.Line(display.Green, fmt.Sprintf("The gate passed: %s gated calls before and %s after, and no growth beyond %g%%.",
			display.Count(g.Calls.Before), display.Count(g.Calls.After), g.Threshold))
		return
	}
	var rows []display.Row
	for _, e := range slices.SortedStableFunc(slices.Values(g.Exceeded), func(a, b Excess) int { return cmp.Compare(b.Calls.size(), a.Calls.size()) }) {
		rows = append(rows, e.row())
	}
	writeTable(s, fmt.Sprintf("calls that grew by more than %g%%", g.Threshold), rows, limit)
}

var checkTitles = [...]string{"instructions", "calls into the runtime", "allocations", "calls not inlined", "calls"}

func (g *GateResult) totalRows() (rows []display.Row) {
	for _, check := range g.Checks {
		if c := g.Totals[check.String()]; c != nil {
			rows = append(rows, c.row(Calls, checkTitles[check]))
		}
	}
	if c := g.Totals[heapBytes]; c != nil {
		rows = append(rows, c.row(Allocated, "heap bytes"))
	}
	return rows
}

func (e *Excess) title() string {
	if e.Name == WholeHeap {
		return "heap bytes"
	}
	return checkTitles[e.Check]
}

func (e *Excess) row() display.Row {
	if e.Name == WholeHeap {
		return e.Change.row(Allocated, e.Name)
	}
	return e.Change.row(Calls, e.Name)
}

func (e *Excess) place() string {
	if e.File == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d", *e.File, *e.Line)
}
