// Recursing limits its stack to so many bytes, recurses, and prints the depth that it reached.
//
//	recursing LIMIT DEPTH
package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
)

//go:noinline
func descend(depth int) int {
	if depth == 0 {
		return 0
	}
	return descend(depth-1) + 1
}

func argument(i int) int {
	n, err := strconv.Atoi(os.Args[i])
	if err != nil {
		panic(err)
	}
	return n
}

func main() {
	debug.SetMaxStack(argument(1))
	fmt.Println(descend(argument(2)))
}
