// Ordinary makes a known number of calls into the runtime, and of inlined calls.
package main

import (
	"fmt"
	"os/exec"
)

var (
	sink   any
	small  []int
	tables = map[string]int{}
)

func double(n int) int { return 2 * n }

// halve is also inlined into a function that has no probes.
func halve(n int) int { return n / 2 }

//go:nosplit
//go:noinline
func unprobed(n int) int { return halve(n) }

// bump's call becomes a conditional move.
func bump(n int) int { return n + 1 }

//go:noinline
func choose(n, m int) int {
	if n > m {
		m = bump(n)
	}
	return m
}

type shape interface{ area() int }

type square struct{ side int }

func (s square) area() int { return s.side }

//go:noinline
func work(n int, text []byte, queue chan int, s shape) (sum int) {
	for i := range n {
		if i%4 == 0 {
			tables[string(text)]++
			queue <- i
		}
		small = append(make([]int, 0, i), small[:min(len(small), i)]...)
		sink = i + 1000
		sum += double(i) + halve(i) + choose(i, 50) + s.area()
	}
	return sum
}

func main() {
	fmt.Println(work(100, []byte("key"), make(chan int, 100), square{3}), unprobed(8), sink)
	// Until it execs, a child runs on the parent's counters.
	if err := exec.Command("true").Run(); err != nil {
		panic(err)
	}
}
