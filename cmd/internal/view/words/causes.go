package words

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/slowcalls"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/timeline"
	"latecc/runtime/layout"
)

// An explanation puts one slow call's time into sentences.
type explanation struct {
	*SlowCall
	call    *profile.SlowCall
	around  slowcalls.Surroundings
	samples *timeline.SampleIndex
	flight  *profile.Flight
}

// A reason is a sentence about a length of time. The zero value says nothing.
type reason struct {
	before, after string
	ns            int64
}

func (r reason) String() string {
	if r.before == "" {
		return ""
	}
	return r.before + " " + duration(r.ns) + r.after
}

// cause says in one sentence where the largest part went, or nothing if that is not known. It also notes the call's reasons.
func (e *explanation) cause() string {
	// Much of what looks like waiting for others may be their wait for a P or a core.
	theirsForP, theirsForCore := model.Round(e.around.Of(layout.WaitRunnable)), model.Round(e.around.Of(layout.WaitOffCPU))
	ownTime, own := e.ownCause(e.BlockedNS + e.SyscallNS - theirsForP - theirsForCore)
	forP := reason{"waited", " " + e.lacked(), e.RunnableNS - e.offCPU() + theirsForP}
	forCore := reason{"went", " without a core" + e.whyNoCore(), e.offCPU() + theirsForCore}
	// This is what would have made the call slow with Ps and cores to spare.
	also := ""
	if ownTime >= e.WallNS/10 && own.before != "" {
		also, e.reasons = "; it also "+own.String(), append(e.reasons, own)
	}
	if forCore.ns >= e.WallNS/10 {
		e.reasons = append(e.reasons, forCore)
	}
	// Few calls have a timeline that says what had the Ps, so that is no part of the reason.
	if forP.ns >= e.WallNS/10 {
		e.reasons, e.busiest = append(e.reasons, forP), e.busiestOfOthers()
	} else if e.isCrowded() {
		e.reasons, e.busiest = append(e.reasons, reason{"saw others wait", forP.after, model.Round(e.around.Crowded)}), e.busiestOfOthers()
	}
	switch {
	case ownTime >= forP.ns+forCore.ns:
		return own.String()
	case forCore.ns <= forP.ns && theirsForP > 0:
		return "it and those that it waited on spent " + duration(forP.ns) + " waiting " + e.forP() + also
	case forCore.ns <= forP.ns:
		return "waited " + duration(forP.ns) + " " + e.forP() + also
	case theirsForCore > forCore.ns/10:
		return "it and those that it waited on " + forCore.String() + also
	}
	return forCore.String() + also
}

// ownCause returns the largest part that was no wait for a P or a core, and its reason, which may be unknown.
func (e *explanation) ownCause(waited int64) (int64, reason) {
	call := e.call
	busiest := func(wait layout.Wait) (*profile.Stack, float64) {
		return e.samples.Busiest(call, 1, func(goroutine uint64, w layout.Wait) bool { return goroutine == call.Goroutine && w == wait })
	}
	switch max(waited, e.GCNS, e.RunningNS) {
	case waited:
		// Without a timeline, the longest wait that was kept need not be the call's longest.
		lacking := e.flight.WaitsForCores && !e.HasTimeline && call.LongestWait < float64(waited)/2
		if call.WaitedAt == nil || call.WaitedFor == layout.NoWait || call.WaitedFor == layout.WaitRunnable || call.WaitedFor == layout.WaitGC || lacking {
			return waited, reason{}
		}
		return waited, e.waitReason()
	case e.GCNS:
		s, share := busiest(layout.WaitGC)
		if s == nil && call.WaitedAt != nil && call.WaitedFor == layout.WaitGC {
			s, share = call.WaitedAt.InOwnCode(), call.LongestWait/float64(e.GCNS)
		}
		return e.GCNS, reason{"spent", " assisting the garbage collector or held by it" + mostly(", mostly in %s")(s, share), e.GCNS}
	}
	return e.RunningNS, reason{"ran for", mostly(", sampled mostly in %s")(busiest(layout.NoWait)), e.RunningNS}
}

// isCrowded reports whether Ps were short for most of the call, though not for those that it is known to have waited on.
func (e *explanation) isCrowded() bool {
	return e.around.Crowded > e.call.Wall/2 && e.around.Of(layout.WaitRunnable) < e.call.Wall/10
}

func (e *explanation) whyNoCore() string {
	if e.flight.Quota.Throttled > 0 {
		return ", in a process that its CPU quota throttles"
	}
	return ", as under a CPU quota, a stop or on a busy machine"
}

const forAP, forAPOrCore = "for a P to run on", "for a P or a core to run on"

func (e *explanation) lacked() string {
	if e.flight.WaitsForCores && e.OffCPUNS == nil {
		return forAPOrCore
	}
	return forAP
}

// busiestOfOthers returns the place that had the Ps during the call, or nothing.
func (e *explanation) busiestOfOthers() string {
	others := func(goroutine uint64, w layout.Wait) bool { return goroutine != e.call.Goroutine && w == layout.NoWait }
	// One sample of any goroutine at all is no ground for blame.
	return mostly("%s")(e.samples.Busiest(e.call, 2, others))
}

func (e *explanation) forP() string {
	if busiest := e.busiestOfOthers(); busiest != "" && e.lacked() == forAP {
		return forAP + ", while the Ps ran mostly " + busiest
	}
	return e.lacked()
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
	layout.WaitFile: "for a pipe or a terminal",
}

func (e *explanation) waitReason() reason {
	call := e.call
	own, what := call.WaitedAt.InOwnCode(), waitedFor[call.WaitedFor]
	// Where a library waited, what the program called says more than how it did.
	if site := model.SiteOf(call.WaitedAt); site.In != "" {
		switch call.WaitedFor {
		case layout.WaitLock:
			what = "for a lock "
		case layout.WaitNetwork, layout.WaitFile:
			what += " "
		default:
			what = ""
		}
		what += "in " + site.In
	} else if what == "" {
		what = "in " + e.LongestWait.In
	}
	r := reason{"waited", " " + what + at(own), model.Round(call.LongestWait)}
	switch {
	case call.Waker == nil || call.WaitedFor == layout.WaitSleep || call.Waker.Function.Name == profile.Poller:
	case call.Waker.Function.Name == profile.Deadline:
		r.before = "timed out after waiting"
	case call.Waker.Function.Name == profile.Timer:
		r.after += ", until a timer fired"
	case call.WaitedFor == layout.WaitLock:
		r.after += ", held by " + call.Waker.InOwnCode().Function.Name
	default:
		waker := call.Waker.InOwnCode()
		r.after += ", woken by " + waker.Function.Name
		// A pool's put or a queue's push says little without its caller.
		if waker.Caller != nil && waker.Caller.Function.Own {
			r.after += ", called by " + waker.Caller.Function.Name
		}
		if e.around.ForTimer > call.LongestWait/2 {
			r.after += ", once a timer had fired"
		}
	}
	return r
}

var spentOn = map[model.WaitKind]string{
	"running": "running", "sleep": "asleep", "network": "waiting for the network", "file": "waiting for a pipe or a terminal",
	"syscall": "in a system call or C", "gc": "on garbage collection", "off-cpu": "without a core", slowcalls.Timer: "waiting for a timer",
	"lock": "waiting for a lock", "runnable": "waiting for a P",
}

// behind says what the goroutines that the call waited on were doing, or nothing.
func (e *explanation) behind() string {
	if left := e.around.Abandoned; left != nil {
		return fmt.Sprintf("meanwhile goroutine %d, which it had started, was %s in %s", left.Goroutine, cmp.Or(spentOn[left.Kind], "waiting"), left.At.Function.Name+at(left.At))
	}
	others := e.around.Others
	longestFirst := func(a, b model.WaitKind) int {
		return cmp.Or(cmp.Compare(others[b].Wall, others[a].Wall), cmp.Compare(a, b))
	}
	var parts []string
	for _, kind := range slices.SortedFunc(maps.Keys(others), longestFirst) {
		switch length := duration(model.Round(others[kind].Wall)); {
		case others[kind].Wall < e.call.Wall/10:
		case kind == "runnable":
			parts = append(parts, length+" waiting "+e.forP())
		default:
			parts = append(parts, length+" "+cmp.Or(spentOn[kind], "waiting")+mostly(" in %s")(others[kind].Lines.Largest()))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	sentence := "those that it waited on spent " + strings.Join(parts, ", and ")
	if e.isCrowded() {
		sentence += "; for " + duration(model.Round(e.around.Crowded)) + " others were waiting " + e.forP()
	}
	return sentence
}
