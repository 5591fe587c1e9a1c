package comparison

import (
	"math"
	"slices"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/change"
	"latecc/cmd/internal/data/model/handlers"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// costs are what one repeat's work took, by the user's functions and the routes that they ran for.
type costs struct {
	// spent does not overlap: each moment of a goroutine is in at most one.
	spent     map[Cause]*spent
	latencies map[Subject]*latency
	// calls has the requests of each route, and under none those of the whole. It is nil unless the repeat is of a service.
	calls map[Route]float64
	// cpu and waited sum spent.
	cpu, waited float64
}

// A Route is a label that tells requests of different kinds apart. The zero value is none.
type Route struct {
	Key   string `json:"label,omitzero"`
	Value string `json:"value,omitzero"`
}

// A Subject is a function, as it ran for one route.
type Subject struct {
	// Function is OtherCode outside the user's own.
	Function string `json:"function"`
	Route
}

// OtherCode stands for all that runs with none of the user's functions on the stack.
const OtherCode = "[libraries and runtime]"

// A Cause is one way in which a function's own code, and the libraries that it calls, take time.
type Cause struct {
	Subject
	// Kind is running for CPU.
	Kind model.WaitKind `json:"kind"`
	// In is the library's function that waited, if any.
	In string `json:"in,omitzero"`
}

type spent struct {
	profile.Values
	variances profile.Variances
	// aside is the time outside requests.
	aside float64
	// These part the time: by the user's lines, and for a lock by the functions that held it.
	lines   map[model.Place]float64
	holders map[string]float64
}

type latency struct {
	calls          float64
	p50, p99, mean change.Reading
	handler        bool
}

// leastRequests make a service, unless it is a test.
const leastRequests = 100

func requestsOf(p *profile.Profile) float64 {
	isTest := func(f *profile.Function) bool { return f.Name == "testing.tRunner" || f.Name == "testing.(*B).runN" }
	if requests := handlers.Requests(p); requests >= leastRequests && !p.TimedParts && !slices.ContainsFunc(p.Functions, isTest) {
		return requests
	}
	return 0
}

func costsOf(p *profile.Profile, requests float64, places []place) costs {
	service := handlers.Find(p)
	c := costs{spent: map[Cause]*spent{}, latencies: map[Subject]*latency{}, cpu: p.ProgramCPU()}
	if requests > 0 {
		c.calls = map[Route]float64{{}: requests}
	}
	c.addLatencies(p, service)
	// A route is compared by itself only if its requests can be counted.
	routeOf := func(labels *recording.LabelSet) Route {
		if value, has := labels.Value(service.RouteKey); has && (c.calls == nil || c.calls[Route{service.RouteKey, value}] > 0) {
			return Route{service.RouteKey, value}
		}
		return Route{}
	}
	causeOf := func(e *profile.Entry) (cause Cause, own *profile.Stack) {
		own, _ = e.Stack.OwnCall()
		if cause.Subject = (Subject{OtherCode, routeOf(e.Labels)}); own != nil {
			cause.Function = own.Function.Name
		}
		return cause, own
	}
	waitOf := func(e *profile.Entry) (Cause, *profile.Stack) {
		cause, own := causeOf(e)
		cause.Kind, cause.In = model.KindOf(e.Wait), model.SiteOf(e.Stack).In
		return cause, own
	}
	for i := range p.Entries {
		e := &p.Entries[i]
		at := places[e.Stack.ID]
		if e.CPU > 0 {
			cause, own := causeOf(e)
			cause.Kind = model.KindOf(layout.NoWait)
			c.add(cause, own, e, at, profile.Values{CPU: e.CPU})
		}
		if waited := e.Wall - e.CPU - e.OffCPU; waited > 0 && p.WaitsHaveStacks && at.holdsUpWork(e.Wait, requests > 0) {
			cause, own := waitOf(e)
			c.add(cause, own, e, at, profile.Values{Wall: waited})
			c.waited += waited
		}
	}
	for i := range p.Wakes {
		if w := &p.Wakes[i]; w.Wait == layout.WaitLock {
			if cause, _ := waitOf(&w.Entry); c.spent[cause] != nil {
				c.spent[cause].holders[w.Waker.InOwnCode().Function.Name] += w.Wall
			}
		}
	}
	return c
}

// add takes the user's nearest frame, which may be nil.
func (c *costs) add(cause Cause, own *profile.Stack, e *profile.Entry, at place, time profile.Values) {
	s := c.spent[cause]
	if s == nil {
		s = &spent{lines: map[model.Place]float64{}, holders: map[string]float64{}}
		c.spent[cause] = s
	}
	if s.Add(time); !at.inRequest {
		s.aside += time.CPU + time.Wall
	}
	if s.variances.Add(e.Variances(0)); own != nil && own.Line > 0 {
		s.lines[model.PlaceOf(own)] += time.CPU + time.Wall
	}
}

// A place says what a stack is part of.
type place struct {
	// inRequest also holds in a goroutine of the user's that is started often.
	inRequest, inOwnCode bool
}

// placesOf is indexed by a stack's ID.
func placesOf(p *profile.Profile) []place {
	const often = 20
	places := make([]place, len(p.Stacks))
	for id, s := range p.Stacks {
		var at place
		if s.Caller != nil {
			at = places[s.Caller.ID]
		}
		at.inRequest = at.inRequest || handlers.Serves(s.Function) || !at.inOwnCode && s.Function.Own && s.Function.Calls >= often
		at.inOwnCode = at.inOwnCode || s.Function.Own
		places[id] = at
	}
	return places
}

// holdsUpWork chooses the waits that are compared. Those for a P or the collector befall any
// code. A service's others count within a request, and not in an idle loop.
func (at place) holdsUpWork(wait layout.Wait, service bool) bool {
	return at.inOwnCode && wait != layout.NoWait && wait != layout.WaitRunnable && wait != layout.WaitGC &&
		(!service || at.inRequest || wait == layout.WaitLock)
}

func (c *costs) addLatencies(p *profile.Profile, service *handlers.Service) {
	for _, f := range p.Functions {
		if !f.Own && !f.Latency.Asked || !f.LatencyKnown() || service.Middleware[f] {
			continue
		}
		add := func(route Route, l *profile.Latency) {
			mean, deviation := l.Mean()
			_, known := l.Percentile(0.5)
			c.latencies[Subject{f.Name, route}] = &latency{
				calls: l.Calls, p50: latencyReading(f, l, 0.5), p99: latencyReading(f, l, 0.99), handler: slices.Contains(service.Handlers, f),
				mean: change.Reading{Value: mean, Margin: 3 * deviation / math.Sqrt(l.Calls), Known: known && l.Calls >= 20},
			}
		}
		byRoute, without := f.LatencyBy(service.RouteKey)
		for value, l := range byRoute {
			route := Route{service.RouteKey, value}
			if add(route, l); c.calls != nil && slices.Contains(service.Handlers, f) {
				c.calls[route] += l.Calls
			}
		}
		if without.Known() {
			add(Route{}, without)
		}
	}
}
