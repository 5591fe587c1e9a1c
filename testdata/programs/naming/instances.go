package main

//go:noinline
func tally[T comparable](item T, steps int) bool {
	spin(steps)
	var zero T
	return item == zero
}

type pair struct {
	A, B int `tag:"a;b\x1b[31m"`
}

func instances() {
	for range 300 {
		tally(1, 10_000)
		tally(2, 10_000)
		tally(3, 10_000)
		tally("a", 300_000)
	}
	tally(pair{}, 1_000_000)
}
