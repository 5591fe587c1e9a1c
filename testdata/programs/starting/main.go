// Starting leaves goroutines behind in one of two ways, and prints its own account.
//
//	starting helpers   has libraries start them
//	starting deep      has them go deep first
package main

import (
	"context"
	"fmt"
	"iter"
	"os"
	"runtime"
	"sync"
	"time"
)

var (
	group, ready sync.WaitGroup
	jobs         = make(chan int)
)

func work() {
	ready.Done()
	<-jobs
}

func byGroup() { group.Go(work) }

//go:noinline
func alsoByGroup() { group.Go(work) }

func byTimer() { time.AfterFunc(time.Millisecond, work) }

func byContext() {
	ctx, cancel := context.WithCancel(context.Background())
	context.AfterFunc(ctx, work)
	cancel()
}

func byPull() {
	next, _ := iter.Pull(func(yield func(int) bool) {
		ready.Done()
		yield(0)
	})
	next()
}

func directly() { go work() }

//go:noinline
func decode(depth int) byte {
	var frame [4096]byte
	if frame[depth] = byte(depth); depth == 0 {
		return 0
	}
	return decode(depth-1) + frame[depth/2]
}

func serve() {
	decode(200)
	ready.Done()
	<-jobs
}

func main() {
	if os.Args[1] == "deep" {
		for range 40 {
			ready.Add(1)
			go serve()
		}
		ready.Wait()
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		fmt.Println("stacks", stats.StackInuse)
		return
	}
	count := 0
	for name, start := range map[string]func(){"byGroup": byGroup, "alsoByGroup": alsoByGroup, "byTimer": byTimer, "byContext": byContext, "byPull": byPull, "directly": directly} {
		count += 10
		for range count {
			ready.Add(1)
			start()
		}
		fmt.Println("main."+name, count)
	}
	ready.Wait()
}
