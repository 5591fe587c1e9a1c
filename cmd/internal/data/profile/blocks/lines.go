package blocks

import (
	"cmp"
	"slices"

	"latecc/cmd/internal/data/profile"
)

type linePlace struct {
	file string
	line int
}

// A lineTable has the counts of one function's lines, those that never ran included.
type lineTable struct {
	lines  map[linePlace]*lineSum
	copies int
}

type lineSum struct {
	profile.Line
	// copies is how many have a Count.
	copies int
}

func (w *workBuilder) tableOf(f *profile.Function) *lineTable {
	if w.lines[f] == nil {
		w.lines[f] = &lineTable{lines: map[linePlace]*lineSum{}}
	}
	return w.lines[f]
}

// add takes one copy's line.
func (t *lineTable) add(l *profile.Line) {
	at := linePlace{l.File, l.Line}
	if t.lines[at] == nil {
		t.lines[at] = &lineSum{}
	}
	sum := t.lines[at]
	addCounts(&sum.Count, &sum.Iterations, &sum.Branches, l)
	sum.copies++
}

func (w *workBuilder) sumLines() map[*profile.Function][]*profile.Line {
	all, byPlace := map[*profile.Function][]*profile.Line{}, map[*profile.Function]map[linePlace]*profile.Line{}
	line := func(f *profile.Function, at linePlace) *profile.Line {
		if byPlace[f] == nil {
			byPlace[f] = map[linePlace]*profile.Line{}
		}
		if byPlace[f][at] == nil {
			byPlace[f][at] = &profile.Line{File: at.file, Line: at.line}
			all[f] = append(all[f], byPlace[f][at])
		}
		return byPlace[f][at]
	}
	for f, table := range w.lines {
		for at, sum := range table.lines {
			// A line can have code in one copy and none in another, where it ran unseen.
			if l := line(f, at); sum.copies == table.copies && !w.partial[f.Name] {
				addCounts(&l.Count, &l.Iterations, &l.Branches, &sum.Line)
			}
		}
	}
	for f := range w.lines {
		// An inlined copy has no code for its first line.
		if first := (linePlace{f.File, f.StartLine}); f.StartLine > 0 && line(f, first).Count == nil && !w.partial[f.Name] {
			addTo(&line(f, first).Count, profile.Count{N: f.Calls})
			addTo(&line(f, first).Count, f.Work.InlinedCalls)
		}
	}
	for _, site := range w.Work.Sites {
		l := line(site.Function, linePlace{site.File, site.Line})
		l.Instructions.Add(site.Instructions)
		for _, call := range site.Calls {
			addCall(&l.Calls, call)
		}
	}
	for _, lines := range all {
		slices.SortFunc(lines, func(a, b *profile.Line) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	}
	return all
}

func addCounts(count, iterations **profile.Count, branches *[]profile.Branch, from *profile.Line) {
	addTo(count, *from.Count)
	if from.Iterations != nil {
		addTo(iterations, *from.Iterations)
	}
	for _, b := range from.Branches {
		addBranch(branches, b)
	}
}

func addTo(sum **profile.Count, times profile.Count) {
	if *sum == nil {
		*sum = &profile.Count{}
	}
	(*sum).Add(times)
}

func addBranch(all *[]profile.Branch, b profile.Branch) {
	if i := slices.IndexFunc(*all, func(old profile.Branch) bool { return old.Line == b.Line }); i >= 0 {
		(*all)[i].Count.Add(b.Count)
	} else {
		*all = append(*all, b)
	}
}

func addCall(all *[]profile.SiteCall, call profile.SiteCall) {
	if i := slices.IndexFunc(*all, func(old profile.SiteCall) bool { return old.Callee == call.Callee && old.Inlined == call.Inlined }); i >= 0 {
		(*all)[i].Count.Add(call.Count)
	} else {
		*all = append(*all, call)
	}
}
