package bench

import (
	"fmt"
	"slices"
	"strings"
)

// A Filter selects workloads and variants. An empty list leaves the choice to the section.
type Filter struct{ workloads, variants []string }

// Add selects comma-separated workloads, groups of them and variants.
func (f *Filter) Add(list string) error {
	var workloads []string
	for _, g := range groups {
		workloads = append(workloads, string(g))
	}
	for _, w := range allWorkloads() {
		workloads = append(workloads, w.name)
	}
	variants := namesOf(timedVariants)
	for _, name := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' }) {
		switch {
		case slices.Contains(workloads, name):
			f.workloads = append(f.workloads, name)
		case slices.Contains(variants, name):
			f.variants = append(f.variants, name)
		default:
			return fmt.Errorf("%s is neither a group or program (%s) nor a variant (%s)", name, strings.Join(workloads, " "), strings.Join(variants, " "))
		}
	}
	return nil
}

func (f Filter) selectsAll() bool { return len(f.workloads)+len(f.variants) == 0 }

func (f Filter) hasWorkload(w workload) bool {
	return len(f.workloads) == 0 || slices.Contains(f.workloads, w.name) || slices.Contains(f.workloads, string(w.group))
}

// variantsOr returns plain and the variants that f names, or else the usual ones.
func (f Filter) variantsOr(usual ...variant) []variant {
	if len(f.variants) == 0 {
		return usual
	}
	return slices.DeleteFunc(slices.Clone(timedVariants), func(v variant) bool { return v != plain && !slices.Contains(f.variants, v.name) })
}
