package comparison

import (
	"fmt"
	"maps"
	"path"
	"runtime/debug"
	"slices"
	"strings"

	"latecc/cmd/internal/base/stats"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model/change"
	"latecc/cmd/internal/data/model/helpers"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/store"
	"latecc/runtime/layout"
)

// A Side is one of the two things compared: repeats of the same work.
type Side struct {
	Title   string `json:"title"`
	Repeats int    `json:"repeats"`

	// Requests is the median of the repeats, if they are of a service.
	Requests *float64 `json:"requests,omitzero"`

	Runs []Repeat `json:"-"`
	// First is what a title says of the first of them.
	First *profile.Profile `json:"-"`
	// Modules says of each module in the build whether it is the main one.
	Modules map[string]bool `json:"-"`
	// MainPackage is the import path of package main.
	MainPackage string `json:"-"`
	// LostCounts says that the counts may be too low.
	LostCounts bool `json:"-"`
	// Resources are those of the latest repeat. They refer to a profile's stacks, so they are kept only on request.
	KeepsResources bool               `json:"-"`
	Resources      *profile.Resources `json:"-"`

	programs []string
	builds   map[string]bool
	// inlined has the functions of which a copy was inlined into code that ran.
	inlined  map[string]bool
	warnings []string

	// benchmarks is nil unless the side is kept by benchmark.
	benchmarks map[string]*Side
	pattern    filter.BenchmarkPattern
}

// A Repeat keeps only what is compared, since whole profiles are large.
type Repeat struct {
	totals    measures
	functions map[string]*observed
	costs     costs
	// unseen are the errors of a time that is absent.
	unseen profile.Errors
	// operations are those of its benchmarks. requests is 0 unless it is of a service.
	operations, requests float64

	// Scale is what the figures that follow need multiplying by.
	Scale     float64
	heapBytes change.Reading
	// These are nil without block counters. SampledBytes is by function.
	Counted      *Counted
	SampledBytes map[string]map[Place]float64
}

type observed struct {
	measures
	pkg string
}

// LastTwo returns the latest of runs, and the same program's run before it.
func LastTwo(runs []store.Run) (before, after []store.Run, ok bool) {
	last := len(runs) - 1
	for i := last - 1; i >= 0; i-- {
		if runs[i][0].Program() == runs[last][0].Program() {
			return runs[i : i+1], runs[last:], true
		}
	}
	return nil, nil, false
}

// NewSide returns a side with no repeats.
func NewSide(title string) *Side {
	return &Side{Title: title, builds: map[string]bool{}, inlined: map[string]bool{}, Modules: map[string]bool{}}
}

// Load reads runs, oldest first, as repeats. Runs of different programs, such
// as those of go test ./..., are parts of one repeat.
func (s *Side) Load(runs []store.Run, rangeOf func(store.Run) (recording.Range, error)) error {
	byProgram := map[string][]store.Run{} // latest first
	for _, run := range slices.Backward(runs) {
		program := run[0].Program()
		same := byProgram[program]
		if len(same) > 0 && (run[0].BuildID != same[0][0].BuildID || run[0].Mode != same[0][0].Mode) {
			continue
		}
		if len(same) > 0 && !slices.Equal(ownArguments(run), ownArguments(same[0])) {
			s.warn("runs with different arguments count as repeats")
		}
		byProgram[program] = append(same, run)
	}
	s.programs = slices.Sorted(maps.Keys(byProgram))
	repeats := len(runs)
	for _, same := range byProgram {
		repeats = min(repeats, len(same))
	}
	if skipped := len(runs) - repeats*len(s.programs); skipped > 0 {
		s.warn(fmt.Sprintf("older runs that do not repeat the latest build and mode are left out: %d", skipped))
	}
	for i := range repeats {
		var whole store.Run
		for _, program := range s.programs {
			whole = append(whole, byProgram[program][i]...)
		}
		within, err := rangeOf(whole)
		if err != nil {
			return err
		}
		recordings, err := whole.Answer(recording.Query{Range: within})
		if err == nil {
			err = s.Add(recordings)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ownArguments leaves out the one that go test makes up for each run.
func ownArguments(run store.Run) []string {
	args := run[0].Arguments
	return slices.DeleteFunc(slices.Clone(args[min(len(args), 1):]), func(arg string) bool { return strings.HasPrefix(arg, "-test.testlogfile=") })
}

func (s *Side) warn(message string) {
	if !slices.Contains(s.warnings, message) {
		s.warnings = append(s.warnings, message)
	}
}

// Add adds the recordings of one repeat.
func (s *Side) Add(recordings []*recording.Recording) error {
	if s.benchmarks != nil {
		return s.addBenchmarks(recordings)
	}
	s.addRepeat(recordings)
	return nil
}

func (s *Side) addRepeat(recordings []*recording.Recording) {
	heapBytes := change.Reading{Known: true}
	for _, r := range recordings {
		// A process that is killed leaves no total.
		heapBytes.Value, heapBytes.Known = heapBytes.Value+float64(r.Heap.Bytes), heapBytes.Known && (r.Heap.Bytes > 0 || r.TimedPart)
		s.builds[r.BuildID] = true
		s.LostCounts = s.LostCounts || r.Damage != "" || r.NamelessCalls > 0 || r.Losses.Processors > 0 || r.Faults&layout.FaultBlocksLost != 0
		for _, symbol := range r.Symbols {
			if symbol.Inlined && !symbol.Wrapper {
				s.inlined[profile.TracebackName(symbol.Name)] = true
			}
		}
		if info, err := debug.ParseBuildInfo(r.BuildInfo); err == nil {
			for _, dependency := range info.Deps {
				if !s.Modules[dependency.Path] { // it may be main to another program
					s.Modules[dependency.Path] = false
				}
			}
			s.Modules[info.Main.Path], s.MainPackage = true, info.Path
		}
	}
	s.AddProfile(merge.Build(recordings...))
	run := &s.Runs[s.Repeats-1]
	// A process's own start-up varies by some kilobytes.
	const byChance = 64 << 10
	if run.heapBytes = heapBytes; heapBytes.Known {
		run.totals[Work].Value += helpers.WorkOfByte * heapBytes.Value
		run.totals[Work].Margin = helpers.WorkOfByte * min(byChance, heapBytes.Value)
	}
}

// AddProfile adds a repeat, of which only its recordings would tell the builds and modules.
func (s *Side) AddProfile(p *profile.Profile) {
	if s.First == nil {
		s.First = &profile.Profile{Processes: p.Processes, TimedParts: p.TimedParts, Part: p.Part}
	}
	if s.KeepsResources && s.Resources == nil {
		s.Resources = new(p.Resources)
	}
	for _, warning := range p.Warnings {
		// Each repeat would give this one with its own figure.
		if kind, _, _ := strings.Cut(warning, ":"); !slices.ContainsFunc(s.warnings, func(w string) bool { return strings.HasPrefix(w, kind) }) {
			s.warn(warning)
		}
	}
	s.Runs, s.Repeats = append(s.Runs, measure(p)), s.Repeats+1
	var requests []float64
	for i := range s.Runs {
		requests = append(requests, s.Runs[i].requests)
	}
	if s.Requests = nil; slices.Min(requests) > 0 {
		s.Requests = new(stats.Median(requests))
	}
}

func (s *Side) mode() string {
	if s.First == nil || len(s.First.Processes) == 0 {
		return ""
	}
	return profile.ModeName(s.First.Processes[0].Mode)
}

// ModuleOf returns the longest module path that holds the package, and whether that is the main one.
func (s *Side) ModuleOf(pkg string) (module string, main bool) {
	for dir := strings.TrimSuffix(pkg, "_test"); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if main, known := s.Modules[dir]; known && dir != "" {
			return dir, main
		}
	}
	return "", pkg == "main"
}

// HasBlocks reports whether every repeat has block counters.
func (s *Side) HasBlocks() bool {
	return !slices.ContainsFunc(s.Runs, func(r Repeat) bool { return r.Counted == nil })
}

// Work is each repeat's instructions, with an estimate of those of the runtime.
func (s *Side) Work() []change.Reading {
	return s.readings(Work, false, func(run *Repeat) change.Reading { return run.totals[Work] })
}

// HeapBytes are those that each repeat allocated, by the runtime's own count.
func (s *Side) HeapBytes() (readings []change.Reading) {
	for _, r := range s.Runs {
		readings = append(readings, change.Reading{Value: r.heapBytes.Value * r.Scale, Known: r.heapBytes.Known})
	}
	return readings
}

// probed reports whether a compiled copy of the function was counted.
func (s *Side) probed(name string) bool {
	return slices.ContainsFunc(s.Runs, func(r Repeat) bool { return r.functions[name] != nil && r.functions[name].measures[Calls].Known })
}

// inlining is empty for a function that did not run, or has no probes.
func (s *Side) inlining(name string) profile.Inlining {
	switch probed := s.probed(name); {
	case probed && s.inlined[name]:
		return profile.PartlyInlined
	case probed:
		return profile.NeverInlined
	case s.inlined[name]:
		return profile.AlwaysInlined
	}
	return ""
}
