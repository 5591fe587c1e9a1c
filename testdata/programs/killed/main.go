// Killed has a call run for less than a time slice, prints the CPU of that, and is killed meanwhile.
package main

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

var sink uint64

func used() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

//go:noinline
func burn() {
	for {
		sink = sink*6364136223846793005 + sink>>29 + 1
	}
}

func main() {
	start := used()
	go burn()
	time.Sleep(8 * time.Millisecond)
	fmt.Println("burn", int64(used()-start))
	_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
}
