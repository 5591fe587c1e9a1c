// Command cthreads runs C code on threads that C starts. It prints the CPU of its parts, by their threads' clocks.
package main

// #include "threads.h"
import "C"

import (
	"fmt"
	"os"
	"runtime"
	"syscall"
	"time"
)

var sink uint64

//go:noinline
func spin(ms int64) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for end := C.thread_cpu() + C.long(ms*1e6); C.thread_cpu() < end; {
		for i := range 1_000_000 {
			sink = sink*6364136223846793005 + uint64(i)
		}
	}
}

//export calledBack
func calledBack() { spin(10) }

var inKernel time.Duration

//export sleepInKernel
func sleepInKernel() {
	start := time.Now()
	if err := syscall.Nanosleep(&syscall.Timespec{Nsec: 20e6}, nil); err != nil {
		panic(err)
	}
	inKernel += time.Since(start)
}

func main() {
	switch os.Args[1] {
	case "long":
		C.run_long()
	case "short":
		C.run_short()
	case "callbacks":
		C.run_callbacks()
	case "syscalls":
		C.run_syscalls()
		fmt.Println("kernel", inKernel.Nanoseconds())
	case "signals":
		C.run_signals()
	case "none":
		// Each of these threads is Go's, and ends with its goroutine.
		for range 2000 {
			done := make(chan bool)
			go func() {
				runtime.LockOSThread()
				close(done)
			}()
			<-done
		}
	}
	spin(300)
	fmt.Println("cpu", C.cpu_in_c)
	fmt.Println("disturbed", C.disturbed)
}
