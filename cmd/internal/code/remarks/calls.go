package remarks

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/code/compiled"
	"latecc/cmd/internal/data/profile"
	"latecc/pass/dump"
)

// A Call is those that one line made to one function.
type Call struct {
	profile.Edge
	File string
	// Through is how they found it: dump.DirectCall, dump.InterfaceCall or dump.ValueCall.
	Through dump.Role
	// Share is their part of a dynamic call's, or 0 if some of its targets have no count.
	Share float64
	Why
}

// NearlyAlways is the least Share of a dynamic call's single target.
const NearlyAlways = 0.95

// A callLine is the compiled copies of one line.
type callLine struct {
	calls []dump.Instruction
	// inlined are the last names of the functions that are inlined there.
	inlined []string
	file    string
	// outer is the line of the compiled function that holds one of the copies.
	outer dump.Place
}

type callKey struct {
	caller *profile.Function
	line   int
}

func lastName(function string) string {
	function = strings.TrimSuffix(profile.TracebackName(function), "[...]")
	return function[strings.LastIndexByte(function, '.')+1:]
}

func callLinesOf(p *profile.Profile, program *compiled.Program) map[callKey]*callLine {
	all, lines := map[callKey]*callLine{}, newLocator(p)
	for _, f := range program.Functions {
		of := func(site *dump.Site) *callLine {
			k := callKey{lines.lineOf(f, site).function, site.Line}
			all[k] = cmp.Or(all[k], &callLine{file: site.File, outer: outermost(f, site).Place})
			return all[k]
		}
		for _, in := range f.Instructions {
			if in.Role == dump.DirectCall || in.Role == dump.InterfaceCall || in.Role == dump.ValueCall {
				l := of(&f.Sites[in.Site])
				l.calls = append(l.calls, in)
			}
		}
		for _, site := range f.Sites {
			if site.Caller >= 0 {
				l := of(&f.Sites[site.Caller])
				l.inlined = append(l.inlined, lastName(site.Function))
			}
		}
	}
	return all
}

// instructionFor returns the call on the line that best explains one of a function, or nil.
func (l *callLine) instructionFor(p *profile.Profile, callee *profile.Function) *dump.Instruction {
	for _, fits := range []func(dump.Instruction) bool{
		func(in dump.Instruction) bool { return p.Spell(in.Callee) == callee.Name },
		func(in dump.Instruction) bool {
			return in.Role == dump.InterfaceCall && !strings.HasPrefix(lastName(callee.Name), "func")
		},
		func(in dump.Instruction) bool { return in.Role == dump.ValueCall || in.Deferred },
	} {
		if i := slices.IndexFunc(l.calls, fits); i >= 0 {
			return &l.calls[i]
		}
	}
	return nil
}

// Calls returns the counted calls from the functions that the compiler has told of, most made first.
func Calls(p *profile.Profile, program *compiled.Program) (all []Call) {
	// Dynamic calls on one line are told apart by their method.
	type dynamicCall struct {
		callKey
		method string
	}
	lines, verdicts := callLinesOf(p, program), verdictsOf(program)
	sums, uncounted := map[dynamicCall]float64{}, map[dynamicCall]float64{}
	dynamicOf := func(c *Call) dynamicCall {
		return dynamicCall{callKey{c.Caller, c.Line}, map[bool]string{true: lastName(c.Callee.Name)}[c.Through == dump.InterfaceCall]}
	}
	for _, e := range p.CallSites() {
		l := lines[callKey{e.Caller, e.Line}]
		if l == nil || !e.Callee.Probed {
			continue
		}
		if in := l.instructionFor(p, e.Callee); in != nil {
			c := Call{Edge: e, File: l.file, Through: in.Role, Why: whyNotInlined(&e, in, verdicts[e.Callee], program.Notes(l.outer, dump.CannotInlineCall))}
			if c.Counted {
				all = append(all, c)
			}
			if k := dynamicOf(&c); c.Cause == Dynamic && !c.Inlined {
				if sums[k] += c.Calls; !c.Counted {
					uncounted[k] += c.CPU
				}
			}
		}
	}
	for i := range all {
		// A target has no count if too few of its calls were drawn, or if they have been made direct and inlined.
		if c := &all[i]; c.Cause == Dynamic && uncounted[dynamicOf(c)] <= (1-NearlyAlways)*c.CPU && !slices.Contains(lines[callKey{c.Caller, c.Line}].inlined, lastName(c.Callee.Name)) {
			c.Share = c.Calls / sums[dynamicOf(c)]
		}
	}
	return all
}

// Saving estimates what it would gain to inline some calls, with the half-width of an interval.
//
// A call and its return take about as long as that of an empty function, but a processor runs them
// beside the callee's other work. So the longer the callee, the less sure is any gain.
func Saving(p *profile.Profile, calls []Call) (saving, margin float64) {
	// hiding is the length of a callee, in empty calls, at which the gain may be none.
	const hiding = 8
	var sum profile.Values
	var variances profile.Variances
	for _, c := range calls {
		sum.Add(profile.Values{Calls: c.Calls, CPU: c.CPU})
		variances.Add(c.Variances)
	}
	whole := sum.Calls * p.EmptyCall
	saving = min(whole, 2*sum.CPU)
	doubt := math.Hypot(max(0.5, sum.CPU/max(whole, 1)/hiding), variances.Errors(sum).Calls/max(sum.Calls, 1))
	return saving, saving * doubt
}

// ByCalleeAndReason groups calls, which keep their order.
func ByCalleeAndReason(calls []Call) (groups [][]Call) {
	type key struct {
		callee *profile.Function
		Why
	}
	index := map[key]int{}
	for _, c := range calls {
		if _, known := index[key{c.Callee, c.Why}]; !known {
			index[key{c.Callee, c.Why}], groups = len(groups), append(groups, nil)
		}
		i := index[key{c.Callee, c.Why}]
		groups[i] = append(groups[i], c)
	}
	return groups
}

// ofCalls returns a remark for each callee and reason, on the line that makes most of those calls.
func ofCalls(p *profile.Profile, program *compiled.Program) (all []Remark) {
	// A direct call is hardly faster than one that is always predicted, unless it is then inlined.
	hopeless := func(c Call) bool {
		return c.Cause == Dynamic && (c.Share < NearlyAlways || strings.Contains(c.Reason, "too complex")) || isToolbox(c.Caller.Package())
	}
	for _, calls := range ByCalleeAndReason(slices.DeleteFunc(Calls(p, program), hopeless)) {
		saving, margin := Saving(p, calls)
		first, name, others := calls[0], shortName(calls[0].Callee), ""
		r := line{first.Caller, dump.Place{File: first.File, Line: first.Line}}.remark(Inline, saving, margin)
		var sum float64
		for _, c := range calls {
			sum += c.Calls
		}
		if r.setCount(sum, !slices.ContainsFunc(calls, func(c Call) bool { return !c.Exact() })); len(calls) > 1 {
			others = fmt.Sprintf(", here and on %d more lines", len(calls)-1)
		}
		if r.Reason = fmt.Sprintf("%s is not inlined%s: %s.", name, others, first.Reason); first.Cause == Dynamic {
			r.Kind, r.Reason = Indirect, fmt.Sprintf("%s of these calls reach %s%s, but it is not inlined: %s.", display.Percent(first.Share, 1), name, others, first.Reason)
		}
		if r.Remedy = "Write its common case out in the caller."; isToolbox(first.Callee.Package()) && first.Cause != Dynamic {
			r.Remedy = "Test for the common case before the call, or make one call do more."
		} else if first.Remedy != "" {
			r.Remedy = strings.ToUpper(first.Remedy[:1]) + first.Remedy[1:] + "."
		}
		all = append(all, r)
	}
	return all
}
