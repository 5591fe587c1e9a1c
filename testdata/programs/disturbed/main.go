// Disturbed behaves differently in count mode on purpose, for latecc overhead to find.
package main

import (
	"fmt"
	"os"
)

var (
	disturbed = os.Getenv("LATECC_MODE") == "count"
	kept      *[64]byte
)

//go:noinline
func hot(x uint64) uint64 { return x*31 + 7 }

func main() {
	var x uint64
	for range 3_000_000 {
		x = hot(x)
	}
	fmt.Println(x)
	if disturbed {
		for range 10_000 {
			kept = new([64]byte)
		}
		fmt.Println(len(kept))
	}
}
