package main

import "runtime"

// stalls follows links through more memory than the caches hold, so one load has all of its time.
func stalls() {
	links := new([1 << 25]uint32)
	for i := range links {
		links[i] = (uint32(i)*69069 + 1) % uint32(len(links))
	}
	sink += uint64(follow(links, 2_000_000))
}

//go:noinline
func follow(links *[1 << 25]uint32, steps int) (at uint32) {
	_, _, here, _ := runtime.Caller(0)
	for range steps {
		at = links[at%uint32(len(links))]
	}
	tell("line", float64(here+2))
	return at
}
