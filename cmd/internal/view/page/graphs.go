package page

import (
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/flight"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/timeline"
	"latecc/runtime/layout"
)

// A metric is something that a flame graph can show. metrics.js has its title and its columns.
type metric struct {
	name  string
	known func(*profile.Profile) bool
	weigh func(placed, weigher)
	// parts is boxWriter's.
	parts float64
}

// placed is a profile whose stacks are in a call tree.
type placed struct {
	*profile.Profile
	tree     *callTree
	nodes    []int32 // by stack ID
	critical *flight.Critical
}

// A weigher is told each part of a metric, and the node that it belongs to.
type weigher func(node int32, value float64)

var metrics = []metric{
	{"cpu", isTimed, byEntry(func(e *profile.Entry) float64 { return e.CPU }), 1},
	{"wall", isTimed, weighWall, 1},
	{"critical", func(p *profile.Profile) bool { return timeline.Check(p) == nil }, weighCritical, 1},
	{"instructions", model.HasWork, weighInstructions, 1},
	{"calls", func(*profile.Profile) bool { return true }, byEntry(func(e *profile.Entry) float64 { return e.Calls }), 1000},
	{"bytes", hasAllocations, byEntry(func(e *profile.Entry) float64 { return e.AllocatedBytes }), 1},
	{"objects", hasAllocations, byEntry(func(e *profile.Entry) float64 { return e.AllocatedObjects }), 1000},
	{"inuse", func(p *profile.Profile) bool { return p.Heap != nil }, weighInUse, 1},
	{"goroutines", func(p *profile.Profile) bool { return p.Census != nil }, weighGoroutines, 1},
}

func isTimed(p *profile.Profile) bool { return p.Timed }

func hasAllocations(p *profile.Profile) bool { return p.Timed && !p.AllocationsUnknown }

func byEntry(value func(*profile.Entry) float64) func(placed, weigher) {
	return func(p placed, add weigher) {
		for i := range p.Entries {
			add(p.nodes[p.Entries[i].Stack.ID], value(&p.Entries[i]))
		}
	}
}

func waitMark(wait layout.Wait) string { return "[waiting: " + string(model.KindOf(wait)) + "]" }

// weighWall gives each kind of waiting a box of its own, under the function that waited.
func weighWall(p placed, add weigher) {
	for i := range p.Entries {
		e := &p.Entries[i]
		node := p.nodes[e.Stack.ID]
		if e.OffCPU > 0 {
			add(p.tree.mark(node, "[waiting: core]"), e.OffCPU)
		}
		if e.Wait != layout.NoWait {
			node = p.tree.mark(node, waitMark(e.Wait))
		}
		add(node, e.Wall-e.OffCPU)
	}
}

// weighInstructions has each compiled function at the top, over what was inlined into it.
// Block counters know no other callers.
func weighInstructions(p placed, add weigher) {
	nodes := map[*profile.Site]int32{}
	for _, site := range p.Work.Sites {
		nodes[site] = p.tree.call(nodes[site.InlinedAt], site.Function.Name, site.InlinedAt != nil)
		add(nodes[site], float64(site.Instructions.All))
	}
}

// A graph is the flame graph of one metric.
type graph struct {
	Metric string `json:"metric"`
	// Whole is what shares are taken of: the run's sum, whatever the filters keep.
	Whole float64  `json:"whole"`
	Boxes *boxList `json:"boxes"`
	// Inverted is there if Boxes are folded, since the page cannot then invert them itself.
	Inverted *boxList `json:"inverted,omitempty"`
	// Folded is the width of the widest box that either leaves out.
	Folded float64 `json:"folded"`
}

// A grapher draws the flame graphs of a profile.
type grapher struct {
	now placed
	// whole is now without its filters. base has no Profile unless two are compared.
	whole, base placed
}

func newGrapher(now, base *side, whole *profile.Profile) *grapher {
	tree := newCallTree()
	place := func(p *profile.Profile, path runPath) placed { return placed{p, tree, tree.add(p), path.critical} }
	g := &grapher{now: place(now.Profile, now.runPath)}
	if g.whole = g.now; whole != nil && whole != now.Profile {
		g.whole = place(whole, newRunPath(whole))
	}
	if base != nil {
		g.base = place(base.Profile, base.runPath)
	}
	return g
}

// graphs returns those that the profile has, each with about most boxes.
func (g *grapher) graphs(x *index, most int) (all []graph) {
	for _, m := range metrics {
		if m.known(g.now.Profile) {
			all = append(all, g.graph(m, x, most))
		}
	}
	return all
}

func (g *grapher) graph(m metric, x *index, most int) graph {
	tree, compared := g.now.tree, g.base.Profile != nil && m.known(g.base.Profile)
	own := make([]amount, len(tree.nodes))
	grow := func() { own = append(own, make([]amount, len(tree.nodes)-len(own))...) } // weighing adds nodes
	result := graph{Metric: m.name}
	m.weigh(g.whole, func(_ int32, value float64) { result.Whole += value })
	m.weigh(g.now, func(node int32, value float64) { grow(); own[node].now += value })
	if compared {
		m.weigh(g.base, func(node int32, value float64) { grow(); own[node].base += value })
	}
	grow()

	w, root := boxWriter{tree.frames, x, compared, m.parts}, tree.topDown(own)
	if fold(root, most) > 0 {
		// Two graphs, and the marks in each, now share the room.
		inverted := tree.inverted(own)
		root = tree.topDown(own)
		result.Folded = max(fold(root, most/3), fold(inverted, most/3))
		result.Inverted = w.list(inverted)
	}
	result.Boxes = w.list(root)
	return result
}
