// Package timedlines is a benchmark whose lines say how often they run in 100 timed operations.
package timedlines

import (
	"runtime"
	"testing"
)

var sink int

//go:noinline
func work(n int) {
	defer func() { _ = recover() }()
	for i := range n {
		sink += i // 300
	}
	panic(n) // 100
}

// serve is under way whenever the timer starts or stops, and not always at the same line.
func serve(first, second chan int) {
	for {
		sink += <-first  // 50
		sink -= <-second // 50
	}
}

// yield lets serve get to its next receive, given one P.
func yield() {
	for range 3 {
		runtime.Gosched()
	}
}

func BenchmarkToggle(b *testing.B) {
	inputs := []chan int{make(chan int), make(chan int)}
	go serve(inputs[0], inputs[1])
	work(1000) // 0
	b.ResetTimer()
	for i := range b.N {
		b.StopTimer()
		work(7) // 0
		yield()
		b.StartTimer()
		work(3) // 100
		inputs[i%2] <- i
		yield()
	}
}
