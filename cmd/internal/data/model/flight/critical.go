package flight

import (
	"cmp"
	"slices"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/timeline"
	"latecc/runtime/layout"
)

// A Critical is what the wall time of a run, or of one slow call, depended on.
type Critical struct {
	Path CriticalPath
	// Functions are by descending time.
	Functions []CriticalFunction
	// Shares is the known time by stack. Call is nil for a run.
	Shares []timeline.Share
	Call   *profile.SlowCall
	// NoExit says that no goroutine ended the run, so that the path ends in the last one seen.
	NoExit bool
	// Around a call, events under Shortest were not kept, nor those of unrelated goroutines under ShortestOther.
	Shortest, ShortestOther float64
}

// A CriticalPath says how much of the path is known. The three parts add up to WallNS.
type CriticalPath struct {
	PID       uint64 `json:"pid"`
	Goroutine uint64 `json:"goroutine"` // in which it ends
	WallNS    int64  `json:"wall_ns"`
	KnownNS   int64  `json:"known_ns"`
	// UnknownNS is where the path could not be followed, and UncoveredNS what the timeline has dropped.
	UnknownNS   int64 `json:"unknown_ns"`
	UncoveredNS int64 `json:"uncovered_ns"`
	Goroutines  int   `json:"goroutines"`
	// Kinds splits KnownNS into running and each kind of wait.
	Kinds map[model.WaitKind]int64 `json:"kinds"`
	// TimersNS is the part of those waits that was for timers, sleeps apart.
	TimersNS int64 `json:"timers_ns"`
	// Unknown splits UnknownNS by its reasons.
	Unknown map[timeline.Gap]int64 `json:"unknown"`
	// Steps are the longest of a slow call's, in order.
	Steps []CriticalStep `json:"steps,omitzero"`
}

// A CriticalStep is a stretch of the path in one goroutine.
type CriticalStep struct {
	StartNS   int64          `json:"start_ns"` // from the call's start
	WallNS    int64          `json:"wall_ns"`
	Goroutine uint64         `json:"goroutine"`
	Kind      model.WaitKind `json:"kind"`
	// Place is in the main module, if the stack has a frame there.
	model.Place
}

// A CriticalFunction is one that the path went through.
type CriticalFunction struct {
	Name string `json:"name"`
	// WallNS is with callees. SelfNS has only those in the runtime, sync and time.
	WallNS  int64 `json:"wall_ns"`
	ErrorNS int64 `json:"error_ns"`
	SelfNS  int64 `json:"self_ns"`
	// Kind is what most of WallNS was, and File and Line where.
	Kind model.WaitKind `json:"kind"`
	File string         `json:"file"`
	Line int            `json:"line"`
}

// NewCritical follows the path back from the end of the process that ran longest.
func NewCritical(p *profile.Profile, sel filter.Selection) (*Critical, error) {
	if err := timeline.Check(p); err != nil {
		return nil, err
	}
	longest := -1
	for i, f := range p.Flights {
		if f.Timeline != nil && (longest < 0 || f.Wall > p.Flights[longest].Wall) {
			longest = i
		}
	}
	t := timeline.Of(p, longest)
	c := newCritical(p, sel, t.PathTo(t.Last()), t.Last(), nil)
	c.Path.UncoveredNS = model.Round(t.From)
	c.Path.WallNS += c.Path.UncoveredNS
	c.NoExit = t.Exit == nil
	return c, nil
}

// NewCriticalCall follows the path back from the end of a slow call that has a timeline.
func NewCriticalCall(p *profile.Profile, sel filter.Selection, call *profile.SlowCall) *Critical {
	t := timeline.Around(p, call)
	path := t.PathTo(call.Goroutine)
	c := newCritical(p, sel, path, call.Goroutine, call.Stack)
	c.Call, c.Path.Steps = call, longestSteps(path)
	c.Shortest, c.ShortestOther = t.Shortest, t.ShortestOther
	return c
}

type criticalSum struct {
	wall, self, variance float64
	kinds                map[layout.Wait]float64
	lines                timeline.Tally
}

// newCritical takes the stack of the call that the path is of, or nil. The filters have then chosen
// that call, and cut nothing of what it waited on.
func newCritical(p *profile.Profile, sel filter.Selection, path *timeline.Path, goroutine uint64, call *profile.Stack) *Critical {
	c := &Critical{Functions: []CriticalFunction{}}
	sums, kinds := map[*profile.Function]*criticalSum{}, map[layout.Wait]float64{}
	var known, timers float64
	for _, pool := range path.Pools(goroutine) {
		inPool, squares := map[*criticalSum]float64{}, 0.0
		for _, share := range pool.Shares {
			known, squares = known+share.Wall, squares+share.Wall*share.Wall
			if share.ForTimer {
				timers += share.Wall
			}
			if kinds[share.Wait] += share.Wall; call == nil && !p.Keeps(share.Stack, share.Labels) {
				continue
			}
			c.Shares = append(c.Shares, share)
			owner, seen := share.Stack.Owner(), map[*profile.Function]bool{}
			for s := range owner.Frames() {
				if share.Own && call != nil && s.Depth < call.Depth && s != owner {
					break
				}
				if seen[s.Function] || s != owner && s.Function.CarriesOutWaits() {
					continue
				}
				if seen[s.Function] = true; sums[s.Function] == nil {
					sums[s.Function] = &criticalSum{kinds: map[layout.Wait]float64{}}
				}
				sum := sums[s.Function]
				sum.wall, inPool[sum] = sum.wall+share.Wall, inPool[sum]+share.Wall
				sum.kinds[share.Wait] += share.Wall
				sum.lines.Add(s, share.Wall)
			}
			sums[owner.Function].self += share.Wall
		}
		for s := range pool.Within.Frames() {
			delete(inPool, sums[s.Function])
		}
		for sum, wall := range inPool {
			// Two more samples, one on each side, keep a few that all agree from seeming exact.
			weight := squares / pool.Wall
			if q := (wall + weight) / (pool.Wall + 2*weight); pool.Sampled {
				sum.variance += squares * q * (1 - q)
			}
		}
	}

	for f, sum := range sums {
		if line, _ := sum.lines.Largest(); line != nil && sel.Has(f) {
			c.Functions = append(c.Functions, CriticalFunction{
				Name: f.Name, WallNS: model.Round(sum.wall), ErrorNS: model.Round(profile.Margin(sum.variance)), SelfNS: model.Round(sum.self),
				Kind: model.KindOf(largestKind(sum.kinds)), File: line.File, Line: line.Line,
			})
		}
	}
	slices.SortFunc(c.Functions, func(a, b CriticalFunction) int {
		return cmp.Or(cmp.Compare(b.WallNS, a.WallNS), cmp.Compare(b.SelfNS, a.SelfNS), cmp.Compare(a.Name, b.Name))
	})
	c.Path = CriticalPath{
		PID: p.Processes[path.Process].PID(), Goroutine: goroutine, WallNS: model.Round(path.Span().Length()),
		Goroutines: len(path.Goroutines()), Kinds: map[model.WaitKind]int64{},
	}
	c.Path.KnownNS = min(model.Round(known), c.Path.WallNS)
	c.Path.UnknownNS = c.Path.WallNS - c.Path.KnownNS
	c.Path.TimersNS, c.Path.Unknown = model.Round(timers), gapsOf(path, c.Path.UnknownNS)
	for wait, wall := range kinds {
		c.Path.Kinds[model.KindOf(wait)] = model.Round(wall)
	}
	return c
}

// gapsOf splits a path's unknown time. What its gaps leave is in steps that have no stack.
func gapsOf(path *timeline.Path, unknown int64) map[timeline.Gap]int64 {
	gaps := map[timeline.Gap]int64{}
	for _, step := range path.Steps {
		if length := min(model.Round(step.Length()), unknown); step.Track == nil && length > 0 {
			gaps[step.Gap], unknown = gaps[step.Gap]+length, unknown-length
		}
	}
	if unknown > 0 {
		gaps[timeline.GapNoStack] += unknown
	}
	return gaps
}

func largestKind(kinds map[layout.Wait]float64) layout.Wait {
	largest := layout.NoWait
	for wait := range layout.WaitKinds {
		if kinds[wait] > kinds[largest] {
			largest = wait
		}
	}
	return largest
}

// longestSteps returns those that have a fiftieth of the path or more.
func longestSteps(path *timeline.Path) []CriticalStep {
	steps := []CriticalStep{}
	for _, step := range path.Steps {
		if step.Length() < path.Span().Length()/50 {
			continue
		}
		row := CriticalStep{StartNS: model.Round(step.From - path.From), WallNS: model.Round(step.Length()), Kind: "unknown"}
		if step.Track != nil {
			row.Goroutine, row.Kind = step.Track.Goroutine, model.KindOf(step.Wait)
			if s := path.Where(step); s != nil {
				row.Place = model.PlaceOf(s)
			}
		}
		steps = append(steps, row)
	}
	return steps
}
