package model

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/profile"
)

// A Finding is something that the table of CPU does not show, and that is worth a look.
type Finding struct {
	Topic, Text string
	// Flags are those with which latecc report goes deeper.
	Flags []string
}

// leastFinding, in ns, is the time below which nothing is worth a look.
const leastFinding = 20e6

// Findings returns the worst of each kind, if it is bad enough.
func Findings(p *profile.Profile) (findings []Finding) {
	waits := sortWaits(p)
	for _, f := range []*Finding{waits.largest(p), longTail(p, waits.idle), heavyGC(p)} {
		if f != nil {
			findings = append(findings, *f)
		}
	}
	for _, leak := range Leaks(p) {
		// What a command still holds as it ends is its result.
		if f := p.Function(leak.Function); f != nil && (leak.Flag != "-heap" || !isCommand(p)) {
			findings = append(findings, Finding{"Leak?", leak.Amount + " " + shortName(f), []string{leak.Flag}})
		}
	}
	return findings
}

// longTail finds the function whose slowest hundredth of calls takes the most time.
func longTail(p *profile.Profile, idle []float64) (finding *Finding) {
	const leastCalls, leastRatio, leastP99 = 100, 10, 1e6
	most := leastFinding
	for _, s := range p.Summaries() {
		p99, known := s.Percentile(0.99)
		if !s.Own || !known || s.Latency.Calls < leastCalls || len(s.Slowest) == 0 {
			continue
		}
		// Waiting for the next job makes a tail too, and so does a busy machine.
		p50, tail := s.Latency.Quantile(0.5), p99*s.Latency.Calls/100
		if p99 >= max(leastRatio*p50, leastP99) && tail > most && idle[s.ID]+s.Total.OffCPU < tail/2 {
			most, finding = tail, &Finding{"Tail:", tailOf(s.Function, p99), []string{"-slowest=" + nameForFlag(p, s.Function)}}
		}
	}
	return finding
}

func tailOf(f *profile.Function, p99 float64) string {
	median := "under 1µs" // lost in the probes' own error
	if p50, known := f.Percentile(0.5); known {
		median = "of " + display.Duration(p50)
	}
	return fmt.Sprintf("%s has a p99 of %s, and a p50 %s", shortName(f), display.Duration(p99), median)
}

func isCollector(f *profile.Function) bool {
	return slices.Contains([]string{"runtime.gcBgMarkWorker", "runtime.gcAssistAlloc", "runtime.gcStart", "runtime.bgsweep"}, f.Name)
}

func heavyGC(p *profile.Profile) *Finding {
	collecting := stacksUnder(p, isCollector)
	var cpu, bytes float64
	for i := range p.Entries {
		e := &p.Entries[i]
		if bytes += e.AllocatedBytes; collecting[e.Stack.ID] {
			cpu += e.CPU
		}
	}
	if cpu < max(p.ProgramCPU()/5, leastFinding) {
		return nil
	}
	text := fmt.Sprintf("%.0f%% of the CPU", 100*cpu/p.ProgramCPU())
	if !p.AllocationsUnknown {
		text += ", for ~" + display.Bytes(bytes) + " allocated"
	}
	return &Finding{"GC:", text, []string{"-alloc"}}
}

// stacksUnder says, by ID, which stacks have a function that matches.
func stacksUnder(p *profile.Profile, matches func(*profile.Function) bool) []bool {
	functions, stacks := make([]bool, len(p.Functions)), make([]bool, len(p.Stacks))
	for id, f := range p.Functions {
		functions[id] = matches(f)
	}
	for id, s := range p.Stacks {
		stacks[id] = functions[s.Function.ID] || s.Caller != nil && stacks[s.Caller.ID]
	}
	return stacks
}

// shortName drops the folders of the import path.
func shortName(f *profile.Function) string {
	return f.Name[strings.LastIndexByte(f.Package(), '/')+1:]
}

// nameForFlag is the short name if a FUNC flag finds f by that.
func nameForFlag(p *profile.Profile, f *profile.Function) string {
	if found, _ := filter.FindFunction(p, shortName(f)); found == f {
		return shortName(f)
	}
	return f.Name
}

// patternForFlag is the short name if a REGEXP flag matches f by that.
func patternForFlag(f *profile.Function) string {
	if pattern, err := filter.NamePattern(shortName(f)); err == nil && pattern.MatchString(f.Name) {
		return shortName(f)
	}
	return regexp.QuoteMeta(shortName(f))
}
