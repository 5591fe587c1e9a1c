package profile

import (
	"cmp"
	"slices"
	"strings"

	"latecc/cmd/internal/data/recording"
)

// Build merges recordings into one profile.
func Build(recordings ...*recording.Recording) *Profile { return Options{}.Build(recordings...) }

// Options are what a user may ask of a profile.
type Options struct {
	// Instances keeps those of a generic function apart, under the linker's names for their shapes.
	Instances    bool
	SourceSearch SourceSearch
}

// Build is the function Build, with these options.
func (options Options) Build(recordings ...*recording.Recording) *Profile {
	b := &builder{
		Profile:    &Profile{Options: options, WaitsHaveStacks: true},
		byName:     map[string]*Function{},
		bySymbol:   map[*recording.Symbol]*Function{},
		stackTable: stackTable{frames: map[Frame]*Frame{}, farCallees: map[stackKey]stackRef{}},
	}
	b.Entries = make([]Entry, 0, likelyEntries(recordings))
	b.Stacks = make([]*Stack, 0, likelyStacks(recordings))
	b.beginResources(recordings)
	for _, r := range recordings {
		b.sites, b.converted = map[*recording.Frame][]*Frame{}, make([]stackRef, len(r.Calls))
		b.folders = newPackageFolders(r)
		b.Processes = append(b.Processes, r.Process)
		b.Timed, b.WaitsHaveStacks = b.Timed || r.Timed, b.WaitsHaveStacks && r.WaitsHaveStacks
		b.WideKeys = append(b.WideKeys, r.WideKeys...)
		b.addCounts(r)
		b.addAllocations(r)
		b.Benchmarks, b.TimedParts = append(b.Benchmarks, r.Benchmarks...), r.TimedPart
		b.addTime(r)
		b.addResources(r)
		b.addWakes(r)
		b.addFlight(r)
		for _, symbol := range r.Symbols {
			if f := b.byName[b.spell(symbol.Name)]; f != nil && symbol.Inlined && !symbol.Wrapper {
				f.ranInlined = true
			}
		}
	}
	b.addWork(recordings)
	for _, r := range recordings {
		b.markOwn(r)
	}
	slices.Sort(b.WideKeys)
	b.WideKeys = slices.Compact(b.WideKeys)
	b.addUntimedSlowCalls()
	for _, f := range b.Functions {
		f.Latency.sort()
		slices.SortFunc(f.Slowest, func(a, b SlowCall) int { return cmp.Compare(b.Wall, a.Wall) })
	}
	b.Wall = wallTime(recordings)
	b.addWarnings(recordings)
	return b.Profile
}

type builder struct {
	*Profile
	byName   map[string]*Function
	bySymbol map[*recording.Symbol]*Function
	stackTable
	folders   packageFolders
	anyAlive  bool
	longWaits []SlowCall
	sorting   []keyedRegion // kept for reuse
	// callsPerWeight turns a Call's weight into calls, in the recording that is being added.
	callsPerWeight map[*recording.Symbol]float64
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

// TracebackName spells a linker symbol as Go's tracebacks do.
func TracebackName(symbol string) string {
	open, end := strings.IndexByte(symbol, '['), strings.LastIndexByte(symbol, ']')
	if open < 0 || end < open {
		return symbol
	}
	return symbol[:open] + "[...]" + symbol[end+1:]
}

// spell returns the name of a symbol's function.
func (options Options) spell(symbol string) string {
	if options.Instances {
		return symbol
	}
	return TracebackName(symbol)
}

func (b *builder) named(name string) *Function {
	f := b.byName[name]
	if f == nil {
		f = &Function{ID: len(b.Functions), Name: name}
		b.Functions, b.byName[name] = append(b.Functions, f), f
	}
	return f
}

func (b *builder) function(symbol *recording.Symbol) *Function {
	f := b.bySymbol[symbol]
	if f == nil {
		f = b.named(b.spell(symbol.Name))
		f.StartLine, b.bySymbol[symbol] = symbol.StartLine, f
		if name := cmp.Or(symbol.LinkName, symbol.Name); !slices.Contains(f.Symbols[:min(len(f.Symbols), 256)], name) {
			f.Symbols = append(f.Symbols, name)
		}
	}
	return f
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
