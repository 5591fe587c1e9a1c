package main

import (
	"iter"
	"time"
)

// coroutine sleeps, and then waits for a new coroutine that sleeps as long.
func coroutine() {
	const nap = 100 * time.Millisecond
	time.Sleep(nap)
	next, stop := iter.Pull(func(yield func(bool) bool) {
		time.Sleep(nap)
		yield(true)
	})
	defer stop()
	next()
}
