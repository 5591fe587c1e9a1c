package export

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	pprof "github.com/google/pprof/profile"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/runtime/layout"
)

// A Standard is one of runtime/pprof's named profiles, with the same sample types.
type Standard struct {
	Name, About string
	// OfWaits says that a process in count mode has nothing for it.
	OfWaits bool
	add     func(*converter, *profile.Profile) error
}

// Leaks names the Standard that needs a collection of its own.
const Leaks = "goroutineleak"

// Standards are those that latecc can give.
var Standards = []Standard{
	{Name: "allocs", About: "all allocations so far", add: addHeap("alloc_space")},
	{Name: "block", About: "where goroutines waited on channels and package sync", OfWaits: true, add: addBlocking},
	{Name: "goroutine", About: "the goroutines that exist", add: addGoroutines("goroutine")},
	{Name: Leaks, About: "those that the collector finds can never run again", add: addGoroutines(Leaks)},
	{Name: "heap", About: "memory in use", add: addHeap("inuse_space")},
	{Name: "mutex", About: "who held the locks that others waited for", OfWaits: true, add: addHolders},
}

// Convert returns the profile of the whole run so far, or for a window the change in it.
func (s Standard) Convert(p *profile.Profile) (*pprof.Profile, error) {
	c := newConverter(p)
	// A collector files a profile under its time, and takes one with a duration for a change.
	if c.out.TimeNanos += c.out.DurationNanos; p.Earlier == nil {
		c.out.DurationNanos = 0
	}
	if s.OfWaits && !p.Timed {
		c.out.Comments = append(c.out.Comments, "calls were only counted, so no waits were recorded; run with LATECC_MODE=auto, or ask for ?seconds=N")
	}
	if err := s.add(c, p); err != nil {
		return nil, err
	}
	// Some collectors subtract one scrape from the next, and match their stacks by address alone.
	for _, location := range c.out.Location {
		location.Address = addressOf(location)
	}
	return c.out.Compact(), nil
}

// addressOf makes up an address that the same lines always get.
func addressOf(location *pprof.Location) uint64 {
	hash := fnv.New64a()
	for _, line := range location.Line {
		fmt.Fprintln(hash, line.Function.Name, line.Function.Filename, line.Line)
	}
	return hash.Sum64()>>2 | 1<<62
}

func (c *converter) setTypes(period string, types ...string) {
	parse := func(text string) *pprof.ValueType {
		name, unit, _ := strings.Cut(text, "/")
		return &pprof.ValueType{Type: name, Unit: unit}
	}
	c.out.PeriodType = parse(period)
	for _, t := range types {
		c.out.SampleType = append(c.out.SampleType, parse(t))
	}
}

// signedResources are those at the end, and with -1 those at a window's start.
func signedResources(p *profile.Profile) map[int64]*profile.Resources {
	if p.Earlier == nil {
		return map[int64]*profile.Resources{+1: &p.Resources}
	}
	return map[int64]*profile.Resources{+1: &p.Resources, -1: p.Earlier}
}

func addHeap(defaultType string) func(*converter, *profile.Profile) error {
	return func(c *converter, p *profile.Profile) error {
		c.setTypes("space/bytes", "alloc_objects/count", "alloc_space/bytes", "inuse_objects/count", "inuse_space/bytes")
		for sign, resources := range signedResources(p) {
			if resources.Heap == nil {
				return resources.NoHeap
			}
			for _, held := range resources.Heap.Held {
				c.addStack(held.Stack.Frame, held.Stack.Caller, held.Labels,
					sign*model.Round(held.AllocatedObjects), sign*model.Round(held.AllocatedBytes), sign*model.Round(held.Objects), sign*model.Round(held.Bytes),
				).NumLabel = map[string][]int64{"bytes": {int64(held.Size)}}
			}
		}
		c.out.DefaultSampleType, c.out.Period = defaultType, p.Heap.Rate
		return nil
	}
}

func addGoroutines(name string) func(*converter, *profile.Profile) error {
	return func(c *converter, p *profile.Profile) error {
		c.setTypes(name+"/count", name+"/count")
		for sign, resources := range signedResources(p) {
			if resources.Census == nil {
				return resources.NoCensus
			}
			for _, g := range resources.Census.Groups {
				if name != Leaks || g.State == layout.Leaked {
					c.addStack(g.Stack.Frame, g.Stack.Caller, g.Labels, sign*int64(g.Count))
				}
			}
		}
		return nil
	}
}

func (c *converter) setContentionTypes() {
	c.setTypes("contentions/count", "contentions/count", "delay/nanoseconds")
}

func addBlocking(c *converter, p *profile.Profile) error {
	c.setContentionTypes()
	for i := range p.Entries {
		// A wait that has no stack yet would move to another, and a collector would count it twice.
		if e := &p.Entries[i]; profile.ForOthers(e.Wait) && e.Stack.Function.Name != profile.OmittedFrames {
			s := outermostPrimitive(e.Stack)
			c.addStack(s.Frame, s.Caller, e.Labels, model.Round(float64(e.Waits)), model.Round(e.Wall))
		}
	}
	return nil
}

// addHolders keeps to the locks of package sync, as Go does. It leaves out labels, which are the waiter's.
func addHolders(c *converter, p *profile.Profile) error {
	c.setContentionTypes()
	for i := range p.Wakes {
		w := &p.Wakes[i]
		if s := unlockIn(w.Waker); s != nil && w.Wait == layout.WaitLock {
			c.addStack(s.Frame, s.Caller, nil, model.Round(float64(w.Waits)), model.Round(w.Drawn))
		}
	}
	return nil
}

// unlockIn cuts a stack at its innermost Unlock or RUnlock, or returns nil.
func unlockIn(stack *profile.Stack) *profile.Stack {
	for s := range stack.Frames() {
		if s.Function.Package() == "sync" && strings.HasSuffix(s.Function.Name, "Unlock") {
			return s
		}
	}
	return nil
}

// outermostPrimitive ends a stack as Go's profiles do: at the call into the runtime or package sync.
func outermostPrimitive(s *profile.Stack) *profile.Stack {
	for s.Caller != nil && slices.Contains([]string{"runtime", "sync", "internal/sync"}, s.Caller.Function.Package()) && s.Caller.Caller != nil {
		s = s.Caller
	}
	return s
}
