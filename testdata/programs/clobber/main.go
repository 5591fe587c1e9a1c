// Clobber calls store three times as often under heavy as under light, each time just after
// assembly that leaves rubbish in the frame pointer. It prints the calls under heavy.
package main

import "fmt"

const rounds = 400_000

var sink uint64 = 1

func scramble(x uint64) uint64

//go:noinline
func store(x uint64) uint64 {
	for range 400 {
		x = x*x + 1
	}
	return x
}

//go:noinline
func insert() { sink = store(scramble(sink)) }

//go:noinline
func light() { insert() }

//go:noinline
func heavy() {
	for range 3 {
		insert()
	}
}

func main() {
	for range rounds {
		light()
		heavy()
	}
	fmt.Println("calls", 3*rounds)
}
