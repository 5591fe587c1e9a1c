package check

import (
	"fmt"
	"slices"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/profile"
)

func (e Estimate) String() string {
	if e.Slope == nil {
		return display.Unknown
	}
	return fmt.Sprintf("%.2f (%.2f–%.2f)", *e.Slope, *e.Lo, *e.Hi)
}

// Write shows the result to a person.
func (r *Result) Write(s *display.Screen) {
	s.Line(display.Bold, "Does the profile give a delayed function the time that the program gained?")
	var rows []display.Row
	for _, slope := range r.Slopes {
		row := display.Row{Cells: []string{
			display.Percent(slope.Share, 1), display.Percent(slope.Gain, 1), slope.String(), slope.Pprof.String(), slope.Name,
		}}
		if slope.Inlined != profile.NeverInlined {
			row.Cells[4] += " (inlined)"
		}
		if slope.verdict() == Wrong {
			row.Style = display.Red
		}
		rows = append(rows, row)
	}
	s.Table([]display.Column{{Title: "share", Optional: 1}, {Title: "gain", Optional: 2}, {Title: "latecc"}, {Title: "runtime/pprof"}, {Title: "function", Text: true}}, rows)
	s.Line(display.Faint, fmt.Sprintf("A true profile has slope 1. Intervals are 95%%, from %d rounds. gain: what the longest delay added to the CPU.", r.Rounds))

	s.Line(display.Plain, "")
	r.writeInjections(s)
	s.Line(display.Plain, "")
	r.Edges.write(s)
	s.Line(display.Plain, "")
	s.Line(display.Bold, "Do profiles of the unchanged program agree?")
	rows = nil
	for _, a := range r.Agreements {
		rows = append(rows, display.Row{Cells: []string{a.Between, fmt.Sprint(a.Union1), fmt.Sprint(a.Union5), a.describeHottest()}})
	}
	s.Table([]display.Column{{Title: "between", Text: true}, {Title: "Union_1"}, {Title: "Union_5"}, {Title: "hottest function, and its share in each", Text: true}}, rows)
	s.Line(display.Faint, "Union_n counts the functions that any profile has among its n hottest; n is full agreement.")
	s.Line(display.Plain, "")
	s.Line(display.Bold, "Verdict: "+r.Explanation())
}

func (r *Result) writeInjections(s *display.Screen) {
	s.Line(display.Bold, "Does the profile show a known wait, and known slow calls?")
	if r.Wait == nil {
		s.Line(display.Plain, "Not tested.")
		return
	}
	var rows []display.Row
	add := func(verdict Verdict, cells ...string) {
		rows = append(rows, display.Row{Cells: cells, Style: map[Verdict]display.Style{Wrong: display.Red}[verdict]})
	}
	duration := func(ns int64) string { return display.Duration(float64(ns)) }
	w := r.Wait
	add(w.Verdict, duration(w.TrueNS), duration(w.BlockedNS+w.RunnableNS), fmt.Sprintf("%d sleeps, blocked for %s and then runnable", w.Waits, duration(w.BlockedNS)))
	if t := r.Tail; t != nil {
		calls, median, longest := display.Unknown, display.Unknown, display.Unknown
		if got := t.Profile; got != nil {
			calls, median, longest = display.Count(float64(got.Calls)), duration(got.MedianNS), duration(got.MaxNS)
		}
		add(t.Verdict, display.Count(float64(t.True.Calls)), calls, "slow calls")
		add(t.Verdict, duration(t.True.MedianNS), median, "their median")
		add(t.Verdict, duration(t.True.MaxNS), longest, "their maximum")
	}
	s.Table([]display.Column{{Title: "true"}, {Title: "latecc"}, {Title: "in " + w.Name, Text: true}}, rows)
	s.Line(display.Faint, "true: what the program measured itself, by the kernel's clock.")
}

// otherFaults completes a sentence about the profile for each test but the slopes that it failed.
func (r *Result) otherFaults() (faults []string) {
	if r.Wait != nil && r.Wait.Verdict == Wrong {
		faults = append(faults, "misstates a known wait in "+r.Wait.Name)
	}
	if r.Tail != nil && r.Tail.Verdict == Wrong {
		faults = append(faults, "misstates the slow calls of "+r.Tail.Name)
	}
	if r.Edges != nil && len(r.Edges.False) > 0 {
		faults = append(faults, fmt.Sprintf("shows %s calling %s", r.Edges.False[0].Caller, r.Edges.False[0].Callee))
	}
	return faults
}

func (a *Agreement) describeHottest() string {
	var names []string
	shares := map[string][]string{}
	for _, h := range a.Hottest {
		if !slices.Contains(names, h.Name) {
			names = append(names, h.Name)
		}
		shares[h.Name] = append(shares[h.Name], display.Percent(h.Share, 1))
	}
	for i, name := range names {
		names[i] += " " + strings.Join(shares[name], " ")
	}
	text := strings.Join(names, "; ")
	if a.CallerAndCallee != nil && *a.CallerAndCallee {
		text += " (only caller against callee)"
	}
	return text
}

// Explanation is the verdict in a sentence.
func (r *Result) Explanation() string {
	var names []string
	for _, s := range r.Slopes {
		if s.verdict() == r.Verdict {
			names = append(names, s.Name)
		}
	}
	switch list := strings.Join(names, ", "); r.Verdict {
	case Trusted:
		return fmt.Sprintf("the profile can be trusted; every slope is within %.0f%% of 1.", 100*tolerance)
	case Wrong:
		faults := r.otherFaults()
		if list != "" {
			faults = slices.Insert(faults, 0, "misplaces the time of "+list)
		}
		return "the profile cannot be trusted; it " + strings.Join(faults, ", and ") + "."
	default:
		return fmt.Sprintf("inconclusive; the slope of %s may or may not be within %.0f%% of 1. Raise -limit, or use a quieter machine.", list, 100*tolerance)
	}
}
