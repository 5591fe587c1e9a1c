package report

import (
	"cmp"
	"fmt"
	"slices"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model/flight"
	"latecc/cmd/internal/data/model/slowcalls"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/words"
)

// A Request is the kept calls that have a label with some value. The rest is of the first, and nil if that has no timeline.
type Request struct {
	ID       string
	Calls    []words.SlowCall
	Critical *flight.Critical
	Children []slowcalls.Child
}

// Write explains the first call, and lists the others.
func (r *Request) Write(s *display.Screen, p *profile.Profile, limit int) {
	const mostOnPath = 8
	first := &r.Calls[0]
	s.Line(display.Bold, fmt.Sprintf("Request %s: %s, %s", r.ID, first.Function, first.Heading()))
	explain(s, first)
	if s.Line(display.Plain, ""); r.Critical == nil {
		s.Line(display.Plain, "What went on around it was not kept, so its critical path and the goroutines that it started are unknown.")
	} else {
		Critical(s, p, r.Critical, min(limit, mostOnPath))
		r.writeChildren(s, limit)
	}
	var rows []display.Row
	for _, call := range slices.SortedStableFunc(slices.Values(r.Calls), func(a, b words.SlowCall) int { return a.Started.Compare(b.Started) }) {
		rows = append(rows, display.Row{Cells: []string{
			display.Duration(float64(call.Started.Sub(first.Started))), duration(call.WallNS), duration(call.BlockedNS + call.SyscallNS),
			call.Process(), fmt.Sprint(call.Goroutine), call.Function,
		}})
	}
	if len(rows) > 1 {
		s.Line(display.Plain, "")
		s.Table([]display.Column{
			{Title: "from"}, {Title: "for"}, {Title: "blocked"}, {Title: "process", Optional: 2}, {Title: "goroutine", Optional: 1}, {Title: "the longest kept calls with that label", Text: true},
		}, rows)
	}
}

func (r *Request) writeChildren(s *display.Screen, limit int) {
	var rows []display.Row
	for _, child := range r.Children {
		var waited string
		if w := child.LongestWait; w != nil {
			if waited = duration(w.WallNS) + " " + string(w.Kind); w.Line > 0 {
				waited += " at " + lineCell(w.File, w.Line)
			}
		}
		rows = append(rows, display.Row{Cells: []string{
			duration(child.StartNS), duration(child.WallNS), fmt.Sprint(child.Goroutine), waited, *cmp.Or(child.Function, new(display.Unknown)),
		}})
	}
	if len(rows) > 0 {
		s.Line(display.Plain, "")
		s.FirstRows([]display.Column{{Title: "from"}, {Title: "for"}, {Title: "goroutine"}, {Title: "longest wait", Text: true}, {Title: "goroutines that it started", Text: true}}, rows, limit)
	}
}
