package main

import "fmt"

// briefCalls spends most of its time in the probes, if all its calls are timed.
//
//go:noinline
func briefCalls() {
	fmt.Println("calling 1")
	for range 3_000_000 {
		step()
	}
}

//go:noinline
func step() { mixed++ }
