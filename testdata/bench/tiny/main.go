// Tiny has each kind of function, for testing early instrumentation. Comments
// give the calls that a probe must count.
package main

func fibonacci(n int) int { // calls: 177
	if n < 2 {
		return n
	}
	return fibonacci(n-1) + fibonacci(n-2)
}

type tally struct{ total int }

func (t *tally) add(n int) { t.total += n } // calls: 5

func same[T any](value T) T { return value } // calls: 2

func nothing() {} // calls: 1

//go:nosplit
func unprobed() {}

func recovers() { // calls: 1
	defer func() { _ = recover() }() // calls: 1
	panic(same("on purpose"))
}

func main() { // calls: 1
	var t tally
	for n := range 5 {
		func() { t.add(n) }() // calls: 5
	}
	nothing()
	unprobed()
	recovers()
	println(fibonacci(10), same(t.total))
}
