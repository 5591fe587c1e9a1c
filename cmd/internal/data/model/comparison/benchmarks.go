package comparison

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/recording"
)

// ByBenchmark has the side keep the timed part of each benchmark that matches, in place of whole runs.
func (s *Side) ByBenchmark(pattern filter.BenchmarkPattern) {
	s.pattern, s.benchmarks = pattern, map[string]*Side{}
}

// addBenchmarks takes each result as a repeat, so those of -count are too.
func (s *Side) addBenchmarks(recordings []*recording.Recording) error {
	parts, err := s.pattern.TimedParts(recordings)
	for _, part := range parts {
		b := part.Benchmarks[0]
		name := fmt.Sprintf("%s.%s-%d", b.Package, b.Name, b.Procs)
		if s.benchmarks[name] == nil {
			s.benchmarks[name] = NewSide(s.Title)
		}
		s.benchmarks[name].addRepeat([]*recording.Recording{part})
	}
	return err
}

// CompareBenchmarks returns a result for each benchmark that both sides have. Every repeat
// is scaled to the same number of operations, so they need not have run equally long.
func CompareBenchmarks(before, after *Side) (results []*Result, all []string, err error) {
	all = warnings(before, after)
	names := slices.Concat(slices.Collect(maps.Keys(before.benchmarks)), slices.Collect(maps.Keys(after.benchmarks)))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		a, b := before.benchmarks[name], after.benchmarks[name]
		if a == nil || b == nil {
			all = append(all, name+" is left out: it ran on one side only")
			continue
		}
		operations := a.Runs[0].operations
		for _, side := range []*Side{a, b} {
			for i := range side.Runs {
				side.Runs[i].scaleTo(operations)
			}
		}
		r := Compare(a, b)
		r.Benchmark, r.Operations = name, uint64(operations)
		results = append(results, r)
	}
	if len(results) == 0 {
		return nil, nil, errors.New("the two sides have no benchmark in common; run the same ones, with the same GOMAXPROCS")
	}
	return results, all, nil
}

func (r *Repeat) scaleTo(operations float64) {
	if r.Scale, r.operations = operations/r.operations, operations; r.Scale == 1 {
		return
	}
	r.totals.scale(r.Scale)
	for _, o := range r.functions {
		o.scale(r.Scale)
	}
}

func (m *measures) scale(factor float64) {
	// What starts and stops the timer runs once however long the benchmark does.
	const onceOnly, drift = 100, 0.001
	for metric := range MetricCount {
		if r := &m[metric]; metric != P50 && metric != P99 {
			r.Value, r.Margin = r.Value*factor, (r.Margin+r.Value*drift)*factor+onceOnly*max(factor, 1)
		}
	}
}
