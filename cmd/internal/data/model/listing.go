package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/sourcefile"
)

// A Listing is a function's lines, with what each cost.
type Listing struct {
	Function string `json:"function"`
	File     string `json:"file"`
	// Note says why the text is missing, or may be wrong.
	Note string `json:"note,omitempty"`
	// Lines ascend. Line 0 holds what is known to be the function's, but not where.
	// Those that a //line directive has put in other files come last.
	Lines []Line `json:"lines"`
}

// A Line is one line of a listing.
type Line struct {
	File string  `json:"file"`
	Line int     `json:"line"`
	Text *string `json:"text"`
	// Calls were made from this line to probed functions, or with -blocks to any; null if none was seen.
	Calls      *int64 `json:"calls"`
	Exact      bool   `json:"exact"`
	SelfNS     int64  `json:"self_ns"`
	TotalNS    int64  `json:"total_ns"`
	WallNS     *int64 `json:"wall_ns"`
	AllocBytes *int64 `json:"total_alloc_bytes"`
	Errors
	SelfErrorNS     int64  `json:"self_error_ns"`
	AllocErrorBytes *int64 `json:"total_alloc_error_bytes"`
	LineWork
}

type lineCost struct {
	self, calls float64
	total       profile.Values
	estimated   bool

	selfVariances, variances profile.Variances
}

// A position is a line of a function. file is empty for the function's own.
type position struct {
	file string
	line int
}

// A Lister annotates the functions of one profile.
type Lister struct {
	profile *profile.Profile
	costs   []map[position]*lineCost // by function ID
	work    map[*profile.Function]map[position]*profile.Line
	sources *sourcefile.Finder
}

// NewLister sums the cost of every line.
func NewLister(p *profile.Profile) *Lister {
	l := &Lister{profile: p, costs: make([]map[position]*lineCost, len(p.Functions)), sources: sourcefile.NewFinder(p)}
	below := make([]profile.Values, len(p.Stacks))
	for i := range p.Entries {
		e := &p.Entries[i]
		below[e.Stack.ID].Add(e.Values)
		if e.CPU > 0 {
			l.cost(e.Stack).self += e.CPU
			l.cost(e.Stack).selfVariances.Add(e.LineVariances())
		}
		if e.Calls > 0 && e.Stack.Caller != nil {
			site := l.cost(e.Stack.Caller)
			site.calls += e.Calls
			site.variances.Add(e.CallVariances())
			site.estimated = site.estimated || !e.Stack.Function.CallersExact()
		}
	}
	outermost, variances := p.OutermostCalls(), p.VariancesBelow(true)
	for id, s := range slices.Backward(p.Stacks) {
		if below[id].CPU+below[id].Wall+below[id].AllocatedBytes == 0 {
			continue
		}
		if s.Caller != nil {
			below[s.Caller.ID].Add(below[id])
		}
		if outermost[id] || !repeatsLine(s) {
			l.cost(s).total.Add(below[id])
			l.cost(s).variances.Add(variances[id])
		}
	}
	l.addWork()
	return l
}

func lineOf(s *profile.Stack) position {
	if s.File == s.Function.File || s.Line <= 0 {
		return position{line: max(s.Line, 0)}
	}
	return position{s.File, s.Line}
}

func repeatsLine(s *profile.Stack) bool {
	for outer := range s.Caller.Frames() {
		if outer.Function == s.Function && lineOf(outer) == lineOf(s) {
			return true
		}
	}
	return false
}

func (l *Lister) cost(s *profile.Stack) *lineCost {
	id, line := s.Function.ID, lineOf(s)
	if l.costs[id] == nil {
		l.costs[id] = map[position]*lineCost{}
	}
	if l.costs[id][line] == nil {
		l.costs[id][line] = &lineCost{}
	}
	return l.costs[id][line]
}

// Costs returns the lines of f that cost something, and reads no file.
func (l *Lister) Costs(f *profile.Function) Listing {
	return l.listing(f, func(string) *sourcefile.File { return nil })
}

// Listing returns the source of f. Of a long function it has only the lines
// that cost something, and those around them.
func (l *Lister) Listing(f *profile.Function) Listing {
	read := func(name string) *sourcefile.File { return l.sources.File(f, name) }
	listing, found := l.listing(f, read), read(f.File) != nil
	if found {
		listing.Note = read(f.File).Caveat
	}
	for _, line := range listing.Lines {
		if line.Text != nil {
			listing.Note, found = cmp.Or(listing.Note, read(line.File).Caveat), true
		}
	}
	if !found {
		listing.Note = "the source was not found; run latecc inside the module, or say where it is with -source_path and -trim_path"
	}
	return listing
}

func (l *Lister) listing(f *profile.Function, read func(name string) *sourcefile.File) Listing {
	positions := slices.Collect(maps.Keys(l.costs[f.ID]))
	// What a generator read, such as a grammar, has no braces to go by, and one action can be far from the next.
	const around = 2
	for _, at := range slices.Clone(positions) {
		if file := read(cmp.Or(at.file, f.File)); file != nil && at.line > 0 && (at.file != "" || !file.IsGo) {
			for n := max(at.line-around, 1); n <= min(at.line+around, len(file.Lines)); n++ {
				positions = append(positions, position{at.file, n})
			}
		}
	}
	if file := read(f.File); file != nil && file.IsGo {
		positions = append(positions, l.context(f, file)...)
	}
	slices.SortFunc(positions, func(a, b position) int { return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line)) })
	listing := Listing{Function: f.Name, File: f.File, Lines: []Line{}}
	for _, at := range slices.Compact(positions) {
		cost := cmp.Or(l.costs[f.ID][at], &lineCost{})
		line := Line{
			File: cmp.Or(at.file, f.File), Line: at.line, SelfNS: Round(cost.self), TotalNS: Round(cost.total.CPU),
			WallNS: wall(l.profile, cost.total.Wall), AllocBytes: allocated(l.profile, cost.total.AllocatedBytes), LineWork: l.workOf(f, at),
		}
		if file := read(line.File); file != nil && at.line > 0 && at.line <= len(file.Lines) {
			line.Text = &file.Lines[at.line-1]
		}
		if cost.calls > 0 {
			line.Calls, line.Exact = new(Round(cost.calls)), !cost.estimated
		}
		sum := cost.total
		sum.Calls = cost.calls
		total := cost.variances.Errors(sum)
		line.Errors, line.AllocErrorBytes = newErrors(l.profile, total, line.Calls, line.Exact, line.WallNS), errorOf(line.AllocBytes, total.Bytes)
		line.SelfErrorNS = Round(cost.selfVariances.Errors(profile.Values{CPU: cost.self}).CPU)
		listing.Lines = append(listing.Lines, line)
	}
	return listing
}

// context returns the lines of f's own file that are worth reading.
func (l *Lister) context(f *profile.Function, file *sourcefile.File) (positions []position) {
	const shownWhole, around = 80, 3
	first, last := f.StartLine, f.StartLine
	if first <= 0 || first > len(file.Lines) {
		return nil
	}
	for at := range l.costs[f.ID] {
		if at.file == "" {
			last = max(last, at.line)
		}
	}
	last = lastLine(file.Lines, first, last)
	for n := first; n <= last; n++ {
		near := n == first || last-first < shownWhole
		for d := -around; d <= around && !near; d++ {
			near = n+d > 0 && l.costs[f.ID][position{line: n + d}] != nil
		}
		if near {
			positions = append(positions, position{line: n})
		}
	}
	return positions
}

// lastLine finds a function's closing brace by gofmt's indentation, at or after the line least.
func lastLine(lines []string, first, least int) int {
	head := lines[first-1]
	if least == first && !strings.HasSuffix(head, "{") && !strings.HasSuffix(head, "(") && !strings.HasSuffix(head, ",") {
		return first
	}
	closing := head[:len(head)-len(strings.TrimLeft(head, "\t "))] + "}"
	for n := least; n <= len(lines); n++ {
		if strings.HasPrefix(lines[n-1], closing) {
			return n
		}
	}
	return min(least, len(lines))
}

// Listings returns the selected functions' source, heaviest first, and how many more the limit cut.
func Listings(p *profile.Profile, sel filter.Selection, by Clock) (listings []Listing, more int, err error) {
	order := map[Clock]string{CPU: "total", Wall: "wall"}[by]
	if !p.Timed {
		order = "instructions"
	}
	summaries, more := sel.Apply(p.Summaries(), order)
	if len(summaries) == 0 {
		return nil, 0, filter.NoMatch(p, sel.Match)
	}
	lister := NewLister(p)
	for _, s := range summaries {
		listings = append(listings, lister.Listing(s.Function))
	}
	return listings, more, nil
}
