package page

import (
	"cmp"
	_ "embed"
	"io"
	"maps"
	"math"
	"slices"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
)

var (
	//go:embed assets/profile.html
	profileBody string
	//go:embed assets/flame.js
	flameScript string
	//go:embed assets/function.js
	functionScript string
	//go:embed assets/profile.js
	profileScript string
)

// Options say what a profile's page may hold.
type Options struct {
	// NoSource leaves out the text of source lines.
	NoSource bool
	// MoreFacts are lines for the header.
	MoreFacts []string
}

// sourceBudget is the number of source lines in a page. The heaviest functions get them.
const sourceBudget = 40_000

const mostWaits = 200

type profileData struct {
	header
	Timed      bool             `json:"timed"`
	Blocks     bool             `json:"blocks"`
	ProgramCPU float64          `json:"program_cpu_ns"`
	Overhead   model.Overhead   `json:"overhead"`
	Functions  []function       `json:"functions"`
	Edges      []edge           `json:"edges"`
	Tree       *tree            `json:"tree"`
	Labels     []model.Group    `json:"labels"`
	Waits      []model.WaitSite `json:"waits"`
	// TimeHint is empty where timing more calls would give no percentiles.
	TimeHint string `json:"time_hint"`
}

type function struct {
	model.Function
	Package string `json:"package"`
	// PartlyTimed says that percentiles lack a few calls, and CallsEstimated that a filter cut the count.
	PartlyTimed    bool `json:"partly_timed"`
	CallsEstimated bool `json:"calls_estimated"`
	// Histogram pairs a bin with its calls. Bin i starts at 2^(i/binsPerOctave) ns.
	Histogram [][2]float64 `json:"histogram,omitempty"`
	Slowest   []slowCall   `json:"slowest,omitempty"`
	Note      string       `json:"note,omitempty"`
	Lines     []line       `json:"lines,omitempty"`
}

type slowCall struct {
	Heading string       `json:"heading"`
	Story   []model.Fact `json:"story"`
}

// A line is a model.Line without its zeros, which are most of it.
type line struct {
	// File is empty for the function's own.
	File           string  `json:"file,omitempty"`
	Line           int     `json:"line"`
	Text           *string `json:"text,omitempty"`
	Calls          *int64  `json:"calls,omitempty"`
	Exact          bool    `json:"exact,omitempty"`
	SelfNS         int64   `json:"self,omitempty"`
	TotalNS        int64   `json:"total,omitempty"`
	WallNS         *int64  `json:"wall,omitempty"`
	AllocBytes     *int64  `json:"bytes,omitempty"`
	model.LineWork `json:"work,omitzero"`
}

// An edge refers to functions by their place in the page's list.
type edge struct {
	Caller       int     `json:"caller"`
	Callee       int     `json:"callee"`
	Calls        int64   `json:"calls,omitempty"`
	Exact        bool    `json:"exact,omitempty"`
	Inlined      bool    `json:"inlined,omitempty"`
	CPU          int64   `json:"cpu,omitempty"`
	Wall         *int64  `json:"wall,omitempty"`
	InlinedCalls *uint64 `json:"inlined_calls,omitempty"`
}

// Profile writes the page of a profile: flame graph, function table, and each function's details.
func Profile(w io.Writer, p *profile.Profile, opts Options) error {
	summaries := p.Summaries()
	slices.SortStableFunc(summaries, func(a, b profile.Summary) int {
		return cmp.Or(cmp.Compare(b.Total.CPU, a.Total.CPU), cmp.Compare(b.Work.Self.All, a.Work.Self.All))
	})
	indexOf := make([]int, len(p.Functions))
	for i, s := range summaries {
		indexOf[s.ID] = i
	}
	data := profileData{
		header: header{Title: model.Title(p), Facts: append(model.Facts(p), opts.MoreFacts...), Warnings: p.Warnings},
		Timed:  p.Timed, Blocks: model.HasWork(p), ProgramCPU: p.ProgramCPU(), Overhead: model.NewOverhead(p),
		Functions: functions(p, summaries, opts), Edges: []edge{}, Tree: newTree(p, indexOf), Labels: model.Labels(p, model.CPU),
	}
	if waits, err := model.NewWaits(p, filter.Selection{}); err == nil { // the page does without unknown waits
		data.Waits = waits.Sites[:min(len(waits.Sites), mostWaits)]
	}
	if p.Timed && !p.Filtered {
		data.TimeHint = model.TimeHint
	}
	for _, e := range p.Edges() {
		row := model.NewEdge(p, &e)
		data.Edges = append(data.Edges, edge{indexOf[e.Caller.ID], indexOf[e.Callee.ID], round(e.Calls), e.Exact(), e.Inlined, round(e.CPU), row.WallNS, row.InlinedCalls})
	}
	return write(w, data.Title, profileBody, &data, flameScript, functionScript, profileScript)
}

func round(x float64) int64 { return int64(math.Round(x)) }

// mostSlowCalls bounds what many Ps and processes have kept of one function.
const mostSlowCalls = 3

func functions(p *profile.Profile, summaries []profile.Summary, opts Options) []function {
	all := make([]function, len(summaries))
	lister, slowCalls, lines := model.NewLister(p), model.SlowCalls(p), 0
	for i := range summaries {
		s, f := &summaries[i], &all[i]
		*f = function{Function: model.NewFunction(p, s), Package: s.Package(), PartlyTimed: !s.AlwaysTimed(), CallsEstimated: p.Filtered && !s.CallersExact()}
		if f.MaxNS != nil {
			f.Histogram = histogram(&s.Latency)
		}
		calls := slowCalls(s.Function)
		for _, call := range calls[:min(len(calls), mostSlowCalls)] {
			f.Slowest = append(f.Slowest, slowCall{call.Heading(), call.Explain()})
		}
		listing := lister.Costs(s.Function)
		switch {
		case opts.NoSource:
			listing.Note = "this page was written without source"
		case lines > sourceBudget:
			listing.Note = "the page has the source of heavier functions only; latecc report -list shows any"
		default:
			listing = lister.Listing(s.Function)
		}
		f.Note, lines = listing.Note, lines+len(listing.Lines)
		for _, l := range listing.Lines {
			if l.File == s.File {
				l.File = ""
			}
			if l.WallNS != nil && *l.WallNS == 0 {
				l.WallNS = nil
			}
			l.Branches, l.Callees = nil, nil // the note has them
			f.Lines = append(f.Lines, line(l))
		}
	}
	return all
}

// binsPerOctave is also in function.js.
const binsPerOctave = 4

func histogram(latency *profile.Latency) (bins [][2]float64) {
	calls := map[float64]float64{}
	for _, b := range latency.Buckets {
		calls[math.Floor(binsPerOctave*math.Log2(max((b.Low+b.High)/2, 1)))] += b.Calls
	}
	for _, bin := range slices.Sorted(maps.Keys(calls)) {
		bins = append(bins, [2]float64{bin, calls[bin]})
	}
	return bins
}
