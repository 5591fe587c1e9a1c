package rules

import (
	"slices"

	pprof "github.com/google/pprof/profile"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model"
)

// These rules sum the exported stacks anew, and compare the report's views with the sums.

// A sum is that of some stacks.
type sum struct {
	cpu, wall int64
	stacks    int
}

// sumBy sums the stacks under each of their keys. A key that recurs in a stack counts once.
func sumBy(p *pprof.Profile, keysOf func(*pprof.Sample) []string) map[string]sum {
	column := func(name string) int {
		return slices.IndexFunc(p.SampleType, func(t *pprof.ValueType) bool { return t.Type == name })
	}
	sums, cpu, wall := map[string]sum{}, column("cpu"), column("wall")
	for _, sample := range p.Sample {
		if sample.Value[cpu] == 0 && sample.Value[wall] == 0 {
			continue
		}
		keys := keysOf(sample)
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			s := sums[key]
			sums[key] = sum{s.cpu + sample.Value[cpu], s.wall + sample.Value[wall], s.stacks + 1}
		}
	}
	return sums
}

// functionsOf returns a stack's functions, innermost first.
func functionsOf(sample *pprof.Sample) (names []string) {
	for _, location := range sample.Location {
		for _, line := range location.Line {
			names = append(names, line.Function.Name)
		}
	}
	return names
}

func innermostOf(sample *pprof.Sample) []string {
	return []string{sample.Location[0].Line[0].Function.Name}
}

func labelsOf(sample *pprof.Sample) (labels []string) {
	for key, values := range sample.Label {
		labels = append(labels, key+"="+values[0])
	}
	return labels
}

// exported finds a name of the report among the export's, which may spell out its control characters.
func exported(sums map[string]sum, name string) sum {
	if s, found := sums[name]; found {
		return s
	}
	return sums[display.Clean(name)]
}

func tableAgreesWithStacks(v *Views, found *findings) {
	if v.Stacks == nil {
		return
	}
	selves, totals := sumBy(v.Stacks, innermostOf), sumBy(v.Stacks, functionsOf)
	for _, f := range v.Table.Functions {
		self, total := exported(selves, f.Name), exported(totals, f.Name)
		rounding := total.stacks + 1
		if differs(f.SelfNS, &self.cpu, rounding) || differs(f.TotalNS, &total.cpu, rounding) || differs(f.WallNS, &total.wall, rounding) {
			found.add("%s has self, total and wall times of %d, %d and %d ns, and its stacks %d, %d and %d",
				f.Name, sumOfKnown(f.SelfNS), sumOfKnown(f.TotalNS), sumOfKnown(f.WallNS), self.cpu, total.cpu, total.wall)
		}
	}
}

func labelsAgreeWithStacks(v *Views, found *findings) {
	if v.Stacks == nil {
		return
	}
	sums := sumBy(v.Stacks, labelsOf)
	for _, label := range v.Table.Labels {
		s := exported(sums, label.Name)
		if rounding := s.stacks + 1; label.Name != model.Unlabelled && (differs(label.TotalNS, &s.cpu, rounding) || differs(label.WallNS, &s.wall, rounding)) {
			found.add("%s has %d ns of CPU and %d of wall time, and its stacks %d and %d", label.Name, sumOfKnown(label.TotalNS), sumOfKnown(label.WallNS), s.cpu, s.wall)
		}
	}
}

func waitsFitInStacks(v *Views, found *findings) {
	if v.Stacks == nil {
		return
	}
	waited := map[string]sum{}
	for _, w := range v.Table.Waits {
		s := waited[w.Function]
		waited[w.Function] = sum{wall: s.wall + w.WallNS, stacks: s.stacks + 1}
	}
	totals := sumBy(v.Stacks, functionsOf)
	for name, waits := range waited {
		if total := exported(totals, name); exceeds(&waits.wall, &total.wall, waits.stacks+total.stacks) {
			found.add("%s waited for %d ns, and its stacks have %d", name, waits.wall, total.wall)
		}
	}
}
