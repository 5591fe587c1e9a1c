package model

import (
	"cmp"
	"slices"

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
	// Source has the errors of the last three. It is nil without -blocks.
	Source *profile.Line `json:"-"`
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
	w := LineWork{Instructions: new(l.Instructions.All), Source: l}
	w.Count, w.CountError = countAndError(l.Count)
	w.Iterations, _ = countAndError(l.Iterations)
	for _, b := range l.Branches {
		count, _ := countAndError(&b.Count)
		w.Branches = append(w.Branches, LineBranch{b.Line, count})
	}
	for _, call := range CommonestCalls(l) {
		callee := LineCallee{Inlined: call.Inlined}
		if callee.Calls, _ = countAndError(&call.Count); call.Callee != nil {
			callee.Name = &call.Callee.Name
		}
		w.Callees = append(w.Callees, callee)
	}
	return w
}

// CommonestCalls returns a line's calls by descending count.
func CommonestCalls(l *profile.Line) []profile.SiteCall {
	return slices.SortedStableFunc(slices.Values(l.Calls), func(a, b profile.SiteCall) int { return cmp.Compare(b.Count.N, a.Count.N) })
}

// workOfLines returns the counts of each function's lines.
func workOfLines(p *profile.Profile) map[*profile.Function]map[position]*profile.Line {
	if !HasWork(p) {
		return nil
	}
	all := map[*profile.Function]map[position]*profile.Line{}
	for f, lines := range p.Work.Lines {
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
