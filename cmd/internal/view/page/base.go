package page

import (
	"cmp"

	"latecc/cmd/internal/data/model/change"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/words"
)

// baseData is the profile that the page compares with.
type baseData struct {
	Title     string            `json:"title"`
	Functions columns[function] `json:"functions"`
	// Changed has, for each field of a function that is compared, the functions whose change is beyond noise.
	Changed map[string][]int `json:"changed"`
}

func countOf[Number int64 | uint64 | int](n *Number) change.Reading {
	return change.Count(float64(*cmp.Or(n, new(Number))))
}

func timeOf(ns, margin *int64) change.Reading {
	return change.Time(countOf(ns).Value, countOf(margin).Value)
}

func estimateOf(n, margin *int64) change.Reading {
	return change.Estimate(countOf(n).Value, countOf(margin).Value)
}

func bytesOf(bytes *int64) change.Reading { return change.Allocated(countOf(bytes).Value, 1) }

var comparedFields = map[string]struct {
	kind change.Kind
	of   func(*function) change.Reading
}{
	"calls":               {change.Exact, func(f *function) change.Reading { return countOf(f.Calls) }},
	"instructions":        {change.Exact, func(f *function) change.Reading { return countOf(f.Instructions) }},
	"goroutines":          {change.Exact, func(f *function) change.Reading { return countOf(f.Goroutines) }},
	"self_ns":             {change.Speed, func(f *function) change.Reading { return timeOf(f.SelfNS, f.SelfErrorNS) }},
	"total_ns":            {change.Speed, func(f *function) change.Reading { return timeOf(f.TotalNS, f.TotalErrorNS) }},
	"wall_ns":             {change.Speed, func(f *function) change.Reading { return timeOf(f.WallNS, f.WallErrorNS) }},
	"critical_ns":         {change.Speed, func(f *function) change.Reading { return timeOf(f.CriticalNS, &f.CriticalErrorNS) }},
	"alloc_bytes":         {change.Sampled, func(f *function) change.Reading { return bytesOf(f.AllocBytes) }},
	"total_alloc_bytes":   {change.Sampled, func(f *function) change.Reading { return bytesOf(f.TotalAllocBytes) }},
	"inuse_bytes":         {change.Sampled, func(f *function) change.Reading { return bytesOf(f.InUseBytes) }},
	"total_inuse_bytes":   {change.Sampled, func(f *function) change.Reading { return bytesOf(f.TotalInUseBytes) }},
	"alloc_objects":       {change.Sampled, func(f *function) change.Reading { return estimateOf(f.AllocObjects, f.AllocErrorObjects) }},
	"total_alloc_objects": {change.Sampled, func(f *function) change.Reading { return estimateOf(f.TotalAllocObjects, f.TotalAllocErrorObjects) }},
}

// newBaseData takes rows of the same functions.
func newBaseData(base *profile.Profile, before, after columns[function]) *baseData {
	data := &baseData{Title: words.Title(base), Functions: before, Changed: map[string][]int{}}
	for name, field := range comparedFields {
		data.Changed[name] = []int{}
		for i := range after {
			if change.Differ(field.kind, field.of(&before[i]), field.of(&after[i])) {
				data.Changed[name] = append(data.Changed[name], i)
			}
		}
	}
	return data
}
