// Specimen leaves a small recording with nearly every kind of record, for the fuzzer.
package main

import (
	"sync"
	"time"
)

var kept []byte

func square(n int) int { return n * n }

//go:noinline
func work(depth int) (sum int) {
	if depth > 0 {
		return work(depth - 1)
	}
	kept = make([]byte, 1<<20)
	for i := range 3_000_000 {
		sum += square(i) % 7
	}
	return sum
}

func main() {
	var lock sync.Mutex
	lock.Lock()
	go func() { select {} }()
	time.AfterFunc(3*time.Millisecond, lock.Unlock)
	lock.Lock()
	work(3)
}
