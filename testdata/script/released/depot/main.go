// Depot has what shop lacks: a contended lock, a generic function, and memory and goroutines that stay.
// With the argument serve it writes its PID to the file started, and runs until there is a file stop.
package main

import (
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"
)

var (
	door    sync.Mutex
	shelves [][]byte
	never   = make(chan int)
	total   int
)

func double(n int) int { return 2 * n }

//go:noinline
func count[N int | float64](items int) (sum N) {
	for i := range items {
		if i%3 == 0 {
			sum += N(double(i))
			total++
		}
	}
	return sum
}

//go:noinline
func store(bytes int) { shelves = append(shelves, make([]byte, bytes)) }

//go:noinline
func linger() { <-never }

//go:noinline
func hold(held chan<- bool) {
	door.Lock()
	held <- true
	time.Sleep(20 * time.Millisecond)
	door.Unlock()
}

//go:noinline
func deliver(bytes, items int) {
	held := make(chan bool)
	go linger()
	go hold(held)
	<-held
	door.Lock()
	store(bytes)
	door.Unlock()
	count[int](items)
	count[float64](items)
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == "serve" {
		deliver(4<<20, 1000)
		os.WriteFile("pid", []byte(strconv.Itoa(os.Getpid())), 0o600)
		os.Rename("pid", "started")
		for _, err := os.Stat("stop"); err != nil; _, err = os.Stat("stop") {
			deliver(256<<10, 100_000)
		}
		return
	}
	items := 1_000_000
	if len(os.Args) > 1 {
		items, _ = strconv.Atoi(os.Args[1])
	}
	for range 5 {
		deliver(4<<20, items)
	}
	runtime.GC()
}
