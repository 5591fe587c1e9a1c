package diff

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"runtime/debug"
	"slices"
	"strings"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/view/words"
	"latecc/runtime/layout"
)

// A Side is one of the two things compared: repeats of the same work.
type Side struct {
	Title   string `json:"title"`
	Repeats int    `json:"repeats"`

	repeats  []repeat
	programs []string
	mode     string
	builds   map[string]bool
	// inlined has the functions of which a copy was inlined into code that ran.
	inlined map[string]bool
	// modules says of each module in the build whether it is the main one.
	modules  map[string]bool
	warnings []string
	// lostCounts says that the counts may be too low.
	lostCounts bool
	// mainPackage is the import path of package main.
	mainPackage string

	// resources refer to a profile's stacks, so they are kept only on request.
	keepsResources bool
	resources      *profile.Resources
	running        bool

	// benchmarks is nil unless the side is kept by benchmark.
	benchmarks map[string]*Side
	pattern    filter.BenchmarkPattern
}

// A repeat keeps only what is compared, since whole profiles are large.
type repeat struct {
	totals    measures
	functions map[string]*observed
	// operations are those of its benchmarks. scale is what the figures that follow need multiplying by.
	operations, scale float64
	heapBytes         reading
	// These are nil without block counters. sampledBytes is by function.
	counted      *counted
	sampledBytes map[string]map[place]float64
}

type observed struct {
	measures
	pkg string
}

// programOf names what a run ran, whatever its binary was called.
func programOf(run store.Run) string {
	if info, err := debug.ParseBuildInfo(run[0].BuildInfo); err == nil && info.Path != "" {
		return info.Path
	}
	return path.Base(run[0].Executable)
}

// LastTwo returns the latest of runs, and the same program's run before it.
func LastTwo(runs []store.Run) (before, after []store.Run, ok bool) {
	last := len(runs) - 1
	for i := last - 1; i >= 0; i-- {
		if programOf(runs[i]) == programOf(runs[last]) {
			return runs[i : i+1], runs[last:], true
		}
	}
	return nil, nil, false
}

// NewSide returns a side with no repeats. Without a title it takes that of its first.
func NewSide(title string) *Side {
	return &Side{Title: title, builds: map[string]bool{}, inlined: map[string]bool{}, modules: map[string]bool{}}
}

// Load reads runs, oldest first, as repeats. Runs of different programs, such
// as those of go test ./..., are parts of one repeat.
func (s *Side) Load(runs []store.Run) error {
	byProgram := map[string][]store.Run{} // latest first
	for _, run := range slices.Backward(runs) {
		program := programOf(run)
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
		recordings, err := whole.Read()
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
	heapBytes := reading{known: true}
	for _, r := range recordings {
		// A process that is killed leaves no total.
		heapBytes.value, heapBytes.known = heapBytes.value+float64(r.Heap.Bytes), heapBytes.known && (r.Heap.Bytes > 0 || r.TimedPart)
		s.builds[r.BuildID] = true
		s.lostCounts = s.lostCounts || r.Damage != "" || r.NamelessCalls > 0 || r.Losses.Processors > 0 || r.Faults&layout.FaultBlocksLost != 0
		for _, symbol := range r.Symbols {
			if symbol.Inlined && !symbol.Wrapper {
				s.inlined[profile.TracebackName(symbol.Name)] = true
			}
		}
		if info, err := debug.ParseBuildInfo(r.BuildInfo); err == nil {
			for _, dependency := range info.Deps {
				if !s.modules[dependency.Path] { // it may be main to another program
					s.modules[dependency.Path] = false
				}
			}
			s.modules[info.Main.Path], s.mainPackage = true, info.Path
		}
	}
	p := merge.Build(recordings...)
	if len(s.repeats) == 0 {
		s.Title, s.mode = cmp.Or(s.Title, words.Title(p)), profile.ModeName(p.Processes[0].Mode)
	}
	if s.keepsResources && s.resources == nil {
		s.resources, s.running = new(p.Resources), p.Processes[0].Alive
	}
	for _, warning := range p.Warnings {
		// Each repeat would give this one with its own figure.
		if kind, _, _ := strings.Cut(warning, ":"); !slices.ContainsFunc(s.warnings, func(w string) bool { return strings.HasPrefix(w, kind) }) {
			s.warn(warning)
		}
	}
	s.repeats, s.Repeats = append(s.repeats, measure(p)), s.Repeats+1
	s.repeats[s.Repeats-1].heapBytes = heapBytes
}

// moduleOf returns the longest module path that holds the package, and whether that is the main one.
func (s *Side) moduleOf(pkg string) (module string, main bool) {
	for dir := strings.TrimSuffix(pkg, "_test"); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if main, known := s.modules[dir]; known && dir != "" {
			return dir, main
		}
	}
	return "", pkg == "main"
}

func (s *Side) hasBlocks() bool {
	return !slices.ContainsFunc(s.repeats, func(r repeat) bool { return r.counted == nil })
}

func (s *Side) heapBytes() (readings []reading) {
	for _, r := range s.repeats {
		readings = append(readings, reading{value: r.heapBytes.value * r.scale, known: r.heapBytes.known})
	}
	return readings
}

// probed reports whether a compiled copy of the function was counted.
func (s *Side) probed(name string) bool {
	return slices.ContainsFunc(s.repeats, func(r repeat) bool { return r.functions[name] != nil && r.functions[name].measures[Calls].known })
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
