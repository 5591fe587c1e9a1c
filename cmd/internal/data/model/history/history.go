// Package history makes rows of a run's periods, and finds those that stand out.
package history

import (
	"cmp"
	"slices"
	"time"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/handlers"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A Period is what one process did in some ten seconds.
type Period struct {
	PID        uint64 `json:"pid"`
	FromUnixNS int64  `json:"from_unix_ns"`
	ToUnixNS   int64  `json:"to_unix_ns"`
	// Merged says that it is all of the run that is too old to keep in steps.
	Merged bool  `json:"merged"`
	CPUNS  int64 `json:"cpu_ns"`
	// Waits are summed over goroutines. They are null if calls were only counted.
	Waits map[model.WaitKind]int64 `json:"waits"`
	// HeapBytes were in use at the last collection.
	HeapBytes  *uint64    `json:"heap_bytes"`
	Goroutines *uint64    `json:"goroutines"`
	Functions  []Function `json:"functions"`
	StandsOut  []Outlier  `json:"stands_out"`
}

// A Function has the calls that began in a period, and the times of those that ended in it.
type Function struct {
	Name   string `json:"name"`
	Calls  uint64 `json:"calls"`
	MeanNS *int64 `json:"mean_ns"`
	P50NS  *int64 `json:"p50_ns"`
	P99NS  *int64 `json:"p99_ns"`
	MaxNS  *int64 `json:"max_ns"`
}

// Range returns the period's time.
func (p *Period) Range() recording.Range {
	return recording.Range{Since: time.Unix(0, p.FromUnixNS), Until: time.Unix(0, p.ToUnixNS)}
}

// A History is one process's.
type History struct {
	Periods []Period
	Series  []*Series
}

// New returns each process's. Without a selection the functions are the user's own, and those timed on request.
func New(p *profile.Profile, sel filter.Selection) (all []History) {
	listed := slices.DeleteFunc(slices.Clone(p.Functions), func(f *profile.Function) bool {
		return !sel.Has(f) || sel.Match == nil && sel.Packages == nil && !f.Own && !f.Latency.Asked
	})
	slices.SortFunc(listed, func(a, b *profile.Function) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Name, b.Name))
	})
	charted := handlers.Find(p).Handlers
	if sel.Match != nil || sel.Packages != nil || len(charted) == 0 {
		charted = slices.DeleteFunc(slices.Clone(listed), func(f *profile.Function) bool { return f.Calls == 0 })
		charted = charted[:min(len(charted), mostCharted)]
	}
	for i, periods := range p.History {
		h := History{Series: seriesOf(p, periods, charted)}
		for j := range periods {
			h.Periods = append(h.Periods, newPeriod(p, &periods[j], listed))
			h.Periods[j].PID = p.Processes[i].PID()
		}
		h.findOutliers()
		all = append(all, h)
	}
	return all
}

func newPeriod(p *profile.Profile, from *profile.Period, listed []*profile.Function) Period {
	row := Period{
		FromUnixNS: from.Since.UnixNano(), ToUnixNS: from.Until.UnixNano(), Merged: from.Merged, CPUNS: model.Round(from.CPU),
		Functions: []Function{}, StandsOut: []Outlier{},
	}
	if from.HeapBytes > 0 {
		row.HeapBytes = &from.HeapBytes
	}
	if from.Goroutines > 0 {
		row.Goroutines = &from.Goroutines
	}
	if p.Timed {
		row.Waits = map[model.WaitKind]int64{}
		for wait, time := range from.Waits {
			row.Waits[model.KindOf(layout.Wait(wait))] = model.Round(time)
		}
	}
	known := func(time float32) *int64 { return model.Known(float64(time), time > 0) }
	for _, f := range listed {
		if calls, ran := from.Calls[f]; ran {
			row.Functions = append(row.Functions, Function{f.Name, calls.Count, known(calls.Mean), known(calls.P50), known(calls.P99), known(calls.Max)})
		}
	}
	return row
}
