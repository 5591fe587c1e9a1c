// Package earlyprobe is the probe that the benchmark writes into source code as
// a baseline. An overlay puts it in the standard library as runtime/earlyprobe.
// At exit it prints "earlyprobe:" and a line for each function that ran.
package earlyprobe

import (
	"internal/runtime/atomic"
	"internal/runtime/exithook"
	_ "unsafe"
)

// A Cell holds one function's totals.
type Cell struct {
	calls, nanoseconds atomic.Int64
	name               string
	next               *Cell
}

var called atomic.Pointer[Cell]

//go:linkname nanotime runtime.nanotime
func nanotime() int64

// Enter counts a call and returns the time.
func (c *Cell) Enter(name string) int64 {
	if c.calls.Add(1) == 1 {
		c.name = name
		for c.next = called.Load(); !called.CompareAndSwap(c.next, c); {
			c.next = called.Load()
		}
	}
	return nanotime()
}

// Leave adds the time since Enter.
func (c *Cell) Leave(entered int64) { c.nanoseconds.Add(nanotime() - entered) }

func init() { exithook.Add(exithook.Hook{F: printCells, RunOnFailure: true}) }

func printCells() {
	text := []byte("earlyprobe:\n")
	for c := called.Load(); c != nil; c = c.next {
		text = append(appendNumber(append(append(text, c.name...), ' '), c.calls.Load()), ' ')
		text = append(appendNumber(text, c.nanoseconds.Load()), '\n')
	}
	print(string(text))
}

// appendNumber stands in for strconv, which has probes and so imports this package.
func appendNumber(text []byte, n int64) []byte {
	if n >= 10 {
		text = appendNumber(text, n/10)
	}
	return append(text, byte('0'+n%10))
}
