package main

import (
	"context"
	"iter"
	"maps"
	"slices"
	"time"
)

var (
	works = map[string]func(time.Duration){
		"main.spin": spin, "main.nap": nap, "main.after": after, "main.delay": delay, "main.expire": expire, "main.iterate": iterate, "main.allocate": allocate,
	}
	workNames = slices.Sorted(maps.Keys(works))
	garbage   []*int
)

func spin(length time.Duration) {
	for start := time.Now(); time.Since(start) < length; {
	}
}

func nap(length time.Duration) { time.Sleep(length) }

func after(length time.Duration) { <-time.After(length) }

func delay(length time.Duration) {
	fired := make(chan bool)
	time.AfterFunc(length, func() { close(fired) })
	<-fired
}

func expire(length time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), length)
	defer cancel()
	<-ctx.Done()
}

// iterate has its time in its iterator's goroutine.
func iterate(length time.Duration) {
	next, stop := iter.Pull(func(yield func(int) bool) {
		for time.Sleep(length / 2); yield(0); {
			time.Sleep(length / 2)
		}
	})
	defer stop()
	next()
	next()
}

func allocate(length time.Duration) {
	for start := time.Now(); time.Since(start) < length; {
		garbage = make([]*int, 512)
	}
}
