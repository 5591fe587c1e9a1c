package findings

import (
	"cmp"
	"slices"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/handlers"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A Delay is the waits of one kind with which a function held work up.
type Delay struct {
	Function *profile.Function
	// Library, if not nil, is the callee that waited.
	Library *profile.Function
	Wait    layout.Wait
	Wall    float64
}

// Most waiting is idleness: a server's for its next request, or a worker's for its next job.
// A wait is a delay, and holds work up, in three cases.
type delayKind int

const (
	noDelay   delayKind = iota
	inRequest           // a handler waits
	forLock             // any goroutine waits for a lock
	inCommand           // the main goroutine or a test waits, in a program that serves nothing and mostly has no work
)

type delaySite struct {
	kind     delayKind
	wait     layout.Wait
	function *profile.Function
	// library, if not nil, is the callee that waited. Its waits are one site, but for those for locks.
	library *profile.Function
}

type sortedWaits struct {
	delays map[delaySite]float64
	// requests is the wall time of all handlers, and idle that of the other waits under each function, by ID.
	requests float64
	idle     []float64
}

func isCommand(p *profile.Profile) bool {
	accepts := func(f *profile.Function) bool { return f.Name == "internal/poll.(*FD).Accept" }
	unfinished := func(process recording.Process) bool { return process.Ending != layout.EndingExit }
	return !slices.ContainsFunc(p.Functions, accepts) && !slices.ContainsFunc(p.Processes, unfinished)
}

func sortWaits(p *profile.Profile) sortedWaits {
	frames := model.OwnFrames(p)
	w := sortedWaits{delays: map[delaySite]float64{}, idle: make([]float64, len(p.Functions))}
	serving, mostlyWaits := stacksUnder(p, handlers.Serves), isCommand(p) && p.CPU+p.OffCPU < p.Wall/2
	leading := stacksUnder(p, func(f *profile.Function) bool { return f.Name == "runtime.main" || f.Name == "testing.tRunner" })
	collecting, idle := stacksUnder(p, isCollector), make([]float64, len(p.Stacks))
	for i := range p.Entries {
		e := &p.Entries[i]
		id, frame, kind := e.Stack.ID, frames[e.Stack.ID], noDelay
		// A handler that streams, or holds a connection open, waits for much of the run at once.
		request := serving[id] && (e.Wait == layout.NoWait || e.Wall < max(float64(e.Waits), 1)*p.Wall/4)
		if request {
			w.requests += e.Wall
		}
		switch {
		case e.Wait == layout.NoWait || e.Wait == layout.WaitGC || e.Wait == layout.WaitRunnable || collecting[id]:
			continue
		case request:
			kind = inRequest
		case e.Wait == layout.WaitLock:
			kind = forLock
		case mostlyWaits && leading[id] && (frame.Callee == nil || frame.Callee.Package() != "testing"):
			kind = inCommand
		}
		if time := max(e.Wall-e.CPU, 0); kind == noDelay {
			idle[id] += time
		} else if frame.Own != nil && p.WaitsHaveStacks {
			w.delays[siteOf(kind, e.Wait, frame)] += time
		}
	}
	for id, s := range slices.Backward(p.Stacks) {
		if w.idle[s.Function.ID] += idle[id]; s.Caller != nil {
			idle[s.Caller.ID] += idle[id]
		}
	}
	return w
}

// siteOf names the library call that waited, since "in a select" tells the user of an HTTP client nothing.
func siteOf(kind delayKind, wait layout.Wait, frame model.OwnFrame) delaySite {
	site := delaySite{kind: kind, wait: wait, function: frame.Own}
	if frame.Callee != nil && !frame.Callee.CarriesOutWaits() {
		if site.library = frame.Callee; wait != layout.WaitLock {
			site.wait = layout.WaitOther
		}
	}
	return site
}

// largest finds the longest delay that is a fifth of the requests' time, or else of the run's.
func (w sortedWaits) largest(p *profile.Profile) *Delay {
	var site delaySite
	var most float64
	for s, time := range w.delays {
		whole := p.Wall
		if s.kind == inRequest {
			whole = w.requests
		}
		if time >= max(whole/5, leastFinding) && cmp.Or(cmp.Compare(time, most), cmp.Compare(s.wait, site.wait)) > 0 {
			site, most = s, time
		}
	}
	if site.function == nil {
		return nil
	}
	return &Delay{Function: site.function, Library: site.library, Wait: site.wait, Wall: most}
}
