// Delayed spends some 60 ms in two functions, of which the cooler is inlined.
package main

import "os"

//go:noinline
func compiled(x uint64) uint64 {
	for range 300 {
		x = x*x + 1
	}
	return x
}

func inlined(x uint64) uint64 {
	for range 150 {
		x = x*x + 3
	}
	return x
}

func main() {
	x := uint64(len(os.Args))
	for range 100_000 {
		x = inlined(compiled(x))
	}
	println(x)
}
