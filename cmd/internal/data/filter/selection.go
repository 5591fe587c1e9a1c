package filter

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"latecc/cmd/internal/data/profile"
	"latecc/runtime/layout"
)

// A Selection chooses and orders the rows of a view.
type Selection struct {
	Sort string // one of SortKeys; empty for the view's own order
	// Cumulative turns an order by a function's own figure into that with callees.
	Cumulative bool
	Limit      int            // 0 for all
	Match      *regexp.Regexp // nil for all
	// Packages matches import paths; see PackagePattern. It is nil for all.
	Packages *regexp.Regexp
}

// Only selects one function.
func Only(f *profile.Function) Selection {
	return Selection{Match: regexp.MustCompile("^" + regexp.QuoteMeta(strings.ToValidUTF8(f.Name, "\ufffd")) + "$")}
}

// Matches reports whether a function of that name and package is selected.
func (sel Selection) Matches(name, pkg string) bool {
	return (sel.Match == nil || sel.Match.MatchString(name)) && (sel.Packages == nil || sel.Packages.MatchString(pkg))
}

// Has reports whether f is selected.
func (sel Selection) Has(f *profile.Function) bool { return sel.Matches(f.Name, f.Package()) }

// Check returns an error if the selection has no function of p.
func (sel Selection) Check(p *profile.Profile) error {
	switch {
	case len(p.Functions) == 0 || slices.ContainsFunc(p.Functions, sel.Has):
		return nil
	case sel.Packages == nil:
		return NoMatch(p, sel.Match)
	}
	return errors.New("no function of those packages is selected; -packages lists the packages that ran")
}

var sortKeys = map[string]func(*profile.Summary) float64{
	"self":         func(s *profile.Summary) float64 { return s.Self.CPU },
	"total":        func(s *profile.Summary) float64 { return s.Total.CPU },
	"calls":        func(s *profile.Summary) float64 { return s.Self.Calls },
	"instructions": func(s *profile.Summary) float64 { return float64(s.Work.Self.All) },
	"wall":         wallKey(func(s *profile.Summary) float64 { return s.Total.Wall }),
	"blocked":      wallKey(func(s *profile.Summary) float64 { return s.Waits[layout.WaitOther] }),
	"off_cpu":      wallKey(func(s *profile.Summary) float64 { return s.Total.OffCPU }),
	"mean": func(s *profile.Summary) float64 {
		time, _, _ := s.Mean()
		return time
	},
	"p50":         percentileKey(0.5),
	"p99":         percentileKey(0.99),
	"max":         percentileKey(1),
	"bytes":       func(s *profile.Summary) float64 { return s.Self.AllocatedBytes },
	"objects":     func(s *profile.Summary) float64 { return s.Self.AllocatedObjects },
	"total_bytes": func(s *profile.Summary) float64 { return s.Total.AllocatedBytes },
	"inuse":       func(s *profile.Summary) float64 { return s.InUse.Bytes },
	"name":        nil,
}

// withCallees has the cumulative order for each that is not.
var withCallees = map[string]string{"self": "total", "bytes": "total_bytes"}

// wallKey puts a function whose wall time is unknown last.
func wallKey(part func(*profile.Summary) float64) func(*profile.Summary) float64 {
	return func(s *profile.Summary) float64 {
		if !s.WallKnown {
			return -1
		}
		return part(s)
	}
}

func percentileKey(q float64) func(*profile.Summary) float64 {
	return func(s *profile.Summary) float64 {
		time, _ := s.Percentile(q)
		return time
	}
}

// SortKeys are the orders that a table can have.
func SortKeys() []string { return slices.Sorted(maps.Keys(sortKeys)) }

// Apply returns the chosen rows, and how many more the limit cut.
func (sel Selection) Apply(all []profile.Summary, defaultSort string) (rows []profile.Summary, more int) {
	rows = slices.DeleteFunc(slices.Clone(all), func(s profile.Summary) bool { return !sel.Has(s.Function) })
	order := cmp.Or(sel.Sort, defaultSort)
	if sel.Cumulative {
		order = cmp.Or(withCallees[order], order)
	}
	key := sortKeys[order]
	slices.SortStableFunc(rows, func(a, b profile.Summary) int {
		if key == nil {
			return cmp.Compare(a.Name, b.Name)
		}
		return cmp.Compare(key(&b), key(&a))
	})
	if sel.Limit > 0 && len(rows) > sel.Limit {
		return rows[:sel.Limit], len(rows) - sel.Limit
	}
	return rows, 0
}
