// Package lib has functions that are small enough to be inlined, so that their closures are copied.
package lib

import "iter"

// Mixer's closure is the one that runs for long.
func Mixer(seed uint64) func(int) uint64 {
	return func(n int) uint64 {
		x := seed
		for i := range n {
			x = x*6364136223846793005 + uint64(i)
		}
		return x
	}
}

// Second has a closure that never runs before the one that does.
func Second(n int) func(int) uint64 {
	if n < 0 {
		return func(int) uint64 { return 0 }
	}
	return func(m int) uint64 { return uint64(m + n) }
}

// OneLine has two that only their order tells apart.
func OneLine() (a, b func(int) uint64) {
	return func(int) uint64 { return 1 }, func(int) uint64 { return 2 }
}

// Nested has a closure in a closure.
func Nested(n int) func() func(int) uint64 {
	return func() func(int) uint64 {
		return func(m int) uint64 { return uint64(m * n) }
	}
}

// Constant is generic.
func Constant[T ~uint64](x T) func(int) uint64 {
	return func(int) uint64 { return uint64(x) }
}

// Through has its closure from another inlined function.
func Through() func(int) uint64 { return Second(7) }

// Sum has a loop body.
func Sum(numbers iter.Seq[int]) (sum int) {
	for n := range numbers {
		sum += n
	}
	return sum
}

// Pairs is inlined where it is ranged over, with a loop in a loop and a closure in that.
func Pairs(numbers iter.Seq[int], use func(func(int) uint64)) iter.Seq[int] {
	return func(yield func(int) bool) {
		for a := range numbers {
			for b := range numbers {
				use(func(int) uint64 { return uint64(a + b) })
			}
			if !yield(a) {
				return
			}
		}
	}
}
