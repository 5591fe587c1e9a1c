// Halting stops the world beside a goroutine that is slow to stop, so Go's runtime puts its
// thread to sleep. It prints the CPU of that, and of the work in between, in ns.
//
//	halting KIBIBYTES
package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"time"

	"latecc/testdata/programs/threadclock"
)

var (
	stats runtime.MemStats
	sum   uint64
)

//go:noinline
func halts() { runtime.ReadMemStats(&stats) }

//go:noinline
func computes() {
	for i := range uint64(100_000) {
		sum = sum*31 + i
	}
}

// copies cannot be preempted within a copy.
func copies(size int) {
	for from, to := make([]byte, size), make([]byte, size); ; from, to = to, from {
		copy(to, from)
		runtime.Gosched()
	}
}

func main() {
	size, err := strconv.Atoi(os.Args[1])
	if err != nil {
		panic(err)
	}
	runtime.GOMAXPROCS(2)
	runtime.LockOSThread()
	go copies(size << 10)
	var halting, computing time.Duration
	for halting+computing < 800*time.Millisecond {
		first := threadclock.Now()
		computes()
		second := threadclock.Now()
		halts()
		computing, halting = computing+second-first, halting+threadclock.Now()-second
	}
	fmt.Println("main.halts", halting.Nanoseconds())
	fmt.Println("main.computes", computing.Nanoseconds())
}
