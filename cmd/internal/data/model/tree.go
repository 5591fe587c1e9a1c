package model

import (
	"cmp"
	"slices"

	"latecc/cmd/internal/data/profile"
)

// A TreeNode is a function under one chain of callers, whatever lines called.
type TreeNode struct {
	Name    string `json:"name"`
	Inlined bool   `json:"inlined"`
	// Calls is null where no timed or drawn call was made in this context.
	Calls       *int64 `json:"calls"`
	Exact       bool   `json:"exact"`
	SelfNS      int64  `json:"self_ns"`
	TotalNS     int64  `json:"total_ns"`
	WallNS      *int64 `json:"wall_ns"`
	SelfErrorNS int64  `json:"self_error_ns"`
	Errors
	Callees []*TreeNode `json:"callees,omitempty"`

	Function *profile.Function `json:"-"`
	// Self and Total are not rounded.
	Self, Total profile.Values `json:"-"`

	selfVariances, variances profile.Variances
}

// Tree returns the outermost functions, with their callees by descending time.
func Tree(p *profile.Profile, by Clock) []*TreeNode {
	type key struct {
		parent   *TreeNode
		function *profile.Function
		inlined  bool
	}
	var root TreeNode
	nodes, byKey := make([]*TreeNode, len(p.Stacks)), map[key]*TreeNode{}
	below := p.VariancesBelow(false)
	var nodeOf func(*profile.Stack) *TreeNode
	nodeOf = func(s *profile.Stack) *TreeNode {
		if s == nil {
			return &root
		}
		if nodes[s.ID] == nil {
			k := key{nodeOf(s.Caller), s.Function, s.Inlined}
			if byKey[k] == nil {
				byKey[k] = &TreeNode{Function: s.Function, Name: s.Function.Name, Inlined: s.Inlined, Exact: s.Function.CallersExact() || !p.Timed}
				k.parent.Callees = append(k.parent.Callees, byKey[k])
			}
			nodes[s.ID] = byKey[k]
			byKey[k].variances.Add(below[s.ID])
		}
		return nodes[s.ID]
	}
	for i := range p.Entries {
		e := &p.Entries[i]
		n := nodeOf(e.Stack)
		n.Self.Add(e.Values)
		n.selfVariances.Add(e.SelfVariances())
	}
	root.finishCallees(p, by)
	return root.Callees
}

func (n *TreeNode) finishCallees(p *profile.Profile, by Clock) {
	n.Total = n.Self
	for _, callee := range n.Callees {
		callee.finish(p, by)
		n.Total.Add(callee.Total)
	}
	slices.SortFunc(n.Callees, func(a, b *TreeNode) int {
		return cmp.Or(cmp.Compare(by.Of(b.Total), by.Of(a.Total)), cmp.Compare(b.Self.Calls, a.Self.Calls), cmp.Compare(a.Name, b.Name))
	})
}

func (n *TreeNode) finish(p *profile.Profile, by Clock) {
	n.finishCallees(p, by)
	n.SelfNS, n.TotalNS, n.WallNS = Round(n.Self.CPU), Round(n.Total.CPU), wallOfCalls(p, n.Function, n.Inlined, n.Total.Wall)
	if n.Exact = n.Exact && n.Self.Calls > 0; n.Self.Calls > 0 {
		n.Calls = new(Round(n.Self.Calls))
	}
	self, total := n.selfVariances.Errors(n.Self), n.variances.Errors(n.Total)
	total.Calls = self.Calls
	n.SelfErrorNS, n.Errors = Round(self.CPU), newErrors(p, total, n.Calls, n.Exact, n.WallNS)
}
