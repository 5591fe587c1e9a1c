// Views has one of everything that a view shows, in known amounts.
package main

import (
	"bytes"
	"context"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

var (
	sink  uint64
	kept  []byte
	table sync.Mutex
)

// mix is always inlined.
func mix(x uint64) uint64 { return (x ^ x>>7) * 0x9e3779b97f4a7c15 }

//go:noinline
func leaf(rounds int) {
	x := sink | 1
	for range rounds { // </script><img src=x onerror="window.ranMarkup=true">
		x = mix(mix(x))
	}
	sink = x
}

//go:noinline
func heavy() {
	for range 300 {
		leaf(100_000) // 300 calls
	}
	for range 7 {
		leaf(10) // 7 calls
	}
}

//go:noinline
func light() {
	for range 20 {
		leaf(100_000)
	}
	for range 16 {
		kept = make([]byte, 4<<20) // 64 MiB
	}
}

//go:noinline
func descend(depth int) {
	leaf(100_000)
	if depth > 0 {
		descend(depth - 1) // recursion
	}
}

type store struct{}

//go:noinline
func (*store) lookup() {
	table.Lock() // the wait
	sink++
	table.Unlock()
}

//go:noinline
func handle() { new(store).lookup() }

// release unlocks the table 50 ms after someone has begun to wait for it.
func release() {
	stacks := make([]byte, 1<<14)
	for !bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("[sync.Mutex.Lock")) {
		time.Sleep(time.Millisecond)
	}
	time.Sleep(50 * time.Millisecond)
	table.Unlock()
}

func serve(route string, f func()) {
	pprof.Do(context.Background(), pprof.Labels("route", route), func(context.Context) { f() })
}

func main() {
	serve("/heavy", heavy)
	serve("/light", light)
	descend(9)
	table.Lock()
	go release()
	serve("/locked", handle)
}
