package lib

//go:noinline
func Triple(i int) int { return 3 * i }
