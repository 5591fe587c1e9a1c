// Package handlers tells a service's handlers from its middleware, by who calls whom how often.
package handlers

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"latecc/cmd/internal/data/profile"
)

// A Service is what a profile shows of the requests that it served.
type Service struct {
	// Handlers are by descending wall time. A program that serves no HTTP or gRPC has those that its loops call.
	Handlers []*profile.Function
	// Middleware has the user's functions that only pass requests on to them.
	Middleware map[*profile.Function]bool
	// Requests are those of HTTP and gRPC.
	Requests float64
	// RouteKey is the key of the label that tells requests of different kinds apart, or empty.
	RouteKey string
}

// Serves reports whether f is called for a request of HTTP or gRPC.
func Serves(f *profile.Function) bool {
	return strings.HasSuffix(f.Name, ".ServeHTTP") || f.Name == anyRPC
}

const anyRPC = "google.golang.org/grpc.(*Server).handleStream"

// Requests counts those of HTTP and gRPC.
func Requests(p *profile.Profile) (requests float64) {
	for _, f := range p.Functions {
		if f.Name == "net/http.serverHandler.ServeHTTP" || f.Name == anyRPC {
			requests += float64(f.Calls)
		}
	}
	return requests
}

// A call sums those from one of the user's timed functions to another, with none between them.
type call struct {
	callee      *profile.Function
	count, wall float64
	// throughLibrary says that the caller had a library make it.
	throughLibrary bool
}

type graph struct {
	// callees has the outermost functions under nil, and those of them that serve requests under served.
	callees    map[*profile.Function][]*call
	served     *profile.Function
	middleware map[*profile.Function]bool
}

func newGraph(p *profile.Profile) *graph {
	g := &graph{callees: map[*profile.Function][]*call{}, served: &profile.Function{}, middleware: map[*profile.Function]bool{}}
	counts, below := make([]float64, len(p.Stacks)), make([]float64, len(p.Stacks))
	for i := range p.Entries {
		e := &p.Entries[i]
		counts[e.Stack.ID], below[e.Stack.ID] = counts[e.Stack.ID]+e.Calls, below[e.Stack.ID]+e.Wall
	}
	for id, s := range slices.Backward(p.Stacks) {
		if s.Caller != nil {
			below[s.Caller.ID] += below[id]
		}
	}
	within, calls := make([]*profile.Function, len(p.Stacks)), map[[2]*profile.Function]*call{}
	for id, s := range p.Stacks {
		var caller *profile.Function
		if s.Caller != nil {
			caller = within[s.Caller.ID]
		}
		if caller == nil && Serves(s.Function) {
			caller = g.served
		}
		if within[id] = caller; s.Inlined || !s.Function.Own || s.Function == caller || below[id]+counts[id] == 0 || !s.Function.LatencyKnown() {
			continue
		}
		key := [2]*profile.Function{caller, s.Function}
		if within[id] = s.Function; calls[key] == nil {
			calls[key] = &call{callee: s.Function, throughLibrary: s.Caller != nil && !s.Caller.Function.Own}
			g.callees[caller] = append(g.callees[caller], calls[key])
		}
		calls[key].count, calls[key].wall = calls[key].count+counts[id], calls[key].wall+below[id]
	}
	return g
}

// Find looks at the functions that were always timed.
func Find(p *profile.Profile) *Service {
	g := newGraph(p)
	outermost := g.callees[g.served]
	if len(outermost) == 0 {
		outermost = g.repeated(nil, map[*profile.Function]bool{})
	}
	var found []*call
	for _, c := range outermost {
		handlers, _ := g.handlersOf(c, true, 0)
		found = append(found, handlers...)
	}
	slices.SortStableFunc(found, func(a, b *call) int { return cmp.Compare(b.wall, a.wall) })
	s := &Service{Middleware: g.middleware, Requests: Requests(p), RouteKey: routeKey(p)}
	for _, c := range found {
		if delete(s.Middleware, c.callee); !slices.Contains(s.Handlers, c.callee) {
			s.Handlers = append(s.Handlers, c.callee)
		}
	}
	return s
}

// repeated returns the outermost calls below f that are made again and again.
func (g *graph) repeated(f *profile.Function, seen map[*profile.Function]bool) (calls []*call) {
	const often = 20
	for _, c := range g.callees[f] {
		if c.count >= often {
			calls = append(calls, c)
		} else if !seen[c.callee] {
			seen[c.callee] = true
			calls = append(calls, g.repeated(c.callee, seen)...)
		}
	}
	return calls
}

// handlersOf follows requests inwards, through functions that pass on each to one callee, or share them
// out among several. It reports whether it has met a router or a library's chain, which a handler's own callees lack.
func (g *graph) handlersOf(outer *call, unrouted bool, depth int) (handlers []*call, sure bool) {
	const longestChain, leastShare = 64, 0.3
	var through *call
	var routes []*call
	var routed call
	for _, c := range g.callees[outer.callee] {
		switch share := c.count / outer.count; {
		case depth == longestChain || !(share <= 1.1) || c.count == 0:
		case share < 0.98 && !unrouted && !c.throughLibrary:
		case share < 0.98:
			routes, routed.count, routed.wall = append(routes, c), routed.count+c.count, routed.wall+c.wall
		case c.wall >= leastShare*outer.wall && (through == nil || c.wall > through.wall):
			through = c
		}
	}
	switch share := routed.count / outer.count; {
	case len(routes) > 1 && share > 0.8 && share < 1.1 && routed.wall >= leastShare*outer.wall:
		for _, route := range routes {
			inner, _ := g.handlersOf(route, false, depth+1)
			handlers = append(handlers, inner...)
		}
		sure = true
	case through != nil:
		handlers, sure = g.handlersOf(through, unrouted, depth+1)
		// A closure that a function hands to pprof.Do is a part of it.
		isPart := len(handlers) == 1 && strings.HasPrefix(handlers[0].callee.Name, outer.callee.Name+".")
		if sure = sure || through.throughLibrary && !isPart; !sure && (isPart || !unrouted || !strings.Contains(outer.callee.Name, ".func")) {
			return []*call{outer}, false
		}
	default:
		return []*call{outer}, false
	}
	g.middleware[outer.callee] = true
	return handlers, sure
}

// routeKey prefers the usual names, and then the first key.
func routeKey(p *profile.Profile) string {
	keys := map[string]bool{}
	for _, f := range p.Functions {
		for i := range f.ByLabels {
			for _, l := range f.ByLabels[i].Labels.List() {
				keys[l.Key] = !strings.HasSuffix(l.Key, "_id")
			}
		}
	}
	usual := []string{"route", "http.route", "handler", "endpoint", "path", "span_name", "method"}
	for _, key := range append(usual, slices.Sorted(maps.Keys(keys))...) {
		if keys[key] {
			return key
		}
	}
	return ""
}
