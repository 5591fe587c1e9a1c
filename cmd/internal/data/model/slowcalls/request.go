package slowcalls

import (
	"cmp"
	"slices"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/handlers"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/timeline"
)

// OfRequest returns the kept calls that have a label with a value. The user's longest comes first, and then the others by length.
func OfRequest(p *profile.Profile, id string) (calls []*profile.SlowCall) {
	for _, f := range p.Functions {
		for _, call := range Kept(p, f) {
			if recording.HasValue(call.Labels, id) {
				calls = append(calls, call)
			}
		}
	}
	if slices.ContainsFunc(calls, func(c *profile.SlowCall) bool { return !c.OnlyWait }) {
		calls = slices.DeleteFunc(calls, func(c *profile.SlowCall) bool { return c.OnlyWait })
	}
	slices.SortStableFunc(calls, func(a, b *profile.SlowCall) int { return cmp.Compare(b.Wall, a.Wall) })
	if i := slices.IndexFunc(calls, func(c *profile.SlowCall) bool { return c.Stack.Function.Own }); i > 0 {
		calls = slices.Concat(calls[i:i+1], calls[:i], calls[i+1:])
	}
	return calls
}

// A Limit is the time within which any call of a handler stayed, that was not kept.
type Limit struct {
	Handler *profile.Function
	Wall    float64
}

// Limits has one for each handler of which every call was timed, highest first.
func Limits(p *profile.Profile) (limits []Limit) {
	for _, f := range handlers.Find(p).Handlers {
		limit := Limit{Handler: f}
		for _, b := range p.Bounds {
			if b.Function == f && p.KeepsLabels(b.Labels) {
				limit.Wall = max(limit.Wall, b.Wall)
			}
		}
		if limit.Wall > 0 && f.AlwaysTimed() {
			limits = append(limits, limit)
		}
	}
	slices.SortStableFunc(limits, func(a, b Limit) int { return cmp.Compare(b.Wall, a.Wall) })
	return limits
}

// A Child is a goroutine that a call started, or that one of those did.
type Child struct {
	Goroutine uint64 `json:"goroutine"`
	Parent    uint64 `json:"parent"`
	// Function is its outermost, or null if it left no stack.
	Function *string `json:"function"`
	// StartNS counts from the call's start. WallNS lasts to its last event within the call.
	StartNS int64 `json:"start_ns"`
	WallNS  int64 `json:"wall_ns"`
	// LongestWait is null if it never waited.
	LongestWait *ChildWait `json:"longest_wait"`
}

// A ChildWait is one of a Child. Its place is zero unless it was drawn.
type ChildWait struct {
	WallNS int64          `json:"wall_ns"`
	Kind   model.WaitKind `json:"kind"`
	model.Site
}

// Children returns those of a call that has a timeline, in the order of their starts.
func Children(p *profile.Profile, call *profile.SlowCall) []Child {
	t, children := timeline.Around(p, call), []Child{}
	for _, track := range t.Descendants(call.Goroutine) {
		birth, end := track.Birth(), 0.0
		for _, e := range slices.Concat(track.Calls, track.Waits, track.Samples) {
			end = max(end, min(e.End, t.To))
		}
		child := Child{Goroutine: track.Goroutine, Parent: birth.Waker, StartNS: model.Round(birth.Start - call.Start), WallNS: model.Round(max(end-birth.Start, 0))}
		if track.Root != nil {
			child.Function = &track.Root.Function.Name
		}
		if wait := longestWait(track); wait.Woken() > wait.Start {
			child.LongestWait = &ChildWait{WallNS: model.Round(wait.Woken() - wait.Start), Kind: model.KindOf(wait.Wait)}
			if at := t.Context(track, wait).Stack; at != nil {
				child.LongestWait.Site = model.SiteOf(at)
			}
		}
		children = append(children, child)
	}
	return children
}
