package memory

import (
	"errors"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/intern"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

func addCensus(t *intern.Table, to *profile.Resources, from recording.Resources) {
	switch c := to.Census; {
	case c == nil:
	case from.Memory == nil:
		to.Census, to.NoCensus = nil, errOlderRecording
	case from.Census == nil:
		to.Census, to.NoCensus = nil, errors.New("the goroutines are unknown: the process was killed before it listed them")
	default:
		c.Age, c.Pieced = max(c.Age, from.Census.Age), c.Pieced || from.Census.Pieced
		for _, g := range from.Census.Groups {
			group := profile.GoroutineGroup{Stack: stackOf(t, g.GoroutineState), Labels: g.Labels, Wait: g.Wait, State: g.State, Count: len(g.Members) + g.Unlisted, Members: g.Members}
			for _, site := range []*recording.Stack{g.UsersCall, g.Creator} {
				if site != nil {
					group.Creator = t.PushSite(group.Creator, site)
				}
			}
			group.StackBytes = g.StackBytes
			c.Groups = append(c.Groups, group)
		}
		if missed := int(min(from.Census.Missed, 1<<30)); missed > 0 {
			c.Groups = append(c.Groups, profile.GoroutineGroup{Stack: t.PushFunction(nil, t.Named(profile.OmittedFrames)), Wait: layout.WaitOther, Count: missed})
		}
	}
}

func stackOf(t *intern.Table, s recording.GoroutineState) (stack *profile.Stack) {
	switch {
	case s.Whole:
		return t.Join(s.Location)
	case s.Function != nil:
		stack = t.PushBody(t.Stack(s.Caller), s.Function)
	case s.Start != nil:
		stack = t.PushSite(nil, s.Start)
	}
	if stack != nil && s.State == layout.NotStarted {
		return stack
	}
	return t.PushFunction(stack, t.Named(profile.OmittedFrames))
}
