// Replica serves requests of its own until its standard input ends. Each takes as long as
// its argument says, and has a span. One in the middle is slow, and its trace ID is printed.
package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime/pprof"
	"time"
)

//go:noinline
func handle(length time.Duration) { time.Sleep(length) }

//go:noinline
func leak() { <-make(chan bool) }

func main() {
	length, err := time.ParseDuration(os.Args[1])
	if err != nil {
		panic(err)
	}
	for range 3 {
		go leak()
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	for n := 0; ; n++ {
		trace, extra := fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64()), time.Duration(0)
		if n == 20 {
			extra = 100 * time.Millisecond
		}
		pprof.Do(context.Background(), pprof.Labels("trace_id", trace, "route", fmt.Sprint("/", n%2)), func(context.Context) { handle(length + extra) })
		if n == 40 {
			fmt.Println(slow)
		} else if extra > 0 {
			slow = trace
		}
	}
}

var slow string
