// Command stacks runs on stacks that are hard to walk. In each case, light and heavy
// share the time as 1 to 3, and only the stack tells them apart.
package main

import (
	"os"
	"strconv"
	"time"
)

var sink uint64

//go:noinline
func spin(steps int) {
	x := sink
	for i := range steps {
		x = x*6364136223846793005 + uint64(i)
	}
	sink = x
}

// These recurse as a parser does, by ways that differ from level to level.

//go:noinline
func expression(depth int, leaf func()) {
	switch {
	case depth <= 0:
		leaf()
	case depth == 1000:
		rare(depth-1, leaf)
	case depth%7 < 3:
		expression(depth-1, leaf)
	default:
		term(depth-1, leaf)
	}
}

//go:noinline
func term(depth int, leaf func()) {
	if depth%5 == 0 && depth != 1000 {
		term(depth-1, leaf)
	} else {
		expression(depth, leaf)
	}
}

// rare is on a deep stack once, far from either end.
//
//go:noinline
func rare(depth int, leaf func()) { expression(depth, leaf) }

// light and heavy are inlined and so never timed, which would end a walk early.
func light(work func()) { work() }

func heavy(work func()) { work() }

func main() {
	size, _ := strconv.Atoi(os.Args[2])
	work := map[string]func(){
		"deep":    func() { expression(size, func() { spin(1_000_000) }) },
		"brief":   func() { expression(size, func() { spin(500) }) },
		"sleeps":  func() { expression(size, func() { time.Sleep(2 * time.Millisecond) }) },
		"pushes":  func() { leaveStaleFrames(); pushes(size) },
		"aligns":  func() { leaveStaleFrames(); aligns(size) },
		"borrows": func() { borrowsFramePointer(size) },
	}[os.Args[1]]
	for start := time.Now(); time.Since(start) < 600*time.Millisecond; {
		light(work)
		for range 3 {
			heavy(work)
		}
	}
}

// leaveStaleFrames fills the unused stack with return addresses, some from calls of the same assembly.
//
//go:noinline
func leaveStaleFrames() {
	expression(8, func() { pushes(1); aligns(1) })
}
