package model

import (
	"cmp"
	"slices"

	"latecc/cmd/internal/data/profile"
)

// A Group is one package, or one value of a pprof label.
type Group struct {
	Name string `json:"name"`
	// Calls is null where no probed function was called.
	Calls *int64 `json:"calls"`
	Exact bool   `json:"exact"`
	// SelfNS is null for a label, which covers whole stacks.
	SelfNS     *int64 `json:"self_ns"`
	TotalNS    *int64 `json:"total_ns"`
	WallNS     *int64 `json:"wall_ns"`
	AllocBytes *int64 `json:"alloc_bytes"`
	Errors
	SelfErrorNS     *int64 `json:"self_error_ns"`
	AllocErrorBytes *int64 `json:"alloc_error_bytes"`
}

type groupSum struct {
	profile.Values
	total     profile.Values
	estimated bool

	selfVariances, variances profile.Variances
}

type groupSums map[string]*groupSum

func (sums groupSums) of(name string) *groupSum {
	if sums[name] == nil {
		sums[name] = &groupSum{}
	}
	return sums[name]
}

func (sums groupSums) sorted(p *profile.Profile, by Clock) []Group {
	groups := []Group{}
	for name, sum := range sums {
		g := Group{Name: name, WallNS: wall(p, sum.total.Wall), AllocBytes: allocated(p, sum.AllocatedBytes)}
		if sum.Calls > 0 {
			g.Calls, g.Exact = new(Round(sum.Calls)), !sum.estimated
		}
		if p.Timed {
			g.SelfNS, g.TotalNS = new(Round(sum.CPU)), new(Round(sum.total.CPU))
		}
		self, total := sum.selfVariances.Errors(sum.Values), sum.variances.Errors(sum.total)
		total.Calls = self.Calls
		g.Errors, g.SelfErrorNS, g.AllocErrorBytes = newErrors(p, total, g.Calls, g.Exact, g.WallNS), errorOf(g.SelfNS, self.CPU), errorOf(g.AllocBytes, self.Bytes)
		groups = append(groups, g)
	}
	slices.SortFunc(groups, func(a, b Group) int {
		x, y := sums[a.Name], sums[b.Name]
		if by == Wall && x.total.Wall != y.total.Wall {
			return cmp.Compare(y.total.Wall, x.total.Wall)
		}
		return cmp.Or(cmp.Compare(y.CPU, x.CPU), cmp.Compare(y.Calls, x.Calls), cmp.Compare(a.Name, b.Name))
	})
	return groups
}

// Packages sums the functions of each package, by descending self CPU or wall time.
func Packages(p *profile.Profile, by Clock) []Group {
	sums, ofFunction := groupSums{}, make([]*groupSum, len(p.Functions))
	sumOf := func(f *profile.Function) *groupSum {
		if ofFunction[f.ID] == nil {
			ofFunction[f.ID] = sums.of(cmp.Or(f.Package(), "[no package]"))
		}
		return ofFunction[f.ID]
	}
	lastEntry := map[*groupSum]*profile.Entry{}
	for i := range p.Entries {
		e := &p.Entries[i]
		own := sumOf(e.Stack.Function)
		own.Add(e.Values)
		own.selfVariances.Add(e.SelfVariances())
		own.estimated = own.estimated || p.Filtered && e.Calls > 0 && !e.Stack.Function.CallersExact()
		for s := range e.Stack.Frames() {
			if sum := sumOf(s.Function); lastEntry[sum] != e {
				sum.total.Add(e.Values)
				sum.variances.Add(e.Variances(int(e.Stack.Depth - s.Depth)))
				lastEntry[sum] = e
			}
		}
	}
	return sums.sorted(p, by)
}

// Unlabelled names the group of what ran without pprof labels.
const Unlabelled = "[no labels]"

// Labels sums what ran with each pprof label of a key, or for none of any, by descending time.
func Labels(p *profile.Profile, key string, by Clock) []Group {
	sums := groupSums{}
	for i := range p.Entries {
		e := &p.Entries[i]
		add := func(name string) {
			sum := sums.of(name)
			sum.Add(e.Values)
			sum.total.Add(e.Values)
			// Outside timed calls only samples tell the labels.
			variances := e.Variances(int(e.Evidence.Frames) - 1)
			sum.selfVariances.Add(variances)
			sum.variances.Add(variances)
			sum.estimated = sum.estimated || e.Calls > 0 && !e.Stack.Function.CallersExact()
		}
		labelled := false
		for _, l := range e.Labels.List() {
			if key == "" || l.Key == key {
				add(l.Key + "=" + l.Value)
				labelled = true
			}
		}
		if !labelled {
			add(Unlabelled)
		}
	}
	groups := sums.sorted(p, by)
	for i := range groups {
		groups[i].SelfNS, groups[i].SelfErrorNS = nil, nil
	}
	return groups
}
