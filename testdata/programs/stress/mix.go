package main

import (
	"context"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// mix runs every disturbance until its input ends. It then stops those that it counts,
// and ends as its argument says amid the others.
func mix(args []string) {
	var stopped atomic.Bool
	var group sync.WaitGroup
	for _, counted := range []func(){call, recoverDeep, exitDeep, moveStacks, burst, pull, nap, nap, nap} {
		group.Go(func() {
			for !stopped.Load() {
				counted()
				pause(2 * time.Millisecond)
			}
		})
	}
	signal.Notify(signals, syscall.SIGUSR1)
	for _, other := range []func(){changeProcs, signalSelf, collect, failToExec, block, func() { threadBurst(4, empty) }} {
		go repeat(other, 30*time.Millisecond)
	}
	go repeat(dumpHeap, time.Second)
	go repeat(runChild, 300*time.Millisecond)
	go repeat(renewStalls, 500*time.Millisecond)

	fmt.Println("mixing")
	must(io.ReadAll(os.Stdin))
	stopped.Store(true)
	group.Wait()
	printCounts()
	fmt.Println("inside", napsInside.Load())
	fmt.Println("outside", napsOutside.Load())
	renewStalls()
	for point := range visits {
		_, visited := visitedPoints.Load(point)
		fmt.Println(point, map[bool]int{true: 1}[visited])
	}
	end(args[0])
}

func pause(most time.Duration) { time.Sleep(rand.N(most)) }

func repeat(action func(), mostPause time.Duration) {
	for {
		action()
		pause(mostPause)
	}
}

func call() {
	pprof.Do(context.Background(), pprof.Labels("n", strconv.Itoa(rand.N(50))), func(context.Context) {
		for range 50_000 {
			leaf()
		}
	})
}

func recoverDeep() {
	defer func() { recover() }()
	descend(rand.N(100), throw)
}

func exitDeep() {
	var group sync.WaitGroup
	group.Go(func() { descend(rand.N(100), runtime.Goexit) })
	group.Wait()
}

// moveStacks parks goroutines on large stacks, which are freed or shrunk under a looker.
func moveStacks() {
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			descend(rand.N(400), func() { pause(30 * time.Millisecond) })
			pause(30 * time.Millisecond)
		})
	}
	group.Wait()
}

func burst() {
	threadBurst(8, leaf)
	pause(20 * time.Millisecond)
}

func pull() {
	next, stop := iter.Pull(func(yield func(int) bool) {
		for yield(0) {
			leaf()
		}
	})
	defer stop()
	for range 100 {
		next()
	}
}

// The time of sleep, in ns, lies between these two sums.
var napsInside, napsOutside atomic.Int64

func nap() {
	start := time.Now()
	sleep()
	napsOutside.Add(int64(time.Since(start)))
}

//go:noinline
func sleep() {
	start := time.Now()
	pause(200 * time.Millisecond)
	napsInside.Add(int64(time.Since(start)))
}

var mostProcs = 4

func changeProcs() {
	mostProcs = min(mostProcs+1, 64)
	runtime.GOMAXPROCS(mostProcs)
	runtime.GOMAXPROCS(1 + rand.N(8))
}

var signals = make(chan os.Signal, 1)

// signalSelf sends SIGURG too, which samples share.
func signalSelf() {
	syscall.Kill(os.Getpid(), syscall.SIGURG)
	syscall.Kill(os.Getpid(), syscall.SIGUSR1)
	<-signals
}

var garbage [][]byte

func collect() {
	garbage = nil
	for range 16 {
		garbage = append(garbage, make([]byte, rand.N(64<<10)))
	}
	debug.FreeOSMemory()
	pause(50 * time.Millisecond)
}

func dumpHeap() {
	null := must(os.OpenFile(os.DevNull, os.O_WRONLY, 0))
	defer null.Close()
	debug.WriteHeapDump(null.Fd())
}

// dumps dumps the heap while goroutines leave system calls.
func dumps([]string) {
	for range 50 {
		go func() {
			for {
				block()
			}
		}()
	}
	for range 100 {
		dumpHeap()
		time.Sleep(time.Millisecond)
	}
}

// failToExec takes the exit path, and comes back.
func failToExec() {
	syscall.Exec(os.DevNull, nil, nil)
	pause(100 * time.Millisecond)
}

func block() {
	syscall.Nanosleep(&syscall.Timespec{Nsec: rand.Int64N(20e6)}, nil)
}

func runChild() {
	must(exec.Command("true").Output())
}

var visitedPoints sync.Map

// renewStalls clears the counts, since a point stalls ever more rarely as its count grows.
func renewStalls() {
	for point, count := range visits {
		if count.Swap(0) > 0 {
			visitedPoints.Store(point, true)
		}
	}
}
