package profile

import (
	"errors"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A Census is the goroutines that exist. See recording.Census.
type Census struct {
	Groups []GoroutineGroup
	Age    float64
	Pieced bool
}

// A GoroutineGroup is goroutines of one process that look alike.
type GoroutineGroup struct {
	// Stack ends in OmittedFrames if its innermost part is unknown, as for those that were running.
	Stack   *Stack
	Labels  *recording.LabelSet
	Creator *Frame // nil for the main goroutine, and if unknown
	Wait    layout.Wait
	State   string
	// Count can be more than the Members.
	Count   int
	Members []recording.Goroutine
}

func (b *builder) addCensus(to *Resources, from recording.Resources) {
	switch c := to.Census; {
	case c == nil:
	case from.Memory == nil:
		to.Census, to.NoCensus = nil, errOlderRecording
	case from.Census == nil:
		to.Census, to.NoCensus = nil, errors.New("the goroutines are unknown: the process was killed before it listed them")
	default:
		c.Age, c.Pieced = max(c.Age, from.Census.Age), c.Pieced || from.Census.Pieced
		for _, g := range from.Census.Groups {
			group := GoroutineGroup{Stack: b.stackOf(g.GoroutineState), Labels: g.Labels, Wait: g.Wait, State: g.State, Count: len(g.Members) + g.Unlisted, Members: g.Members}
			if g.Creator != nil {
				if creator := b.pushSite(nil, g.Creator); creator != nil {
					group.Creator = creator.Frame
				}
			}
			c.Groups = append(c.Groups, group)
		}
		if missed := int(min(from.Census.Missed, 1<<30)); missed > 0 {
			c.Groups = append(c.Groups, GoroutineGroup{Stack: b.pushFunction(nil, b.named(OmittedFrames)), Wait: layout.WaitOther, Count: missed})
		}
	}
}

func (b *builder) stackOf(s recording.GoroutineState) (stack *Stack) {
	switch {
	case s.Whole:
		return b.join(s.Location)
	case s.Function != nil:
		stack = b.pushBody(b.stack(s.Caller), s.Function)
	case s.Start != nil:
		stack = b.pushSite(nil, s.Start)
	}
	if stack != nil && s.State == layout.NotStarted {
		return stack
	}
	return b.pushFunction(stack, b.named(OmittedFrames))
}
