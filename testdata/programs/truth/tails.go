package main

import (
	"slices"
	"time"
)

//go:noinline
func request(d time.Duration) {
	for start := time.Now(); time.Since(start) < d; {
		sink = spin(sink, 100)
	}
}

// latency has a function that takes 100 µs, and 10 ms once in 50 calls.
func latency() {
	times := make([]time.Duration, 2000)
	for i := range times {
		d := 100 * time.Microsecond
		if i%50 == 49 {
			d = 10 * time.Millisecond
		}
		start := time.Now()
		request(d)
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	tell("p50", float64(times[len(times)/2-1]))
	tell("p99", float64(times[len(times)*99/100-1]))
	tell("max", float64(times[len(times)-1]))
}

//go:noinline
func lookup(x uint64, call, slowSteps int) uint64 {
	if call == 0 {
		return spin(x, slowSteps)
	}
	return unit(x)
}

// rare has a tiny function that is slow once in a million calls, for half of
// its time. The calls form one chain, so the loop around them takes no time of its own.
func rare() {
	const calls, stepsInUnit, parts = 1_000_000, 6, 500
	var fast [parts]time.Duration
	var slow [15]time.Duration
	var sum time.Duration
	x := sink
	for range 60 {
		for part := range fast {
			start := time.Now()
			for call := range calls / parts {
				x = lookup(x, call+1, 0)
			}
			fast[part] = time.Since(start)
		}
		x = lookup(x, 0, calls*stepsInUnit)
		// The slow call cannot be timed in parts, so parts of the same work follow it.
		for i := range slow {
			start := time.Now()
			x = spin(x, calls*stepsInUnit/parts)
			slow[i] = time.Since(start)
		}
		sum += (usual(fast[:]) + usual(slow[:])) * parts
	}
	sink = x
	tell("main.lookup", float64(sum))
}
