package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"
	"time"

	"latecc/testdata/programs/hazards/own"
)

var (
	branchCalls = own.Calls("main.branch")
	endCalls    = own.Calls("main.end")
)

// self returns the command line of another case of this program.
func self(name string) []string {
	return append(strings.Fields(os.Getenv("HAZARDS_EMULATOR")), own.Must(os.Executable()), name)
}

func child() {
	own.Spin(2 * time.Millisecond)
	fmt.Println("a child ran")
}

func children() {
	var outputs [6][]byte
	var group sync.WaitGroup
	for i := range outputs {
		group.Go(func() {
			own.Spin(3 * time.Millisecond)
			line := self("child")
			outputs[i] = own.Must(exec.Command(line[0], line[1:]...).Output())
		})
	}
	group.Wait()
	fmt.Printf("%s\n", exec.Command("/no/such/program").Run())
	for _, output := range outputs {
		fmt.Printf("%s", output)
	}
}

func replace() {
	fmt.Println(syscall.Exec("/no/such/program", nil, nil))
	own.Spin(5 * time.Millisecond)
	own.Print()
	line := self("child")
	own.Check(syscall.Exec(line[0], line, os.Environ()))
}

func chdir() {
	own.Check(os.Chdir("/"))
	fill()
}

// fill makes calls in enough contexts for a recording of several megabytes.
func fill() { fmt.Println(branch(12, 0)) }

//go:noinline
func branch(depth int, path uint64) uint64 {
	branchCalls.Add(1)
	if depth == 0 {
		return uint64(approach(int(path%2) + int(path/4095*30000)))
	}
	return branch(depth-1, path*2) + branch(depth-1, path*2+1)
}

func remove() {
	own.Check(os.RemoveAll(os.Getenv("LATECC_OUT")))
	fill()
}

// closeDescriptors does as daemons do, and then reuses the numbers. Taking any of the next ones could make its Dup3 fail.
func closeDescriptors() {
	file := own.Must(syscall.Open("own-file", syscall.O_RDWR|syscall.O_CREAT, 0o600))
	for fd := 100; fd < 300; fd++ {
		own.Check(syscall.Dup3(file, fd, 0))
	}
	fill()
	fmt.Println("descriptor", file, "has", own.Must(os.Stat("own-file")).Size(), "bytes")
	for fd := 300; fd < 310; fd++ {
		fmt.Println(fd, syscall.Fstat(fd, new(syscall.Stat_t)))
	}
}

// lowestDescriptor counts on being given the lowest free number, while it starts threads and the watcher goes its rounds.
func lowestDescriptor() {
	time.Sleep(time.Millisecond) // the first timer opens the poller's descriptors
	fill()
	given := map[int]bool{}
	for range 60 {
		go func() {
			runtime.LockOSThread()
			time.Sleep(time.Hour)
		}()
		for start := time.Now(); time.Since(start) < 10*time.Millisecond; {
			fd := own.Must(syscall.Dup(0))
			given[fd] = true
			own.Check(syscall.Close(fd))
		}
	}
	fmt.Println("was given", given)
}

// ending returns a case that never returns from main.end.
func ending(how func()) func() {
	return func() {
		own.Spin(10 * time.Millisecond)
		end(how)
	}
}

//go:noinline
func end(how func()) {
	endCalls.Add(1)
	own.Print()
	how()
}

func exit()          { os.Exit(7) }
func uncaughtPanic() { panic("on purpose") }
func fatalError()    { new(sync.Mutex).Unlock() }
func deadlock()      { <-make(chan int) }
func mainGoexit()    { runtime.Goexit() }
func interrupt()     { raise(syscall.SIGINT) }
func kill()          { raise(syscall.SIGKILL) }

func overflow() {
	debug.SetMaxStack(1 << 20)
	bottomless(0)
}

//go:noinline
func bottomless(depth int) int { return bottomless(depth+1) + 1 }

func raise(signal syscall.Signal) {
	own.Check(syscall.Kill(os.Getpid(), signal))
	time.Sleep(time.Minute)
}
