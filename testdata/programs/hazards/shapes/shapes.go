// Package shapes has a generic function that two packages instantiate alike.
package shapes

import "latecc/testdata/programs/hazards/own"

var largerCalls = own.Calls("latecc/testdata/programs/hazards/shapes.Larger[...]")

// Larger returns the larger of a and b.
//
//go:noinline
func Larger[T int | float64 | string](a, b T) T {
	largerCalls.Add(1)
	return max(a, b)
}

// Positive returns n, or 0 in place of a negative n.
//
//go:noinline
func Positive(n int) int { return Larger(n, 0) }
