// Package blocks adds the block counters' lines, branches and instructions to a profile.
package blocks

import (
	"cmp"
	"fmt"
	"slices"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/intern"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/flow"
	"latecc/cmd/internal/data/recording"
	"latecc/pass/blockmap"
	"latecc/runtime/layout"
)

// A workBuilder solves each compiled function's flow, and sums the results by site.
type workBuilder struct {
	*intern.Table
	sites map[siteKey]*profile.Site
	lines map[*profile.Function]*lineTable
	// partial functions also run where nothing counts them.
	partial map[string]bool
}

type siteKey struct {
	profile.Frame
	inlinedAt *profile.Site
}

// Add gives a profile its Work, if all of its recordings have block counts.
func Add(t *intern.Table, recordings []*recording.Recording) {
	if !checkBlocks(t, recordings) {
		return
	}
	t.Work = &profile.Work{Exact: true}
	w := workBuilder{Table: t, lines: map[*profile.Function]*lineTable{}, sites: map[siteKey]*profile.Site{}, partial: map[string]bool{}}
	for _, r := range recordings {
		t.Begin(r)
		for i := range r.Blocks {
			w.addCompiled(&r.Blocks[i])
		}
		for _, symbol := range r.Symbols {
			if f := t.Lookup(symbol.Name); f != nil && f.StartLine == 0 && !symbol.Wrapper {
				f.StartLine = symbol.StartLine
			}
		}
		for _, name := range r.Uncounted {
			w.partial[w.Spell(name)] = true
		}
		t.Work.Exact = t.Work.Exact && !r.Alive
	}
	var open, functions uint64
	for _, f := range t.Functions {
		if w.partial[f.Name] {
			f.Work.InlinedCalls.Unknown = true
		}
		open, functions = open+f.Work.Open, functions+min(f.Work.Open, 1)
	}
	countObjects(t)
	t.Work.Lines = w.sumLines()
	if open > 0 {
		t.Warn(fmt.Sprintf("%s calls of %s functions were under way at an unknown line, as in a live or killed process: each can put a block's count in its function off by one; ~ marks those counts",
			display.Count(float64(open)), display.Count(float64(functions))))
	}
}

// checkBlocks reports whether the recordings have all of their block counts.
func checkBlocks(t *intern.Table, recordings []*recording.Recording) bool {
	with := func(r *recording.Recording) bool { return r.CountsBlocks }
	switch {
	case !slices.ContainsFunc(recordings, with):
	case slices.ContainsFunc(recordings, func(r *recording.Recording) bool { return !with(r) }):
		t.Warn("only some of the processes were built with -blocks, so lines and instructions are not counted; name only their recordings")
	case slices.ContainsFunc(recordings, func(r *recording.Recording) bool {
		return r.Faults&layout.FaultBlocksLost != 0 || r.Losses.Processors+r.NamelessCalls > 0 || r.Damage != ""
	}):
		t.Warn("lines and instructions are not counted, since a recording is damaged or had no room for all blocks; raise LATECC_LIMIT, or free some disk space")
	default:
		return true
	}
	return false
}

// A compiledWork adds one compiled function.
type compiledWork struct {
	*workBuilder
	*blockmap.Function
	compiled *profile.Function
	// calls is how often each copy began, and converted each site once it is needed.
	calls     []profile.Count
	converted []*profile.Site
}

func countOf(c flow.Count) profile.Count {
	return profile.Count{N: c.N, Error: c.Error, Unknown: !c.Known}
}

func (w *workBuilder) addCompiled(blocks *recording.Blocks) {
	if blocks.Counts.Entries == 0 && !slices.ContainsFunc(blocks.Counts.Counters, func(n uint64) bool { return n > 0 }) && len(blocks.Counts.Stops) == 0 {
		return // not in this window
	}
	solved := flow.Solve(blocks.Map, blocks.Counts)
	c := compiledWork{
		workBuilder: w, Function: blocks.Map,
		calls: make([]profile.Count, len(blocks.Map.Copies)), converted: make([]*profile.Site, len(blocks.Map.Sites)),
	}
	if !blocks.Symbol.Wrapper {
		c.compiled = w.FunctionOf(blocks.Symbol)
	} else if target := slices.IndexFunc(c.Copies, func(in blockmap.Copy) bool { return !in.Wrapper }); target >= 0 {
		// The runtime could not name what the wrapper's probes count, so those calls are in no other figure.
		c.compiled = w.Named(w.Spell(c.Copies[target].Name))
		c.compiled.Work.InlinedCalls.Add(profile.Count{N: blocks.Counts.Entries})
		c.compiled.RanInlined = true
	} else {
		return
	}
	c.compiled.Work.Counted = true
	c.compiled.Work.Open += solved.Open
	w.Work.Exact = w.Work.Exact && solved.Open == 0
	c.addInlinedCalls(solved)
	c.addLines(solved)
	if code, _ := w.CodeAt(blocks.Entry); code != nil {
		c.countRuns(code, solved)
	}
	for i, block := range c.Blocks {
		for j, run := range block.Runs {
			if times := solved.Runs[i][j]; times > 0 {
				c.addRun(run, profile.Count{N: times, Error: solved.Open})
			}
		}
	}
}

// countRuns adds to those of other processes that ran the same code.
func (c *compiledWork) countRuns(code *profile.Code, solved *flow.Solution) {
	var runs []profile.Run
	for i, block := range c.Blocks {
		for j, run := range block.Runs {
			runs = append(runs, profile.Run{Offset: run.Offset, Count: profile.Count{N: solved.Runs[i][j], Error: solved.Open}})
		}
	}
	runs = append(runs, profile.Run{Offset: c.End})
	for i := range min(len(runs), len(code.Runs)) {
		runs[i].Count.Add(code.Runs[i].Count)
	}
	code.Runs = runs
}

// isCompiled reports whether a copy is the function whose calls the probes count. In a
// wrapper that is the one that is inlined into it.
func (c *compiledWork) isCompiled(index int) bool {
	if c.Copies[index].Wrapper || index > 0 && c.Spell(c.Copies[index].Name) != c.compiled.Name {
		return false
	}
	for index > 0 {
		if index = c.Sites[c.Copies[index].At].Copy; !c.Copies[index].Wrapper {
			return false
		}
	}
	return true
}

// site converts one of the map's. A wrapper's code falls to the line that calls it.
func (c *compiledWork) site(index int) *profile.Site {
	if c.converted[index] != nil {
		return c.converted[index]
	}
	at, key := c.Sites[index], siteKey{Frame: profile.Frame{Function: c.compiled, File: c.compiled.File}}
	switch in := c.Copies[at.Copy]; {
	case in.Wrapper && at.Copy > 0:
		c.converted[index] = c.site(in.At)
		return c.converted[index]
	case in.Wrapper:
	case !c.isCompiled(at.Copy):
		key = siteKey{profile.Frame{Function: c.Named(c.Spell(in.Name)), Inlined: true}, c.site(in.At)}
		c.partial[key.Function.Name] = c.partial[key.Function.Name] || in.Unprobed
		fallthrough
	default:
		if c.inSource(index) {
			key.File, key.Line = c.Resolve(key.Function.Name, at.File), at.Line
			key.Function.File = cmp.Or(key.Function.File, key.File)
		}
	}
	if c.sites[key] == nil {
		key.Function.Work.Counted = true
		c.sites[key] = &profile.Site{Frame: key.Frame, InlinedAt: key.inlinedAt}
		c.Work.Sites = append(c.Work.Sites, c.sites[key])
	}
	c.converted[index] = c.sites[key]
	return c.sites[key]
}

// inSource reports whether a site is a line that somebody wrote.
func (c *compiledWork) inSource(index int) bool {
	at := c.Sites[index]
	return at.Line > 0 && at.File != "<autogenerated>" && !c.Copies[at.Copy].Wrapper
}

func (c *compiledWork) eachMark(solved *flow.Solution, kind blockmap.MarkKind, visit func(of int, times profile.Count)) {
	for i, block := range c.Source {
		for j, mark := range block.Marks {
			if mark.Kind == kind {
				visit(mark.Of, countOf(solved.Marks[i][j]))
			}
		}
	}
}

func (c *compiledWork) addInlinedCalls(solved *flow.Solution) {
	c.eachMark(solved, blockmap.InlinedCall, func(index int, times profile.Count) { c.calls[index].Add(times) })
	for index, in := range c.Copies {
		if times := c.calls[index]; index > 0 && !in.Wrapper && !c.isCompiled(index) && times != (profile.Count{}) {
			callee := c.Named(c.Spell(in.Name))
			callee.Work.InlinedCalls.Add(times)
			callee.Work.Counted, callee.RanInlined = true, true
			c.partial[callee.Name] = c.partial[callee.Name] || in.Unprobed
			addCall(&c.site(in.At).Calls, profile.SiteCall{Callee: callee, Inlined: true, Count: times})
		}
	}
}

func (c *compiledWork) addLines(solved *flow.Solution) {
	lines := make([]*profile.Line, len(c.Sites))
	line := func(site int) *profile.Line {
		if lines[site] == nil {
			lines[site] = &profile.Line{}
		}
		return lines[site]
	}
	c.eachMark(solved, blockmap.Line, func(site int, times profile.Count) { addTo(&line(site).Count, times) })
	c.eachMark(solved, blockmap.Iteration, func(site int, times profile.Count) { addTo(&line(site).Iterations, times) })
	for i, b := range c.Branches {
		addBranch(&line(b.Site).Branches, profile.Branch{Line: b.Line, Count: countOf(solved.Branches[i])})
	}

	// A copy can have begun before a window did.
	ran, tables := make([]bool, len(c.Copies)), make([]*lineTable, len(c.Copies))
	for index, l := range lines {
		if l != nil && l.Count != nil && l.Count.N > 0 {
			ran[c.Sites[index].Copy] = true
		}
	}
	for index, in := range c.Copies {
		switch {
		case c.isCompiled(index):
			tables[index] = c.tableOf(c.compiled)
		case !in.Wrapper && (ran[index] || c.calls[index] != profile.Count{}):
			tables[index] = c.tableOf(c.Named(c.Spell(in.Name)))
		default:
			continue
		}
		tables[index].copies++
	}
	for index, l := range lines {
		at := c.Sites[index]
		if l == nil || l.Count == nil || tables[at.Copy] == nil || !c.inSource(index) {
			continue
		}
		l.File, l.Line = c.Resolve(c.Copies[at.Copy].Name, at.File), at.Line
		if tables[at.Copy].add(l); *l.Count != (profile.Count{}) {
			site := c.site(index)
			addCounts(&site.Count, &site.Iterations, &site.Branches, l)
		}
	}
}

func (c *compiledWork) addRun(run blockmap.Run, times profile.Count) {
	site := c.site(run.Site)
	n := profile.Instructions{All: times.N * uint64(run.Instructions), Incidental: times.N * uint64(run.Incidental)}
	site.Instructions.Add(n)
	site.Function.Work.Self.Add(n)
	c.compiled.Work.Compiled.Add(n)
	c.Work.Instructions.Add(n)
	if !run.Calls {
		return
	}
	call := profile.SiteCall{Count: times}
	if run.Callee != "" {
		call.Callee = c.Named(c.Spell(run.Callee))
		call.Callee.Work.Called = true
	}
	addCall(&site.Calls, call)
}
