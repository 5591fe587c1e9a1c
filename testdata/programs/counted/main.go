// Counted allocates 120,000 small objects in one function, which is only a few heap samples.
package main

type pair struct{ left, right *pair }

var sink *pair

//go:noinline
func allocate(n int) {
	for range n - 3 {
		sink = &pair{}
	}
	for range 3 {
		sink = &pair{left: sink}
	}
}

//go:noinline
func fill() {
	for range 1_000_000 {
		sink = &pair{}
	}
}

func main() {
	allocate(120_000)
	fill()
}
