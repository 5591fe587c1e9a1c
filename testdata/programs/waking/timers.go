package main

import (
	"context"
	"time"
)

// timers spends the run waiting for those of AfterFunc and of contexts, beside a goroutine that holds nothing up.
func timers() {
	go func() {
		for {
			time.Sleep(3 * time.Millisecond)
		}
	}()
	for range 8 {
		for name, wait := range map[string]func(){"main.batched": batched, "main.expired": expired} {
			start := now()
			wait()
			account(name, now()-start)
		}
	}
}

//go:noinline
func batched() {
	flushed := make(chan bool)
	time.AfterFunc(30*time.Millisecond, func() { close(flushed) })
	<-flushed
}

//go:noinline
func expired() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	answer := make(chan bool, 1)
	go askSlowly(answer)
	select {
	case <-ctx.Done():
	case <-answer:
	}
}

//go:noinline
func askSlowly(answer chan<- bool) {
	time.Sleep(100 * time.Millisecond)
	answer <- true
}
