package profile

import (
	"cmp"
	"fmt"
	"slices"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/flow"
	"latecc/cmd/internal/data/recording"
	"latecc/pass/blockmap"
	"latecc/runtime/layout"
)

// A workBuilder solves each compiled function's flow, and sums the results by site.
type workBuilder struct {
	*builder
	sites map[siteKey]*Site
	// partial functions also run where nothing counts them.
	partial map[string]bool
}

type siteKey struct {
	Frame
	inlinedAt *Site
}

func (b *builder) addWork(recordings []*recording.Recording) {
	if !b.checkBlocks(recordings) {
		return
	}
	b.Work = &Work{Exact: true, lines: map[*Function]*lineTable{}}
	w := workBuilder{builder: b, sites: map[siteKey]*Site{}, partial: map[string]bool{}}
	for _, r := range recordings {
		b.folders = newPackageFolders(r)
		for i := range r.Blocks {
			w.addCompiled(&r.Blocks[i])
		}
		for _, symbol := range r.Symbols {
			if f := b.byName[w.spell(symbol.Name)]; f != nil && f.StartLine == 0 && !symbol.Wrapper {
				f.StartLine = symbol.StartLine
			}
		}
		for _, name := range r.Uncounted {
			w.partial[w.spell(name)] = true
		}
		b.Work.Exact = b.Work.Exact && !r.Alive
	}
	var open, functions uint64
	for _, f := range b.Functions {
		if w.partial[f.Name] {
			f.Work.InlinedCalls.Unknown, f.Work.partial = true, true
		}
		open, functions = open+f.Work.Open, functions+min(f.Work.Open, 1)
	}
	if open > 0 {
		b.warn(fmt.Sprintf("%s calls of %s functions were under way at an unknown line, as in a live or killed process: each can put a block's count in its function off by one; ~ marks those counts",
			display.Count(float64(open)), display.Count(float64(functions))))
	}
}

// checkBlocks reports whether the recordings have all of their block counts.
func (b *builder) checkBlocks(recordings []*recording.Recording) bool {
	with := func(r *recording.Recording) bool { return r.CountsBlocks }
	switch {
	case !slices.ContainsFunc(recordings, with):
	case slices.ContainsFunc(recordings, func(r *recording.Recording) bool { return !with(r) }):
		b.warn("only some of the processes were built with -blocks, so lines and instructions are not counted; name only their recordings")
	case slices.ContainsFunc(recordings, func(r *recording.Recording) bool {
		return r.Faults&layout.FaultBlocksLost != 0 || r.Losses.Processors+r.NamelessCalls > 0 || r.Damage != ""
	}):
		b.warn("lines and instructions are not counted, since a recording is damaged or had no room for all blocks; raise LATECC_LIMIT, or free some disk space")
	default:
		return true
	}
	return false
}

// A compiledWork adds one compiled function.
type compiledWork struct {
	*workBuilder
	*blockmap.Function
	compiled *Function
	// calls is how often each copy began, and converted each site once it is needed.
	calls     []Count
	converted []*Site
}

func countOf(c flow.Count) Count { return Count{N: c.N, Error: c.Error, Unknown: !c.Known} }

func (w *workBuilder) addCompiled(blocks *recording.Blocks) {
	if blocks.Counts.Entries == 0 && !slices.ContainsFunc(blocks.Counts.Counters, func(n uint64) bool { return n > 0 }) && len(blocks.Counts.Stops) == 0 {
		return // not in this window
	}
	solved := flow.Solve(blocks.Map, blocks.Counts)
	c := compiledWork{
		workBuilder: w, Function: blocks.Map,
		calls: make([]Count, len(blocks.Map.Copies)), converted: make([]*Site, len(blocks.Map.Sites)),
	}
	if !blocks.Symbol.Wrapper {
		c.compiled = w.function(blocks.Symbol)
	} else if target := slices.IndexFunc(c.Copies, func(in blockmap.Copy) bool { return !in.Wrapper }); target >= 0 {
		// The runtime could not name what the wrapper's probes count, so those calls are in no other figure.
		c.compiled = w.named(w.spell(c.Copies[target].Name))
		c.compiled.Work.InlinedCalls.Add(Count{N: blocks.Counts.Entries})
		c.compiled.ranInlined = true
	} else {
		return
	}
	c.compiled.Work.Counted = true
	c.compiled.Work.Open += solved.Open
	w.Work.Exact = w.Work.Exact && solved.Open == 0
	c.addInlinedCalls(solved)
	c.addLines(solved)
	for i, block := range c.Blocks {
		for j, run := range block.Runs {
			if times := solved.Runs[i][j]; times > 0 {
				c.addRun(run, Count{N: times, Error: solved.Open})
			}
		}
	}
}

// isCompiled reports whether a copy is the function whose calls the probes count. In a
// wrapper that is the one that is inlined into it.
func (c *compiledWork) isCompiled(index int) bool {
	if c.Copies[index].Wrapper || index > 0 && c.spell(c.Copies[index].Name) != c.compiled.Name {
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
func (c *compiledWork) site(index int) *Site {
	if c.converted[index] != nil {
		return c.converted[index]
	}
	at, key := c.Sites[index], siteKey{Frame: Frame{Function: c.compiled, File: c.compiled.File}}
	switch in := c.Copies[at.Copy]; {
	case in.Wrapper && at.Copy > 0:
		c.converted[index] = c.site(in.At)
		return c.converted[index]
	case in.Wrapper:
	case !c.isCompiled(at.Copy):
		key = siteKey{Frame{Function: c.named(c.spell(in.Name)), Inlined: true}, c.site(in.At)}
		c.partial[key.Function.Name] = c.partial[key.Function.Name] || in.Unprobed
		fallthrough
	default:
		if c.inSource(index) {
			key.File, key.Line = c.folders.resolve(key.Function.Name, at.File), at.Line
			key.Function.File = cmp.Or(key.Function.File, key.File)
		}
	}
	if c.sites[key] == nil {
		key.Function.Work.Counted = true
		c.sites[key] = &Site{Frame: key.Frame, InlinedAt: key.inlinedAt}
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

func (c *compiledWork) eachMark(solved *flow.Solution, kind blockmap.MarkKind, visit func(of int, times Count)) {
	for i, block := range c.Source {
		for j, mark := range block.Marks {
			if mark.Kind == kind {
				visit(mark.Of, countOf(solved.Marks[i][j]))
			}
		}
	}
}

func (c *compiledWork) addInlinedCalls(solved *flow.Solution) {
	c.eachMark(solved, blockmap.InlinedCall, func(index int, times Count) { c.calls[index].Add(times) })
	for index, in := range c.Copies {
		if times := c.calls[index]; index > 0 && !in.Wrapper && !c.isCompiled(index) && times != (Count{}) {
			callee := c.named(c.spell(in.Name))
			callee.Work.InlinedCalls.Add(times)
			callee.Work.Counted, callee.ranInlined = true, true
			c.partial[callee.Name] = c.partial[callee.Name] || in.Unprobed
			addCall(&c.site(in.At).Calls, SiteCall{Callee: callee, Inlined: true, Count: times})
		}
	}
}

func (c *compiledWork) addLines(solved *flow.Solution) {
	lines := make([]*Line, len(c.Sites))
	line := func(site int) *Line {
		if lines[site] == nil {
			lines[site] = &Line{}
		}
		return lines[site]
	}
	c.eachMark(solved, blockmap.Line, func(site int, times Count) { addTo(&line(site).Count, times) })
	c.eachMark(solved, blockmap.Iteration, func(site int, times Count) { addTo(&line(site).Iterations, times) })
	for i, b := range c.Branches {
		addBranch(&line(b.Site).Branches, Branch{Line: b.Line, Count: countOf(solved.Branches[i])})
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
			tables[index] = c.Work.tableOf(c.compiled)
		case !in.Wrapper && (ran[index] || c.calls[index] != Count{}):
			tables[index] = c.Work.tableOf(c.named(c.spell(in.Name)))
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
		l.File, l.Line = c.folders.resolve(c.Copies[at.Copy].Name, at.File), at.Line
		if tables[at.Copy].add(l); *l.Count != (Count{}) {
			site := c.site(index)
			addCounts(&site.Count, &site.Iterations, &site.Branches, l)
		}
	}
}

func (c *compiledWork) addRun(run blockmap.Run, times Count) {
	site := c.site(run.Site)
	n := Instructions{All: times.N * uint64(run.Instructions), Incidental: times.N * uint64(run.Incidental)}
	site.Instructions.Add(n)
	site.Function.Work.Self.Add(n)
	c.compiled.Work.Compiled.Add(n)
	c.Work.Instructions.Add(n)
	if !run.Calls {
		return
	}
	call := SiteCall{Count: times}
	if run.Callee != "" {
		call.Callee = c.named(c.spell(run.Callee))
		call.Callee.Work.called = true
	}
	addCall(&site.Calls, call)
}
