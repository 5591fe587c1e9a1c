// Holding keeps a known amount of memory or goroutines, and tells how much. It has no
// reader of the heap profile, unless it is built with the tag ownprofile.
package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	_ "unsafe" // for go:linkname
)

var cases = map[string]func(){
	"random": random, "tiny": tiny, "uncollected": uncollected, "unsampled": unsampled,
	"states": states, "churn": churn, "crowd": crowd, "scattered": scattered,
}

var atExit = func() {}

func main() {
	cases[os.Args[1]]()
	atExit()
}

func number() int {
	n, _ := strconv.Atoi(os.Args[2])
	return n
}

type node struct{ words [22]*node }

//go:noinline
func small() any { return new(node) }

//go:noinline
func flat() any { return new([640]byte) }

//go:noinline
func large() any { return new([40 << 10]byte) }

// random allocates and drops objects on several goroutines, under collections. It tells what
// it held at the last of those, and then changes that, which must not show.
func random() {
	makers := map[string]func() any{"main.small": small, "main.flat": flat, "main.large": large}
	held, seed := map[string][]any{}, uint64(number())
	for name := range makers {
		held[name] = make([]any, 200)
	}
	shuffle := func(round uint64) {
		var running sync.WaitGroup
		for name, slots := range held {
			running.Go(func() {
				r := rand.New(rand.NewPCG(seed+uint64(len(name)), round))
				for range r.IntN(600) {
					if slot := &slots[r.IntN(len(slots))]; r.IntN(3) == 0 {
						*slot = nil
					} else {
						*slot = makers[name]()
					}
				}
			})
		}
		running.Wait()
	}
	for round := range 3 + seed%4 {
		shuffle(round)
	}
	debug.SetGCPercent(-1)
	runtime.GC()
	for name, slots := range held {
		count := 0
		for _, object := range slots {
			if object != nil {
				count++
			}
		}
		fmt.Println(name, count)
	}
	shuffle(100)
	if seed%2 == 1 {
		syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}
}

var (
	kept    []*int64
	dropped *int32
)

//go:noinline
func keepTiny() { kept = append(kept, new(int64)) }

//go:noinline
func dropTiny() { dropped = new(int32) }

func tiny() {
	kept = make([]*int64, 0, number())
	for range number() {
		keepTiny()
	}
	for range number() {
		dropTiny()
	}
	runtime.GC()
}

var objects []any

func uncollected() {
	debug.SetGCPercent(-1)
	for range 500 {
		objects = append(objects, large())
	}
}

func unsampled() {
	runtime.MemProfileRate = 0
	uncollected()
	runtime.GC()
}

var spins atomic.Int64

//go:noinline
func spin(started *sync.WaitGroup) {
	for started.Done(); ; {
		spins.Add(1)
	}
}

func lock(mu *sync.Mutex)     { mu.Lock() }
func wait(wg *sync.WaitGroup) { wg.Wait() }
func sleep()                  { time.Sleep(time.Hour) }
func never()                  { select {} }
func unstarted()              {}

// states has goroutines of each kind until its input ends, and then some that never get to run.
func states() {
	runtime.GOMAXPROCS(1)
	var mu sync.Mutex
	var forever, started sync.WaitGroup
	mu.Lock()
	forever.Add(1)
	for i := range 6 {
		go never()
		if i < 5 {
			go sleep()
		}
		if i < 4 {
			go wait(&forever)
		}
		if i < 3 {
			go lock(&mu)
		}
		if i < 2 {
			started.Add(1)
			go spin(&started)
		}
	}
	started.Wait()
	time.Sleep(50 * time.Millisecond)
	fmt.Println(runtime.NumGoroutine())
	io.Copy(io.Discard, os.Stdin)
	procPin() // so that nothing else runs
	for range 7 {
		go unstarted()
	}
	syscall.Exit(0)
}

//go:linkname procPin runtime.procPin
func procPin() int

func parked(forever chan int) { <-forever }

// churn has so many goroutines that stay, among others that come and go, with their stacks and garbage.
func churn() {
	for range number() {
		go parked(nil)
	}
	var descend func(depth int)
	descend = func(depth int) {
		if flat(); depth > 0 {
			descend(depth - 1)
		} else {
			time.Sleep(time.Duration(rand.IntN(300)) * time.Microsecond)
		}
	}
	go func() {
		for {
			var batch sync.WaitGroup
			for range 50 {
				batch.Go(func() { descend(rand.IntN(300)) })
			}
			batch.Wait()
		}
	}()
	time.Sleep(50 * time.Millisecond)
	fmt.Println("ready")
	io.Copy(io.Discard, os.Stdin)
}

func crowd() {
	for range number() {
		go parked(nil)
	}
	time.Sleep(50 * time.Millisecond)
	fmt.Println(runtime.NumGoroutine())
	io.Copy(io.Discard, os.Stdin)
}

// scattered gives each goroutine a stack of its own, which spells its number.
func scattered() {
	var started sync.WaitGroup
	for i := range number() {
		started.Add(1)
		go spell(i, &started)
	}
	started.Wait()
	time.Sleep(50 * time.Millisecond)
	fmt.Println("ready")
	io.Copy(io.Discard, os.Stdin)
}

func spell(bits int, started *sync.WaitGroup) {
	switch {
	case bits == 0:
		started.Done()
		parked(nil)
	case bits%2 == 0:
		spell(bits/2, started)
	default:
		spell(bits/2, started)
	}
}
