package inuse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
)

// A GoroutineGroup is the goroutines with one stack, state and creator.
type GoroutineGroup struct {
	Count int `json:"count"`
	// Growth is null if there is nothing earlier to compare with.
	Growth *int `json:"growth"`
	// Kind is runnable for those that wait for nothing. State has the words of Go's tracebacks.
	Kind  model.WaitKind `json:"kind"`
	State *string        `json:"state"`
	model.Site
	Stack  []string      `json:"stack"` // innermost first, as are Frames
	Frames []model.Place `json:"frames"`
	// Waiter is the index of the innermost of those that does not merely carry out a wait.
	Waiter    int          `json:"-"`
	CreatedBy *string      `json:"created_by"`
	CreatedAt *model.Place `json:"created_at"`
	// CreatedThrough is the library's function with the go statement, where the creator is the user's call.
	CreatedThrough string `json:"created_through,omitzero"`
	// StackBytes is that of them all, and null before format 4.
	StackBytes *int64 `json:"stack_bytes"`
	// These count from when a goroutine first ran, and are null in count mode.
	OldestNS *int64 `json:"oldest_ns"`
	NewestNS *int64 `json:"newest_ns"`
	// LongestWaitNS is the longest of their present waits.
	LongestWaitNS *int64 `json:"longest_wait_ns"`
}

// A Census says how many goroutines exist, and how well that is known.
type Census struct {
	Count  int  `json:"count"`
	Growth *int `json:"growth"`
	// GrowthOverNS is as in a Heap.
	GrowthOverNS *int64 `json:"growth_over_ns"`
	// Exact is false if the process was killed, or could not be asked.
	Exact bool `json:"exact"`
	// AgeNS is the time from the count to the last sign of life.
	AgeNS int64 `json:"age_ns"`
}

// Goroutines are those that exist, without the runtime's own.
type Goroutines struct {
	Census
	// Groups are by descending count, or growth if there is any.
	Groups []GoroutineGroup
}

// NewGoroutines groups the goroutines that have a selected function on their stack, or as their creator.
func NewGoroutines(c Comparison, sel filter.Selection) (*Goroutines, error) {
	after := c.After.Census
	if after == nil {
		return nil, c.After.NoCensus
	}
	all := &Goroutines{Census: Census{Exact: !after.Pieced, AgeNS: model.Round(after.Age)}, Groups: []GoroutineGroup{}}
	index := map[string]int{}
	rowOf := func(g *profile.GoroutineGroup) *GoroutineGroup {
		if !selects(sel, g) {
			return &GoroutineGroup{Growth: new(0)}
		}
		row := newGoroutineGroup(g)
		key := fmt.Sprint(row.Kind, stackKey(g.Stack), row.CreatedAt, row.CreatedThrough)
		if !after.Pieced && (c.Before == nil || c.Before.Census == nil || !c.Before.Census.Pieced) {
			key += g.State
		}
		if _, known := index[key]; !known {
			index[key], all.Groups = len(all.Groups), append(all.Groups, row)
		}
		return &all.Groups[index[key]]
	}
	for i := range after.Groups {
		rowOf(&after.Groups[i]).add(&after.Groups[i])
		all.Count += after.Groups[i].Count
	}
	if c.Before != nil && c.Before.Census != nil {
		all.Growth, all.GrowthOverNS, all.Exact = new(all.Count), c.growthOver(), all.Exact && !c.Before.Census.Pieced
		for i := range all.Groups {
			all.Groups[i].Growth = new(all.Groups[i].Count)
		}
		for i := range c.Before.Census.Groups {
			g := &c.Before.Census.Groups[i]
			row := rowOf(g)
			row.Growth = new(orZero(row.Growth) - g.Count)
			*all.Growth -= g.Count
		}
	}
	growth := func(g *GoroutineGroup) int {
		// In a whole run a few more or fewer are the load's.
		if c.trend && !g.HasGrown() {
			return 0
		}
		return orZero(g.Growth)
	}
	all.Groups = slices.DeleteFunc(all.Groups, func(g GoroutineGroup) bool { return g.Count == 0 && c.trend })
	slices.SortStableFunc(all.Groups, func(a, b GoroutineGroup) int {
		return cmp.Or(cmp.Compare(growth(&b), growth(&a)), cmp.Compare(b.Count, a.Count),
			cmp.Compare(orZero(b.OldestNS), orZero(a.OldestNS)), slices.Compare(a.Stack, b.Stack))
	})
	return all, nil
}

func orZero[N int | int64](n *N) N {
	if n == nil {
		return 0
	}
	return *n
}

func selects(sel filter.Selection, g *profile.GoroutineGroup) bool {
	for s := range g.Stack.Frames() {
		if sel.Has(s.Function) {
			return true
		}
	}
	own, _ := g.Creator.OwnCall()
	return g.Creator != nil && sel.Has(g.Creator.Function) || own != nil && sel.Has(own.Function)
}

func newGoroutineGroup(g *profile.GoroutineGroup) GoroutineGroup {
	row := GoroutineGroup{Kind: model.KindOf(g.Wait), Site: model.SiteOf(g.Stack), Frames: model.Places(g.Stack), Waiter: int(g.Stack.Depth - g.Stack.Owner().Depth)}
	for _, frame := range row.Frames {
		row.Stack = append(row.Stack, frame.Function)
	}
	if g.State != "" {
		row.State = new(g.State)
	}
	if c := g.Creator; c != nil {
		if row.CreatedBy, row.CreatedAt = new(userOf(c).Function.Name), new(model.PlaceOf(userOf(c))); userOf(c) != c {
			row.CreatedThrough = strings.Replace(c.Function.Name, "time.goFunc", "time.AfterFunc", 1)
		}
	}
	return row
}

func (row *GoroutineGroup) add(g *profile.GoroutineGroup) {
	if row.Count += g.Count; g.StackBytes > 0 {
		row.StackBytes = new(orZero(row.StackBytes) + int64(g.StackBytes))
	}
	for _, member := range g.Members {
		age, waited := model.Round(member.Age), model.Round(member.Waited)
		switch {
		case !member.Followed:
		case row.OldestNS == nil:
			row.OldestNS, row.NewestNS, row.LongestWaitNS = new(age), new(age), new(waited)
		default:
			*row.OldestNS, *row.NewestNS, *row.LongestWaitNS = max(*row.OldestNS, age), min(*row.NewestNS, age), max(*row.LongestWaitNS, waited)
		}
	}
}

// HasGrown reports whether the group has gained more than comes and goes.
func (row *GoroutineGroup) HasGrown() bool {
	const several = 20
	return orZero(row.Growth) >= several
}

// Doing is the group's state, or failing that its kind.
func (row *GoroutineGroup) Doing() string {
	if row.State != nil {
		return *row.State
	}
	return string(row.Kind)
}
