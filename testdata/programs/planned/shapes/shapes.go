// Package shapes gives the program planned calls that cross packages.
package shapes

// A Shape has an area.
type Shape interface{ Area() int }

// A Square is the usual shape.
type Square struct{ Side int }

// Area is inlined into its pointer wrapper, and nowhere else.
func (s Square) Area() int { return s.Side * s.Side }

// A Strip is a rare shape.
type Strip struct{ Length int }

// Area is only called through the interface.
func (s *Strip) Area() int { return s.Length }

// A Dot can be made, and never is.
type Dot struct{}

// Area is reachable and never runs.
func (*Dot) Area() int { return 0 }

// Larger is instantiated in package main.
//
//go:noinline
func Larger[T int | float64](a, b T) T {
	if a > b {
		return a
	}
	return b
}

// Unwanted is generic and never instantiated.
func Unwanted[T any](v T) T { return v }

// A Pile is a generic type.
type Pile[T any] struct{ items []T }

// Push is a generic method that is inlined.
func (p *Pile[T]) Push(v T) { p.items = append(p.items, v) }

// Adder is inlined, so its closure is compiled under its caller's name.
func Adder(n int) func(int) int {
	return func(x int) int { return x + n }
}
