package report

import (
	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model/bylabel"
	"latecc/cmd/internal/data/model/findings"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/words"
)

// ByLabel writes the first of the timed functions' groups by a key.
func ByLabel(s *display.Screen, p *profile.Profile, key string, groups []bylabel.Group, limit int) {
	if len(groups) == 0 {
		s.Line(display.Plain, "No function whose every call was timed has returned with that label. "+words.TimeHint)
		return
	}
	if o := findings.FindOutlier(p); o != nil && key == profile.ProcessKey {
		s.Labelled(display.Yellow, "Odd: ", words.OutlierLine(p, o)+".")
		s.Line(display.Plain, "")
	}
	var rows []display.Row
	for _, g := range groups {
		latency := func(ns *int64) string { return display.Estimate(durationIfKnown(ns), !g.Exact && ns != nil) }
		wait := func(ns int64) string { return timeCell(float64(ns), float64(min(g.WallErrorNS, ns))) }
		rows = append(rows, display.Row{Cells: []string{
			countCell(&g.Calls, g.Exact), latency(g.P50NS), latency(g.P99NS), latency(g.MaxNS), estimateCell(&g.TotalNS, &g.TotalErrorNS),
			estimateCell(&g.WallNS, &g.WallErrorNS), duration(g.WallErrorNS), wait(g.BlockedNS + g.SyscallNS), wait(g.RunnableNS), wait(g.GCNS), g.Value, g.Function,
		}})
	}
	s.FirstRows([]display.Column{
		{Title: "calls"}, {Title: "p50"}, {Title: "p99"}, {Title: "max", Optional: 2}, {Title: "CPU", Optional: 1}, {Title: "wall", Optional: 4}, {Title: "±", Optional: 6},
		{Title: "blocked", Optional: 1}, {Title: "runnable", Optional: 3}, {Title: "GC", Optional: 5}, {Title: key, Text: true}, {Title: "function", Text: true},
	}, rows, limit)
	s.Line(display.Plain, "")
	s.Line(display.Faint, "Handlers come first. calls, p50, p99 and max: of the calls that had the value. The rest are sums of the time that had it, with callees. blocked includes system calls.")
	if !p.HasPeriods {
		s.Line(display.Faint, "An older latecc made this recording, without latencies by label.")
	}
}
