// Tracewaits sums the waits in a file of runtime/trace, and prints them as JSON.
// It is a module of its own, for the trace's reader.
//
//	tracewaits FILE
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"golang.org/x/exp/trace"
)

// A site sums the stretches that goroutines spent in one state at one stack.
type site struct {
	// Reason is the tracer's reason for a wait, or else "syscall", "runnable", or "stopped" for a goroutine
	// that became runnable while the world was stopped. A wait that began before the trace has none.
	Reason string
	// Functions are innermost first, and none if the trace has no stack of the goroutine.
	Functions []string
	Count     int
	Wall      time.Duration
	// Cut counts the ends of waits that lie outside the trace.
	Cut int
	// Wakers splits Wall by the innermost function of package main that ended the wait, or "" for none.
	Wakers map[string]time.Duration
}

type summary struct {
	Length time.Duration
	Sites  []*site
	// WokenBy gives, for a region in which a goroutine waited, the region that its waker was in.
	WokenBy map[string]string
	// Marking is the time in which the collector's background workers had a thread.
	Marking time.Duration
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: tracewaits FILE")
	}
	file, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	s, err := summarise(bufio.NewReader(file))
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(s)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// A goroutine is at a stack, and waits there if site is not nil.
type goroutine struct {
	stack string
	site  *site
	since trace.Time
	// unplaced are its waits so far, while the trace has not said where it is.
	unplaced []*site
}

type account struct {
	start trace.Time
	// stopped says that the world is.
	stopped    bool
	all        []*site
	sites      map[[2]string]*site
	goroutines map[trace.GoID]goroutine
	stacks     map[trace.Stack]string
	regions    map[trace.GoID]string
	wokenBy    map[string]string
	marking    time.Duration
}

func summarise(file io.Reader) (summary, error) {
	reader, err := trace.NewReader(file)
	if err != nil {
		return summary{}, err
	}
	a := account{
		sites: map[[2]string]*site{}, goroutines: map[trace.GoID]goroutine{}, stacks: map[trace.Stack]string{},
		regions: map[trace.GoID]string{}, wokenBy: map[string]string{},
	}
	var end trace.Time
	for {
		event, err := reader.ReadEvent()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return summary{}, err
		}
		if end = event.Time(); a.start == 0 {
			a.start = end
		}
		switch event.Kind() {
		case trace.EventSync:
			clear(a.stacks) // they would keep the reader's tables alive
		case trace.EventRangeBegin, trace.EventRangeEnd:
			if strings.HasPrefix(event.Range().Name, "stop-the-world") {
				a.stopped = event.Kind() == trace.EventRangeBegin
			}
		case trace.EventRegionBegin:
			a.regions[event.Goroutine()] = event.Region().Type
		case trace.EventRegionEnd:
			delete(a.regions, event.Goroutine())
		case trace.EventStateTransition:
			if change := event.StateTransition(); change.Resource.Kind == trace.ResourceGoroutine {
				a.linkRegions(change, event.Goroutine())
				a.follow(change, event.Stack(), end)
			}
		}
	}
	for _, g := range a.goroutines {
		if g.site != nil {
			g.site.Wall += end.Sub(g.since)
			g.site.Cut++
		}
	}
	return summary{end.Sub(a.start), a.all, a.wokenBy, a.marking}, nil
}

func (a *account) linkRegions(change trace.StateTransition, by trace.GoID) {
	id := change.Resource.Goroutine()
	if from, to := change.Goroutine(); from != trace.GoWaiting || to != trace.GoRunnable || a.regions[id] == "" || a.regions[by] == "" {
		return
	}
	// The runtime's own waits, as for the collector, are none of the program's.
	if site := a.goroutines[id].site; len(site.Functions) > 0 && site.Reason != "preempted" && !strings.HasPrefix(site.Functions[0], "runtime.gc") {
		a.wokenBy[a.regions[id]] = a.regions[by]
	}
}

func (a *account) follow(change trace.StateTransition, by trace.Stack, now trace.Time) {
	id := change.Resource.Goroutine()
	g := a.goroutines[id]
	from, to := change.Goroutine()
	// The trace says again where each goroutine is, about once a second.
	if from == to {
		return
	}
	if g.site != nil {
		g.site.Wall += now.Sub(g.since)
		g.site.Wakers[a.inMain(by)] += now.Sub(g.since)
	}
	// A goroutine that is woken stays at the stack of its wait.
	if change.Stack != trace.NoStack {
		// A helper's goroutine belongs to whoever called that.
		if g.stack = a.spell(change.Stack); from == trace.GoNotExist && (strings.HasPrefix(g.stack, "golang.org/x/sync/") || strings.HasPrefix(g.stack, "sync.")) {
			g.stack += "\n" + a.spell(by)
		}
		// One that was there before the trace gets its first known stack for the time until then.
		for _, s := range g.unplaced {
			s.Functions = strings.Split(g.stack, "\n")
		}
		g.unplaced = nil
	}
	if from == trace.GoRunning && strings.Contains(g.stack, "runtime.gcBgMarkWorker") {
		a.marking += now.Sub(g.since)
	}
	g.site, g.since = nil, now
	switch to {
	case trace.GoNotExist:
		delete(a.goroutines, id)
		return
	case trace.GoWaiting:
		g.site = a.begin(&g, change.Reason)
	case trace.GoRunnable:
		reason := "runnable"
		if a.stopped {
			reason = "stopped"
		}
		g.site = a.begin(&g, reason)
	case trace.GoSyscall:
		g.site = a.begin(&g, "syscall")
	}
	if from == trace.GoUndetermined && g.site != nil {
		g.since = a.start
		g.site.Cut++
	}
	a.goroutines[id] = g
}

func (a *account) begin(g *goroutine, reason string) *site {
	key := [2]string{reason, g.stack}
	s := a.sites[key]
	if s == nil {
		s = &site{Reason: reason, Wakers: map[string]time.Duration{}}
		a.all = append(a.all, s)
		if g.stack == "" {
			g.unplaced = append(g.unplaced, s)
		} else {
			a.sites[key], s.Functions = s, strings.Split(g.stack, "\n")
		}
	}
	s.Count++
	return s
}

func (a *account) inMain(stack trace.Stack) string {
	for name := range strings.SplitSeq(a.spell(stack), "\n") {
		if strings.HasPrefix(name, "main.") {
			return name
		}
	}
	return ""
}

func (a *account) spell(stack trace.Stack) string {
	text, known := a.stacks[stack]
	if !known {
		var names []string
		for frame := range stack.Frames() {
			names = append(names, frame.Func)
		}
		text = strings.Join(names, "\n")
		a.stacks[stack] = text
	}
	return text
}
