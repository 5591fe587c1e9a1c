package compare

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/change"
)

// A Section is one part of the result, for a terminal and for a page.
type Section struct {
	Heading, Text string
	Table         *display.Table
}

// sections gathers tables of at most limit items.
type sections struct {
	all   []Section
	limit int
}

// Sections returns the result in tables of at most limit items; 0 shows all.
func (r *Result) Sections(limit int) []Section {
	w := &sections{limit: limit}
	r.addWhole(w)
	r.addFunctions(w)
	r.addCallSites(w)
	r.addAllocations(w)
	r.addAdvice(w)
	return w.all
}

// section adds a table, unless there are no items. Columns whose title ends in
// a colon hold text.
func section[Item any](w *sections, heading string, titles []string, items []Item, rowsOf func(*Item) []display.Row) {
	if len(items) == 0 {
		return
	}
	added := Section{Heading: heading, Table: &display.Table{}}
	for _, title := range titles {
		name, text := strings.CutSuffix(title, ":")
		added.Table.Columns = append(added.Table.Columns, display.Column{Title: name, Text: text})
	}
	shown := min(cmp.Or(w.limit, len(items)), len(items))
	for i := range shown {
		added.Table.Rows = append(added.Table.Rows, rowsOf(&items[i])...)
	}
	if shown < len(items) {
		added.Text = fmt.Sprintf("… and %s more; -n=0 shows all. ", count(int64(len(items)-shown)))
	}
	w.all = append(w.all, added)
}

func row(cells ...string) []display.Row { return []display.Row{{Cells: cells}} }

func count(n int64) string     { return display.Count(float64(n)) }
func duration(ns int64) string { return display.Duration(float64(ns)) }
func size(n int64) string      { return display.Bytes(float64(n)) }

func signed(n int64, format func(int64) string) string {
	if n > 0 {
		return "+" + format(n)
	}
	return format(n)
}

func known[Number int64 | uint64](n *Number, format func(int64) string) string {
	if n == nil {
		return display.Unknown
	}
	return format(int64(*n))
}

func (p Place) String() string {
	if p.File == "" {
		return p.Function
	}
	return fmt.Sprintf("%s (%s:%d)", p.Function, filepath.Base(p.File), p.Line)
}

// Verdict says in a sentence which build is faster, by the plain builds.
func (r *Result) Verdict() string {
	switch plain := r.PlainTime; {
	case plain.Contains(1):
		return "The builds' CPU times cannot be told apart."
	case plain.Ratio > 1:
		return fmt.Sprintf("Build a (%s) saves %s of b's CPU.", r.A.Name, display.Percent(plain.Ratio-1, plain.Ratio))
	default:
		return fmt.Sprintf("Build b (%s) saves %s of a's CPU.", r.B.Name, display.Percent(1-plain.Ratio, 1))
	}
}

func (r *Result) addWhole(w *sections) {
	columns := []display.Column{{Title: "one run", Text: true}, {Title: "a"}, {Title: "b"}, {Title: "b against a (95% interval)", Text: true}}
	rows := slices.Concat(
		row("CPU in the profiles", duration(r.A.CPUNS), duration(r.B.CPUNS), r.Time.String()),
		row("CPU of plain builds", duration(r.A.PlainCPUNS), duration(r.B.PlainCPUNS), r.PlainTime.String()),
		row("wall time of plain builds", "", "", r.PlainWall.String()),
		row("calls", count(r.A.Calls), count(r.B.Calls), signed(r.B.Calls-r.A.Calls, count)),
		row("heap objects", count(r.A.AllocObjects), count(r.B.AllocObjects), signed(r.B.AllocObjects-r.A.AllocObjects, count)),
		row("heap bytes", size(r.A.AllocBytes), size(r.B.AllocBytes), signed(r.B.AllocBytes-r.A.AllocBytes, size)),
	)
	w.all = append(w.all, Section{
		Heading: r.Verdict(), Table: &display.Table{Columns: columns, Rows: rows},
		Text: fmt.Sprintf("Realism: the profiles' ratio is %v that of plain builds. It is 1 if the probes leave the gain alone.", r.Realism),
	})
}

func (r *Result) addFunctions(w *sections) {
	titles := []string{"calls a", "calls b", "vanished", "self a", "self b", "b - a", "±", "function:"}
	rowOf := func(f *Function) []display.Row {
		margin := math.Hypot(float64(orZero(f.A.SelfErrorNS)), float64(orZero(f.B.SelfErrorNS)))
		return row(known(f.A.Calls, count), known(f.B.Calls, count), known(f.VanishedCalls, count),
			known(f.A.SelfNS, duration), known(f.B.SelfNS, duration), signed(f.MovedNS(), duration), display.Duration(margin), f.Name)
	}
	vanished := slices.DeleteFunc(slices.Clone(r.Functions), func(f Function) bool { return orZero(f.VanishedCalls) == 0 })
	slices.SortStableFunc(vanished, func(f, g Function) int { return cmp.Compare(abs(*g.VanishedCalls), abs(*f.VanishedCalls)) })
	heading := "Calls that vanish in a"
	if r.A.Commit != nil || r.B.Commit != nil {
		heading, titles[2] = "Calls that changed", "change"
	}
	section(w, heading, titles, vanished, rowOf)
	// The builds took turns, so the machine's speed does not tell them apart.
	self := func(f model.Function) change.Reading {
		return change.Estimate(float64(orZero(f.SelfNS)), float64(orZero(f.SelfErrorNS)))
	}
	moved := slices.DeleteFunc(slices.Clone(r.Functions), func(f Function) bool { return !change.Differ(change.Sampled, self(f.A), self(f.B)) })
	section(w, "Time that moves", titles, moved, rowOf)
}

func (r *Result) addCallSites(w *sections) {
	calls := func(v SiteValues) string { return display.Estimate(count(v.Calls), !v.Exact) }
	section(w, "Calls that only one build makes, by line", []string{"calls a", "calls b", "total a", "total b", "callee:", "called from:"}, r.CallSites,
		func(c *CallSite) []display.Row {
			return row(calls(c.A), calls(c.B), duration(c.A.TotalNS), duration(c.B.TotalNS), c.Callee, c.String())
		})
}

func (r *Result) addAllocations(w *sections) {
	runs := min(r.Rounds, mergedRounds)
	differing := slices.DeleteFunc(slices.Clone(r.Allocations), func(l Allocation) bool {
		return !change.Differ(change.Sampled, change.Allocated(float64(l.A.Bytes), runs), change.Allocated(float64(l.B.Bytes), runs))
	})
	section(w, "Allocations that differ, from heap samples", []string{"bytes a", "bytes b", "objects a", "objects b", "line:"}, differing,
		func(l *Allocation) []display.Row {
			return row(size(l.A.Bytes), size(l.B.Bytes), count(l.A.Objects), count(l.B.Objects), l.String())
		})
}

func (r *Result) addAdvice(w *sections) {
	section(w, "Dynamic calls that nearly always reached one target", []string{"calls", "share", "through:", "target:", "called from:"}, r.SingleTargets,
		func(t *SingleTarget) []display.Row {
			return row(display.Estimate(count(t.Calls), !t.Exact), display.Percent(t.Share, 1), string(t.Dispatch), t.Target, t.String())
		})
	section(w, "Advice: hot calls that a did not inline", []string{"saves", "of CPU", "calls", "callee:"}, r.Advice, func(a *Advice) []display.Row {
		from := "from " + a.Sites[0].String()
		if len(a.Sites) > 1 {
			from += fmt.Sprintf(" and %d more", len(a.Sites)-1)
		}
		rows := row("~"+duration(a.SavingNS), display.Percent(float64(a.SavingNS), float64(r.A.CPUNS)), display.Estimate(count(a.Calls), !a.Exact), a.Callee.String())
		for _, line := range []string{from, a.Reason, a.Remedy} {
			if line != "" {
				rows = append(rows, display.Row{Cells: []string{"", "", "", "  " + line}, Style: display.Faint})
			}
		}
		return rows
	})
	if len(r.Advice) > 0 {
		w.all[len(w.all)-1].Text += fmt.Sprintf("saves: the calls at %.1fns each, or %.1fns if indirect, as measured here. What inlining lets the optimiser do comes on top.",
			r.CallCost.DirectNS, r.CallCost.IndirectNS)
	} else if r.Advice != nil {
		w.all = append(w.all, Section{Heading: "Build a has no hot call left to inline."})
	}
}
