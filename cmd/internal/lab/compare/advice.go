package compare

import (
	"cmp"
	"context"
	"slices"

	"latecc/cmd/internal/build/target"
	"latecc/cmd/internal/code/compiled"
	"latecc/cmd/internal/code/remarks"
	"latecc/cmd/internal/code/source"
	"latecc/cmd/internal/data/profile"
	"latecc/pass/dump"
)

// hotShare is the least part of all counted calls that is worth advice.
const hotShare = 0.002

// advise takes build a, and its target.
func (r *Result) advise(ctx context.Context, a *measured, t *target.Target) error {
	p, least := a.profile, max(hotShare*float64(r.A.Calls), 1)
	wanted := map[*profile.Function]bool{}
	for _, s := range p.Stacks {
		if s.Caller != nil && float64(s.Function.Calls) >= least*a.runs {
			wanted[s.Function], wanted[s.Caller.Compiled().Function] = true, true
		}
	}
	program, err := compiled.Ask(ctx, p, slices.DeleteFunc(slices.Clone(p.Code), func(c *profile.Code) bool { return !wanted[c.Function] }), t)
	if err != nil {
		return err
	}
	calls := remarks.Calls(p, program)
	r.Advice = slices.DeleteFunc(a.notInlined(calls, r.CallCost), func(a Advice) bool { return float64(a.Calls) < least })
	r.SingleTargets = slices.DeleteFunc(a.singleTargets(calls), func(s SingleTarget) bool { return float64(s.Calls) < least })
	return nil
}

func (m *measured) notInlined(calls []remarks.Call, cost CallCost) []Advice {
	advice := []Advice{}
	for _, group := range remarks.ByCalleeAndReason(calls) {
		if saving, margin := remarks.Saving(m.profile, group); saving <= margin {
			continue
		}
		c, each := group[0], cost.DirectNS
		if c.Cause == remarks.Dynamic {
			each = cost.IndirectNS
		}
		a := Advice{Callee: Place{c.Callee.Name, c.Callee.File, c.Callee.StartLine}, Exact: true, Cause: c.Cause, Reason: c.Reason, Remedy: c.Remedy}
		var sum float64
		for _, c := range group {
			sum, a.Exact = sum+c.Calls, a.Exact && c.Exact()
			a.Sites = append(a.Sites, AdviceSite{Place: callerPlace(&c.Edge), Calls: m.perRun(c.Calls)})
		}
		a.Calls, a.SavingNS = m.perRun(sum), m.perRun(sum*each)
		advice = append(advice, a)
	}
	slices.SortFunc(advice, func(a, b Advice) int {
		return cmp.Or(cmp.Compare(b.SavingNS, a.SavingNS), a.Callee.compare(b.Callee), cmp.Compare(a.Reason, b.Reason))
	})
	return advice
}

func (m *measured) singleTargets(calls []remarks.Call) []SingleTarget {
	found := []SingleTarget{}
	for _, c := range calls {
		if c.Share >= remarks.NearlyAlways {
			dispatch := map[dump.Role]source.Dispatch{dump.InterfaceCall: source.ThroughInterface, dump.ValueCall: source.ThroughValue}[c.Through]
			found = append(found, SingleTarget{callerPlace(&c.Edge), dispatch, c.Callee.Name, m.perRun(c.Calls / c.Share), c.Exact(), c.Share})
		}
	}
	return found
}
