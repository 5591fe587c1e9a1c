package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
	"sync/atomic"
	"time"
)

var handled, decoded atomic.Int64

// requests counts its own calls.
func requests() {
	jobs := make(chan int)
	worker := func(route string) func() {
		return func() {
			pprof.Do(context.Background(), pprof.Labels("route", route), func(context.Context) {
				for n := range jobs {
					handle(n)
					account("calls:"+route, 1)
				}
			})
		}
	}
	together(worker("a"), worker("a"), worker("b\x1b\"<"), func() {
		for n := range 600 {
			jobs <- n
		}
		close(jobs)
	})
	runtime.GC()
	account("calls:main.handle", time.Duration(handled.Load()))
	account("calls:main.decode", time.Duration(decoded.Load()))
}

// handle is long on the whole, though every third call takes no time.
//
//go:noinline
func handle(n int) {
	handled.Add(1)
	for range n % 3 {
		decode()
	}
	if n%50 == 1 {
		time.Sleep(time.Millisecond)
	}
}

//go:noinline
func decode() {
	decoded.Add(1)
	spin("", 50*time.Microsecond)
}

// endless says how far it has got, until it is killed.
func endless() {
	for n := 1; ; n++ {
		if decode(); n%1000 == 0 {
			fmt.Println(n)
		}
	}
}

// earlyStall has one slow call, and then so many others that the rings forget it.
func earlyStall() {
	serve()
	held := make(chan bool)
	together(func() { hog(held) }, func() { <-held; serve() })
	for end := now() + 1500*time.Millisecond; now() < end; {
		for range 5 {
			serve()
		}
		time.Sleep(time.Millisecond)
	}
}

//go:noinline
func serve() {
	lock.Lock()
	decode()
	lock.Unlock()
}

//go:noinline
func hog(held chan bool) {
	lock.Lock()
	close(held)
	time.Sleep(200 * time.Millisecond)
	lock.Unlock()
}
