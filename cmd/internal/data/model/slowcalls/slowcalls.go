// Package slowcalls chooses a function's slow calls, and finds what each waited on.
package slowcalls

import (
	"fmt"
	"slices"
	"strings"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/timeline"
	"latecc/runtime/layout"
)

// A Wait is one stretch in which a goroutine did not run.
type Wait struct {
	WallNS int64 `json:"wall_ns"`
	// In is what the program called to wait, such as sync.(*Mutex).Lock, and Caller is where.
	In     string      `json:"in"`
	Caller model.Place `json:"caller"`
	// Stack is innermost first.
	Stack []model.Place `json:"stack"`
	// Kind is null before format 3.
	Kind *model.WaitKind `json:"kind"`
	// WokenBy is the stack that ended it, or held the lock longest, from outside the runtime, sync and time. It may be null.
	WokenBy []model.Place `json:"woken_by"`
}

// waitsForOthers reports whether a package only waits because its caller asked.
func waitsForOthers(pkg string) bool {
	return slices.Contains([]string{"runtime", "sync", "time", "syscall", "os", "net"}, pkg) || strings.HasPrefix(pkg, "internal/")
}

// LongestWait is nil unless the call once waited for a millisecond or more.
func LongestWait(call *profile.SlowCall) *Wait {
	if call.WaitedAt == nil {
		return nil
	}
	in := call.WaitedAt
	// The call itself is the last resort, since runtime.main is below everything.
	for in.Caller != nil && in.Caller.Function != call.Stack.Function && waitsForOthers(in.Caller.Function.Package()) {
		in = in.Caller
	}
	caller := in
	if in.Caller != nil {
		caller = in.Caller
	}
	wait := &Wait{WallNS: model.Round(call.LongestWait), In: in.Function.Name, Caller: model.PlaceOf(caller), Stack: model.Places(call.WaitedAt)}
	if call.WaitedFor != layout.NoWait {
		wait.Kind = new(model.KindOf(call.WaitedFor))
	}
	if call.Waker != nil {
		wait.WokenBy = model.Places(call.Waker.Owner())
	}
	return wait
}

// Kept returns a function's longest calls, longest first, that p's filters keep.
func Kept(p *profile.Profile, f *profile.Function) (calls []*profile.SlowCall) {
	for i := range f.Slowest {
		// Of a call that was not timed, only its wait is known.
		call, at := &f.Slowest[i], f.Slowest[i].Stack
		if call.OnlyWait && p.WaitsHaveStacks {
			at = call.WaitedAt
		}
		if p.Keeps(at, &recording.LabelSet{Labels: call.Labels}) || call.WaitedAt != nil && p.Keeps(call.WaitedAt, &recording.LabelSet{Labels: call.Labels}) {
			calls = append(calls, call)
		}
	}
	return calls
}

// WithTimeline returns the call that Kept lists at a rank from 1, or for 0 the slowest that has a timeline.
func WithTimeline(p *profile.Profile, f *profile.Function, rank uint) (*profile.SlowCall, error) {
	if err := timeline.Check(p); err != nil {
		return nil, err
	}
	calls := Kept(p, f)
	switch {
	case len(calls) == 0:
		return nil, fmt.Errorf("no slow call of %s was kept; report -slowest alone says why", f.Name)
	case rank > uint(len(calls)):
		return nil, fmt.Errorf("-rank=%d is too high: %d slow calls of %s were kept", rank, len(calls), f.Name)
	case rank > 0:
		calls = calls[rank-1 : rank]
	}
	if i := slices.IndexFunc(calls, func(c *profile.SlowCall) bool { return timeline.Covers(p, c) }); i >= 0 {
		return calls[i], nil
	}
	return nil, fmt.Errorf("the timeline no longer has that call of %s; watch a short window with -for, or run with a larger LATECC_RING", f.Name)
}
