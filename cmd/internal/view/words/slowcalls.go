package words

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/slowcalls"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/timeline"
	"latecc/runtime/layout"
)

// A SlowCall is a profile.SlowCall as a report tells it. The five parts add up to WallNS.
type SlowCall struct {
	Function   string    `json:"function"`
	PID        uint64    `json:"pid"`
	Replica    string    `json:"replica,omitzero"`
	Goroutine  uint64    `json:"goroutine"`
	Started    time.Time `json:"started"`
	WallNS     int64     `json:"wall_ns"`
	RunningNS  int64     `json:"running_ns"`
	RunnableNS int64     `json:"runnable_ns"`
	BlockedNS  int64     `json:"blocked_ns"`
	SyscallNS  int64     `json:"syscall_ns"`
	GCNS       int64     `json:"gc_ns"`
	// OffCPUNS is the part of RunnableNS that it went without a core. It is null if there is no timeline to tell.
	OffCPUNS *int64            `json:"off_cpu_ns"`
	Labels   map[string]string `json:"labels"`
	// LowerBound says that the call was not timed, and that only its wait is known.
	LowerBound bool `json:"lower_bound"`
	// Callers are innermost first.
	Callers []model.Place `json:"callers"`
	Callees []SlowCallee  `json:"callees"`
	// LongestWait is null unless the call once waited for a millisecond or more.
	LongestWait *slowcalls.Wait `json:"longest_wait"`
	// Cause says in a sentence where most of the time went, or is null.
	Cause *string `json:"cause"`
	// Behind says in a sentence what the goroutines that it waited on were doing, or is null.
	Behind *string `json:"behind"`
	// HasTimeline says that the flight recorder still has what went on around it.
	HasTimeline bool `json:"has_timeline"`

	Source *profile.SlowCall `json:"-"`
	// reasons are those for a tenth of its time or more.
	reasons []reason
	// busiest is what had the Ps, if one of those is a lack of them.
	busiest string
}

// A SlowCallee is the time that one call spent in timed calls of one function.
type SlowCallee struct {
	Function string `json:"function"`
	WallNS   int64  `json:"wall_ns"`
}

// SlowCalls returns a look-up of a function's first slow calls that p's filter keeps, or of all for 0, and of what the slowest have in common.
func SlowCalls(p *profile.Profile) func(f *profile.Function, most int) ([]SlowCall, []CommonCause) {
	const compared = 10
	samples := timeline.NewSampleIndex(p)
	return func(f *profile.Function, most int) ([]SlowCall, []CommonCause) {
		kept := slowcalls.Kept(p, f)
		most = min(cmp.Or(most, len(kept)), len(kept))
		calls := tellOf(p, samples, kept, max(most, compared))
		return calls[:most], commonCauses(calls[:min(len(calls), compared)])
	}
}

func tellOf(p *profile.Profile, samples *timeline.SampleIndex, calls []*profile.SlowCall, most int) []SlowCall {
	rows := []SlowCall{}
	for _, call := range calls {
		if rows = append(rows, newSlowCall(p, samples, call)); len(rows) == most {
			break
		}
	}
	return rows
}

// NewSlowCall tells of one call. SlowCalls is faster for many.
func NewSlowCall(p *profile.Profile, call *profile.SlowCall) SlowCall {
	return newSlowCall(p, timeline.NewSampleIndex(p), call)
}

func newSlowCall(p *profile.Profile, samples *timeline.SampleIndex, call *profile.SlowCall) SlowCall {
	process, flight := &p.Processes[call.Process], &p.Flights[call.Process]
	around, waits, offCPU := slowcalls.Surround(p, samples, call), call.Waits, 0.0
	for class, time := range around.OffCPU {
		time = min(time, call.Waits[class])
		waits[class] -= time
		offCPU += time
	}
	waits[layout.WaitRunnable] += offCPU
	c := SlowCall{
		Function: call.Stack.Function.Name, PID: process.PID(), Replica: process.Replica, Goroutine: call.Goroutine,
		Started: process.Started.Add(time.Duration(call.Start)), WallNS: model.Round(call.Wall), LowerBound: call.OnlyWait,
		RunnableNS: model.Round(waits[layout.WaitRunnable]), BlockedNS: model.Round(waits[layout.WaitOther]),
		SyscallNS: model.Round(waits[layout.WaitSyscall]), GCNS: model.Round(waits[layout.WaitGC]),
		Labels: map[string]string{}, Callers: model.Places(call.Stack.Caller), Callees: []SlowCallee{}, LongestWait: slowcalls.LongestWait(call), Source: call,
	}
	c.RunningNS = max(c.WallNS-c.RunnableNS-c.BlockedNS-c.SyscallNS-c.GCNS, 0)
	for _, l := range call.Labels {
		c.Labels[l.Key] = l.Value
	}
	for _, callee := range call.Callees {
		c.Callees = append(c.Callees, SlowCallee{callee.Function.Name, model.Round(callee.Wall)})
	}
	if c.HasTimeline = timeline.Covers(p, call); flight.WaitsForCores && (c.HasTimeline || c.RunnableNS == 0) {
		c.OffCPUNS = new(model.Round(offCPU))
	}
	if p.WaitsHaveStacks {
		e := explanation{&c, call, around, samples, flight}
		c.Cause, c.Behind = nullIfEmpty(e.cause()), nullIfEmpty(e.behind())
	}
	return c
}

func (c *SlowCall) offCPU() int64 { return *cmp.Or(c.OffCPUNS, new(int64)) }

func nullIfEmpty(sentence string) *string {
	if sentence == "" {
		return nil
	}
	return &sentence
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
	return fmt.Sprintf("%s from %s, goroutine %d of process %s", length, c.Started.Format("15:04:05.000"), c.Goroutine, c.Process())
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
	for i, ns := range []int64{c.RunningNS, c.offCPU(), c.RunnableNS - c.offCPU(), c.BlockedNS, c.SyscallNS, c.GCNS} {
		if ns > 0 {
			parts = append(parts, []string{"running", "off CPU", "runnable", "blocked", "syscall", "GC"}[i]+" "+duration(ns))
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
			add(name, spell(slices.DeleteFunc(slices.Clone(w.WokenBy), func(p model.Place) bool { return strings.HasPrefix(p.Function, "runtime.") }), mostWakerFrames)...)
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

func spell(places []model.Place, most int) (lines []string) {
	for _, place := range places[:min(len(places), most)] {
		lines = append(lines, place.String())
	}
	if more := len(places) - most; more > 0 {
		lines = append(lines, fmt.Sprintf("… and %d more", more))
	}
	return lines
}

// Process names the one that made the call.
func (c *SlowCall) Process() string { return cmp.Or(c.Replica, fmt.Sprint(c.PID)) }
