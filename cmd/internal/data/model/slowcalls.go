package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/timeline"
	"latecc/runtime/layout"
)

// A SlowCall is one of a function's longest timed calls. The five parts add up to WallNS.
type SlowCall struct {
	Function   string            `json:"function"`
	PID        uint64            `json:"pid"`
	Goroutine  uint64            `json:"goroutine"`
	Started    time.Time         `json:"started"`
	WallNS     int64             `json:"wall_ns"`
	RunningNS  int64             `json:"running_ns"`
	RunnableNS int64             `json:"runnable_ns"`
	BlockedNS  int64             `json:"blocked_ns"`
	SyscallNS  int64             `json:"syscall_ns"`
	GCNS       int64             `json:"gc_ns"`
	Labels     map[string]string `json:"labels"`
	// LowerBound says that the call was not timed, and that only its wait is known.
	LowerBound bool `json:"lower_bound"`
	// Callers are innermost first.
	Callers []Place      `json:"callers"`
	Callees []SlowCallee `json:"callees"`
	// LongestWait is null unless the call once waited for a millisecond or more.
	LongestWait *Wait `json:"longest_wait"`
	// Cause says in a sentence where most of the time went, or is null.
	Cause *string `json:"cause"`
	// Behind says in a sentence what the goroutines that it waited on were doing, or is null.
	Behind *string `json:"behind"`
	// HasTimeline says that the flight recorder still has what went on around it.
	HasTimeline bool `json:"has_timeline"`

	source *profile.SlowCall
}

// A Place is a line of a function.
type Place struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.Function
	}
	return fmt.Sprintf("%s at %s:%d", p.Function, p.File, p.Line)
}

// A SlowCallee is the time that one call spent in timed calls of one function.
type SlowCallee struct {
	Function string `json:"function"`
	WallNS   int64  `json:"wall_ns"`
}

// A Wait is one stretch in which a goroutine did not run.
type Wait struct {
	WallNS int64 `json:"wall_ns"`
	// In is what the program called to wait, such as sync.(*Mutex).Lock, and Caller is where.
	In     string `json:"in"`
	Caller Place  `json:"caller"`
	// Stack is innermost first.
	Stack []Place `json:"stack"`
	// Kind is null before format 3.
	Kind *WaitKind `json:"kind"`
	// WokenBy is the stack that ended it, or held the lock longest, from outside the runtime, sync and time. It may be null.
	WokenBy []Place `json:"woken_by"`
}

// PlaceOf returns a stack's innermost line.
func PlaceOf(s *profile.Stack) Place { return Place{s.Function.Name, s.File, s.Line} }

func places(stack *profile.Stack) []Place {
	all := []Place{}
	for s := range stack.Frames() {
		all = append(all, PlaceOf(s))
	}
	return all
}

// waitsForOthers reports whether a package only waits because its caller asked.
func waitsForOthers(pkg string) bool {
	return slices.Contains([]string{"runtime", "sync", "time", "syscall", "os", "net"}, pkg) || strings.HasPrefix(pkg, "internal/")
}

func newWait(call *profile.SlowCall) *Wait {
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
	wait := &Wait{WallNS: Round(call.LongestWait), In: in.Function.Name, Caller: PlaceOf(caller), Stack: places(call.WaitedAt)}
	if call.WaitedFor != layout.NoWait {
		wait.Kind = new(KindOf(call.WaitedFor))
	}
	if call.Waker != nil {
		wait.WokenBy = places(call.Waker.Owner())
	}
	return wait
}

// SlowCalls returns a look-up of the longest calls, longest first, that p's filter keeps.
func SlowCalls(p *profile.Profile) func(*profile.Function) []SlowCall {
	// A call is kept with its function's entries in that context, at any line.
	type context struct {
		caller   *profile.Stack
		function *profile.Function
	}
	contextOf := func(s *profile.Stack) context { return context{s.Caller, s.Function} }
	kept := map[context][]*profile.Entry{}
	for i := range p.Entries {
		if e := &p.Entries[i]; p.Filtered {
			kept[contextOf(e.Stack)] = append(kept[contextOf(e.Stack)], e)
		}
	}
	samples := timeline.NewSampleIndex(p)
	return func(f *profile.Function) []SlowCall {
		calls := []SlowCall{}
		for _, call := range f.Slowest {
			// A call that was not timed has no entry of its own, but its wait has.
			at := call.Stack
			if call.OnlyWait && p.WaitsHaveStacks {
				at = call.WaitedAt
			}
			if !p.Filtered || slices.ContainsFunc(kept[contextOf(at)], func(e *profile.Entry) bool { return slices.Equal(e.Labels.List(), call.Labels) }) {
				c := newSlowCall(&p.Processes[call.Process], &call)
				if c.HasTimeline = timeline.Covers(p, &call); p.WaitsHaveStacks {
					others := othersOnPath(p, &call)
					c.Cause, c.Behind = nullIfEmpty(cause(others, samples, &call, &c)), nullIfEmpty(behind(others, samples, &call))
				}
				calls = append(calls, c)
			}
		}
		return calls
	}
}

func nullIfEmpty(sentence string) *string {
	if sentence == "" {
		return nil
	}
	return &sentence
}

// SlowCallWithTimeline returns the call that SlowCalls lists at a rank from 1, or for 0 the slowest that has a timeline.
func SlowCallWithTimeline(p *profile.Profile, f *profile.Function, rank uint) (*SlowCall, error) {
	if err := timeline.Check(p); err != nil {
		return nil, err
	}
	calls := SlowCalls(p)(f)
	switch {
	case len(calls) == 0:
		return nil, fmt.Errorf("no slow call of %s was kept; report -slowest alone says why", f.Name)
	case rank > uint(len(calls)):
		return nil, fmt.Errorf("-rank=%d is too high: %d slow calls of %s were kept", rank, len(calls), f.Name)
	case rank > 0:
		calls = calls[rank-1 : rank]
	}
	if i := slices.IndexFunc(calls, func(c SlowCall) bool { return c.HasTimeline }); i >= 0 {
		return &calls[i], nil
	}
	return nil, fmt.Errorf("the timeline no longer has that call of %s; watch a short window with -for, or run with a larger LATECC_RING", f.Name)
}

func newSlowCall(process *recording.Process, call *profile.SlowCall) SlowCall {
	c := SlowCall{
		Function: call.Stack.Function.Name, PID: process.PID(), Goroutine: call.Goroutine,
		Started: process.Started.Add(time.Duration(call.Start)), WallNS: Round(call.Wall), LowerBound: call.OnlyWait,
		RunnableNS: Round(call.Waits[layout.WaitRunnable]), BlockedNS: Round(call.Waits[layout.WaitOther]),
		SyscallNS: Round(call.Waits[layout.WaitSyscall]), GCNS: Round(call.Waits[layout.WaitGC]),
		Labels: map[string]string{}, Callers: places(call.Stack.Caller), Callees: []SlowCallee{}, LongestWait: newWait(call), source: call,
	}
	c.RunningNS = max(c.WallNS-c.RunnableNS-c.BlockedNS-c.SyscallNS-c.GCNS, 0)
	for _, l := range call.Labels {
		c.Labels[l.Key] = l.Value
	}
	for _, callee := range call.Callees {
		c.Callees = append(c.Callees, SlowCallee{callee.Function.Name, Round(callee.Wall)})
	}
	return c
}

// A Fact is one line of a slow call's explanation. One without a Name goes on from the last.
type Fact struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

func duration(ns int64) string { return display.Duration(float64(ns)) }

// Heading says how long the call took, when and where.
func (c *SlowCall) Heading() string {
	length := duration(c.WallNS)
	if c.LowerBound {
		length = "at least " + length
	}
	return fmt.Sprintf("%s from %s, goroutine %d of process %d", length, c.Started.Format("15:04:05.000"), c.Goroutine, c.PID)
}

// Explain says why the call was slow.
func (c *SlowCall) Explain() (facts []Fact) {
	add := func(name string, lines ...string) {
		for _, line := range lines {
			facts, name = append(facts, Fact{name, line}), ""
		}
	}
	if c.Cause != nil {
		add("why", *c.Cause)
	}
	if c.Behind != nil {
		add("behind", *c.Behind)
	}
	var parts, labels, callees []string
	for i, ns := range []int64{c.RunningNS, c.RunnableNS, c.BlockedNS, c.SyscallNS, c.GCNS} {
		if ns > 0 {
			parts = append(parts, []string{"running", "runnable", "blocked", "syscall", "GC"}[i]+" "+duration(ns))
		}
	}
	add("time", strings.Join(parts, ", "))
	for _, key := range slices.Sorted(maps.Keys(c.Labels)) {
		labels = append(labels, key+"="+c.Labels[key])
	}
	add("labels", labels...)
	if w := c.LongestWait; w != nil {
		add("waited", duration(w.WallNS)+" in "+w.In, "called by "+w.Caller.String())
		if len(w.WokenBy) > 0 && w.WokenBy[0].Line > 0 {
			name := "waker"
			if *w.Kind == "lock" {
				name = "holder"
			}
			const mostWakerFrames = 4
			add(name, spell(slices.DeleteFunc(slices.Clone(w.WokenBy), func(p Place) bool { return strings.HasPrefix(p.Function, "runtime.") }), mostWakerFrames)...)
		}
	}
	for _, callee := range c.Callees {
		callees = append(callees, duration(callee.WallNS)+" in "+callee.Function)
	}
	add("callees", callees...)
	const mostCallers = 12
	add("callers", spell(c.Callers, mostCallers)...)
	return facts
}

func spell(places []Place, most int) (lines []string) {
	for _, place := range places[:min(len(places), most)] {
		lines = append(lines, place.String())
	}
	if more := len(places) - most; more > 0 {
		lines = append(lines, fmt.Sprintf("… and %d more", more))
	}
	return lines
}
