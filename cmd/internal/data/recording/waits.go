package recording

import (
	"strings"

	"latecc/runtime/layout"
)

// TrueWait returns the kind of a wait at a location, where its stack says more than its reason did.
func (at Location) TrueWait(wait layout.Wait) layout.Wait {
	if wait != layout.WaitNetwork && wait != layout.WaitReceive {
		return wait
	}
	for _, s := range []*Stack{at.Stack, at.Caller} {
		for ; s != nil; s = s.Caller {
			for _, frame := range s.Frames {
				switch name := frame.Symbol.Name; {
				case name == "runtime.gcBgMarkStartWorkers":
					return layout.WaitGC
				case wait == layout.WaitNetwork && strings.HasPrefix(name, "os."):
					return layout.WaitFile
				case !strings.HasPrefix(name, "runtime.") && !strings.HasPrefix(name, "internal/poll."):
					return wait
				}
			}
		}
	}
	return wait
}

// SleepsForGC reports whether a CPU sample with a wait found its thread asleep in the collector's work, as
// until the world has stopped. Its time off the CPU is then part of that wait, and no lack of a core.
func (at Location) SleepsForGC(wait layout.Wait) bool {
	s := at.Stack
	return wait == layout.WaitGC && s != nil && s.Caller != nil && len(s.Caller.Frames) > 0 && s.Caller.Frames[0].Symbol.Name == "runtime.futexsleep"
}
