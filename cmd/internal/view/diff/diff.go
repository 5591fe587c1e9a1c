// Package diff compares the recordings of two builds, and tells change from noise.
package diff

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"latecc/cmd/internal/data/profile"
)

// A Result is also the JSON of latecc diff.
type Result struct {
	// Benchmark is empty for whole runs. Otherwise the figures are for so many Operations of it.
	Benchmark  string `json:"benchmark,omitzero"`
	Operations uint64 `json:"operations,omitzero"`

	Before    *Side      `json:"before"`
	After     *Side      `json:"after"`
	Warnings  []string   `json:"warnings"`
	Totals    Changes    `json:"totals"`
	Functions []Function `json:"functions"`
	// Gate is null unless a threshold was given.
	Gate *GateResult `json:"gate"`
	Resources
}

// A Function is one that ran on either side.
type Function struct {
	Name    string `json:"name"`
	Package string `json:"package"`
	// Inlining is null unless it changed. If it did, the counts and latencies are
	// of different calls, and are not compared.
	Inlining *InliningChange `json:"inlining"`
	Changes  Changes         `json:"changes"`
}

// An InliningChange is how a function ran on each side.
type InliningChange struct {
	Before profile.Inlining `json:"before"`
	After  profile.Inlining `json:"after"`
}

// Changes are indexed by Metric, and nil where it is unknown on either side.
type Changes [metricCount]*Change

// MarshalJSON writes an object with a field for each metric.
func (c Changes) MarshalJSON() ([]byte, error) {
	byKey := map[string]*Change{}
	for metric, change := range c {
		byKey[metrics[metric].key] = change
	}
	return json.Marshal(byKey)
}

// Compare returns what changed, by function name.
func Compare(before, after *Side) *Result {
	r := &Result{Before: before, After: after, Warnings: warnings(before, after), Functions: []Function{}}
	for metric := range metricCount {
		r.Totals[metric] = newChange(metric, before.totals(metric), after.totals(metric))
	}
	packages := map[string]string{}
	for _, repeat := range slices.Concat(before.repeats, after.repeats) {
		for name, o := range repeat.functions {
			packages[name] = o.pkg
		}
	}
	rebuilt := !maps.Equal(before.builds, after.builds)
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		f := Function{Name: name, Package: packages[name]}
		if a, b := before.inlining(name), after.inlining(name); rebuilt && a != b && a != "" && b != "" {
			f.Inlining = &InliningChange{a, b}
		}
		counted := before.probed(name) || after.probed(name)
		for metric := range Wall {
			if perCall := metric == Calls || metric == P50 || metric == P99; !perCall || counted && f.Inlining == nil {
				f.Changes[metric] = newChange(metric, before.readings(name, metric), after.readings(name, metric))
			}
		}
		r.Functions = append(r.Functions, f)
	}
	return r
}

func (s *Side) totals(metric Metric) (readings []reading) {
	for i := range s.repeats {
		readings = append(readings, s.repeats[i].totals[metric])
	}
	return readings
}

func (s *Side) readings(name string, metric Metric) (readings []reading) {
	for i := range s.repeats {
		o := s.repeats[i].functions[name]
		if o == nil {
			o = s.repeats[i].absent()
		}
		r := o.measures[metric]
		r.known = r.known || metric == Calls // a probed function that was not called
		readings = append(readings, r)
	}
	return readings
}

func warnings(before, after *Side) []string {
	all := []string{}
	for _, warning := range before.warnings {
		all = append(all, "before: "+warning)
	}
	for _, warning := range after.warnings {
		all = append(all, "after: "+warning)
	}
	if !slices.Equal(before.programs, after.programs) {
		all = append(all, fmt.Sprintf("the two sides ran different programs: %s, and %s", strings.Join(before.programs, " "), strings.Join(after.programs, " ")))
	}
	if len(before.repeats) > 0 && len(after.repeats) > 0 && before.repeats[0].operations != after.repeats[0].operations {
		all = append(all, "the two sides' benchmarks ran different numbers of operations; -timer compares equal numbers")
	}
	if before.mode != after.mode {
		all = append(all, fmt.Sprintf("the two sides ran in different modes, %s and %s, so only their counts are alike", before.mode, after.mode))
	}
	return all
}
