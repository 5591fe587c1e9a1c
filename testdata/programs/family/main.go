// Family calls work as often as its first argument says, and gives the rest to
// a copy of itself, by way of a shell.
package main

import (
	"os"
	"os/exec"
	"strconv"
)

var done int

//go:noinline
func work() { done++ }

func main() {
	calls, err := strconv.Atoi(os.Args[1])
	if err != nil {
		panic(err)
	}
	for range calls {
		work()
	}
	if len(os.Args) > 2 {
		child := exec.Command("sh", append([]string{"-c", `"$0" "$@" || exit`, os.Args[0]}, os.Args[2:]...)...)
		if err := child.Run(); err != nil {
			panic(err)
		}
	}
}
