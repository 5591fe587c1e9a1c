package main

import (
	"runtime"
	"sync"
	"time"
)

// wander reaches a new calling context with almost every call, which is the
// costliest thing to time, and so spends auto mode's budget.
//
//go:noinline
func wander(depth int) {
	if depth == 0 {
		return
	}
	for range 2 {
		sink = spin(sink, 1000)
		wander(depth - 1)
	}
}

//go:noinline
func longCall(started *sync.WaitGroup) {
	started.Done()
	started.Wait()
	time.Sleep(time.Millisecond)
}

// overlap begins several long calls before any has returned, when the budget
// for timing is spent, and then makes more of them one by one.
func overlap() {
	const together, alone = 12, 12
	wander(15)
	var started, ended sync.WaitGroup
	started.Add(together)
	for range together {
		ended.Go(func() { longCall(&started) })
	}
	ended.Wait()
	for range alone {
		started.Add(1)
		longCall(&started)
		runtime.Gosched()
	}
	tell("main.longCall", together+alone)
}
