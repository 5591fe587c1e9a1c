// Planned has a function for each fate that the compiler and linker can give
// one. It is deterministic, and takes the number of rounds as its argument.
package main

import (
	"os"

	"latecc/testdata/programs/planned/shapes"
)

var sink int

func init() { sink = len(os.Args) }

var triple = func(x int) int { return 3 * x }

func small(x int) int { return x + 1 }

func both(x int) int { return x ^ 5 }

var bothAsValue = both

//go:noinline
func unused() int { return 7 }

//go:nosplit
//go:noinline
func unsplit(x int) int { return x - 1 }

func costly(x int) int {
	x = x*31 + x>>3 ^ x<<5 + x>>7 ^ x<<11 + x>>13
	x = x*37 + x>>2 ^ x<<4 + x>>6 ^ x<<10 + x>>12
	x = x*41 + x>>1 ^ x<<3 + x>>5 ^ x<<9 + x>>11
	return x*43 + x>>4 ^ x<<6 + x>>8 ^ x<<12 + x>>14
}

func deferring(x int) (y int) {
	defer func() { y++ }()
	return x
}

func depth(n int) int {
	if n == 0 {
		return 0
	}
	return depth(n-1) + 1
}

type point struct{ x, y, z, w int }

// newPoint's result stays on the stack only if it is inlined.
func newPoint(x int) *point { return &point{x: x} }

//go:noinline
func upTo(n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
		}
	}
}

//go:noinline
func complain() { os.Exit(3) }

//go:noinline
func total(all []shapes.Shape) (sum int) {
	for _, s := range all {
		sum += s.Area()
	}
	return sum
}

//go:noinline
func apply(f func(int) int, x int) int { return f(x) }

func main() {
	rounds := 0
	for _, digit := range os.Args[1] {
		rounds = rounds*10 + int(digit-'0')
	}
	all := []shapes.Shape{shapes.Square{Side: 2}}
	for i := range 49 {
		all = append(all, &shapes.Strip{Length: i})
	}
	if rounds < 0 {
		complain()
		all = append(all, &shapes.Dot{})
	}
	var pile shapes.Pile[int]
	pile.Push(shapes.Larger(rounds, 2))
	addTwo := shapes.Adder(2)
	for i := range rounds {
		sink += small(i) + both(i) + bothAsValue(i) + unsplit(i)
		sink += costly(i) + costly(sink)
		sink += deferring(i) + depth(3)
		sink += newPoint(i).x
		sink += apply(addTwo, i) + apply(triple, i)
		if i%16 == 0 {
			sink += total(all)
		}
	}
	for i := range upTo(3) {
		sink += i
	}
	println(sink, shapes.Larger(1.5, 2.5), len(all))
}
