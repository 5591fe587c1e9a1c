// Package merge builds a profile from recordings.
package merge

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/blocks"
	"latecc/cmd/internal/data/profile/caveats"
	"latecc/cmd/internal/data/profile/delays"
	"latecc/cmd/internal/data/profile/intern"
	"latecc/cmd/internal/data/profile/memory"
	"latecc/cmd/internal/data/profile/times"
	"latecc/runtime/layout"

	"latecc/cmd/internal/data/recording"
)

// Build merges recordings into one profile.
func Build(recordings ...*recording.Recording) *profile.Profile {
	return BuildWith(profile.Options{}, recordings...)
}

// BuildWith is Build with options.
func BuildWith(options profile.Options, recordings ...*recording.Recording) *profile.Profile {
	p := &profile.Profile{Options: options, WaitsHaveStacks: true, HasPeriods: true, Part: partOf(recordings), Wall: wallTime(recordings)}
	p.Entries, p.Stacks = make([]profile.Entry, 0, likelyEntries(recordings)), make([]*profile.Stack, 0, likelyStacks(recordings))
	table := intern.NewTable(p)
	anyAlive := slices.ContainsFunc(recordings, func(r *recording.Recording) bool { return r.Alive })
	var longWaits []profile.SlowCall
	memory.Begin(table, recordings)
	names := map[string]int{}
	for _, r := range recordings {
		if table.Begin(r); options.ByProcess || options.ByProcessIfSeveral && len(recordings) > 1 {
			// Processes in different containers can have one PID.
			name := r.Name()
			if names[name]++; names[name] > 1 {
				name += fmt.Sprintf(" (%d)", names[name])
			}
			r.SetLabel(recording.Label{Key: profile.ProcessKey, Value: name})
		}
		p.Processes, p.WideKeys = append(p.Processes, r.Process), append(p.WideKeys, r.WideKeys...)
		p.Timed, p.WaitsHaveStacks, p.HasPeriods = p.Timed || r.Timed, p.WaitsHaveStacks && r.WaitsHaveStacks, p.HasPeriods && r.HasPeriods
		p.Benchmarks, p.TimedParts = append(p.Benchmarks, r.Benchmarks...), r.TimedPart
		times.Add(table, r)
		table.AddCode()
		for _, s := range r.InSpans {
			p.InSpans = append(p.InSpans, profile.SpanSample{Stack: table.Join(s.Location), Labels: s.Labels, CPU: s.Amount})
		}
		memory.Add(table, r, anyAlive)
		longWaits = append(longWaits, delays.Add(table, r)...)
		for _, symbol := range r.Symbols {
			if f := table.Lookup(symbol.Name); f != nil && symbol.Inlined && !symbol.Wrapper {
				f.RanInlined = true
			}
		}
	}
	blocks.Add(table, recordings)
	delays.AddUntimedCalls(table, longWaits)
	slices.Sort(p.WideKeys)
	p.WideKeys = slices.Compact(p.WideKeys)
	for _, f := range p.Functions {
		f.Own = slices.ContainsFunc(recordings, func(r *recording.Recording) bool { return layout.OwnCode(r.OwnRules, f.Name) })
		f.Latency.Sort()
		slices.SortFunc(f.Slowest, func(a, b profile.SlowCall) int { return cmp.Compare(b.Wall, a.Wall) })
	}
	caveats.Add(p, recordings)
	return p
}

// likelyEntries saves growing the largest slice: a Call gives one entry for its
// count and one for its time, and a sample may add one in its own region and one in another.
func likelyEntries(recordings []*recording.Recording) (n int) {
	for _, r := range recordings {
		n += len(r.Tallies) + 2*len(r.Calls) + 2*len(r.Samples)
	}
	return n
}

// likelyStacks is for the largest recording, as the others mostly repeat its stacks. The
// compiler has about three for each Call: its body, the call site and an inlined frame.
func likelyStacks(recordings []*recording.Recording) (n int) {
	for _, r := range recordings {
		n = max(n, len(r.Tallies)+4*len(r.Calls)+len(r.Samples))
	}
	return n
}

// wallTime is the length of the union of the recordings' lifetimes.
func wallTime(recordings []*recording.Recording) (wall float64) {
	sorted := slices.Clone(recordings)
	slices.SortFunc(sorted, func(a, b *recording.Recording) int { return a.Started.Compare(b.Started) })
	var covered float64
	for _, r := range sorted {
		start := float64(r.Started.Sub(sorted[0].Started))
		wall += max(start+r.Wall-max(start, covered), 0)
		covered = max(covered, start+r.Wall)
	}
	return wall
}

// partOf returns the time that the recordings cover, if any is only a part of its run.
func partOf(recordings []*recording.Recording) *recording.Range {
	if !slices.ContainsFunc(recordings, func(r *recording.Recording) bool { return r.Part }) {
		return nil
	}
	end := func(r *recording.Recording) time.Time { return r.Started.Add(time.Duration(r.Wall)) }
	first := slices.MinFunc(recordings, func(a, b *recording.Recording) int { return a.Started.Compare(b.Started) })
	last := slices.MaxFunc(recordings, func(a, b *recording.Recording) int { return end(a).Compare(end(b)) })
	return &recording.Range{Since: first.Started, Until: end(last)}
}
