// Package comparison says what changed between two sides: runs, ranges or snapshots.
package comparison

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model/change"
	"latecc/cmd/internal/data/profile"
)

// A Result is most of the JSON of latecc diff.
type Result struct {
	// Benchmark is empty for whole runs. Otherwise the figures are for so many Operations of it.
	Benchmark  string `json:"benchmark,omitzero"`
	Operations uint64 `json:"operations,omitzero"`

	Before    *Side      `json:"before"`
	After     *Side      `json:"after"`
	Warnings  []string   `json:"warnings"`
	Totals    Changes    `json:"totals"`
	Functions []Function `json:"functions"`
	Costs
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
type Changes [MetricCount]*change.Change

// MarshalJSON writes an object with a field for each metric.
func (c Changes) MarshalJSON() ([]byte, error) {
	byKey := map[string]*change.Change{}
	for metric, of := range c {
		byKey[metricKeys[metric]] = of
	}
	return json.Marshal(byKey)
}

// Compare returns what changed, by function name.
func Compare(before, after *Side) *Result {
	r := &Result{Before: before, After: after, Warnings: warnings(before, after), Functions: []Function{}, Costs: CompareCosts(before, after)}
	service := r.IsService()
	for metric := range MetricCount {
		total := func(run *Repeat) change.Reading { return run.totals[metric] }
		// A service waits for its load.
		byRequest := service && metric != Wall
		r.Totals[metric] = change.New(metric.kind(byRequest), before.readings(metric, byRequest, total), after.readings(metric, byRequest, total))
	}
	packages := map[string]string{}
	for _, repeat := range slices.Concat(before.Runs, after.Runs) {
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
				of := readingOf(name, metric)
				f.Changes[metric] = change.New(metric.kind(service), before.readings(metric, service, of), after.readings(metric, service, of))
			}
		}
		r.Functions = append(r.Functions, f)
	}
	return r
}

// WallOf compares a function's wall time, with its callees'. It is nil unless both sides were timed.
func (r *Result) WallOf(name string) *change.Change {
	of, service := readingOf(name, Wall), r.IsService()
	return change.New(Wall.kind(service), r.Before.readings(Wall, service, of), r.After.readings(Wall, service, of))
}

// IsService reports whether both sides are, so that their figures are compared for each request.
func (r *Result) IsService() bool { return r.Before.Requests != nil && r.After.Requests != nil }

func (s *Side) readings(metric Metric, byRequest bool, of func(*Repeat) change.Reading) (readings []change.Reading) {
	for i := range s.Runs {
		if readings = append(readings, of(&s.Runs[i])); byRequest {
			readings[i] = metric.ofRequests(readings[i], &s.Runs[i])
		}
	}
	return readings
}

func readingOf(name string, metric Metric) func(*Repeat) change.Reading {
	return func(run *Repeat) change.Reading {
		o := run.functions[name]
		if o == nil {
			o = run.absent()
		}
		r := o.measures[metric]
		r.Known = r.Known || metric == Calls // a probed function that was not called
		return r
	}
}

// Calls returns a function's in each repeat.
func (s *Side) Calls(name string) []change.Reading {
	return s.readings(Calls, false, readingOf(name, Calls))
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
	if len(before.Runs) > 0 && len(after.Runs) > 0 && before.Runs[0].operations != after.Runs[0].operations {
		all = append(all, "the two sides' benchmarks ran different numbers of operations; -timer compares equal numbers")
	}
	if before.mode() != after.mode() {
		all = append(all, fmt.Sprintf("the two sides ran in different modes, %s and %s, so only their counts are alike", before.mode(), after.mode()))
	}
	return all
}

// InMainModule reports whether a package is, on either side.
func (r *Result) InMainModule(pkg string) bool {
	_, before := r.Before.ModuleOf(pkg)
	_, after := r.After.ModuleOf(pkg)
	return before || after
}

// Select drops the rows of functions that are not selected.
func (r *Result) Select(sel filter.Selection) {
	drops := func(s Subject) bool { return !sel.Matches(s.Function, profile.PackageOf(s.Function)) }
	r.Functions = slices.DeleteFunc(r.Functions, func(f Function) bool { return !sel.Matches(f.Name, f.Package) })
	r.Causes = slices.DeleteFunc(r.Causes, func(c CauseChange) bool { return drops(c.Subject) })
	r.Latencies = slices.DeleteFunc(r.Latencies, func(l LatencyChange) bool { return drops(l.Subject) })
	r.lead()
}
