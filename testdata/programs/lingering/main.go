// Lingering works, prints the CPU of that, and then uses several times as much while it ends.
// With "crash" that goes to tracebacks. Otherwise a goroutine runs on for as long as the race detector delays the exit.
package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"latecc/testdata/programs/threadclock"
)

func burn(x uint64) uint64 {
	for range 100_000 {
		x = x*6364136223846793005 + x>>29 + 1
	}
	return x
}

//go:noinline
func early() (used time.Duration, x uint64) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for start := threadclock.Now(); used < 100*time.Millisecond; used = threadclock.Now() - start {
		x = burn(x)
	}
	return used, x
}

//go:noinline
func late() {
	for x := uint64(1); x != 0; {
		x = burn(x)
	}
}

func main() {
	used, _ := early()
	fmt.Println("early", int64(used))
	if os.Args[1] == "crash" {
		debug.SetTraceback("all")
		for range 10_000 {
			go time.Sleep(time.Hour)
		}
		panic("crash")
	}
	go late()
	time.Sleep(time.Millisecond)
}
