package handlers

import (
	"context"
	"flag"
	"math/bits"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/trace"
)

var productTimes, searchTimes, checkoutTimes, reviewsTimes, quoteTimes stopwatch

// aroundQuote is its caller's. A handler's own misses a stall in its first or last instructions,
// and quote's slow calls are so few and far apart that two such move its p99 by a tenth.
var aroundQuote stopwatch

// Times are what a route's handler measured of itself.
type Times struct {
	// Function is the handler, as a profiler names it.
	Function string
	Calls    uint64
	// P50 and P99 are right to 0.4%.
	P50, P99, Wall time.Duration
	// P99Around is as the caller saw it, or 0.
	P99Around time.Duration
	Trail     []Call `json:",omitempty"`
}

var keepsTrail = flag.Bool("trail", false, "keep every call")

// A Call is one of a handler.
type Call struct {
	Trace  string
	UnixNS int64 // at its end
	Took   time.Duration
}

// AllTimes returns the times so far, by the value of the pprof label "route".
func AllTimes() map[string]Times {
	quote := quoteTimes.read("quote")
	quote.P99Around = aroundQuote.read("quote").P99
	return map[string]Times{
		productRoute:  productTimes.read("showProduct"),
		searchRoute:   searchTimes.read("search"),
		checkoutRoute: checkoutTimes.read("checkout"),
		reviewsRoute:  reviewsTimes.read("showReviews"),
		quoteRoute:    quote,
	}
}

var started = time.Now()

// now reads the monotonic clock alone, at half the cost of time.Now.
func now() time.Duration { return time.Since(started) }

// keptBits of a time choose its bucket.
const keptBits = 8

// A stopwatch is a histogram, so that its size stays the same however long the service runs.
type stopwatch struct {
	wall atomic.Int64
	// buckets are by the bits that were dropped, and then by those kept.
	buckets [64 - keptBits][1 << keptBits]atomic.Uint64

	traces [mostInTrail]trace.TraceID
	ends   [mostInTrail][2]time.Duration // with what they took
	kept   atomic.Int64
}

const mostInTrail = 1 << 20

// stop ends a call that began at start.
func (s *stopwatch) stop(ctx context.Context, start time.Duration) {
	// All that can come before the clock is read does, since it too is a part of the handler.
	end := new([2]time.Duration)
	if *keepsTrail {
		i := (s.kept.Add(1) - 1) % mostInTrail
		s.traces[i], end = trace.SpanContextFromContext(ctx).TraceID(), &s.ends[i]
		end[0] = start
	}
	s.wall.Add(0) // fetches its cache line
	took := now() - start
	end[0], end[1] = start+took, took
	s.add(took)
}

func (s *stopwatch) add(took time.Duration) {
	dropped := max(bits.Len64(uint64(took))-keptBits, 0)
	s.buckets[dropped][took>>dropped].Add(1)
	s.wall.Add(int64(took))
}

func (s *stopwatch) read(method string) Times {
	t := Times{Function: "example.com/market/handlers.(*Market)." + method, Wall: time.Duration(s.wall.Load())}
	for _, calls := range s.all {
		t.Calls += calls
	}
	for i, end := range s.ends[:min(s.kept.Load(), mostInTrail)] {
		t.Trail = append(t.Trail, Call{s.traces[i].String(), started.Add(end[0]).UnixNano(), end[1]})
	}
	var below uint64
	for middle, calls := range s.all {
		if below*100 < t.Calls*50 {
			t.P50 = middle
		}
		if below*100 < t.Calls*99 {
			t.P99 = middle
		}
		below += calls
	}
	return t
}

// all yields the middle of each bucket that has calls, shortest first.
func (s *stopwatch) all(yield func(middle time.Duration, calls uint64) bool) {
	for dropped := range s.buckets {
		for kept := range s.buckets[dropped] {
			if calls := s.buckets[dropped][kept].Load(); calls > 0 && !yield(time.Duration(2*kept+1)<<dropped/2, calls) {
				return
			}
		}
	}
}
