package main

import "fmt"

var a, b, c, d = make([]uint8, 1000), make([]uint8, 1000), make([]uint8, 1000), make([]uint8, 1000)

//go:noinline
func add(a, b, c, d []uint8, n int) {
	for i := range n {
		a[i] = b[i] + c[i] + d[i] // bounds
	}
}

func indexing(rounds int) int {
	for range rounds {
		add(a, b, c, d, len(a))
	}
	return 4 * rounds * len(a)
}

//go:noinline
func addMended(a, b, c, d []uint8) {
	b, c, d = b[:len(a)], c[:len(a)], d[:len(a)]
	for i := range a {
		a[i] = b[i] + c[i] + d[i]
	}
}

func indexingMended(rounds int) int {
	for range rounds {
		addMended(a, b, c, d)
	}
	return 0
}

func digit(n int) int {
	if n < 0 {
		fmt.Println("negative:", n)
		fmt.Println("giving up")
	}
	return n & 7
}

func calling(rounds int) int {
	sum := 0
	for i := range rounds {
		sum += digit(i) // inline
	}
	sink = sum
	return rounds
}

//go:noinline
func complain(n int) {
	fmt.Println("negative:", n)
	fmt.Println("giving up")
}

func digitMended(n int) int {
	if n < 0 {
		complain(n)
	}
	return n & 7
}

func callingMended(rounds int) int {
	sum := 0
	for i := range rounds {
		sum += digitMended(i)
	}
	sink = sum
	return 0
}

type shape interface{ area() int }

type (
	square struct{ side int }
	strip  struct{ length int }
)

func (s *square) area() int { return s.side * s.side }
func (s *strip) area() int  { return s.length }

func someShapes() []shape {
	all := []shape{&strip{3}}
	for i := range 999 {
		all = append(all, &square{i})
	}
	return all
}

func dispatching(rounds int) int {
	shapes, sum := someShapes(), 0
	for range rounds {
		for _, s := range shapes {
			sum += s.area() // indirect
		}
	}
	sink = sum
	return rounds * (len(shapes) - 1)
}

func dispatchingMended(rounds int) int {
	shapes, sum := someShapes(), 0
	for range rounds {
		for _, s := range shapes {
			if usual, ok := s.(*square); ok {
				sum += usual.area()
			} else {
				sum += s.area()
			}
		}
	}
	sink = sum
	return 0
}
