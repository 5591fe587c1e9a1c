package words

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/code/remarks"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model/findings"
	"latecc/cmd/internal/data/profile"
	"latecc/runtime/layout"
)

// A Finding is something that the table of CPU does not show, and that is worth a look.
type Finding struct {
	Topic, Text string
	// Flags are those with which latecc report goes deeper.
	Flags []string
	// Function is the one that the text names, if any.
	Function *profile.Function
}

// Findings puts into words the worst of each kind, if it is bad enough.
func Findings(p *profile.Profile) (all []Finding) {
	add := func(topic, text string, flags ...string) {
		all = append(all, Finding{Topic: topic, Text: text, Flags: flags})
	}
	if o := findings.FindOutlier(p); o != nil {
		add("Odd:", OutlierLine(p, o), "-by="+profile.ProcessKey)
		all[len(all)-1].Function = o.Function
	}
	worst := findings.Find(p)
	if d := worst.Delay; d != nil {
		add("Wait:", delayOf(d), "-waits", "-focus="+patternForFlag(d.Function))
		all[len(all)-1].Function = d.Function
	}
	if t := worst.Tail; t != nil {
		flags := []string{"-slowest=" + NameForFlag(p, t.Function)}
		if t.OfSeveral {
			flags = append(flags, "-tagfocus="+t.Route.Key+"=^"+regexp.QuoteMeta(t.Route.Value)+"$")
		}
		add("Tail:", tailOf(t), flags...)
		all[len(all)-1].Function = t.Function
	}
	if gc := worst.GC; gc != nil {
		text := fmt.Sprintf("%.0f%% of the CPU", 100*gc.CPU/p.ProgramCPU())
		if !p.AllocationsUnknown {
			text += ", for ~" + display.Bytes(gc.AllocatedBytes) + " allocated"
		}
		add("GC:", text, "-alloc")
	}
	if c := worst.NoCore; c != nil {
		add("Core:", noCoreOf(c), "-wall", "-sort=off_cpu")
	}
	if m := worst.Memory; m != nil {
		add("Leak?", fmt.Sprintf("memory from %s grew by ~%s, to %s", ShortName(m.Function), display.Bytes(m.Growth), display.Bytes(m.Bytes)), "-heap")
		all[len(all)-1].Function = m.Function
	}
	if g := worst.Goroutines; g != nil {
		add("Leak?", fmt.Sprintf("goroutines blocked in %s grew by %s, to %s", ShortName(g.Function), display.Count(float64(g.Growth)), display.Count(float64(g.Count))), "-goroutines")
		all[len(all)-1].Function = g.Function
	}
	const worthAFinding = 0.05
	if r := remarks.Dearest(p); r != nil && float64(r.CostNS) >= worthAFinding*p.ProgramCPU() {
		add("Line:", fmt.Sprintf("%s at %s:%d costs ~%.0f%% of the CPU", r.Kind, path.Base(r.File), r.Line, 100*float64(r.CostNS)/p.ProgramCPU()), "-explain")
		all[len(all)-1].Function = p.Function(r.Function)
	}
	return all
}

var waitPhrases = [layout.WaitKinds]string{
	layout.WaitLock: " for a lock", layout.WaitSend: " to send", layout.WaitReceive: " to receive", layout.WaitSelect: " in a select",
	layout.WaitSleep: " in a sleep", layout.WaitNetwork: " for the network", layout.WaitSyscall: " in system calls",
	layout.WaitCond: " for a Cond", layout.WaitGroup: " for a WaitGroup", layout.WaitFile: " for a pipe or a terminal",
}

// OutlierLine names the process that differs.
func OutlierLine(p *profile.Profile, o *findings.Outlier) string {
	return fmt.Sprintf("in process %s, %s takes %s on average; in the other %d, %s",
		p.Processes[o.Process].Name(), ShortName(o.Function), display.Duration(o.Mean), o.Others, display.Duration(o.Usual))
}

func delayOf(d *findings.Delay) string {
	where := waitPhrases[d.Wait]
	if d.Library != nil {
		where += " in " + ShortName(d.Library)
	}
	return fmt.Sprintf("%s waited %s%s", ShortName(d.Function), display.Duration(d.Wall), where)
}

func noCoreOf(c *findings.NoCore) string {
	text := "running goroutines went " + display.Duration(c.Wall) + " without a core"
	if c.Quota.Throttled == 0 {
		return text + ", as in a stop"
	}
	return fmt.Sprintf("%s; the CPU quota throttled %s of %s periods", text, display.Count(float64(c.Quota.Throttled)), display.Count(float64(c.Quota.Periods)))
}

func tailOf(t *findings.Tail) string {
	median := "under 1µs" // lost in the probes' own error
	if p50, known := t.Percentile(0.5); known {
		median = "of " + display.Duration(p50)
	}
	name := ShortName(t.Function)
	if t.Route.Key != "" {
		name += " (" + t.Route.Key + "=" + t.Route.Value + ")"
	}
	return fmt.Sprintf("%s has a p99 of %s, and a p50 %s", name, display.Duration(t.P99), median)
}

// ShortName drops the folders of the import path.
func ShortName(f *profile.Function) string {
	return f.Name[strings.LastIndexByte(f.Package(), '/')+1:]
}

// NameForFlag is the short name if a FUNC flag finds f by that.
func NameForFlag(p *profile.Profile, f *profile.Function) string {
	if found, _ := filter.FindFunction(p, ShortName(f)); found == f {
		return ShortName(f)
	}
	return f.Name
}

// patternForFlag is the short name if a REGEXP flag matches f by that.
func patternForFlag(f *profile.Function) string {
	if pattern, err := filter.NamePattern(ShortName(f)); err == nil && pattern.MatchString(f.Name) {
		return ShortName(f)
	}
	return regexp.QuoteMeta(ShortName(f))
}
