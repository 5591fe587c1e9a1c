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

// An explanation puts one slow call's time into sentences.
type explanation struct {
	*SlowCall
	call    *profile.SlowCall
	around  slowcalls.Surroundings
	samples *timeline.SampleIndex
	flight  *profile.Flight
}

// cause says in one sentence where the largest part went, or nothing if that is not known.
func (e *explanation) cause() string {
	// Much of what looks like waiting for others may be their wait for a P or a core.
	theirsForP, theirsForCore := model.Round(e.around.Of(layout.WaitRunnable)), model.Round(e.around.Of(layout.WaitOffCPU))
	waited, forP, forCore := e.BlockedNS+e.SyscallNS-theirsForP-theirsForCore, e.RunnableNS-e.offCPU()+theirsForP, e.offCPU()+theirsForCore
	own, sentence := e.ownCause(waited)
	switch {
	case own >= forP+forCore:
		return sentence
	case forCore <= forP && theirsForP > 0:
		sentence = "it and those that it waited on spent " + duration(forP) + " waiting " + e.forP() + e.also(own, sentence)
	case forCore <= forP:
		sentence = "waited " + duration(forP) + " " + e.forP() + e.also(own, sentence)
	case theirsForCore > forCore/10:
		sentence = "it and those that it waited on went " + duration(forCore) + " without a core" + e.whyNoCore() + e.also(own, sentence)
	default:
		sentence = "went " + duration(forCore) + " without a core" + e.whyNoCore() + e.also(own, sentence)
	}
	return sentence
}

// also adds what would have made the call slow with Ps and cores to spare.
func (e *explanation) also(own int64, sentence string) string {
	if own < e.WallNS/10 || sentence == "" {
		return ""
	}
	return "; it also " + sentence
}

// ownCause returns the largest part that was no wait for a P or a core, and its sentence, which may be empty.
func (e *explanation) ownCause(waited int64) (int64, string) {
	call := e.call
	busiest := func(wait layout.Wait) (*profile.Stack, float64) {
		return e.samples.Busiest(call, func(goroutine uint64, w layout.Wait) bool { return goroutine == call.Goroutine && w == wait })
	}
	switch max(waited, e.GCNS, e.RunningNS) {
	case waited:
		// Without a timeline, the longest wait that was kept need not be the call's longest.
		lacking := e.flight.WaitsForCores && !e.HasTimeline && call.LongestWait < float64(waited)/2
		if call.WaitedAt == nil || call.WaitedFor == layout.NoWait || call.WaitedFor == layout.WaitRunnable || call.WaitedFor == layout.WaitGC || lacking {
			return waited, ""
		}
		return waited, e.waitSentence()
	case e.GCNS:
		s, share := busiest(layout.WaitGC)
		if s == nil && call.WaitedAt != nil && call.WaitedFor == layout.WaitGC {
			s, share = call.WaitedAt.InOwnCode(), call.LongestWait/float64(e.GCNS)
		}
		return e.GCNS, "spent " + duration(e.GCNS) + " assisting the garbage collector or held by it" + mostly(", mostly in %s")(s, share)
	}
	return e.RunningNS, "ran for " + duration(e.RunningNS) + mostly(", sampled mostly in %s")(busiest(layout.NoWait))
}

func (e *explanation) whyNoCore() string {
	if e.flight.Quota.Throttled > 0 {
		return ", in a process that its CPU quota throttles"
	}
	return ", as under a CPU quota, a stop or on a busy machine"
}

func (e *explanation) forP() string {
	if e.flight.WaitsForCores && e.OffCPUNS == nil {
		return "for a P or a core to run on"
	}
	others := func(goroutine uint64, w layout.Wait) bool { return goroutine != e.call.Goroutine && w == layout.NoWait }
	return "for a P to run on" + mostly(", while the Ps ran mostly %s")(e.samples.Busiest(e.call, others))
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

func (e *explanation) waitSentence() string {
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
	what = display.Duration(call.LongestWait) + " " + what + at(own)
	switch {
	case call.Waker == nil || call.WaitedFor == layout.WaitSleep || call.Waker.Function.Name == profile.Poller:
		return "waited " + what
	case call.Waker.Function.Name == profile.Deadline:
		return "timed out after waiting " + what
	case call.Waker.Function.Name == profile.Timer:
		return "waited " + what + ", until a timer fired"
	}
	waker := call.Waker.InOwnCode()
	if call.WaitedFor == layout.WaitLock {
		return "waited " + what + ", held by " + waker.Function.Name
	}
	sentence := "waited " + what + ", woken by " + waker.Function.Name
	// A pool's put or a queue's push says little without its caller.
	if waker.Caller != nil && waker.Caller.Function.Own {
		sentence += ", called by " + waker.Caller.Function.Name
	}
	if e.around.ForTimer > call.LongestWait/2 {
		sentence += ", once a timer had fired"
	}
	return sentence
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
	if e.around.Crowded > e.call.Wall/2 && e.around.Of(layout.WaitRunnable) < e.call.Wall/10 {
		sentence += "; for " + duration(model.Round(e.around.Crowded)) + " others were waiting " + e.forP()
	}
	return sentence
}
