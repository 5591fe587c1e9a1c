package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model/change"
	"latecc/cmd/internal/data/model/comparison"
	"latecc/cmd/internal/lab/gate"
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
	s.Line(display.Bold, "before: "+describe(r.Before))
	s.Line(display.Bold, "after:  "+describe(r.After))
}

// WriteChanges writes the totals, a table for each metric in which functions changed, and the gate's verdict.
func (r *Result) WriteChanges(s *display.Screen, layout Layout) {
	r.WriteCosts(s, layout)
	writeTable(s, "whole run", r.totalRows(), 0)

	hidden := 0
	for metric := range comparison.Wall {
		rows, noise := r.rows(metric, layout.Noise)
		if metric != comparison.P50 && metric != comparison.P99 {
			writeTable(s, r.forEachRequest(metrics[metric].title), rows, layout.Limit)
		} else if !r.IsService() { // its latencies are above, by route
			writeTable(s, metrics[metric].title, rows, layout.Limit)
		}
		hidden += noise
	}
	r.writeInlining(s, layout.Limit)

	s.Line(display.Plain, "")
	if hidden > 0 {
		s.Line(display.Faint, fmt.Sprintf("%s differences are within noise; -noise shows them.", display.Count(float64(hidden))))
	}
	if r.Totals[comparison.Total] != nil && min(r.Before.Repeats, r.After.Repeats) < change.EnoughRepeats {
		rule := fmt.Sprintf("With fewer than %d runs a side, a time must change by %.0f%% and its error to count", change.EnoughRepeats, 100*change.Speed.Drift())
		if r.IsService() {
			rule += fmt.Sprintf("; a wait or a latency by %.0f%%, and a p99 by %.0f%%, of the larger figure", 100*change.Queueing.Drift(), 100*change.Tail.Drift())
		}
		s.Line(display.Faint, rule+".")
	}
	if r.Gate != nil {
		writeGate(s, r.Gate, layout.Limit)
	}
}

func (r *Result) totalRows() (rows []display.Row) {
	for _, metric := range []comparison.Metric{comparison.Wall, comparison.Total, comparison.Work, comparison.Instructions, comparison.Calls, comparison.Allocated} {
		if c := r.Totals[metric]; c != nil && c.PerRequest != nil {
			rows = append(rows, changeRow(c, metric, r.forEachRequest(metrics[metric].title)))
		} else if c != nil && !r.IsService() {
			rows = append(rows, changeRow(c, metric, metrics[metric].title))
		}
	}
	return rows
}

func describe(s *comparison.Side) string {
	title := s.Title
	if s.Requests != nil {
		title += ", " + display.Count(*s.Requests) + " requests"
	}
	if s.Repeats > 1 {
		title += fmt.Sprintf(", median of %d runs", s.Repeats)
	}
	return title
}

// rows puts real changes first, and the largest of each kind first.
func (r *Result) rows(metric comparison.Metric, withNoise bool) (rows []display.Row, hidden int) {
	var changed, noise []comparison.Function
	for _, f := range r.Functions {
		switch c := f.Changes[metric]; {
		case c == nil || c.Verdict == change.Same:
		case c.Real():
			changed = append(changed, f)
		case withNoise:
			noise = append(noise, f)
		default:
			hidden++
		}
	}
	for _, functions := range [][]comparison.Function{changed, noise} {
		slices.SortStableFunc(functions, func(a, b comparison.Function) int {
			return cmp.Compare(b.Changes[metric].Size(), a.Changes[metric].Size())
		})
		for _, f := range functions {
			rows = append(rows, changeRow(f.Changes[metric], metric, f.Name))
		}
	}
	return rows, hidden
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

func writeGate(s *display.Screen, g *gate.Result, limit int) {
	if g.Unseen != nil {
		s.Line(display.Yellow, *g.Unseen)
	}
	if g.Checks[0] == gate.MoreCalls {
		writeCalls(s, g, limit)
		return
	}
	s.FirstRows([]display.Column{{Title: "before"}, {Title: "after"}, {Title: "change"}, {Title: "gated functions", Text: true}}, gateTotals(g), 0)
	s.Line(display.Plain, "")
	if g.Passed {
		s.Line(display.Green, fmt.Sprintf("The gate passed: no growth beyond %g%% in a function that matters.", g.Threshold))
		return
	}
	s.Line(display.Bold, fmt.Sprintf("Regressions beyond %g%%:", g.Threshold))
	shown := min(cmp.Or(limit, len(g.Exceeded)), len(g.Exceeded))
	for _, e := range g.Exceeded[:shown] {
		cells := excessRow(e).Cells
		s.Line(display.Red, strings.TrimPrefix(fmt.Sprintf("%s: %s %v", e.Place(), e.Name, e.Cause), ": "))
		s.Line(display.Plain, fmt.Sprintf("    %s: %s before, %s after (%s)", excessTitle(e), cells[0], cells[1], cells[2]))
	}
	s.More(len(g.Exceeded) - shown)
}

func writeCalls(s *display.Screen, g *gate.Result, limit int) {
	if g.Passed {
		s.Line(display.Green, fmt.Sprintf("The gate passed: %s gated calls before and %s after, and no growth beyond %g%%.",
			display.Count(g.Calls.Before), display.Count(g.Calls.After), g.Threshold))
		return
	}
	var rows []display.Row
	for _, e := range slices.SortedStableFunc(slices.Values(g.Exceeded), func(a, b gate.Excess) int { return cmp.Compare(b.Calls.Size(), a.Calls.Size()) }) {
		rows = append(rows, excessRow(e))
	}
	writeTable(s, fmt.Sprintf("calls that grew by more than %g%%", g.Threshold), rows, limit)
}

var checkTitles = [...]string{"instructions", "calls into the runtime", "allocations", "work", "calls not inlined", "calls"}

func gateTotals(g *gate.Result) (rows []display.Row) {
	for _, check := range g.Checks {
		if c := g.Totals[check.String()]; c != nil {
			rows = append(rows, changeRow(c, comparison.Calls, checkTitles[check]))
		}
	}
	if c := g.Totals[gate.HeapBytes]; c != nil {
		rows = append(rows, changeRow(c, comparison.Allocated, "heap bytes"))
	}
	return rows
}

func excessTitle(e gate.Excess) string {
	if e.Name == gate.WholeHeap {
		return "heap bytes"
	}
	return checkTitles[e.Check]
}

func excessRow(e gate.Excess) display.Row {
	if e.Name == gate.WholeHeap {
		return changeRow(e.Change, comparison.Allocated, e.Name)
	}
	return changeRow(e.Change, comparison.Calls, e.Name)
}
