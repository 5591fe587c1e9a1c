package report

import (
	"math"
	"slices"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/words"
	"latecc/runtime/layout"
)

// A column of the function tables.
type column struct {
	display.Column
	cell func(*profile.Profile, *profile.Summary) string
}

func number(title string, optional int, cell func(*profile.Profile, *profile.Summary) string) column {
	return column{display.Column{Title: title, Optional: optional}, cell}
}

var (
	nameColumn  = column{display.Column{Title: "function", Text: true}, func(_ *profile.Profile, s *profile.Summary) string { return markedName(s.Function) }}
	callsColumn = number("calls", 0, callsCell)
)

func markedName(f *profile.Function) string {
	switch f.Inlining() {
	case profile.AlwaysInlined:
		return f.Name + " (inlined)"
	case profile.PartlyInlined:
		return f.Name + " (partly inlined)"
	}
	return f.Name
}

func callsCell(p *profile.Profile, s *profile.Summary) string {
	switch {
	case !p.CallsKnown(s):
		return display.Unknown
	case p.Filtered:
		return display.Estimate(display.Count(s.Self.Calls), !s.CallersExact())
	}
	return display.Count(float64(s.Calls))
}

func meanCell(p *profile.Profile, s *profile.Summary) string {
	time, margin, known := s.Mean()
	if !known || p.Filtered {
		return display.Unknown
	}
	return timeCell(time, margin)
}

func latencyColumn(title string, optional int, q float64) column {
	return number(title, optional, func(_ *profile.Profile, s *profile.Summary) string {
		time, known := s.Percentile(q)
		if !known {
			return display.Unknown
		}
		return display.Estimate(display.Duration(time), !s.AlwaysTimed())
	})
}

var cpuColumns = []column{
	number("self", 0, func(_ *profile.Profile, s *profile.Summary) string { return timeCell(s.Self.CPU, s.SelfError) }),
	number("self%", 1, func(p *profile.Profile, s *profile.Summary) string {
		return display.Percent(s.Self.CPU, p.ProgramCPU())
	}),
	number("±", 2, func(p *profile.Profile, s *profile.Summary) string {
		return display.Percent(s.SelfError, p.ProgramCPU())
	}),
	number("total", 0, func(_ *profile.Profile, s *profile.Summary) string { return timeCell(s.Total.CPU, s.TotalError) }),
	number("total%", 3, func(p *profile.Profile, s *profile.Summary) string {
		return display.Percent(s.Total.CPU, p.ProgramCPU())
	}),
}

// Lines writes the main table of a profile by line.
func Lines(s *display.Screen, p *profile.Profile, sel filter.Selection) {
	functionTable(s, p, sel, "self", append(slices.Clone(cpuColumns), nameColumn)...)
	s.Line(display.Faint, "self: CPU on the line itself; ±: its 95% error. total: CPU with what it calls. A row without a line has the time that no sample placed.")
}

// Functions writes the main table.
func Functions(s *display.Screen, p *profile.Profile, sel filter.Selection) {
	if !p.Timed {
		order := "calls"
		if model.HasWork(p) {
			order = "instructions"
		}
		functionTable(s, p, sel, order, withWork(p, callsColumn, nameColumn)...)
		workLegend(s, p)
		return
	}
	shown := functionTable(s, p, sel, "self", withWork(p, slices.Concat([]column{callsColumn}, cpuColumns,
		[]column{number("mean", 1, meanCell), latencyColumn("p50", 1, 0.5), latencyColumn("p99", 0, 0.99), nameColumn})...)...)
	workLegend(s, p)
	s.Line(display.Faint, "self: CPU in the function's own code; ±: its 95% error. total: CPU with callees. mean: total for each call. p50, p99: wall time of one call.")
	if p.Filtered {
		s.Line(display.Faint, "~ marks an estimate. Such a count is from calls drawn at random; -time=FUNCS makes it exact.")
		s.Line(display.Faint, "A filter hides the mean. p50 and p99 are kept by labels, so -focus and -ignore hide them where they drop some of the calls.")
		return
	}
	s.Line(display.Faint, "~ marks an estimate. Counts are exact, and leave out inlined copies.")
	if slices.ContainsFunc(shown, lacksPercentiles) {
		s.Line(display.Faint, words.TimeHint)
	}
}

func lacksPercentiles(s profile.Summary) bool {
	_, known := s.Percentile(0.5)
	return !known
}

func wallCell(s *profile.Summary, time, margin float64) string {
	if !s.WallKnown {
		return display.Unknown
	}
	return timeCell(time, min(margin, time))
}

func waitColumn(title string, optional int, class layout.Wait) column {
	return number(title, optional, func(_ *profile.Profile, s *profile.Summary) string {
		switch class {
		case layout.WaitOther:
			return wallCell(s, s.Waits[class], s.BlockedError)
		case layout.WaitRunnable:
			return wallCell(s, max(s.Waits[class]-s.Total.OffCPU, 0), s.WallError)
		}
		return wallCell(s, s.Waits[class], s.WallError)
	})
}

func openCell(p *profile.Profile, s *profile.Summary) string {
	if !s.Probed || p.Filtered {
		return display.Unknown
	}
	return display.Count(float64(s.Open))
}

// WallTimes writes how each function's wall time splits.
func WallTimes(s *display.Screen, p *profile.Profile, sel filter.Selection) {
	offCPU := number("off CPU", 5, func(_ *profile.Profile, s *profile.Summary) string { return wallCell(s, s.Total.OffCPU, s.WallError) })
	if p.Oversubscribed() {
		offCPU.Optional = 0
	}
	functionTable(s, p, sel, "wall", callsColumn, number("open", 3, openCell),
		number("wall", 0, func(_ *profile.Profile, s *profile.Summary) string { return wallCell(s, s.Total.Wall, s.WallError) }),
		number("±", 3, func(_ *profile.Profile, s *profile.Summary) string { return wallCell(s, s.WallError, 0) }),
		number("running", 0, func(_ *profile.Profile, s *profile.Summary) string { return wallCell(s, s.Running(), s.WallError) }),
		offCPU, waitColumn("runnable", 1, layout.WaitRunnable), waitColumn("blocked", 0, layout.WaitOther),
		waitColumn("syscall", 1, layout.WaitSyscall), waitColumn("GC", 2, layout.WaitGC), latencyColumn("max", 4, 1), nameColumn)
	wallLegend(s, p)
	s.Line(display.Faint, "open: calls that have not returned, counted as far as they got. ~ marks an estimate.")
	s.Line(display.Faint, "off CPU: its thread had no core, as under a CPU quota. runnable: it waited for a P.")
	s.Line(display.Faint, "blocked: channel, lock, sleep or network; -waits says where. syscall: in the kernel or in C.")
}

// Allocations writes what each function allocated on the heap.
func Allocations(s *display.Screen, p *profile.Profile, sel filter.Selection) {
	if p.AllocationsUnknown {
		s.Line(display.Plain, "Allocations are unknown: a process took no heap samples of most of them.")
		return
	}
	if sel.Match == nil && sel.Packages == nil && sel.Sort == "" {
		var all float64
		for i := range p.Entries {
			all += p.Entries[i].AllocatedBytes
		}
		ownCode(s, p, "bytes", model.ByBytes, all, display.Bytes)
	}
	amount := func(title string, optional int, format func(float64) string, of func(*profile.Summary) (amount, margin float64)) []column {
		return []column{
			number(title, optional, func(_ *profile.Profile, s *profile.Summary) string {
				amount, margin := of(s)
				return display.Estimate(format(amount), margin > 0)
			}),
			number("±", optional+1, func(_ *profile.Profile, s *profile.Summary) string {
				_, margin := of(s)
				return format(margin)
			}),
		}
	}
	functionTable(s, p, sel, "bytes", slices.Concat([]column{callsColumn},
		amount("bytes", 0, display.Bytes, func(s *profile.Summary) (float64, float64) { return s.Self.AllocatedBytes, s.SelfAllocated.Bytes }),
		amount("objects", 0, display.Count, func(s *profile.Summary) (float64, float64) { return s.Self.AllocatedObjects, s.SelfAllocated.Objects }),
		amount("total bytes", 2, display.Bytes, func(s *profile.Summary) (float64, float64) { return s.Total.AllocatedBytes, s.TotalAllocated.Bytes }),
		amount("total objects", 4, display.Count, func(s *profile.Summary) (float64, float64) { return s.Total.AllocatedObjects, s.TotalAllocated.Objects }),
		[]column{nameColumn})...)
	s.Line(display.Faint, "~ marks an estimate from the runtime's heap samples; ±: its 95% error. total: with callees.")
}

// functionTable returns the rows that it showed.
func functionTable(s *display.Screen, p *profile.Profile, sel filter.Selection, defaultSort string, columns ...column) []profile.Summary {
	summaries, more := sel.Apply(p.Summaries(), defaultSort)
	layouts := make([]display.Column, len(columns))
	rows := make([]display.Row, len(summaries))
	for i, c := range columns {
		layouts[i] = c.Column
		for j := range summaries {
			rows[j].Cells = append(rows[j].Cells, c.cell(p, &summaries[j]))
		}
		// On a narrow screen, a column that says nothing must not crowd out one that does.
		if !c.Text && !slices.ContainsFunc(rows, func(row display.Row) bool { return row.Cells[i] != display.Unknown }) {
			layouts[i].Optional = math.MaxInt
		}
	}
	s.Table(layouts, rows)
	s.More(more)
	s.Line(display.Plain, "")
	return summaries
}
