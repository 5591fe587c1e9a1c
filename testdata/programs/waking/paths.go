package main

import (
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Each of these accounts the time that a function was on the critical path.

// pipeline is bound by store, which mostly sleeps, while parse has all of the CPU.
func pipeline() {
	const items = 150
	raw, parsed := make(chan int, 4), make(chan int)
	together(func() {
		for i := range items {
			fetch()
			raw <- i
		}
		close(raw)
	}, func() {
		for i := range raw {
			parse()
			parsed <- i
		}
		close(parsed)
	}, func() {
		for range parsed {
			account("main.store", store())
		}
	})
}

func fetch()               { sleep("main.fetch", time.Millisecond) }
func parse()               { spin("main.parse", 2*time.Millisecond) }
func store() time.Duration { return sleep("main.store", 6*time.Millisecond) }

// fanOut waits in each round for whichever of its workers ends last.
func fanOut() {
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		var left atomic.Int32
		left.Store(3)
		worker := func(name string, job func(time.Duration) time.Duration, length time.Duration) func() {
			return func() {
				if took := job(length); left.Add(-1) == 0 {
					account(name, took)
				}
			}
		}
		milliseconds := func(least, more int) time.Duration { return time.Duration(least+random.IntN(more)) * time.Millisecond }
		together(
			worker("main.query", query, milliseconds(10, 12)),
			worker("main.render", render, milliseconds(10, 8)),
			worker("main.prefetch", prefetch, milliseconds(2, 3)))
		account("main.merge", merge())
	}
}

func query(length time.Duration) time.Duration    { return sleep("main.query", length) }
func render(length time.Duration) time.Duration   { return spin("main.render", length) }
func prefetch(length time.Duration) time.Duration { return sleep("main.prefetch", length) }
func merge() time.Duration                        { return spin("main.merge", 4*time.Millisecond) }

// convoy keeps a lock busy, so that only what is done under it counts.
func convoy() {
	var lock sync.Mutex
	worker := func(name string, section func()) func() {
		return func() {
			for range 50 {
				lock.Lock()
				start := now()
				section()
				took := now() - start
				lock.Unlock()
				account(name, took)
				prepare()
			}
		}
	}
	together(worker("main.commit", commit), worker("main.commit", commit), worker("main.index", index), worker("main.index", index), worker("main.index", index))
}

func commit()  { sleep("main.commit", 4*time.Millisecond) }
func index()   { spin("main.index", 2*time.Millisecond) }
func prepare() { sleep("main.prepare", 2*time.Millisecond) }

// pingPong switches too often to be followed.
func pingPong() {
	ping, pong := make(chan int), make(chan int)
	go func() {
		for n := range ping {
			pong <- n
		}
	}()
	// The two are then out of step, and each goes on the coarse clock alone.
	for range 1000 {
		runtime.Gosched()
	}
	for i := range 500_000 {
		ping <- i
		<-pong
	}
}
