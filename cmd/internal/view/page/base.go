package page

import (
	"cmp"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/change"
	"latecc/cmd/internal/data/model/comparison"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/diff"
	"latecc/runtime/layout"
)

// baseData is the profile that the page compares with, and what latecc diff says of the two.
type baseData struct {
	Title string `json:"title"`
	// Functions are in the order of the page's own.
	Functions columns[function] `json:"functions"`
	// Scale brings the base's work to the same number of requests. It is 1 unless both are of a service.
	Scale     float64 `json:"scale"`
	IsService bool    `json:"is_service"`
	Lead      string  `json:"lead"`
	// LeadsWithWait says that CPU does not show the largest change.
	LeadsWithWait bool      `json:"leads_with_wait"`
	Causes        []costRow `json:"causes"`
	Latencies     []costRow `json:"latencies"`
	// Verdicts has 1 or -1, by field and function, where a change is beyond noise.
	Verdicts map[string]map[int]int `json:"verdicts"`
}

// A costRow is one of latecc diff: before, after, the change and its subject.
type costRow struct {
	Cells   []string `json:"cells"`
	At      place    `json:"at"`
	Verdict int      `json:"verdict"`
}

func countOf(n *int64) float64 { return float64(*cmp.Or(n, new(int64))) }

// A field is one of a function's that diff has no table of. It is judged by the same rule.
type field struct {
	kind change.Kind
	of   func(*function) change.Reading
	// isHeld says that it is of one moment, and so not work for each request.
	isHeld bool
}

var moreFields = map[string]field{
	"goroutines":        {change.Exact, func(f *function) change.Reading { return change.Count(float64(*cmp.Or(f.Goroutines, new(int)))) }, true},
	"inuse_bytes":       {change.Sampled, func(f *function) change.Reading { return change.Allocated(countOf(f.InUseBytes), 1) }, true},
	"total_inuse_bytes": {change.Sampled, func(f *function) change.Reading { return change.Allocated(countOf(f.TotalInUseBytes), 1) }, true},
	"critical_ns": {change.Speed, func(f *function) change.Reading {
		return change.Time(countOf(f.CriticalNS), float64(f.CriticalErrorNS))
	}, true},
	"total_alloc_bytes": {change.Sampled, func(f *function) change.Reading { return change.Allocated(countOf(f.TotalAllocBytes), 1) }, false},
	"alloc_objects": {change.Sampled, func(f *function) change.Reading {
		return change.Estimate(countOf(f.AllocObjects), countOf(f.AllocErrorObjects))
	}, false},
	"total_alloc_objects": {change.Sampled, func(f *function) change.Reading {
		return change.Estimate(countOf(f.TotalAllocObjects), countOf(f.TotalAllocErrorObjects))
	}, false},
}

func compareProfiles(base, p *profile.Profile) *comparison.Result {
	before, after := comparison.NewSide(""), comparison.NewSide("")
	before.AddProfile(base)
	after.AddProfile(p)
	return comparison.Compare(before, after)
}

func signOf(c *change.Change) int {
	if c == nil {
		return 0
	}
	return map[change.Verdict]int{change.Grew: 1, change.Shrank: -1}[c.Verdict]
}

// newBaseData adds to the index, so it has neither rows nor verdicts yet.
func newBaseData(base *profile.Profile, r *comparison.Result, x *index, most int) *baseData {
	data := &baseData{Title: title(base), Scale: 1, IsService: r.IsService(), Lead: diff.Lead(&r.Costs)}
	if data.LeadsWithWait = r.Leading != nil && r.Leading.Kind != model.KindOf(layout.NoWait); data.IsService {
		data.Scale = *r.After.Requests / *r.Before.Requests
	}
	convert := func(row diff.CostRow) costRow { return costRow{row.Cells, x.place(row.Place), signOf(row.Change)} }
	causes, latencies := diff.CostRows(r, diff.Layout{})
	data.Causes, data.Latencies = mapped(first(causes, most), convert), mapped(first(latencies, most), convert)
	return data
}

// judge takes rows of the same functions.
func (data *baseData) judge(r *comparison.Result, x *index, before, after columns[function]) {
	data.Functions, data.Verdicts = before, map[string]map[int]int{}
	note := func(field string, id int, c *change.Change) {
		if data.Verdicts[field] == nil {
			data.Verdicts[field] = map[int]int{}
		}
		if sign := signOf(c); sign != 0 {
			data.Verdicts[field][id] = sign
		}
	}
	for _, f := range r.Functions {
		if id, has := x.functions.places[f.Name]; has {
			for metric := range comparison.Wall {
				note(metric.Key(), id, f.Changes[metric])
			}
			note(comparison.Wall.Key(), id, r.WallOf(f.Name))
		}
	}
	for name, field := range moreFields {
		for id := range after {
			kind, a, b := field.kind, field.of(&before[id]), field.of(&after[id])
			if data.IsService && !field.isHeld {
				// What a function did outside requests is not known here, so any of it may be.
				kind, a.Requests, a.Aside, b.Requests, b.Aside = change.Speed, *r.Before.Requests, a.Value, *r.After.Requests, b.Value
			}
			note(name, id, change.New(kind, []change.Reading{a}, []change.Reading{b}))
		}
	}
}
