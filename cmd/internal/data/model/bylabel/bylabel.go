// Package bylabel sums each timed function by the values of a label.
package bylabel

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/handlers"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A Group is a function's calls with one value. They are those that returned, and had it at any time. Its CPU and
// waits are of the time in which the goroutine had it, with callees. The five parts add up to WallNS.
type Group struct {
	Value    string `json:"value"`
	Function string `json:"function"`
	// Handler says that the function is one, and no middleware or callee.
	Handler      bool   `json:"handler"`
	Calls        int64  `json:"calls"`
	Exact        bool   `json:"exact"`
	P50NS        *int64 `json:"p50_ns"`
	P99NS        *int64 `json:"p99_ns"`
	MaxNS        *int64 `json:"max_ns"`
	TotalNS      int64  `json:"total_ns"`
	TotalErrorNS int64  `json:"total_error_ns"`
	WallNS       int64  `json:"wall_ns"`
	WallErrorNS  int64  `json:"wall_error_ns"`
	RunningNS    int64  `json:"running_ns"`
	RunnableNS   int64  `json:"runnable_ns"`
	BlockedNS    int64  `json:"blocked_ns"`
	SyscallNS    int64  `json:"syscall_ns"`
	GCNS         int64  `json:"gc_ns"`
}

// None is the Value of the calls without the label.
const None = "[none]"

// Keys returns those that time is summed by.
func Keys(p *profile.Profile) []string {
	keys := map[string]bool{}
	for i := range p.Entries {
		for _, l := range p.Entries[i].Labels.List() {
			keys[l.Key] = true
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

// CheckKey says why time is not summed by a key.
func CheckKey(p *profile.Profile, key string) error {
	switch keys := Keys(p); {
	case !p.Timed:
		return errors.New("calls were only counted, so there are no labels; run with LATECC_MODE=auto")
	case slices.Contains(p.WideKeys, key):
		return errors.New(profile.WideKeysText([]string{key}))
	case len(keys) == 0:
		return errors.New("this recording has no labels to sum by, which a program sets with pprof.Do")
	case !slices.Contains(keys, key):
		return fmt.Errorf("no label has the key %q; choose from %s", key, strings.Join(keys[:min(len(keys), 20)], ", "))
	}
	return nil
}

type groupKey struct {
	function *profile.Function
	value    string
}

type sum struct {
	profile.Values
	variances profile.Variances
	waits     recording.Waits
	calls     float64
	latency   *profile.Latency
	// last is the entry that was added last, so that recursion counts once.
	last *profile.Entry
}

// Groups has those of the selected functions that were always timed: handlers first, and then by descending wall time.
func Groups(p *profile.Profile, key string, sel filter.Selection) ([]Group, error) {
	if err := CheckKey(p, key); err != nil {
		return nil, err
	}
	sums, labelled := sumsOf(p, key, sel), map[*profile.Function]bool{}
	for k, s := range sums {
		labelled[k.function] = labelled[k.function] || k.value != None && s.calls > 0
	}
	service, groups := handlers.Find(p), []Group{}
	for k, s := range sums {
		if labelled[k.function] && s.calls > 0 {
			g := s.group(k)
			g.Handler = slices.Contains(service.Handlers, k.function)
			groups = append(groups, g)
		}
	}
	return groups, sortGroups(groups, sel.Sort)
}

func sumsOf(p *profile.Profile, key string, sel filter.Selection) map[groupKey]*sum {
	sums, chosen := map[groupKey]*sum{}, make([]bool, len(p.Functions))
	of := func(f *profile.Function, labels *recording.LabelSet) *sum {
		k := groupKey{f, None}
		if value, has := labels.Value(key); has {
			k.value = value
		}
		if sums[k] == nil {
			sums[k] = &sum{}
		}
		return sums[k]
	}
	for id, f := range p.Functions {
		chosen[id] = sel.Has(f) && f.LatencyKnown() && (!p.HasPeriods || p.LatencyOf(f) != nil)
		for i := 0; chosen[id] && p.HasPeriods && i < len(f.ByLabels); i++ {
			if l := &f.ByLabels[i]; p.KeepsLabels(l.Labels) {
				s := of(f, l.Labels)
				s.latency, s.calls = cmp.Or(s.latency, &profile.Latency{Asked: f.Latency.Asked}), s.calls+l.Calls
				s.latency.Add(l.Buckets, l.Max, 0)
			}
		}
	}
	for i := range p.Entries {
		e := &p.Entries[i]
		if chosen[e.Stack.Function.ID] && !p.HasPeriods {
			of(e.Stack.Function, e.Labels).calls += e.Calls
		}
		for at := range e.Stack.Frames() {
			if chosen[at.Function.ID] && !at.Inlined {
				of(at.Function, e.Labels).add(e, int(e.Stack.Depth-at.Depth))
			}
		}
	}
	return sums
}

// add takes an entry whose nth innermost frame is the function's.
func (s *sum) add(e *profile.Entry, n int) {
	if s.last != e {
		s.last = e
		s.Add(e.Values)
		s.variances.Add(e.Variances(n))
		s.waits.Add(e.WaitsByClass(), 1)
	}
}

func (s *sum) group(k groupKey) Group {
	errors := s.variances.Errors(s.Values)
	g := Group{
		Value: k.value, Function: k.function.Name, Calls: model.Round(s.calls), Exact: k.function.AlwaysTimed(),
		TotalNS: model.Round(s.CPU), TotalErrorNS: model.Round(errors.CPU), WallNS: model.Round(s.Wall), WallErrorNS: model.Round(errors.Wall),
		RunnableNS: model.Round(s.waits[layout.WaitRunnable]), BlockedNS: model.Round(s.waits[layout.WaitOther]),
		SyscallNS: model.Round(s.waits[layout.WaitSyscall]), GCNS: model.Round(s.waits[layout.WaitGC]),
	}
	if g.RunningNS = max(g.WallNS-g.RunnableNS-g.BlockedNS-g.SyscallNS-g.GCNS, 0); s.latency != nil {
		s.latency.Sort()
		g.P50NS, g.P99NS, g.MaxNS = model.Known(s.latency.Percentile(0.5)), model.Known(s.latency.Percentile(0.99)), model.Known(s.latency.Percentile(1))
	}
	return g
}

var orders = map[string]func(*Group) *int64{
	"calls": func(g *Group) *int64 { return &g.Calls }, "total": func(g *Group) *int64 { return &g.TotalNS },
	"wall": func(g *Group) *int64 { return &g.WallNS }, "blocked": func(g *Group) *int64 { return &g.BlockedNS },
	"p50": func(g *Group) *int64 { return g.P50NS }, "p99": func(g *Group) *int64 { return g.P99NS }, "max": func(g *Group) *int64 { return g.MaxNS },
	"name": func(*Group) *int64 { return nil },
}

func sortGroups(groups []Group, order string) error {
	by := orders[cmp.Or(order, "wall")]
	if by == nil {
		return fmt.Errorf("-by cannot sort by %s; choose from %s", order, strings.Join(slices.Sorted(maps.Keys(orders)), ", "))
	}
	slices.SortFunc(groups, func(a, b Group) int {
		if order == "" && a.Handler != b.Handler {
			return map[bool]int{true: -1, false: 1}[a.Handler]
		}
		return cmp.Or(cmp.Compare(*cmp.Or(by(&b), new(int64)), *cmp.Or(by(&a), new(int64))), cmp.Compare(a.Function, b.Function), cmp.Compare(a.Value, b.Value))
	})
	return nil
}
