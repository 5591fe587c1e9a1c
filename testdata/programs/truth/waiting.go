package main

import (
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"
)

//go:noinline
func burn() {
	steps := stepsFor(time.Millisecond)
	for i := 0; ; i++ {
		if sink = spin(sink, steps); i == 1000 {
			tell("ready", 1)
		}
	}
}

//go:noinline
func readInput() {
	if _, err := os.Stdin.Read(make([]byte, 1)); err != nil {
		panic(err)
	}
}

// blocked burns CPU on one goroutine while main reads, until Ctrl-C.
func blocked() {
	if len(os.Args) > 2 {
		// runtime/pprof writes nothing unless it is stopped.
		interrupt := make(chan os.Signal, 1)
		signal.Notify(interrupt, os.Interrupt)
		go func() {
			<-interrupt
			stopProfile()
			os.Exit(0)
		}()
	}
	go burn()
	readInput()
}

const pause = 100 * time.Millisecond

//go:noinline
func inSleep() { time.Sleep(pause) }

//go:noinline
func inChannel(c <-chan time.Time) { <-c }

//go:noinline
func inLock(m *sync.Mutex) { m.Lock() }

//go:noinline
func inSyscall() {
	length := syscall.NsecToTimespec(int64(pause))
	if err := syscall.Nanosleep(&length, nil); err != nil {
		panic(err)
	}
}

// inKernel is in a system call too, but on the CPU.
//
//go:noinline
func inKernel(zeros int, buffer []byte) {
	for start := cpu(); cpu()-start < 3*pause; {
		if _, err := syscall.Read(zeros, buffer); err != nil {
			panic(err)
		}
	}
}

//go:noinline
func inQueue() {
	for start := time.Now(); time.Since(start) < pause; {
		runtime.Gosched()
	}
}

//go:noinline
func inCollector() { runtime.GC() }

// waits spends time in each kind of waiting, and tells each call's wall time.
func waits() {
	timed := func(name string, f func()) {
		start := time.Now()
		f()
		tell(name, float64(time.Since(start)))
	}
	timed("main.inSleep", inSleep)
	timed("main.inChannel", func() { inChannel(time.After(pause)) })
	var m sync.Mutex
	m.Lock()
	time.AfterFunc(pause, m.Unlock)
	timed("main.inLock", func() { inLock(&m) })
	timed("main.inSyscall", inSyscall)

	zeros, err := syscall.Open("/dev/zero", syscall.O_RDONLY, 0)
	if err != nil {
		panic(err)
	}
	buffer, start := make([]byte, 4<<20), cpu()
	timed("main.inKernel", func() { inKernel(zeros, buffer) })
	tell("kernel-cpu", float64(cpu()-start))

	heap := make([]*uint64, 2<<20)
	for i := range heap {
		heap[i] = new(uint64)
	}
	timed("main.inCollector", inCollector)
	runtime.KeepAlive(heap)

	runtime.GOMAXPROCS(1)
	go burn()
	timed("main.inQueue", inQueue)
}
