package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"latecc/testdata/programs/hazards/own"
)

func profilers() {
	var execution bytes.Buffer
	own.Check(trace.Start(&execution))
	for found := false; !found; {
		var cpu bytes.Buffer
		own.Check(pprof.StartCPUProfile(&cpu))
		pprof.Do(context.Background(), pprof.Labels("phase", "spinning"), func(context.Context) { own.Spin(100 * time.Millisecond) })
		pprof.StopCPUProfile()
		text := own.Must(io.ReadAll(own.Must(gzip.NewReader(&cpu))))
		found = bytes.Contains(text, []byte("own.Spin")) && bytes.Contains(text, []byte("spinning"))
	}
	trace.Stop()
	fmt.Println("the trace has main.profilers:", bytes.Contains(execution.Bytes(), []byte("main.profilers")))

	runtime.MemProfileRate = 1
	allocations()
	runtime.GC()
	var heap bytes.Buffer
	own.Check(pprof.Lookup("allocs").WriteTo(&heap, 1))
	fmt.Println("the heap profile has main.allocations:", bytes.Contains(heap.Bytes(), []byte("main.allocations")))
}

// signals needs GODEBUG=asyncpreemptoff=1, or the runtime sends SIGURG itself.
func signals() {
	all := make(chan os.Signal, 1000)
	signal.Notify(all)
	for _, sent := range []syscall.Signal{syscall.SIGUSR1, syscall.SIGURG, syscall.SIGHUP} {
		own.Spin(30 * time.Millisecond)
		own.Check(syscall.Kill(os.Getpid(), sent))
		fmt.Println(<-all)
	}
	signal.Stop(all)
	fmt.Println(len(all), "other signals")
}

func ignoreSignals() {
	own.Spin(10 * time.Millisecond)
	signal.Ignore()
	sleeps()
	signal.Reset()
	own.Spin(10 * time.Millisecond)
}

// sleeps makes system calls that the kernel never restarts, right after
// stretches of computing. It too needs GODEBUG=asyncpreemptoff=1.
func sleeps() {
	var interrupted atomic.Int64
	var group sync.WaitGroup
	for g := range 3 {
		group.Go(func() {
			for i := range 40 {
				own.Spin(time.Duration((i+g)%5) * 700 * time.Microsecond)
				if syscall.Nanosleep(&syscall.Timespec{Nsec: 1e6}, nil) == syscall.EINTR {
					interrupted.Add(1)
				}
			}
		})
		if g == 0 {
			group.Wait()
		}
	}
	group.Wait()
	fmt.Println(interrupted.Load(), "calls were interrupted")
}

// sleepsWhenFull sleeps on goroutines that a small recording has no room for.
func sleepsWhenFull() {
	fill()
	var parked sync.WaitGroup
	for range 12000 {
		parked.Add(1)
		go func() { parked.Done(); select {} }()
	}
	parked.Wait()
	own.Spin(20 * time.Millisecond)
	sleeps()
}

// storm runs the other hazards at once, under the collector, both profilers
// and a changing number of Ps. A second argument gives the time to go on for.
func storm() {
	length := 300 * time.Millisecond
	if len(os.Args) > 2 {
		length = own.Must(time.ParseDuration(os.Args[2]))
	}
	own.Check(pprof.StartCPUProfile(io.Discard))
	own.Check(trace.Start(io.Discard))
	runtime.SetBlockProfileRate(1)
	runtime.SetMutexProfileFraction(1)
	var lock sync.Mutex
	var group sync.WaitGroup
	contend := func(i int) {
		lock.Lock()
		defer lock.Unlock()
		nap(time.Duration(i%4) * 500 * time.Microsecond)
	}
	start := time.Now()
	for _, work := range []func(i int){
		contend, contend,
		func(i int) { approach(i * 997 % 20000) },
		func(i int) { consume(i%900, 800) },
		func(i int) { group.Go(locked); time.Sleep(5 * time.Millisecond) },
		func(i int) { group.Go(func() { leave(i % 300) }); runtime.Gosched() },
		func(i int) { defer func() { _ = recover() }(); bareLoad(nil) },
		func(i int) { runtime.GC() },
		func(i int) { runtime.GOMAXPROCS(2 + i%5); time.Sleep(10 * time.Millisecond) },
		func(i int) { own.Check(pprof.Lookup("goroutine").WriteTo(io.Discard, i%3)) },
		func(i int) { _ = syscall.Nanosleep(&syscall.Timespec{Nsec: int64(i%20) * 1e5}, nil) },
		func(i int) {
			pprof.Do(context.Background(), pprof.Labels("round", strconv.Itoa(i%50)), func(context.Context) { own.Spin(time.Millisecond) })
		},
	} {
		group.Go(func() {
			for i := 0; time.Since(start) < length; i++ {
				work(i)
			}
		})
	}
	group.Wait()
	trace.Stop()
	pprof.StopCPUProfile()
	awaitGoroutines()
	fmt.Println("the storm is over")
}
