package page

import (
	"slices"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/flight"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/view/words"
	"latecc/runtime/layout"
)

// A criticalPath is a flight.Critical, with functions and files by number.
type criticalPath struct {
	section[criticalFunction]
	Path  pathFacts      `json:"path"`
	Steps []criticalStep `json:"steps"`
}

type pathFacts struct {
	words.CriticalPath
	Gaps     string `json:"gaps"`
	Unlisted string `json:"unlisted"`
}

type criticalFunction struct {
	At      place          `json:"at"`
	WallNS  int64          `json:"wall_ns"`
	ErrorNS int64          `json:"error_ns"`
	SelfNS  int64          `json:"self_ns"`
	Kind    model.WaitKind `json:"kind"`
}

type criticalStep struct {
	StartNS   int64          `json:"start_ns"`
	WallNS    int64          `json:"wall_ns"`
	Goroutine uint64         `json:"goroutine"`
	Kind      model.WaitKind `json:"kind"`
	At        *place         `json:"at"`
}

func newCriticalPath(c *flight.Critical, x *index, most int) criticalPath {
	facts := words.NewCriticalPath(c)
	path := criticalPath{Path: pathFacts{facts, facts.Gaps(), facts.Unlisted()}}
	path.Path.Steps = nil
	path.Rows = mapped(first(c.Functions, most), func(f flight.CriticalFunction) criticalFunction {
		return criticalFunction{x.place(model.Place{Function: f.Name, File: f.File, Line: f.Line}), f.WallNS, f.ErrorNS, f.SelfNS, f.Kind}
	})
	path.Steps = mapped(c.Path.Steps, func(s flight.CriticalStep) criticalStep {
		step := criticalStep{StartNS: s.StartNS, WallNS: s.WallNS, Goroutine: s.Goroutine, Kind: s.Kind}
		if s.Function != "" {
			step.At = new(x.place(s.Place))
		}
		return step
	})
	return path
}

// runPath is the critical path of a whole run, or why there is none.
type runPath struct {
	critical   *flight.Critical
	noCritical error
	onPath     map[string]*flight.CriticalFunction
}

func newRunPath(p *profile.Profile) runPath {
	c, err := flight.NewCritical(p, filter.Selection{})
	path := runPath{c, err, map[string]*flight.CriticalFunction{}}
	for i := 0; err == nil && i < len(c.Functions); i++ {
		path.onPath[c.Functions[i].Name] = &c.Functions[i]
	}
	return path
}

func (s *side) criticalSection(x *index, most int, cut *cuts) criticalPath {
	if s.noCritical != nil {
		return criticalPath{section: section[criticalFunction]{Unknown: s.noCritical.Error()}}
	}
	cut.note(most, len(s.critical.Functions), "functions on the critical path", "latecc report -critical")
	path := newCriticalPath(s.critical, x, most)
	path.Notes = []string{words.CoverageLine(s.Profile)}
	return path
}

// weighCritical leaves out the frames that merely carry out a wait, as the path's table does.
func weighCritical(p placed, add weigher) {
	nodes := map[*profile.Stack]int32{}
	for _, share := range p.critical.Shares {
		node, known := nodes[share.Stack]
		if !known {
			owner := share.Stack.Owner()
			for _, s := range slices.Backward(slices.Collect(owner.Frames())) {
				if s == owner || !s.Function.CarriesOutWaits() {
					node = p.tree.call(node, s.Function.Name, s.Inlined)
				}
			}
			nodes[share.Stack] = node
		}
		if share.Wait != layout.NoWait {
			node = p.tree.mark(node, waitMark(share.Wait))
		}
		add(node, share.Wall)
	}
	if !p.Filtered {
		add(p.tree.mark(0, "[not known]"), float64(p.critical.Path.UnknownNS))
	}
}
