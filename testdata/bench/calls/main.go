// Calls repeats one tiny thing, to find its cost:
//
//	calls call THREADS N     N calls of a function on each thread
//	calls clock THREADS N    N reads of the CPU's counter on each thread
package main

import (
	"os"
	"strconv"
	"sync"
)

// readClock reads the counter that latecc's runtime reads, n times.
func readClock(n int)

//go:noinline
func successor(n int) int { return n + 1 }

func call(n int) {
	for i := 0; i < n; {
		i = successor(i)
	}
}

func main() {
	if len(os.Args) != 4 {
		usage()
	}
	work := map[string]func(int){"call": call, "clock": readClock}[os.Args[1]]
	if work == nil {
		usage()
	}
	n := positive(os.Args[3])
	var threads sync.WaitGroup
	for range positive(os.Args[2]) {
		threads.Go(func() { work(n) })
	}
	threads.Wait()
}

func positive(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		usage()
	}
	return n
}

func usage() {
	println("usage: calls call|clock THREADS N")
	os.Exit(2)
}
