// Randomflow runs functions that a test generates, in two versions: bare.go has them as they
// are, and tallied.go with a count before each statement. It prints those counts, a line
// number and a count on each line, and then ends in the way that its argument names.
package main

import (
	"fmt"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
)

// The generated files fill these.
var bare, tallied []func(c *call, x, y int) int

var tallies [1 << 16]atomic.Uint64

// A call is one goroutine's run of one function.
type call struct {
	// leave does not return.
	leave  func()
	number int
	real   float64
	list   []int
	table  [8]int
	next   *call
	names  map[int]int
}

//go:noinline
func (c *call) mix(x int) int { return x*7 + c.number }

// run calls each function on many goroutines, which panic, exit and block on their way.
func run(functions []func(*call, int, int) int) (sum int64) {
	var total atomic.Int64
	for _, f := range functions {
		const calls = 60
		done := make(chan bool, 2*calls)
		for i := range calls {
			go func() {
				defer func() {
					_ = recover()
					done <- true
				}()
				ways := []func(){func() { panic(i) }, runtime.Goexit, func() { done <- true; select {} }}
				total.Add(int64(f(&call{leave: ways[i%len(ways)], names: map[int]int{}}, i*i-40, i*37%101)))
			}()
		}
		for range calls {
			<-done
		}
	}
	return total.Load()
}

// untilLeft calls the functions until one leaves.
func untilLeft(functions []func(*call, int, int) int, leave func()) {
	for i := range 10000 {
		func() {
			defer func() { _ = recover() }()
			functions[i%len(functions)](&call{leave: leave, names: map[int]int{}}, i, i*i)
		}()
	}
	panic("no function leaves")
}

func signal(s syscall.Signal) func() {
	return func() {
		_ = syscall.Kill(os.Getpid(), s)
		time.Sleep(time.Hour)
	}
}

func main() {
	if a, b := run(bare), run(tallied); a != b {
		panic("the two versions differ")
	}
	left := make(chan bool)
	go untilLeft(tallied, func() { left <- true; select {} })
	<-left
	for line := range tallies {
		if n := tallies[line].Load(); n > 0 {
			fmt.Println(line, n)
		}
	}
	go untilLeft(bare, map[string]func(){
		"return": func() { left <- true; select {} },
		"wait":   func() { fmt.Println("waiting"); time.Sleep(time.Hour) },
		"exit":   func() { os.Exit(3) },
		"crash":  func() { go panic("crash"); select {} },
		"term":   signal(syscall.SIGTERM),
		"kill":   signal(syscall.SIGKILL),
	}[os.Args[1]])
	<-left
}
