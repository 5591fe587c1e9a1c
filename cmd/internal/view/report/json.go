package report

import (
	"latecc/cmd/internal/code/compiled"
	"latecc/cmd/internal/code/remarks"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/bylabel"
	"latecc/cmd/internal/data/model/flight"
	"latecc/cmd/internal/data/model/history"
	"latecc/cmd/internal/data/model/inuse"
	"latecc/cmd/internal/data/model/slowcalls"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/words"
)

// A Document is the JSON of latecc report. An unknown value is null.
type Document struct {
	WallNS         int64                  `json:"wall_ns"`
	CPUNS          int64                  `json:"cpu_ns"`
	OffCPUNS       *int64                 `json:"off_cpu_ns"`
	Oversubscribed bool                   `json:"oversubscribed"`
	Samples        uint64                 `json:"samples"`
	Instructions   *uint64                `json:"instructions"`
	Dropped        uint64                 `json:"dropped"`
	Operations     *uint64                `json:"operations"`
	Overhead       model.Overhead         `json:"overhead"`
	Warnings       []string               `json:"warnings"`
	Processes      []model.Process        `json:"processes"`
	Functions      []model.Function       `json:"functions"`
	Own            model.Own              `json:"own_functions"`
	Edges          []model.Edge           `json:"edges"`
	Tree           []*model.TreeNode      `json:"tree,omitempty"`
	Packages       []model.Group          `json:"packages,omitzero"`
	Labels         []model.Group          `json:"labels,omitzero"`
	WideLabels     []string               `json:"wide_labels,omitzero"`
	Listings       []Listing              `json:"listings,omitzero"`
	Waits          []model.WaitSite       `json:"waits,omitzero"`
	UnseenWaitsNS  int64                  `json:"unseen_waits_ns,omitzero"`
	Benchmarks     []model.Benchmark      `json:"benchmarks,omitzero"`
	Callers        []model.Neighbour      `json:"callers,omitzero"`
	Callees        []model.Neighbour      `json:"callees,omitzero"`
	Peek           []model.Peek           `json:"peek,omitzero"`
	Slowest        []words.SlowCall       `json:"slowest,omitzero"`
	CommonCauses   []words.CommonCause    `json:"common_causes,omitzero"`
	Children       []slowcalls.Child      `json:"started_goroutines,omitzero"`
	Groups         []bylabel.Group        `json:"groups,omitzero"`
	History        []history.Period       `json:"history,omitzero"`
	Remarks        []remarks.Remark       `json:"remarks,omitzero"`
	Disassembly    []compiled.Disassembly `json:"disassembly,omitzero"`
	// Range is there if the report is of only some periods.
	Range *Range `json:"range,omitzero"`

	Heap       *inuse.Heap            `json:"heap,omitzero"`
	Census     *inuse.Census          `json:"census,omitzero"`
	Goroutines []inuse.GoroutineGroup `json:"goroutines,omitzero"`

	Critical     []flight.CriticalFunction `json:"critical,omitzero"`
	CriticalPath *words.CriticalPath       `json:"critical_path,omitzero"`
	Timelines    []flight.Coverage         `json:"timelines"`
}

// A Range is a stretch of time.
type Range struct {
	FromUnixNS int64 `json:"from_unix_ns"`
	ToUnixNS   int64 `json:"to_unix_ns"`
}

// A Listing is a model.Listing whose lines have their notes.
type Listing struct {
	model.Listing
	Lines []Line `json:"lines"`
}

// A Line is a model.Line, with its block counts also in words.
type Line struct {
	modelLine
	Note string `json:"note,omitempty"`
}

// modelLine lets a Line embed a model.Line, and still have its field Line.
type modelLine = model.Line

// SetListings adds the rows of -list.
func (doc *Document) SetListings(listings []model.Listing) {
	for _, listing := range listings {
		lines := make([]Line, len(listing.Lines))
		for i, line := range listing.Lines {
			lines[i] = Line{line, words.LineNote(line.LineWork)}
		}
		doc.Listings = append(doc.Listings, Listing{listing, lines})
	}
}

// NewDocument returns the selected functions, and the edges that touch them.
func NewDocument(p *profile.Profile, sel filter.Selection) *Document {
	doc := &Document{
		WallNS: model.Round(p.Wall), CPUNS: model.Round(p.CPU), Oversubscribed: p.Oversubscribed(), Samples: p.Samples, Dropped: p.Dropped,
		Operations: model.Operations(p), Overhead: model.NewOverhead(p), Instructions: model.Instructions(p),
		Warnings: append([]string{}, p.Warnings...), Functions: []model.Function{}, Edges: []model.Edge{}, Timelines: flight.Coverages(p), Own: model.NewOwn(p),
	}
	if p.Part != nil {
		doc.Range = &Range{p.Part.Since.UnixNano(), p.Part.Until.UnixNano()}
	}
	if p.Timed {
		doc.OffCPUNS = new(model.Round(p.OffCPU))
	}
	for i := range p.Processes {
		doc.Processes = append(doc.Processes, model.NewProcess(&p.Processes[i]))
	}

	summaries, _ := sel.Apply(p.Summaries(), "self")
	shown := map[*profile.Function]bool{}
	for i := range summaries {
		doc.Functions = append(doc.Functions, model.NewFunction(p, &summaries[i]))
		shown[summaries[i].Function] = true
	}
	edgeOrder := model.CPU
	if sel.Sort == "wall" {
		edgeOrder = model.Wall
	}
	for _, e := range model.Edges(p, edgeOrder) {
		if (e.Counted || e.InlinedCalls != nil) && (shown[e.Caller] || shown[e.Callee]) {
			doc.Edges = append(doc.Edges, model.NewEdge(p, &e))
		}
	}
	return doc
}
