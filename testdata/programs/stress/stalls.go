package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"
)

// stallSeed is followed by a count of visits for each of the protocol's points.
//
//go:linkname stallSeed runtime.lateccStalls
var stallSeed uint64

// visits has the counts by the names in STRESS_POINTS, and is empty without STRESS_SEED.
var visits = map[string]*atomic.Uint64{}

func init() {
	if seed := os.Getenv("STRESS_SEED"); seed != "" {
		for i, point := range strings.Fields(os.Getenv("STRESS_POINTS")) {
			visits[point] = (*atomic.Uint64)(unsafe.Add(unsafe.Pointer(&stallSeed), 8+8*i))
		}
		stallSeed = must(strconv.ParseUint(seed, 10, 64))
	}
}

// awaitVisits spins, so as to act while the nth visitor is still stalled.
func awaitVisits(point string, n uint64) {
	for count := visits[point]; count.Load() < n; {
	}
}

//go:noinline
func parked(gate chan struct{}) { <-gate }

// outgrow has the runtime's array of goroutines replaced and freed during a look at them.
func outgrow([]string) {
	gate := make(chan struct{})
	park := func(goroutines int) {
		for range goroutines {
			go parked(gate)
		}
	}
	park(250)
	awaitVisits("lateccBeforeBookingParked", 1)
	park(1000)
	runtime.GC()
	time.Sleep(300 * time.Millisecond)
	fmt.Println("ok")
}

// vanish ends each of some goroutines just as a looker is about to start its wait.
func vanish([]string) {
	runtime.GOMAXPROCS(1) // so that one runs as soon as it is woken
	var gates [32]chan struct{}
	for i := range gates {
		gates[i] = make(chan struct{})
		go parked(gates[i])
	}
	runtime.Gosched()
	fmt.Println("parked")
	for i, gate := range gates {
		awaitVisits("lateccBeforeBookingParked", uint64(i+1))
		close(gate)
		runtime.Gosched()
	}
	must(io.ReadAll(os.Stdin))
}

// follow calls each of some functions just as another goroutine's first call has given it a name.
func follow([]string) {
	const calls = 20_000
	for _, f := range []func(){func() {}, func() {}, func() {}, func() {}} {
		var pushes atomic.Uint64
		var ready atomic.Bool
		done := make(chan struct{})
		go func() {
			awaitVisits("lateccBeforePushing", 0)
			pushes.Store(visits["lateccBeforePushing"].Load())
			ready.Store(true)
			f()
			close(done)
		}()
		for !ready.Load() {
		}
		awaitVisits("lateccBeforePushing", pushes.Load()+1)
		for range calls {
			f()
		}
		<-done
	}
	fmt.Println("calls", calls+1)
}
