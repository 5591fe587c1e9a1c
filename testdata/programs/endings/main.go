// Endings makes a number of calls, prints it, and ends in the way that its argument names.
package main

import (
	"fmt"
	"os"
	"time"
)

var steps int

//go:noinline
func step() { steps++ }

//go:noinline
func end(how string) {
	switch how {
	case "exit":
		os.Exit(3)
	case "panic":
		panic("as asked")
	case "pipe":
		for {
			fmt.Println("until nobody reads")
		}
	case "wait":
		time.Sleep(time.Hour)
	}
}

func main() {
	for range 1_000_000 + os.Getpid()%1000 {
		step()
	}
	fmt.Println(steps)
	end(os.Args[1])
}
