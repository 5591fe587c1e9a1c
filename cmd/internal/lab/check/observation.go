// Package check tests whether a profile can be trusted, as Mytkowicz et al. do in
// "Evaluating the Accuracy of Java Profilers": if a function is made slower,
// a true profile gives it exactly the time that the program gained.
package check

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	pprof "github.com/google/pprof/profile"

	"latecc/cmd/internal/data/profile"
)

// A view is what one profiler says of one run.
type view struct {
	// self is each function's own CPU, in nanoseconds.
	self map[string]float64
	// calls holds the pairs of a caller and its callee.
	calls map[[2]string]bool
}

// An observation is one run of the target.
type observation struct {
	// cpu is what the kernel charged, less what sampling and timing took, which grows with the run.
	cpu float64
	// Either is nil if that profiler did not see the run.
	latecc, pprof *view
}

func newView() *view { return &view{self: map[string]float64{}, calls: map[[2]string]bool{}} }

func viewOfProfile(p *profile.Profile) *view {
	v := newView()
	for i := range p.Entries {
		v.self[p.Entries[i].Stack.Function.Name] += p.Entries[i].CPU
	}
	for _, s := range p.Stacks {
		if s.Caller != nil {
			v.calls[[2]string{s.Caller.Function.Name, s.Function.Name}] = true
		}
	}
	return v
}

// add takes in a CPU profile of runtime/pprof, whose second value is nanoseconds. That
// names each copy of a closure apart, and originals has their names in the source.
func (v *view) add(p *pprof.Profile, originals map[string]string) {
	for _, sample := range p.Sample {
		callee := ""
		for _, location := range sample.Location {
			for _, line := range location.Line {
				name := profile.TracebackName(line.Function.Name)
				if name = cmp.Or(originals[name], name); callee == "" {
					v.self[name] += float64(sample.Value[1])
				} else {
					v.calls[[2]string{name, callee}] = true
				}
				callee = name
			}
		}
	}
}

// hottest returns up to n functions by descending self time.
func (v *view) hottest(n int) []string {
	names := slices.SortedFunc(maps.Keys(v.self), func(a, b string) int { return cmp.Or(cmp.Compare(v.self[b], v.self[a]), cmp.Compare(a, b)) })
	names = slices.DeleteFunc(names, func(name string) bool { return v.self[name] == 0 })
	return names[:min(n, len(names))]
}

func (v *view) share(name string) float64 {
	var sum float64
	for _, self := range v.self {
		sum += self
	}
	return v.self[name] / max(sum, 1)
}

// merged sums the views of repeated runs.
func merged(views []namedView) *view {
	sum := newView()
	for _, v := range views {
		for name, self := range v.self {
			sum.self[name] += self
		}
		maps.Copy(sum.calls, v.calls)
	}
	return sum
}

// readPprof returns what runtime/pprof wrote in a run's folder, or nil. A
// process that a signal ended leaves an empty file.
func readPprof(folder string, originals map[string]string) *view {
	var v *view
	entries, _ := os.ReadDir(folder) // no folder, no profile
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".pprof") {
			continue
		}
		data, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		if p, err := pprof.ParseData(data); err == nil && len(p.SampleType) == 2 {
			v = cmp.Or(v, newView())
			v.add(p, originals)
		}
	}
	return v
}
