// Package own lets a program keep its own account of its calls, for a test to
// hold latecc's against.
package own

import (
	"fmt"
	"os"
	"sync/atomic"
	"time"
)

// A Count is one function's calls, as it counts them itself.
type Count struct {
	atomic.Int64
	function string
	callers  []string
}

var counts []*Count

// Calls returns the count of a function, whose only callers, if any are given, are those.
func Calls(function string, callers ...string) *Count {
	counts = append(counts, &Count{function: function, callers: callers})
	return counts[len(counts)-1]
}

// Print writes a line for each function that ran.
func Print() {
	for _, c := range counts {
		if n := c.Load(); n > 0 {
			fmt.Print("calls ", c.function, " ", n)
			for _, caller := range c.callers {
				fmt.Print(" ", caller)
			}
			fmt.Println()
		}
	}
}

// Main runs the case that the first argument names.
func Main(cases map[string]func()) {
	cases[os.Args[1]]()
	Print()
}

// Must panics on an error.
func Must[Value any](value Value, err error) Value {
	Check(err)
	return value
}

// Check panics on an error.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

var steps = Calls("latecc/testdata/programs/hazards/own.Step")

// Step is a small function without a frame.
//
//go:noinline
func Step(x uint64) uint64 {
	steps.Add(1)
	return x*6364136223846793005 + 1442695040888963407
}

// Spin makes calls and no system calls for a while, so that samples arrive.
func Spin(d time.Duration) {
	for start, more := time.Now(), true; more; more = time.Since(start) < d {
		for i := range uint64(200) {
			Step(i)
		}
	}
}
