package words

import (
	"fmt"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
)

// CountText spells a count, with a mark if it has an error.
func CountText(count, margin *uint64) string {
	if count == nil {
		return display.Unknown
	}
	return display.Estimate(display.Count(float64(*count)), margin != nil && *margin > 0)
}

// LineNote has a line's iterations, branches and calls into the runtime in words.
func LineNote(work model.LineWork) string {
	l := work.Source
	if l == nil || l.Count != nil && *l.Count == (profile.Count{}) {
		return ""
	}
	var notes []string
	note := func(c *profile.Count, what string) {
		if c != nil && !c.Unknown {
			notes = append(notes, CountText(&c.N, &c.Error)+" "+what)
		}
	}
	note(l.Iterations, "iterations")
	for _, b := range l.Branches {
		way := fmt.Sprint("to line ", b.Line)
		if b.Line == 0 {
			way = "to return"
		}
		note(&b.Count, way)
	}
	for _, call := range model.CommonestCalls(l) {
		// The source shows the line's other calls.
		if call.Callee != nil && !call.Inlined && call.Callee.Package() == "runtime" {
			note(&call.Count, "× "+call.Callee.Name)
		}
	}
	return strings.Join(notes, ", ")
}
