package page

import (
	"cmp"
	"strings"

	"latecc/cmd/internal/view/words"
)

// A finding is a words.Finding, which the page follows with a link in place of a command.
type finding struct {
	Topic string `json:"topic"`
	Text  string `json:"text"`
	// View is the flag of the report's view that goes deeper, and Function is what it would be told to show.
	View     string `json:"view"`
	Function *int   `json:"function"`
}

// findings are those of the report's summary, which is of a whole run too.
func (s *side) findings(x *index) []finding {
	if !s.Timed || s.Filtered {
		return []finding{}
	}
	return mapped(words.Findings(s.Profile), func(from words.Finding) finding { return newFinding(x, from) })
}

func newFinding(x *index, from words.Finding) finding {
	to := finding{Topic: from.Topic, Text: from.Text}
	for _, flag := range from.Flags {
		if name, _, _ := strings.Cut(flag, "="); name != "-since" && name != "-until" {
			to.View = cmp.Or(to.View, name)
		}
	}
	if from.Function != nil {
		to.Function = new(x.functions.of(from.Function.Name))
	}
	return to
}
