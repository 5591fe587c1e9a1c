// Package remarks says what the compiler could not do for code that ran, and what that cost.
//
// Work that goes to the runtime shows in the profile alone. The compiler adds its reasons, and the
// kinds that are a few instructions among others.
package remarks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"latecc/cmd/internal/code/compiled"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/sourcefile"
	"latecc/pass/dump"
)

// A Kind is what was not optimised.
type Kind string

// The kinds.
const (
	Escape     Kind = "escape"
	Growth     Kind = "growth"
	Conversion Kind = "conversion"
	Map        Kind = "map"
	Bounds     Kind = "bounds"
	Inline     Kind = "inline"
	Indirect   Kind = "indirect"
	Copy       Kind = "copy"
)

// A Remark is on one line.
type Remark struct {
	Kind     Kind   `json:"kind"`
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	// Count is null where only block counters could tell it.
	Count *int64 `json:"count"`
	Exact bool   `json:"exact"`
	// CostNS is CPU, of which the collector's part is CollectorNS.
	CostNS      int64  `json:"cost_ns"`
	ErrorNS     int64  `json:"error_ns"`
	CollectorNS int64  `json:"collector_ns,omitzero"`
	Reason      string `json:"reason"`
	Remedy      string `json:"remedy"`
	// Text is the line's, or null.
	Text *string `json:"text"`

	function *profile.Function
}

// A line is of one function's source, wherever that is inlined.
type line struct {
	function *profile.Function
	dump.Place
}

func lineOf(s *profile.Stack) line { return line{s.Function, dump.Place{File: s.File, Line: s.Line}} }

func (at line) remark(kind Kind, cost, margin float64) Remark {
	return Remark{Kind: kind, Function: at.function.Name, File: at.File, Line: at.Line, CostNS: model.Round(cost), ErrorNS: model.Round(margin), function: at.function}
}

func short(at dump.Place) string { return fmt.Sprintf("%s:%d", path.Base(at.File), at.Line) }

// shortName drops the folders of the import path.
func shortName(f *profile.Function) string { return f.Name[strings.LastIndexByte(f.Package(), '/')+1:] }

func (r *Remark) setCount(n float64, exact bool) { r.Count, r.Exact = new(model.Round(n)), exact }

// A remark must cost a share of the CPU, and so many ns. In a very short run one stray sample has that share.
const leastShare, leastCost = 0.005, 1e6

// rank keeps those whose cost can be told from zero, dearest first.
func rank(p *profile.Profile, all []Remark, sel filter.Selection) []Remark {
	all = slices.DeleteFunc(all, func(r Remark) bool {
		return r.CostNS <= r.ErrorNS || float64(r.CostNS) < max(leastShare*p.ProgramCPU(), leastCost) || r.Line <= 0 || !sel.Has(r.function)
	})
	slices.SortFunc(all, func(a, b Remark) int {
		return cmp.Or(cmp.Compare(b.CostNS, a.CostNS), cmp.Compare(a.Function, b.Function), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Kind, b.Kind))
	})
	return append([]Remark{}, all...)
}

// Dearest returns that of the user's own code which the profile shows by itself, or nil.
func Dearest(p *profile.Profile) *Remark {
	all := rank(p, ofRuntime(p, nil), filter.Selection{})
	if i := slices.IndexFunc(all, func(r Remark) bool { return r.function.Own }); i >= 0 {
		return &all[i]
	}
	return nil
}

// Explain returns the remarks on the selected functions, and what keeps them from being whole.
func Explain(ctx context.Context, p *profile.Profile, sel filter.Selection) (all []Remark, caveats []string) {
	program, caveats := Ask(ctx, p, sel)
	all, ofSource := With(program, p, sel)
	return all, append(caveats, ofSource...)
}

// Ask has the compiler describe the code that has the time for a remark. The program is nil if none has.
func Ask(ctx context.Context, p *profile.Profile, sel filter.Selection) (program *compiled.Program, caveats []string) {
	if codes := worthAsking(p, sel); len(codes) > 0 || len(p.Code) == 0 {
		var err error
		if program, err = compiled.Ask(ctx, p, codes, nil); errors.Is(err, context.DeadlineExceeded) {
			err = errors.New("it has taken too long; run latecc report -explain once")
		}
		if err != nil {
			caveats = append(caveats, "the compiler's reasons are missing, and so are bounds checks, inlining and inline copies: "+err.Error())
		}
		if len(program.Changed) > 0 {
			caveats = append(caveats, fmt.Sprintf("the source of %s has changed since the run, or it compiles differently here, so it has no reasons from the compiler; run the program again, or give its -tags in GOFLAGS", listOf(program.Changed)))
		}
	}
	return program, caveats
}

// With is Explain, for a program that Ask gave. With nil it has what the profile shows by itself.
func With(program *compiled.Program, p *profile.Profile, sel filter.Selection) (all []Remark, caveats []string) {
	all = ofRuntime(p, program)
	if program != nil {
		all = slices.Concat(all, ofInstructions(p, program), ofCalls(p, program))
	}
	all = rank(p, mergeCopies(all), sel)
	finder := sourcefile.NewFinder(p)
	for i := range all {
		r := &all[i]
		if file := finder.File(r.function, r.File); file != nil && r.Line <= len(file.Lines) {
			r.Text = &file.Lines[r.Line-1]
			if caveat := path.Base(r.File) + ": " + file.Caveat; file.Caveat != "" && !slices.Contains(caveats, caveat) {
				caveats = append(caveats, caveat)
			}
		}
	}
	return all, caveats
}

func listOf(codes []*profile.Code) string {
	if len(codes) > 1 {
		return fmt.Sprintf("%s and %d more", codes[0].Function.Name, len(codes)-1)
	}
	return codes[0].Function.Name
}

// worthAsking returns the compiled functions that have the time for a remark on the selected ones, and their callees.
func worthAsking(p *profile.Profile, sel filter.Selection) []*profile.Code {
	cpu, selected := make([]float64, len(p.Functions)), make([]bool, len(p.Functions))
	for id, f := range p.Functions {
		selected[id] = sel.Has(f)
	}
	called := map[[2]*profile.Function]bool{}
	duties := dutiesOf(p)
	for i := range p.Entries {
		e := &p.Entries[i]
		if s := duties[e.Stack.ID].line; s != nil && e.CPU+e.AllocatedBytes > 0 {
			in := s.Compiled()
			if selected[s.Function.ID] || selected[in.Function.ID] || in.Caller != nil && selected[in.Caller.Function.ID] {
				cpu[in.Function.ID] += e.CPU
				if in.Caller != nil {
					called[[2]*profile.Function{in.Caller.Compiled().Function, in.Function}] = true
				}
			}
		}
	}
	// The collector can double a cost.
	isHot := func(f *profile.Function) bool { return cpu[f.ID] > leastShare/2*p.ProgramCPU() }
	calls := make([]bool, len(p.Functions))
	for pair := range called {
		calls[pair[0].ID] = calls[pair[0].ID] || isHot(pair[1])
	}
	return slices.DeleteFunc(slices.Clone(p.Code), func(c *profile.Code) bool { return !isHot(c.Function) && !calls[c.Function.ID] })
}
