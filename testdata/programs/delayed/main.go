// Delayed spends some 60 ms in two functions, of which the cooler is inlined. Their shares
// lie far enough apart for 60 samples to tell which is the hotter.
// With the argument "hide" its profile is wrong: most of the inlined one's time goes to a caller.
// With "unrecorded" a child does the same work again, and no profile has its waits or calls.
package main

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"unsafe"
)

//go:noinline
func compiled(x uint64) uint64 {
	for range 350 {
		x = x*x + 1
	}
	return x
}

func inlined(x uint64) uint64 {
	for range 100 {
		x = x*x + 3
	}
	return x
}

// hidden runs with signals blocked until the process ends, so no sample sees what it has inlined.
//
//go:noinline
func hidden(x uint64) uint64 {
	const block = 0
	all := ^uint64(0)
	runtime.LockOSThread()
	if _, _, errno := syscall.RawSyscall6(syscall.SYS_RT_SIGPROCMASK, block, uintptr(unsafe.Pointer(&all)), 0, unsafe.Sizeof(all), 0, 0); errno != 0 {
		panic(errno)
	}
	for range 200_000 {
		x = inlined(x)
	}
	return x
}

func main() {
	x := uint64(len(os.Args))
	for range 100_000 {
		x = inlined(compiled(x))
	}
	if len(os.Args) > 1 && os.Args[1] == "hide" {
		x = hidden(x)
	}
	if len(os.Args) > 1 && os.Args[1] == "unrecorded" {
		child := exec.Command(os.Args[0])
		child.Env = append(os.Environ(), "LATECC_MODE=off")
		if err := child.Run(); err != nil {
			panic(err)
		}
	}
	println(x)
}
