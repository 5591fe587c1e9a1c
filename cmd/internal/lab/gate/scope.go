package gate

import (
	"maps"
	"regexp"
	"slices"
)

func matches(pattern *regexp.Regexp, name string) bool {
	return pattern != nil && pattern.MatchString(name)
}

// names reports whether Focus or Ignore picks the function out.
func (g *Gate) names(name string) bool { return matches(g.Focus, name) || matches(g.Ignore, name) }

func (g *Gate) narrowed() bool { return g.Packages != nil || g.Focus != nil || g.Ignore != nil }

// scope returns the shares that count, in order. Counts have no stacks, so Focus and Ignore
// go by the call graph: Focus adds all that its functions call, and Ignore all that only they call.
func (g *Gate) scope(tallies []*tally) []string {
	packages, callees, entered := map[string]string{unshared: ""}, map[string][]string{}, map[string]bool{}
	for _, t := range tallies {
		maps.Copy(packages, t.Packages)
		for name := range t.Packages {
			for _, caller := range t.callers[name] {
				callees[caller] = append(callees[caller], name)
			}
			entered[name] = entered[name] || t.indirectCalls(name) >= 1 || len(t.callers[name]) == 0
		}
	}
	entered[unshared] = true
	reached := map[string]bool{}
	var reach func(name string)
	reach = func(name string) {
		if !reached[name] && !matches(g.Ignore, name) {
			reached[name] = true
			for _, callee := range callees[name] {
				reach(callee)
			}
		}
	}
	for name := range packages {
		if matches(g.Focus, name) || g.Focus == nil && (g.Ignore == nil || entered[name]) {
			reach(name)
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(reached)), func(name string) bool {
		return g.Packages != nil && !g.Packages.MatchString(packages[name])
	})
}
