package words

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/slowcalls"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/timeline"
	"latecc/runtime/layout"
)

// cause says in one sentence where the largest part of a slow call went, or nothing if that is not known.
func cause(others slowcalls.Others, samples *timeline.SampleIndex, call *profile.SlowCall, c *SlowCall) string {
	busiest := func(wait layout.Wait) (*profile.Stack, float64) {
		return samples.Busiest(call, func(goroutine uint64, w layout.Wait) bool { return goroutine == call.Goroutine && w == wait })
	}
	waited := c.BlockedNS + c.SyscallNS
	// With too few Ps, much of what looks like waiting for others is their wait for a P.
	if theirs := model.Round(others.Times[layout.WaitRunnable]); theirs > 0 && c.RunnableNS+theirs > max(waited-theirs, c.GCNS, c.RunningNS) {
		return "it and those that it waited on spent " + duration(c.RunnableNS+theirs) + " waiting " + forP(samples, call)
	}
	switch max(waited, c.RunnableNS, c.GCNS, c.RunningNS) {
	case waited:
		if call.WaitedAt == nil || call.WaitedFor == layout.NoWait || call.WaitedFor == layout.WaitRunnable || call.WaitedFor == layout.WaitGC {
			return ""
		}
		return waitSentence(call, c.LongestWait)
	case c.RunnableNS:
		return "waited " + duration(c.RunnableNS) + " " + forP(samples, call)
	case c.GCNS:
		s, share := busiest(layout.WaitGC)
		if s == nil && call.WaitedAt != nil && call.WaitedFor == layout.WaitGC {
			s, share = call.WaitedAt.InOwnCode(), call.LongestWait/float64(c.GCNS)
		}
		return "spent " + duration(c.GCNS) + " assisting the garbage collector or held by it" + mostly(", mostly in %s")(s, share)
	}
	return "ran for " + duration(c.RunningNS) + mostly(", sampled mostly in %s")(busiest(layout.NoWait))
}

func forP(samples *timeline.SampleIndex, call *profile.SlowCall) string {
	others := func(goroutine uint64, w layout.Wait) bool { return goroutine != call.Goroutine && w == layout.NoWait }
	return "for a P to run on" + mostly(", while the Ps ran mostly %s")(samples.Busiest(call, others))
}

// mostly names a function only if it has most of the time.
func mostly(format string) func(s *profile.Stack, share float64) string {
	return func(s *profile.Stack, share float64) string {
		if share <= 0.5 {
			return ""
		}
		return fmt.Sprintf(format, s.Function.Name+at(s))
	}
}

// at spells a frame's line, if it has one.
func at(s *profile.Stack) string {
	if s.Line == 0 {
		return ""
	}
	return fmt.Sprintf(" at %s:%d", path.Base(s.File), s.Line)
}

var waitedFor = [layout.WaitKinds]string{
	layout.WaitLock: "for the lock", layout.WaitSend: "to send on a full channel", layout.WaitReceive: "to receive from a channel",
	layout.WaitSelect: "in the select", layout.WaitSleep: "in a sleep", layout.WaitNetwork: "for the network", layout.WaitSyscall: "for a system call or C",
}

func waitSentence(call *profile.SlowCall, wait *slowcalls.Wait) string {
	own, what := call.WaitedAt.InOwnCode(), waitedFor[call.WaitedFor]
	// Where a library waited, what the program called says more than how it did.
	if called := calleeOf(own, call.WaitedAt); own != call.WaitedAt.Owner() {
		switch call.WaitedFor {
		case layout.WaitLock:
			what = "for a lock "
		case layout.WaitNetwork:
			what += " "
		default:
			what = ""
		}
		what += "in " + called.Function.Name
	} else if what == "" {
		what = "in " + wait.In
	}
	sentence := "waited " + display.Duration(call.LongestWait) + " " + what + at(own)
	switch {
	case call.Waker == nil || call.WaitedFor == layout.WaitSleep || call.WaitedFor == layout.WaitNetwork:
		return sentence
	case call.Waker.Function.Name == profile.Timer:
		return sentence + ", until a timer fired"
	}
	waker := call.Waker.InOwnCode()
	if call.WaitedFor == layout.WaitLock {
		return sentence + ", held by " + waker.Function.Name
	}
	// A pool's put or a queue's push says little without its caller.
	if sentence += ", woken by " + waker.Function.Name; waker.Caller != nil && waker.Caller.Function.Own {
		sentence += ", called by " + waker.Caller.Function.Name
	}
	return sentence
}

// calleeOf returns the frame of a stack that one of its callers called.
func calleeOf(caller, stack *profile.Stack) *profile.Stack {
	for s := range stack.Frames() {
		if s.Caller == caller {
			return s
		}
	}
	return stack
}

var spentOn = map[layout.Wait]string{
	layout.NoWait: "running", layout.WaitSleep: "asleep", layout.WaitNetwork: "waiting for the network",
	layout.WaitSyscall: "in a system call or C", layout.WaitGC: "on garbage collection",
}

// behind says what the goroutines that a slow call waited on were doing, or nothing.
func behind(others slowcalls.Others, samples *timeline.SampleIndex, call *profile.SlowCall) string {
	times, lines := others.Times, others.Lines
	longestFirst := func(a, b layout.Wait) int { return cmp.Or(cmp.Compare(times[b], times[a]), cmp.Compare(a, b)) }
	var parts []string
	for _, wait := range slices.SortedFunc(maps.Keys(times), longestFirst) {
		switch length := duration(model.Round(times[wait])); {
		case times[wait] < call.Wall/10:
		case wait == layout.WaitRunnable:
			parts = append(parts, length+" waiting "+forP(samples, call))
		default:
			parts = append(parts, length+" "+cmp.Or(spentOn[wait], "waiting")+mostly(" in %s")(lines[wait].Largest()))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "those that it waited on spent " + strings.Join(parts, ", and ")
}
