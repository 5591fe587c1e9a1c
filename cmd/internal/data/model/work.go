package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/profile"
)

// FunctionWork is what block counters add to a function's row.
type FunctionWork struct {
	// Instructions ran for its own lines, wherever they were inlined. CompiledInstructions
	// ran in its compiled body, whatever was inlined there.
	Instructions         *uint64 `json:"instructions"`
	CompiledInstructions *uint64 `json:"compiled_instructions"`
	InlinedCalls         *uint64 `json:"inlined_calls"`
	InlinedCallsError    *uint64 `json:"inlined_calls_error"`
	// UnplacedCalls were under way at an unknown line, and make its counts inexact.
	UnplacedCalls *uint64 `json:"unplaced_calls"`
}

// HasWork reports whether block counts describe p. They are kept by function, so no filter can cut them.
func HasWork(p *profile.Profile) bool { return p.Work != nil && !p.Filtered }

// Instructions returns the run's, or nil.
func Instructions(p *profile.Profile) *uint64 {
	if p.Work == nil {
		return nil
	}
	return new(p.Work.Instructions.All)
}

// NewFunctionWork returns f's figures, which are nil without -blocks.
func NewFunctionWork(p *profile.Profile, f *profile.Function) (row FunctionWork) {
	if HasWork(p) && f.Work.Counted {
		row = FunctionWork{Instructions: new(f.Work.Self.All), CompiledInstructions: new(f.Work.Compiled.All), UnplacedCalls: new(f.Work.Open)}
		row.InlinedCalls, row.InlinedCallsError = countAndError(&f.Work.InlinedCalls)
	}
	return row
}

func countAndError(c *profile.Count) (count, margin *uint64) {
	if c == nil || c.Unknown {
		return nil, nil
	}
	return new(c.N), new(c.Error)
}

// CountText spells a count, with a mark if it has an error.
func CountText(count, margin *uint64) string {
	if count == nil {
		return display.Unknown
	}
	return display.Estimate(display.Count(float64(*count)), margin != nil && *margin > 0)
}

// LineWork is what block counters add to a line of a listing.
type LineWork struct {
	// Count is how often the line ran. The true count is within CountError of it.
	Count        *uint64 `json:"count"`
	CountError   *uint64 `json:"count_error"`
	Instructions *uint64 `json:"instructions"`
	// Iterations is how often the body of the line's loop began.
	Iterations *uint64      `json:"iterations,omitempty"`
	Branches   []LineBranch `json:"branches,omitempty"`
	Callees    []LineCallee `json:"callees,omitempty"`
	// Note has the last three in words.
	Note string `json:"note,omitempty"`
}

// A LineBranch is how often a line went on to another. Line is 0 for leaving the function.
type LineBranch struct {
	Line  int     `json:"line"`
	Count *uint64 `json:"count"`
}

// A LineCallee is the calls that a line made to one function. Name is null for indirect calls.
type LineCallee struct {
	Name    *string `json:"name"`
	Inlined bool    `json:"inlined"`
	Calls   *uint64 `json:"calls"`
}

func newLineWork(l *profile.Line) LineWork {
	w := LineWork{Instructions: new(l.Instructions.All)}
	w.Count, w.CountError = countAndError(l.Count)
	ran := l.Count == nil || *l.Count != profile.Count{}
	var notes []string
	note := func(c *profile.Count, format string, what ...any) *uint64 {
		count, margin := countAndError(c)
		if count != nil && ran {
			notes = append(notes, CountText(count, margin)+" "+fmt.Sprintf(format, what...))
		}
		return count
	}
	w.Iterations = note(l.Iterations, "iterations")
	for _, b := range l.Branches {
		way := fmt.Sprint("to line ", b.Line)
		if b.Line == 0 {
			way = "to return"
		}
		w.Branches = append(w.Branches, LineBranch{b.Line, note(&b.Count, "%s", way)})
	}
	for _, call := range slices.SortedStableFunc(slices.Values(l.Calls), func(a, b profile.SiteCall) int { return cmp.Compare(b.Count.N, a.Count.N) }) {
		callee := LineCallee{Inlined: call.Inlined}
		if callee.Calls, _ = countAndError(&call.Count); call.Callee != nil {
			callee.Name = &call.Callee.Name
		}
		// The source shows the line's other calls.
		if call.Callee != nil && !call.Inlined && call.Callee.Package() == "runtime" {
			note(&call.Count, "× %s", call.Callee.Name)
		}
		w.Callees = append(w.Callees, callee)
	}
	w.Note = strings.Join(notes, ", ")
	return w
}

// workOfLines returns the counts of each function's lines.
func workOfLines(p *profile.Profile) map[*profile.Function]map[position]*profile.Line {
	if !HasWork(p) {
		return nil
	}
	all := map[*profile.Function]map[position]*profile.Line{}
	for f, lines := range p.Work.Lines() {
		all[f] = map[position]*profile.Line{}
		for _, l := range lines {
			all[f][lineOf(frameOf(f, l))] = l
		}
	}
	return all
}

func frameOf(f *profile.Function, l *profile.Line) *profile.Stack {
	return &profile.Stack{Frame: &profile.Frame{Function: f, File: l.File, Line: l.Line}}
}

// addWork gives the lines that ran a cost, so that they are listed.
func (l *Lister) addWork() {
	l.work = workOfLines(l.profile)
	for f, lines := range l.work {
		for _, line := range lines {
			if line.Instructions.All == 0 && (line.Count == nil || line.Count.N == 0) {
				continue
			}
			cost := l.cost(frameOf(f, line))
			cost.calls, cost.estimated = 0, false
			for _, call := range line.Calls {
				if !call.Inlined {
					cost.calls, cost.estimated = cost.calls+float64(call.Count.N), cost.estimated || !call.Count.Exact()
				}
			}
		}
	}
}

func (l *Lister) workOf(f *profile.Function, at position) LineWork {
	if line := l.work[f][at]; line != nil {
		return newLineWork(line)
	}
	return LineWork{}
}

// workFacts is the header's line on instructions, if there is one.
func workFacts(p *profile.Profile) []string {
	if p.Work == nil {
		return nil
	}
	return []string{display.Estimate(display.Count(float64(p.Work.Instructions.All)), !p.Work.Exact) + " instructions in probed functions"}
}
