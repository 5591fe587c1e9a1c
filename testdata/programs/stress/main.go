// Stress disturbs the runtime in the way that its first argument names. It prints
// its own counts and times as lines of a name and a number.
package main

import (
	"fmt"
	"os"
	"sync/atomic"
)

func main() {
	scenarios := map[string]func(args []string){
		"nothing": func([]string) {},
		"grow":    grow,
		"churn":   churn,
		"mix":     mix,
		"obey":    obey,
		"outgrow": outgrow,
		"vanish":  vanish,
		"follow":  follow,
		"billion": billion,
		"dumps":   dumps,
	}
	scenarios[os.Args[1]](os.Args[2:])
}

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

var leaves, descents, throws atomic.Int64

//go:noinline
func leaf() { leaves.Add(1) }

// descend runs bottom under so many frames of 256 bytes.
//
//go:noinline
func descend(depth int, bottom func()) byte {
	descents.Add(1)
	var frame [256]byte
	if frame[depth%len(frame)] = byte(depth); depth == 0 {
		bottom()
		return 0
	}
	return descend(depth-1, bottom) + frame[depth/2%len(frame)]
}

//go:noinline
func throw() {
	throws.Add(1)
	panic("thrown")
}

func printCounts() {
	fmt.Println("main.leaf", leaves.Load())
	fmt.Println("main.descend", descents.Load())
	fmt.Println("main.throw", throws.Load())
}

//go:noinline
func empty() {}

// billion makes more calls on one P than a cell can hold.
func billion([]string) {
	const calls = 1<<32 + 12345
	for range calls {
		empty()
	}
	fmt.Println("main.empty", calls)
}
