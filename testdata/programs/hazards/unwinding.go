package main

import (
	"fmt"
	"regexp"
	"runtime"
	"runtime/debug"

	"latecc/testdata/programs/hazards/own"
)

var (
	throwCalls     = own.Calls("main.throw")
	openCodedCalls = own.Calls("main.openCoded", "main.panics")
	loopedCalls    = own.Calls("main.loopedDefers", "main.panics")
	rethrowCalls   = own.Calls("main.rethrow")
	// Frames that a panic skipped must not stay on as its callers.
	afterwardsCalls = own.Calls("main.afterwards", "main.panics", "main.faults", "main.goexit")
	leaveCalls      = own.Calls("main.leave")
	loadCalls       = own.Calls("main.load", "main.guarded")
	guardedCalls    = own.Calls("main.guarded", "main.faults")
	callersCalls    = own.Calls("main.printCallers")
)

func panics() {
	sum := 0
	for i := range 3000 {
		sum += openCoded(i%7) + afterwards() + loopedDefers(i%5) + afterwards()
	}
	fmt.Println(sum)
}

//go:noinline
func afterwards() int {
	afterwardsCalls.Add(1)
	return 1
}

//go:noinline
func throw(depth, value int) {
	throwCalls.Add(1)
	if depth == 0 {
		panic(value)
	}
	throw(depth-1, value+1)
}

//go:noinline
func openCoded(depth int) (result int) {
	openCodedCalls.Add(1)
	defer func() { result += recover().(int) }()
	defer func() { result++ }()
	throw(depth, 0)
	return -1
}

//go:noinline
func loopedDefers(n int) (result int) {
	loopedCalls.Add(1)
	defer func() { result = recover().(int) }()
	for range n {
		defer rethrow()
	}
	throw(n, 0)
	return -1
}

//go:noinline
func rethrow() {
	rethrowCalls.Add(1)
	throw(1, recover().(int))
}

func goexit() {
	sum := 0
	for i := range 2000 {
		done := make(chan int)
		go func() {
			defer func() { done <- i }()
			if i%2 == 0 {
				// A recovered panic does not stop Goexit.
				defer func() { _ = recover() }()
				defer throw(2, 0)
			}
			leave(i % 9)
		}()
		sum += <-done + afterwards()
	}
	awaitGoroutines()
	fmt.Println(sum)
}

// awaitGoroutines returns once the main goroutine is alone, so that no call is open.
func awaitGoroutines() {
	for runtime.NumGoroutine() > 1 {
		runtime.Gosched()
	}
}

//go:noinline
func leave(depth int) {
	leaveCalls.Add(1)
	if depth == 0 {
		runtime.Goexit()
	}
	leave(depth - 1)
}

func faults() {
	sum, value := 0, 5
	for range 1000 {
		sum += guarded(nil) + afterwards() + guarded(&value)
	}
	fmt.Println(sum)
}

//go:noinline
func guarded(p *int) (result int) {
	guardedCalls.Add(1)
	defer func() {
		if _, ok := recover().(runtime.Error); ok {
			result = 100
		}
	}()
	return load(p)
}

// load has no frame.
//
//go:noinline
func load(p *int) int {
	loadCalls.Add(1)
	return *p
}

var addresses = regexp.MustCompile(` ?\+?0x[0-9a-f]+\??`)

func tracebacks() {
	func() { printCallers() }()
	defer func() {
		fmt.Println(recover())
		printCallers()
		fmt.Printf("%s", addresses.ReplaceAll(debug.Stack(), nil))
	}()
	var nowhere *int
	fmt.Println(bareLoad(nowhere))
}

// bareLoad faults in its first instruction, right after the probe.
//
//go:noinline
func bareLoad(p *int) int { return *p }

//go:noinline
func printCallers() {
	callersCalls.Add(1)
	var pcs [32]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(0, pcs[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		fmt.Println(frame.Function, frame.File, frame.Line)
	}
}
