package main

import (
	"fmt"
	"runtime"
	"sync"

	"latecc/testdata/programs/hazards/own"
)

var (
	descendCalls = own.Calls("main.descend", "main.descend", "main.growAndShrink")
	wideCalls    = own.Calls("main.wide", "main.descend")
	belowCalls   = own.Calls("main.belowNosplit")
)

func stacks() {
	var sums [4]int
	var group sync.WaitGroup
	for i := range sums {
		group.Go(func() { sums[i] = growAndShrink(5000 * (i + 1)) })
	}
	group.Wait()
	fmt.Println(sums)
}

//go:noinline
func growAndShrink(depth int) (sum int) {
	for range 3 {
		descend(depth, &sum)
		for range 3 {
			runtime.GC() // each halves the stack
		}
	}
	return sum
}

//go:noinline
func descend(depth int, sum *int) {
	descendCalls.Add(1)
	if depth == 0 {
		runtime.GC()
		*sum += wide(*sum)
		return
	}
	local := depth
	descend(depth-1, &local)
	*sum += local % 1009
}

// wide has a frame large enough for the longest form of prologue and epilogue.
//
//go:noinline
func wide(seed int) int {
	wideCalls.Add(1)
	var cells [9000]int
	for i := range cells {
		cells[i] = seed + i
	}
	return cells[seed%len(cells)]
}

// nosplit enters a chain that takes nearly all of the linker's allowance, at
// every distance from the end of a small stack.
func nosplit() {
	sum := 0
	for depth := range 300 {
		done := make(chan int)
		go func() { done <- approach(depth) }()
		sum += <-done
	}
	fmt.Println(sum)
}

//go:noinline
func approach(depth int) int {
	if depth == 0 {
		return outerNosplit(3)
	}
	return approach(depth-1) + 1
}

//go:nosplit
//go:noinline
func outerNosplit(i int) int {
	var cells [42]int
	cells[i&31] = innerNosplit(i)
	return cells[3]
}

//go:nosplit
//go:noinline
func innerNosplit(i int) int {
	var cells [42]int
	cells[i&31] = belowNosplit(i)
	return cells[3]
}

//go:noinline
func belowNosplit(i int) int {
	belowCalls.Add(1)
	return i + 1
}
