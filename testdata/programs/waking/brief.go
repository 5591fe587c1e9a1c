package main

import (
	"fmt"
	"strings"
	"syscall"
)

// briefCalls spends most of its time in the probes, if all its calls are timed.
//
//go:noinline
func briefCalls() {
	fmt.Println("calling 1")
	for range 10_000_000 {
		step()
	}
}

//go:noinline
func step() { mixed++ }

// briefWaits makes 5,000 system calls at one line, of which a tenth take far longer than the rest.
//
//go:noinline
func briefWaits() {
	paths := [10]string{strings.Repeat("/.", 2000)}
	for i := range 5000 {
		syscall.Access("/"+paths[i%10], 0)
		for range 5000 {
			step()
		}
	}
}
