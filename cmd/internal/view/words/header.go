// Package words puts the model's figures into the sentences that several views share.
package words

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
)

// Title names the profiled command.
func Title(p *profile.Profile) string {
	first := p.Processes[0]
	facts := []string{profile.ModeName(first.Mode) + " mode", first.Started.Format("2006-01-02 15:04:05")}
	if p.Part != nil {
		facts[1] = recording.Range{Since: p.Part.Since.Round(time.Second), Until: p.Part.Until.Round(time.Second)}.String()
	}
	if len(p.Processes) > 1 && !p.TimedParts {
		facts = append(facts, fmt.Sprintf("%d processes", len(p.Processes)))
	}
	for _, process := range p.Processes {
		if process.Alive && !slices.Contains(facts, "still running") {
			facts = append(facts, "still running")
		}
	}
	return first.Command() + " (" + strings.Join(facts, ", ") + ")"
}

// Facts are the lines under the title.
func Facts(p *profile.Profile) []string {
	counted, timed := model.Calls(p)
	facts := []string{
		fmt.Sprintf("%s wall, %s CPU, %s calls counted, %s timed, %s samples", display.Duration(p.Wall), display.Duration(p.CPU),
			display.Count(counted), display.Count(timed), display.Count(float64(p.Samples))),
		OverheadLine(p),
	}
	if p.Part != nil {
		facts = append(facts, "This is only a part of the run, in whole periods.")
	}
	if len(p.Benchmarks) > 0 {
		facts = append(facts, benchmarkFact(p))
	}
	facts = append(facts, workFacts(p)...)
	if !p.Timed {
		facts = append(facts, "Calls were only counted; run with LATECC_MODE=auto for times.")
	}
	if p.Filtered {
		var kept float64
		for i := range p.Entries {
			kept += p.Entries[i].CPU
		}
		facts = append(facts, fmt.Sprintf("The filters keep %s of CPU (%s). Shares are of the whole run.", display.Duration(kept), display.Percent(kept, p.ProgramCPU())))
	}
	return facts
}

// TooShort says how well a run's top rows are known, and how to do better.
func TooShort(p *profile.Profile, points float64) string {
	first, advice := &p.Processes[0], "Give the program more work"
	switch {
	case first.Alive:
		advice = "Watch it for longer"
	case p.Function("testing.tRunner") != nil || len(p.Benchmarks) > 0:
		advice = "Use latecc run -precision=1, which repeats a test"
	case p.Interval > 500e3:
		advice += ", or use latecc run, which samples faster"
	}
	return fmt.Sprintf("the top rows are known to only ±%.1f points, so their order may be chance. %s.", points, advice)
}

// OverheadLine says how much of the run the probes cost.
func OverheadLine(p *profile.Profile) string {
	o := p.Overhead
	var parts []string
	for _, part := range []struct {
		name string
		time float64
	}{{"counting", o.Counting}, {"timing", o.Timing}, {"sampling and folding", o.Sampling}, {"scheduler hooks", o.Switching}, {"set-up", o.SetUp}} {
		if part.time > p.CPU/2000 {
			parts = append(parts, part.name+" "+display.Percent(part.time, p.CPU))
		}
	}
	line := fmt.Sprintf("Probes cost ~%s of that CPU", display.Percent(o.Total(), p.CPU))
	if len(parts) > 0 {
		line += " (" + strings.Join(parts, ", ") + ")"
	}
	if p.Timed {
		line += "; it is taken out of self and total"
	}
	if most, known := p.MostOverheadRatio(); known {
		line += ". With the cache misses that they cause, up to " + display.Percent(most-1, most)
	}
	return line + "."
}

// benchmarkFact says how much of a profile lies within its benchmarks' timers.
func benchmarkFact(p *profile.Profile) string {
	what := p.Benchmarks[0].Name
	if len(p.Benchmarks) > 1 {
		what = fmt.Sprintf("%d benchmark results", len(p.Benchmarks))
	}
	what = fmt.Sprintf("%s operations of %s", display.Count(float64(*model.Operations(p))), what)
	if p.TimedParts {
		return "This is only the timed part: " + what + "."
	}
	var timed float64
	for _, b := range p.Benchmarks {
		timed += b.CPU
	}
	return fmt.Sprintf("%s took %s of that CPU. -timer leaves out the set-up and all else; -benchmarks shows one operation.", what, display.Percent(min(timed, p.CPU), p.CPU))
}

// workFacts is the header's line on instructions, if there is one.
func workFacts(p *profile.Profile) []string {
	if p.Work == nil {
		return nil
	}
	return []string{display.Estimate(display.Count(float64(p.Work.Instructions.All)), !p.Work.Exact) + " instructions in probed functions"}
}

// TimeHint says how to get the percentiles that a function lacks.
const TimeHint = "p50 and p99 need every call timed: use -time=FUNCS with run, -for or serve."
