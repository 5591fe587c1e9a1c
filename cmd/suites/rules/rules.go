// Package rules holds a recording to what must be true of any profile, whatever the
// program did. But for the Excess and the Paths, it sees the recording only as latecc's commands print it.
package rules

import (
	"fmt"
	"time"

	pprof "github.com/google/pprof/profile"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/report"
)

// Views are one recording of one process, as several commands show it.
type Views struct {
	// Table is the report, with the rows of -waits and -labels where it has any.
	Table report.Document
	// Stacks is the pprof export. It is nil while the process runs, as two readings then differ.
	Stacks *pprof.Profile
	// KernelCPU is what the kernel charged the process, or 0 if that is not known.
	KernelCPU time.Duration
	// Excess is what the reader scaled away to make the Table add up.
	Excess profile.Excess
	// Paths are the run's critical path, and those of a few of its slowest calls.
	Paths []Path
}

// A rule says of each place that breaks it what it found there.
type rule struct {
	name  string
	check func(*Views, *findings)
}

var rules = []rule{
	{"nothing is negative", nothingIsNegative},
	{"unknown is null", unknownIsNull},
	{"self fits in total, and total in the run", selfFitsInTotal},
	{"self times and overhead add up to the run", selfTimesAddUp},
	{"no more is scaled away than the overhead's error explains", excessIsExplained},
	{"CPU fits in what the kernel charged", cpuFitsInTheKernels},
	{"wall time holds the CPU, and is the sum of its parts", wallIsItsParts},
	{"percentiles are in order", percentilesAreInOrder},
	{"some of the calls are no more than all", callsHoldTheirParts},
	{"wakers fit in their wait", wakersFitInTheirWait},
	{"the table agrees with the stacks", tableAgreesWithStacks},
	{"labels agree with the stacks", labelsAgreeWithStacks},
	{"waits fit in the stacks", waitsFitInStacks},
	{"a path's running fits in the CPU", runningFitsInCPU},
	{"a path's parts add up, and what is unknown has its reasons", pathAddsUp},
	{"what is unknown may have held anything up", unknownIsNotIdle},
	{"why, behind and the path of a call agree", explanationsAgree},
}

// A Breach is a rule that a recording breaks.
type Breach struct {
	Rule   string
	Places []string
}

func (b Breach) Error() string {
	return fmt.Sprintf("breaks the rule that %s, in %d places: %q", b.Rule, len(b.Places), b.Places[:min(len(b.Places), 3)])
}

// Check returns the rules that v breaks.
func (v *Views) Check() (breaches []Breach) {
	for _, r := range rules {
		var found findings
		if r.check(v, &found); found != nil {
			breaches = append(breaches, Breach{r.name, found})
		}
	}
	return breaches
}

type findings []string

func (f *findings) add(format string, args ...any) { *f = append(*f, fmt.Sprintf(format, args...)) }

// timed reports whether the recording has more than counts.
func (v *Views) timed() bool { return v.Table.OffCPUNS != nil }

// exceeds is false where either figure is unknown. Each of the terms behind them is rounded to a nanosecond.
func exceeds(part, whole *int64, terms int) bool {
	return part != nil && whole != nil && *part > *whole+int64(terms)
}

func differs(a, b *int64, terms int) bool { return exceeds(a, b, terms) || exceeds(b, a, terms) }

func sumOfKnown(figures ...*int64) (sum int64) {
	for _, figure := range figures {
		if figure != nil {
			sum += *figure
		}
	}
	return sum
}
