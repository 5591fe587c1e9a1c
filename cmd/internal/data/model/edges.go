package model

import (
	"cmp"
	"slices"

	"latecc/cmd/internal/data/profile"
)

// An Edge is the calls from one function to another, estimated from drawn calls unless exact.
type Edge struct {
	Caller  string `json:"caller"`
	Callee  string `json:"callee"`
	Calls   int64  `json:"calls"`
	Exact   bool   `json:"exact"`
	TotalNS int64  `json:"total_ns"`
	WallNS  *int64 `json:"wall_ns"`
	Errors
	// InlinedCalls needs -blocks.
	InlinedCalls *uint64 `json:"inlined_calls"`
}

// NewEdge returns the row of one of p's edges.
func NewEdge(p *profile.Profile, e *profile.Edge) Edge {
	inlined, _ := countAndError(e.InlinedCalls)
	row := Edge{
		Caller: e.Caller.Name, Callee: e.Callee.Name, Calls: Round(e.Calls), Exact: e.Exact(),
		TotalNS: Round(e.CPU), WallNS: wallOfCalls(p, e.Callee, e.Inlined, e.Wall), InlinedCalls: inlined,
	}
	row.Errors = newErrors(p, e.Variances.Errors(profile.Values{CPU: e.CPU, Wall: e.Wall, Calls: e.Calls}), &row.Calls, row.Exact, row.WallNS)
	return row
}

// Edges returns p's edges, most called first or by descending wall time.
func Edges(p *profile.Profile, by Clock) []profile.Edge {
	edges := p.Edges()
	if by == Wall {
		slices.SortStableFunc(edges, func(a, b profile.Edge) int { return cmp.Compare(b.Wall, a.Wall) })
	}
	return edges
}

// A Neighbour is a caller or a callee of one function, with the times of the calls between them.
type Neighbour struct {
	Name string `json:"name"`
	// Inlined says that the call was inlined wherever it was seen.
	Inlined bool `json:"inlined"`
	// Calls is null where only samples or waits saw the call.
	Calls   *int64 `json:"calls"`
	Exact   bool   `json:"exact"`
	TotalNS int64  `json:"total_ns"`
	WallNS  *int64 `json:"wall_ns"`
	Errors
	// InlinedCalls needs -blocks.
	InlinedCalls *uint64 `json:"inlined_calls"`
}

// Neighbours returns f's callers and callees, heaviest first.
func Neighbours(p *profile.Profile, f *profile.Function, by Clock) (callers, callees []Neighbour) {
	return neighboursAmong(p, heaviestEdges(p, by), f)
}

func heaviestEdges(p *profile.Profile, by Clock) []profile.Edge {
	edges := Edges(p, by)
	if by == CPU {
		slices.SortStableFunc(edges, func(a, b profile.Edge) int { return cmp.Compare(b.CPU, a.CPU) })
	}
	return edges
}

func neighboursAmong(p *profile.Profile, edges []profile.Edge, f *profile.Function) (callers, callees []Neighbour) {
	callers, callees = []Neighbour{}, []Neighbour{}
	for _, e := range edges {
		if e.Callee == f {
			callers = append(callers, newNeighbour(p, &e, e.Caller))
		}
		if e.Caller == f {
			callees = append(callees, newNeighbour(p, &e, e.Callee))
		}
	}
	return callers, callees
}

func newNeighbour(p *profile.Profile, e *profile.Edge, other *profile.Function) Neighbour {
	row := NewEdge(p, e)
	n := Neighbour{Name: other.Name, Inlined: e.Inlined, Exact: row.Exact, TotalNS: row.TotalNS, WallNS: row.WallNS, Errors: row.Errors, InlinedCalls: row.InlinedCalls}
	if n.CallsError = nil; e.Counted {
		n.Calls, n.CallsError = &row.Calls, row.CallsError
	}
	return n
}
