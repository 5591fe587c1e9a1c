package report

import (
	"fmt"
	"slices"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/view/words"
)

// Slowest explains a function's longest calls.
func Slowest(s *display.Screen, p *profile.Profile, f *profile.Function, calls []words.SlowCall, common []words.CommonCause) {
	if len(calls) == 0 {
		s.Line(display.Plain, "No slow call of "+f.Name+" was kept: "+whyNoSlowCalls(p, f)+".")
		return
	}
	s.Line(display.Bold, fmt.Sprintf("Slowest calls of %s (%s calls, %s timed)", f.Name, display.Count(float64(f.Calls)), display.Count(float64(f.Timed))))
	for _, cause := range common {
		s.Labelled(display.Plain, "  common   ", cause.Text)
	}
	for i := range calls {
		s.Line(display.Plain, "")
		s.Line(display.Bold, fmt.Sprintf("%d. %s", i+1, calls[i].Heading()))
		explain(s, &calls[i])
	}
	s.Line(display.Plain, "")
	if slices.ContainsFunc(calls, func(c words.SlowCall) bool { return c.HasTimeline }) {
		s.Line(display.Faint, "Add -critical to follow a call through other goroutines, and -rank to choose which. "+words.CoverageLine(p))
	}
	if i := slices.IndexFunc(calls[0].Source.Labels, func(l recording.Label) bool { return slices.Contains(p.WideKeys, l.Key) }); i >= 0 {
		s.Line(display.Faint, display.Command([]string{"-request=" + calls[0].Source.Labels[i].Value})+" shows all that was kept of the first.")
	}
	if !f.AlwaysTimed() {
		s.Line(display.Faint, "A call that was not timed may have been slower; -time="+f.Name+" on run, or with -for, times every one.")
	}
}

func explain(s *display.Screen, call *words.SlowCall) {
	for _, fact := range call.Explain() {
		s.Labelled(display.Plain, fmt.Sprintf("  %-9s", fact.Name), fact.Text)
	}
}

func whyNoSlowCalls(p *profile.Profile, f *profile.Function) string {
	switch {
	case !p.Timed:
		return "calls were only counted"
	case f.Inlining() == profile.AlwaysInlined:
		return "it ran only inlined, so ask for its caller"
	case !f.Probed:
		return "it has no probes"
	case len(f.Slowest) > 0:
		return "the filters drop the few that the recording keeps"
	case !f.AlwaysTimed():
		return "not every call was timed; -time=" + f.Name + " on run, or with -for, does that"
	case !f.Latency.Known():
		return "no timed call has returned"
	}
	return "no timed call took 10µs"
}
