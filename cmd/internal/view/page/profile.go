package page

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/comparison"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/view/words"
)

// Options say what a profile's page may hold.
type Options struct {
	// NoSource leaves out the text of source lines.
	NoSource bool
	// MoreFacts are lines for the header.
	MoreFacts []string
	// Whole is the profile before its filters, of which shares are taken. It is nil if there were none.
	Whole *profile.Profile
	// Base is a profile to compare with, or nil.
	Base *profile.Profile
	// MaxSeconds is the longest window that the page's server takes, or 0 for a file.
	MaxSeconds int
	// Compiles asks the compiler for its reasons and instructions.
	Compiles bool
	// Request is a label's value, whose calls the page has.
	Request string
	// Query is that of the URL at which the page's server has it again.
	Query string
	// IsWindow says that the server has watched the processes for it.
	IsWindow bool
}

// profileData is all that the scripts know. Functions and files are named once, and otherwise go by number.
type profileData struct {
	header
	Timed      bool   `json:"timed"`
	Blocks     bool   `json:"blocks"`
	Filtered   bool   `json:"filtered"`
	Running    bool   `json:"running"`
	MaxSeconds int    `json:"max_seconds"`
	Query      string `json:"query"`
	IsWindow   bool   `json:"is_window"`
	WallNS     int64  `json:"wall_ns"`
	IsRange    bool   `json:"is_range"`
	// Identities tell the processes from those that follow them.
	Identities []string `json:"identities"`
	// CanCompile says that the compiler was not asked, and could be.
	CanCompile bool `json:"can_compile"`
	// TimeHint is empty where timing more calls would give no percentiles.
	TimeHint string `json:"time_hint"`
	Cuts     cuts   `json:"cuts"`
	// LacksFunctions says that some have no row, so that no search finds them.
	LacksFunctions bool `json:"lacks_functions"`

	Functions columns[function] `json:"functions"`
	Files     []string          `json:"files"`
	Marks     []string          `json:"marks"`
	Base      *baseData         `json:"base"`

	Findings     []finding               `json:"findings"`
	Graphs       []graph                 `json:"graphs"`
	Edges        columns[edge]           `json:"edges"`
	Latencies    map[int]latency         `json:"latencies"`
	Listings     map[int]listing         `json:"listings"`
	Waits        section[wait]           `json:"waits"`
	Critical     criticalPath            `json:"critical"`
	Heap         heapData                `json:"heap"`
	Goroutines   section[goroutineGroup] `json:"goroutines"`
	Own          model.Own               `json:"own"`
	Histories    []pastData              `json:"histories"`
	ByLabel      section[byLabel]        `json:"by_label"`
	Request      *request                `json:"request"`
	Remarks      section[remark]         `json:"remarks"`
	Instructions columns[instruction]    `json:"instructions"`
	Labels       []model.Group           `json:"labels"`
	Packages     []model.Group           `json:"packages"`

	ProgramCPU float64         `json:"program_cpu_ns"`
	Overhead   model.Overhead  `json:"overhead"`
	Processes  []model.Process `json:"processes"`
}

// mostOwn of the user's functions are listed first.
const mostOwn = 8

// Identity is the same for a process and for any part of its run.
func Identity(p *recording.Process) string { return fmt.Sprint(p.Lineage[0]) }

// title stays true after the processes have ended.
func title(p *profile.Profile) string {
	return strings.Replace(words.Title(p), ", still running)", ", running at "+p.Processes[0].Seen.Format(time.TimeOnly)+")", 1)
}

// Profile writes the page of a profile. It stays under 10 MB by leaving out the smallest things, and says which.
func Profile(ctx context.Context, w io.Writer, p *profile.Profile, opts Options) error {
	opts.Whole, opts.Base = withoutPresent(cmp.Or(opts.Whole, p)), withoutPresent(opts.Base)
	if p = withoutPresent(p); !p.Filtered {
		opts.Whole = p
	}
	c := newComposer(p, opts)
	c.explained = explain(ctx, p, opts.Compiles && !opts.NoSource)
	for l := usualLimits; ; l = l.lower() {
		data, err := encode(c.compose(l))
		if err != nil {
			return err
		}
		if len(data) <= mostData || l.functions == 0 {
			return profilePage.write(w, title(p), data)
		}
	}
}

// A composer holds what the data is made of, whatever the limits.
type composer struct {
	Options
	*side
	base      *side // or nil
	grapher   *grapher
	lister    *model.Lister
	edges     []profile.Edge
	explained explained
	// compared is nil without a base.
	compared *comparison.Result
}

func newComposer(p *profile.Profile, opts Options) *composer {
	c := &composer{Options: opts, side: newSide(p), lister: model.NewLister(p)}
	if c.edges = c.heaviestEdges(); opts.Base != nil {
		c.base, c.compared = newSide(opts.Base), compareProfiles(opts.Base, p)
	}
	c.grapher = newGrapher(c.side, c.base, opts.Whole)
	return c
}

func (c *composer) compose(l limits) *profileData {
	p, x := c.Profile, &index{}
	data := &profileData{
		header: header{Title: title(p), Facts: append(words.Facts(p), c.MoreFacts...), Warnings: c.warnings()},
		Timed:  p.Timed, Blocks: model.HasWork(p), Filtered: p.Filtered, MaxSeconds: c.MaxSeconds,
		ProgramCPU: p.ProgramCPU(), Overhead: model.NewOverhead(p),
		Query: c.Query, IsWindow: c.IsWindow, IsRange: p.Part != nil, WallNS: model.Round(p.Wall), CanCompile: p.Timed && !c.Compiles && !c.NoSource,
	}
	for i := range p.Processes {
		data.Running = data.Running || p.Processes[i].Alive
		if i < l.rows {
			data.Processes, data.Identities = append(data.Processes, model.NewProcess(&p.Processes[i])), append(data.Identities, Identity(&p.Processes[i]))
		}
	}
	if p.Timed && !p.Filtered {
		data.TimeHint = words.TimeHint
	}
	for _, s := range []*side{c.side, c.base} {
		for i := 0; s != nil && i < min(len(s.summaries), l.functions); i++ {
			x.functions.of(s.summaries[i].Name)
		}
	}

	cut := &data.Cuts
	data.Findings = c.findings(x)
	data.Graphs = c.grapher.graphs(x, l.boxes)
	data.Edges = mapped(first(c.edges, l.edges), func(e profile.Edge) edge { return c.edge(x, e) })
	cut.note(l.edges, len(c.edges), "pairs of a caller and a callee", "latecc report -func")
	data.Waits = c.waits(x, l.rows, cut)
	data.Critical = c.criticalSection(x, l.rows, cut)
	now := resources(p, c.Base)
	data.Heap, data.Goroutines = heapSection(now, x, l.rows, cut), goroutineSection(now, x, l.rows, cut)
	data.Own = model.NewOwn(p)
	data.Own.CPU, data.Own.Bytes = first(data.Own.CPU, mostOwn), first(data.Own.Bytes, mostOwn)
	for _, row := range slices.Concat(data.Own.CPU, data.Own.Bytes) {
		x.functions.of(row.Name)
		x.functions.of(row.Largest)
	}
	data.Histories, data.ByLabel, data.Request = histories(p, x, cut), c.byLabels(x, l.rows, cut), c.request(x, c.Request, l.rows)
	data.Remarks, data.Instructions = c.explained.section(x, p), c.explained.instructions(x, l.instructions, cut)
	if c.base != nil {
		data.Base = newBaseData(c.Base, c.compared, x, l.rows)
	}
	labels, packages := model.Labels(p, "", model.CPU), model.Packages(p, model.CPU)
	data.Labels, data.Packages = first(labels, l.rows), first(packages, l.rows)
	cut.note(l.rows, len(labels), "labels", "latecc report -labels")
	cut.note(l.rows, len(packages), "packages", "latecc report -packages")
	data.Latencies = c.latencies(x, budget(l.latencyBytes), cut)
	c.addTimelines(x, data.Latencies, budget(l.timelineBytes), cut)
	data.Listings = c.listings(x, c.lister, c.NoSource, budget(l.sourceBytes), cut)

	// Only now has everything that needs a row asked for it.
	data.Functions = c.rows(x)
	if c.base != nil {
		data.Base.judge(c.compared, x, c.base.rows(x), data.Functions)
	}
	listed := len(slices.DeleteFunc(slices.Clone(x.functions.names), func(name string) bool { return c.byName[name] == nil }))
	cut.note(listed, len(c.summaries), "functions", "latecc report")
	data.LacksFunctions = listed < len(c.summaries)
	data.Files, data.Marks = x.files.names, x.marks.names
	return data
}

func (c *composer) warnings() []string {
	warnings := slices.Clone(c.Warnings)
	if c.Timed && !c.WaitsHaveStacks {
		warnings = append(warnings, "an older latecc made this recording: the flame graph of wall time has its waits in the innermost timed call")
	}
	if c.base != nil {
		warnings = append(warnings, mapped(c.base.Warnings, func(w string) string { return "in the base: " + w })...)
	}
	return warnings
}
