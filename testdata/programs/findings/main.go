// Command findings has one thing that the summary of a report should point at.
package main

import (
	"io"
	"os"
	"slices"
	"time"
)

type store struct{ turn int }

// fetch is slow once in twenty calls.
//
//go:noinline
func (s *store) fetch() {
	if s.turn++; s.turn%20 == 0 {
		time.Sleep(40 * time.Millisecond)
	}
}

type node struct{ next *node }

var kept, dropped *node

//go:noinline
func litter() {
	for range 300_000 {
		kept = &node{kept}
	}
	for range 1000 {
		dropped = &make([]node, 32<<10)[0]
	}
}

//go:noinline
func order(numbers []uint32) {
	for i := range numbers {
		numbers[i] = uint32(i) * 2654435761
	}
	slices.Sort(numbers)
}

//go:noinline
func nextJob(jobs <-chan bool) bool { return <-jobs }

func main() {
	switch os.Args[1] {
	case "tail":
		for s := new(store); s.turn < 200; {
			s.fetch()
		}
	case "pipe":
		r, w := io.Pipe()
		time.AfterFunc(200*time.Millisecond, func() { w.Close() })
		io.ReadAll(r)
	case "garbage":
		litter()
	case "library":
		// Jobs come in bursts, so most waits for one are short and some are long.
		jobs, numbers := make(chan bool), make([]uint32, 300_000)
		go func() {
			for nextJob(jobs) {
			}
		}()
		for range 10 {
			order(numbers)
			for range 20 {
				jobs <- true
			}
		}
	}
}
