package page

import (
	"cmp"
	"slices"
	"strings"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
)

// A side is the functions of one profile: the page's, or the one that it is compared with.
type side struct {
	*profile.Profile
	// summaries are heaviest first, by the metric of which each has the largest share.
	summaries []profile.Summary
	byName    map[string]*profile.Summary
	held      map[string]held
	sum       profile.Values
	// own has the names of the main module's functions.
	own map[string]bool
	runPath
}

func newSide(p *profile.Profile) *side {
	s := &side{Profile: p, summaries: p.Summaries(), byName: map[string]*profile.Summary{}, held: heldByName(p), own: map[string]bool{}, runPath: newRunPath(p)}
	for i := range s.summaries {
		s.sum.Add(s.summaries[i].Self)
	}
	weights := make([]float64, len(p.Functions))
	for i := range s.summaries {
		f := &s.summaries[i]
		values := f.Total
		values.Calls = f.Self.Calls
		if weights[f.ID] = s.weight(values); model.HasWork(p) {
			weights[f.ID] = max(weights[f.ID], share(float64(f.Work.Self.All), float64(p.Work.Instructions.All)))
		}
	}
	slices.SortStableFunc(s.summaries, func(a, b profile.Summary) int { return cmp.Compare(weights[b.ID], weights[a.ID]) })
	for i := range s.summaries {
		s.byName[s.summaries[i].Name] = &s.summaries[i]
	}
	for _, f := range p.Functions {
		s.own[f.Name] = f.Own
	}
	return s
}

func share(part, whole float64) float64 { return part / max(whole, 1) }

// weight says how much the page would lose with something of these values.
func (s *side) weight(v profile.Values) float64 {
	return max(share(v.CPU, s.sum.CPU), share(v.Wall, s.sum.Wall), share(v.Calls, s.sum.Calls), share(v.AllocatedBytes, s.sum.AllocatedBytes))
}

// An origin says whose code a function is, and chooses its colour.
type origin int

// colours.js lists these in the same order.
const (
	ownCode origin = iota
	dependency
	standardLibrary
	goRuntime
)

func (s *side) originOf(name string) origin {
	pkg := (&profile.Function{Name: name}).Package()
	top, _, _ := strings.Cut(pkg, "/")
	switch {
	case pkg == "main" || s.own[name]:
		return ownCode
	case pkg == "" || pkg == "runtime" || strings.HasPrefix(pkg, "internal/runtime/"):
		return goRuntime
	case strings.Contains(top, "."):
		return dependency
	}
	return standardLibrary
}

// A function is a row of report -json, with its file's number in place of the name.
type function struct {
	model.Function
	File   int    `json:"file"`
	Origin origin `json:"origin"`
	// Goroutines have it on their stacks.
	Goroutines *int `json:"goroutines"`
	// CriticalNS is its time on the run's critical path, with callees.
	CriticalNS      *int64 `json:"critical_ns"`
	CriticalErrorNS int64  `json:"critical_error_ns"`
	// Absent says that it did not run in the profile, and only something else names it.
	Absent flag `json:"absent"`
	// PartlyTimed says that percentiles lack a few calls, and CallsEstimated that a filter cut the count.
	PartlyTimed    flag `json:"partly_timed"`
	CallsEstimated flag `json:"calls_estimated"`
}

// A flag is written as 0 or 1.
type flag bool

func (f flag) MarshalJSON() ([]byte, error) {
	if f {
		return []byte("1"), nil
	}
	return []byte("0"), nil
}

// rows returns a row for each function of the index.
func (s *side) rows(x *index) columns[function] {
	return mapped(x.functions.names, func(name string) function {
		row := function{Function: model.Function{Name: name, Inlined: profile.NeverInlined}, Absent: true}
		if f := s.byName[name]; f != nil {
			row = function{Function: model.NewFunction(s.Profile, f), PartlyTimed: flag(!f.AlwaysTimed()), CallsEstimated: flag(s.Filtered && !f.CallersExact())}
		}
		row.File, row.Origin = x.files.of(row.Function.File), s.originOf(name)
		s.addHeld(&row)
		if f := s.onPath[name]; f != nil {
			row.CriticalNS, row.CriticalErrorNS = &f.WallNS, f.ErrorNS
		} else if s.critical != nil {
			row.CriticalNS = new(int64)
		}
		return row
	})
}

// An edge is a model.Neighbour of both its ends.
type edge struct {
	Caller       int     `json:"caller"`
	Callee       int     `json:"callee"`
	Calls        *int64  `json:"calls"`
	Exact        flag    `json:"exact"`
	Inlined      flag    `json:"inlined"`
	TotalNS      int64   `json:"total_ns"`
	WallNS       *int64  `json:"wall_ns"`
	InlinedCalls *uint64 `json:"inlined_calls"`
}

// heaviestEdges returns the edges between functions that have figures, heaviest first.
func (s *side) heaviestEdges() []profile.Edge {
	weight := func(e profile.Edge) float64 {
		return s.weight(profile.Values{CPU: e.CPU, Wall: e.Wall, Calls: e.Calls})
	}
	edges := slices.DeleteFunc(s.Edges(), func(e profile.Edge) bool { return s.byName[e.Caller.Name] == nil && s.byName[e.Callee.Name] == nil })
	slices.SortStableFunc(edges, func(a, b profile.Edge) int { return cmp.Compare(weight(b), weight(a)) })
	return edges
}

func (s *side) edge(x *index, e profile.Edge) edge {
	row := model.NewEdge(s.Profile, &e)
	result := edge{
		Caller: x.functions.of(row.Caller), Callee: x.functions.of(row.Callee), Exact: flag(row.Exact), Inlined: flag(e.Inlined),
		TotalNS: row.TotalNS, WallNS: row.WallNS, InlinedCalls: row.InlinedCalls,
	}
	if e.Counted {
		result.Calls = &row.Calls
	}
	return result
}
