// The program of every script. It imports nothing of the standard library, so
// that a build with new flags compiles only the runtime.
package main

import "example.org/app/lib"

//go:noinline
func step(i int) int { return lib.Triple(i) + 1 }

func work() {
	sum := 0
	for i := range 1000 {
		sum += step(i)
	}
	println("sum", sum)
}

func main() { work() }
