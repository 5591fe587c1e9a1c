package profile

import (
	"cmp"
	"slices"
)

// A Line sums the Sites of one line of a function, over its compiled and inlined copies.
type Line struct {
	File string
	// Line is 0 for instructions that no line accounts for.
	Line int
	// Count, Iterations and Branches are empty where only some of the copies have them.
	Count, Iterations *Count
	Branches          []Branch
	Instructions      Instructions
	Calls             []SiteCall

	// copies is how many have a Count.
	copies int
}

type linePlace struct {
	file string
	line int
}

// A lineTable has the counts of one function's lines, those that never ran included.
type lineTable struct {
	lines  map[linePlace]*Line
	copies int
}

func (w *Work) tableOf(f *Function) *lineTable {
	if w.lines[f] == nil {
		w.lines[f] = &lineTable{lines: map[linePlace]*Line{}}
	}
	return w.lines[f]
}

// add takes one copy's line.
func (t *lineTable) add(l *Line) {
	at := linePlace{l.File, l.Line}
	if t.lines[at] == nil {
		t.lines[at] = &Line{File: l.File, Line: l.Line}
	}
	sum := t.lines[at]
	addCounts(&sum.Count, &sum.Iterations, &sum.Branches, l)
	sum.copies++
}

// Lines returns each function's lines, in order.
func (w *Work) Lines() map[*Function][]*Line {
	all, byPlace := map[*Function][]*Line{}, map[*Function]map[linePlace]*Line{}
	line := func(f *Function, at linePlace) *Line {
		if byPlace[f] == nil {
			byPlace[f] = map[linePlace]*Line{}
		}
		if byPlace[f][at] == nil {
			byPlace[f][at] = &Line{File: at.file, Line: at.line}
			all[f] = append(all[f], byPlace[f][at])
		}
		return byPlace[f][at]
	}
	for f, table := range w.lines {
		for at, sum := range table.lines {
			// A line can have code in one copy and none in another, where it ran unseen.
			if l := line(f, at); sum.copies == table.copies && !f.Work.partial {
				addCounts(&l.Count, &l.Iterations, &l.Branches, sum)
			}
		}
	}
	for f := range w.lines {
		// An inlined copy has no code for its first line.
		if first := (linePlace{f.File, f.StartLine}); f.StartLine > 0 && line(f, first).Count == nil && !f.Work.partial {
			addTo(&line(f, first).Count, Count{N: f.Calls})
			addTo(&line(f, first).Count, f.Work.InlinedCalls)
		}
	}
	for _, site := range w.Sites {
		l := line(site.Function, linePlace{site.File, site.Line})
		l.Instructions.Add(site.Instructions)
		for _, call := range site.Calls {
			addCall(&l.Calls, call)
		}
	}
	for _, lines := range all {
		slices.SortFunc(lines, func(a, b *Line) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	}
	return all
}

func addCounts(count, iterations **Count, branches *[]Branch, from *Line) {
	addTo(count, *from.Count)
	if from.Iterations != nil {
		addTo(iterations, *from.Iterations)
	}
	for _, b := range from.Branches {
		addBranch(branches, b)
	}
}

func addTo(sum **Count, times Count) {
	if *sum == nil {
		*sum = &Count{}
	}
	(*sum).Add(times)
}

func addBranch(all *[]Branch, b Branch) {
	if i := slices.IndexFunc(*all, func(old Branch) bool { return old.Line == b.Line }); i >= 0 {
		(*all)[i].Count.Add(b.Count)
	} else {
		*all = append(*all, b)
	}
}

func addCall(all *[]SiteCall, call SiteCall) {
	if i := slices.IndexFunc(*all, func(old SiteCall) bool { return old.Callee == call.Callee && old.Inlined == call.Inlined }); i >= 0 {
		(*all)[i].Count.Add(call.Count)
	} else {
		*all = append(*all, call)
	}
}
