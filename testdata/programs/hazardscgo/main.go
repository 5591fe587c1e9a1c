// Hazardscgo is the part of ../hazards that needs C.
package main

/*
long bounce(long depth);
long onThreads(long calls);
int interrupted(void);
long interruptedAfterCallbacks(int onOwnThread);
*/
import "C"

import (
	"fmt"
	"runtime"
	"time"

	"latecc/testdata/programs/hazards/own"
)

var (
	calledBackCalls = own.Calls("main.calledBack")
	growCalls       = own.Calls("main.grow", "main.grow", "main.calledBack", "main.segment", "main.traceback")
	catchCalls      = own.Calls("main.catch", "main.panics")
	afterwardsCalls = own.Calls("main.afterwards", "main.panics")

	atBottom = func() {}
)

func main() {
	own.Main(map[string]func(){"callbacks": callbacks, "c-threads": threads, "c-panics": panics, "c-blocking": blocking, "c-segment": segment, "c-traceback": traceback})
}

//export fromC
func fromC(depth C.long) C.long { return C.long(calledBack(int(depth))) }

//export compute
func compute(round C.int) { own.Spin(time.Duration(round%5) * 700 * time.Microsecond) }

//go:noinline
func calledBack(depth int) int {
	calledBackCalls.Add(1)
	if depth == 0 {
		atBottom()
		return grow(200)
	}
	return int(C.bounce(C.long(depth - 1)))
}

//go:noinline
func grow(depth int) int {
	growCalls.Add(1)
	if depth == 0 {
		return 0
	}
	return grow(depth-1) + 1
}

func callbacks() {
	atBottom = runtime.GC
	sum := 0
	for i := range 40 {
		done := make(chan int)
		go func() { done <- calledBack(i) }()
		sum += <-done
	}
	fmt.Println(sum)
}

func threads() {
	atBottom = runtime.Gosched
	sum := 0
	for round := range 20 {
		runtime.GOMAXPROCS(1 + round%4)
		sum += int(C.onThreads(30))
	}
	fmt.Println(sum)
}

func panics() {
	atBottom = func() { panic(3) }
	sum := 0
	for i := range 500 {
		sum += catch(i%5) + afterwards()
	}
	fmt.Println(sum)
}

//go:noinline
func catch(depth int) (value int) {
	catchCalls.Add(1)
	defer func() { value = recover().(int) }()
	return calledBack(depth)
}

//go:noinline
func afterwards() int {
	afterwardsCalls.Add(1)
	return 1
}

// blocking needs GODEBUG=asyncpreemptoff=1, or the runtime's own SIGURG can interrupt it.
func blocking() {
	count := 0
	for i := range 40 {
		compute(C.int(i))
		count += int(C.interrupted())
	}
	fmt.Println("interrupted:", count, C.interruptedAfterCallbacks(0), C.interruptedAfterCallbacks(1))
}
