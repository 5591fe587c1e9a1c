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
	const calls, stepsInUnit = 1_000_000, 6
	x, start := sink, cpu()
	for range 60 {
		for call := range calls {
			x = lookup(x, calls-1-call, calls*stepsInUnit)
		}
	}
	sink = x
	tell("main.lookup", float64(cpu()-start))
}
