// Package report writes a profile for a terminal, or as JSON.
package report

import (
	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/words"
)

// HidingFact says what became of the time in the frames that shown lacks.
func HidingFact(whole, shown *profile.Profile) string {
	var dropped float64
	for i := range whole.Entries {
		dropped += whole.Entries[i].CPU
	}
	for i := range shown.Entries {
		dropped -= shown.Entries[i].CPU
	}
	fact := "Hidden frames count as their callers' own."
	if dropped >= 1 {
		fact += " " + display.Duration(dropped) + " of CPU has no frame left, and no row."
	}
	return fact
}

// Header says what ran, for how long, and what measuring it cost.
func Header(s *display.Screen, p *profile.Profile, moreFacts ...string) {
	s.Line(display.Bold, words.Title(p))
	for _, line := range append(words.Facts(p), moreFacts...) {
		s.Line(display.Plain, line)
	}
	s.Line(display.Plain, "")
}
