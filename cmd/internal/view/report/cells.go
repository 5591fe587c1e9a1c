package report

import (
	"cmp"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/profile"
)

func duration(ns int64) string { return display.Duration(float64(ns)) }

func durationIfKnown(ns *int64) string {
	if ns == nil {
		return display.Unknown
	}
	return duration(*ns)
}

// timeCell marks a time whose error is over a hundredth of it.
func timeCell(time, margin float64) string {
	return display.Estimate(display.Duration(time), margin > time/100)
}

// estimateCell is timeCell for a time that may be unknown.
func estimateCell(ns, margin *int64) string {
	if ns == nil {
		return display.Unknown
	}
	return timeCell(float64(*ns), float64(*cmp.Or(margin, new(int64))))
}

// shareCell shows CPU as a share of the run's.
func shareCell(p *profile.Profile, ns *int64) string {
	if ns == nil {
		return display.Unknown
	}
	return display.Percent(float64(*ns), p.ProgramCPU())
}

func countCell(calls *int64, exact bool) string {
	if calls == nil {
		return display.Unknown
	}
	return display.Estimate(display.Count(float64(*calls)), !exact)
}

// wallLegend explains the wall column of any view.
func wallLegend(s *display.Screen, p *profile.Profile) {
	s.Line(display.Faint, "wall: running and waiting, with callees and the probes, summed over goroutines.")
	if !p.WaitsHaveStacks {
		s.Line(display.Faint, "An older latecc made this recording: only a function whose every call was timed has a wall time.")
	}
}

// nameIn puts beside the user's function that of the library in which it was, if any.
func nameIn(function, library string) string {
	if library == "" {
		return function
	}
	return function + " in " + library
}
