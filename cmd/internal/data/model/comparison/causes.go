package comparison

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/change"
	"latecc/runtime/layout"
)

// Costs say how long the work took and why, by function and route. Each list has those beyond noise first, and then the largest.
type Costs struct {
	// Leading is the first of the Causes, if that is beyond noise.
	Leading *CauseChange `json:"leading"`
	// Causes are CPU and waits, of the user's nearest function. They do not overlap.
	Causes    []CauseChange   `json:"causes"`
	Latencies []LatencyChange `json:"latencies"`
}

// A CauseChange is in ns. In a service it is judged for each request of its route.
type CauseChange struct {
	Cause
	// File and Line had most of it, on the side that has more. They are null if no line is known.
	File *string `json:"file"`
	Line *int    `json:"line"`
	// HeldBy is the function that held a lock longest.
	HeldBy string         `json:"held_by,omitzero"`
	Change *change.Change `json:"change"`

	weight float64
}

// A LatencyChange is of one call. A figure that too few calls cannot tell is null.
type LatencyChange struct {
	Subject
	Handler bool           `json:"handler"`
	Mean    *change.Change `json:"mean_ns"`
	P50     *change.Change `json:"p50_ns"`
	P99     *change.Change `json:"p99_ns"`

	weight float64
}

// Real reports whether any of the figures is beyond noise.
func (l *LatencyChange) Real() bool {
	return slices.ContainsFunc([]*change.Change{l.Mean, l.P50, l.P99}, func(c *change.Change) bool { return c != nil && c.Real() })
}

// CompareCosts returns none unless both sides were timed.
func CompareCosts(before, after *Side) Costs {
	c, runs := Costs{Causes: []CauseChange{}, Latencies: []LatencyChange{}}, slices.Concat(before.Runs, after.Runs)
	if slices.ContainsFunc(runs, func(r Repeat) bool { return !r.timed() }) {
		return c
	}
	service := before.Requests != nil && after.Requests != nil
	causes, subjects := map[Cause]bool{}, map[Subject]bool{}
	for i := range runs {
		for cause := range runs[i].costs.spent {
			causes[cause] = true
		}
		for subject := range runs[i].costs.latencies {
			subjects[subject] = true
		}
	}
	for cause := range causes {
		if row := compareCause(cause, before, after, service); row.Change != nil {
			c.Causes = append(c.Causes, row)
		}
	}
	for subject := range subjects {
		if row := compareLatency(subject, before, after, service); row.Mean != nil {
			c.Latencies = append(c.Latencies, row)
		}
	}
	slices.SortFunc(c.Causes, func(a, b CauseChange) int {
		return cmp.Or(firstIf(a.Change.Real(), b.Change.Real()), cmp.Compare(b.weight, a.weight), a.compare(b.Subject), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.In, b.In))
	})
	slices.SortFunc(c.Latencies, func(a, b LatencyChange) int {
		return cmp.Or(firstIf(a.Real(), b.Real()), firstIf(a.Handler, b.Handler), cmp.Compare(b.weight, a.weight), a.compare(b.Subject))
	})
	c.lead()
	return c
}

func (c *Costs) lead() {
	if c.Leading = nil; len(c.Causes) > 0 && c.Causes[0].Change.Real() {
		c.Leading = &c.Causes[0]
	}
}

func firstIf(a, b bool) int {
	rank := map[bool]int{true: -1}
	return rank[a] - rank[b]
}

func (s Subject) compare(other Subject) int {
	return cmp.Or(cmp.Compare(s.Function, other.Function), cmp.Compare(s.Value, other.Value))
}

// leastShare of all CPU, or for a wait of that and all waits, is the least change that counts.
const leastShare = 0.01

func compareCause(cause Cause, before, after *Side, service bool) CauseChange {
	kind, isWait := change.Speed, cause.Kind != model.KindOf(layout.NoWait)
	if service && isWait {
		kind = change.Queueing
	}
	read := func(run *Repeat) change.Reading {
		s, errors := &spent{}, run.unseen
		if seen := run.costs.spent[cause]; seen != nil {
			s, errors = seen, seen.variances.Errors(seen.Values)
		}
		r, whole := change.Time(s.CPU*run.Scale, errors.CPU*run.Scale), run.costs.cpu
		if isWait {
			r, whole = change.Time(s.Wall*run.Scale, errors.Wall*run.Scale), whole+run.costs.waited
		}
		if r.Margin += leastShare * whole * run.Scale / math.Sqrt2; service {
			r.Requests, r.Aside = run.costs.calls[cause.Route], s.aside*run.Scale
			r.Margin, r.Known = r.Margin+burstMargin(r.Aside), r.Requests > 0
		}
		return r
	}
	row := CauseChange{Cause: cause, Change: change.New(kind, before.readings(Self, false, read), after.readings(Self, false, read))}
	if row.Change == nil {
		return row
	}
	judged, more := row.Change.Judged(), &after.Runs[0]
	if judged.Before > judged.After {
		more = &before.Runs[0]
	}
	// Where one thing has got slower, others queue behind it and grow by a smaller factor. So the factor counts as well as the time.
	const largestFactor = 20
	high, low := max(judged.Before, judged.After), min(judged.Before, judged.After)
	if row.weight = (high - low) * math.Log(min(max(high, 1)/max(low, 1), largestFactor)); service {
		row.weight *= more.costs.calls[cause.Route] / more.requests
	}
	// A wait for another goroutine mostly repeats what that one did.
	if model.ForOthers(cause.Kind) {
		row.weight /= 2
	}
	if s := more.costs.spent[cause]; s != nil {
		if at := largest(s.lines, model.Place.String); at.Line > 0 {
			row.File, row.Line = &at.File, &at.Line
		}
		row.HeldBy = largest(s.holders, strings.Clone)
	}
	return row
}

// largest returns the zero key for no times.
func largest[Key comparable](times map[Key]float64, name func(Key) string) (most Key) {
	for key, time := range times {
		if cmp.Or(cmp.Compare(time, times[most]), cmp.Compare(name(most), name(key))) > 0 {
			most = key
		}
	}
	return most
}

func compareLatency(subject Subject, before, after *Side, service bool) LatencyChange {
	compare := func(metric Metric, of func(*latency) change.Reading) *change.Change {
		read := func(run *Repeat) change.Reading { return of(cmp.Or(run.costs.latencies[subject], &latency{})) }
		return change.New(metric.kind(service), before.readings(metric, service, read), after.readings(metric, service, read))
	}
	row := LatencyChange{
		Subject: subject, Mean: compare(P50, func(l *latency) change.Reading { return l.mean }),
		P50: compare(P50, func(l *latency) change.Reading { return l.p50 }), P99: compare(P99, func(l *latency) change.Reading { return l.p99 }),
	}
	if l := after.Runs[0].costs.latencies[subject]; row.Mean != nil {
		row.Handler, row.weight = l.handler, row.Mean.Size()*l.calls
	}
	return row
}
