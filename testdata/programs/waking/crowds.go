package main

import (
	"runtime"
	"sync"
	"time"
)

var garbage []byte

// litter has no lock. Its goroutines allocate at once, and so queue up to start a collection.
func litter() {
	jobs := make([]func(), 64)
	for i := range jobs {
		jobs[i] = func() {
			for range 100 {
				garbage = make([]byte, 64<<10)
				time.Sleep(time.Millisecond)
			}
		}
	}
	together(jobs...)
}

// A queue is a lock that knows when each had it, and who waited.
type queue struct {
	sync.Mutex
	holds []hold
}

type hold struct {
	name              string
	came, from, until time.Duration
}

func (q *queue) hold(name string, length time.Duration) {
	came := now()
	q.Lock()
	from := now()
	q.holds = append(q.holds, hold{name, came, from, from + spin(name, length)})
}

// settle accounts to each holder the time that others waited while it held the lock.
func (q *queue) settle() {
	for i, held := range q.holds {
		var waited time.Duration
		for _, later := range q.holds[i+1:] {
			waited += max(held.until-max(later.came, held.from), 0)
		}
		account(held.name, waited)
	}
}

func holdA(q *queue) { q.hold("main.holdA", 30*time.Microsecond); q.Unlock() }
func holdB(q *queue) { q.hold("main.holdB", 10*time.Microsecond); q.Unlock() }
func holdC(q *queue) { q.hold("main.holdC", 60*time.Microsecond); q.Unlock() }
func holdD(q *queue) { q.hold("main.holdD", 20*time.Microsecond); q.Unlock() }
func holdE(q *queue) { q.hold("main.holdE", 40*time.Microsecond); q.Unlock() }

func crowd()       { queueUp(holdA, holdB) }
func manyHolders() { queueUp(holdA, holdB, holdC, holdD, holdE) }

// queueUp has a thousand goroutines want one lock at once.
func queueUp(holders ...func(*queue)) {
	jobs := make([]func(), 1000)
	q := &queue{holds: make([]hold, 0, len(jobs))}
	for i := range jobs {
		jobs[i] = func() { holders[i%len(holders)](q) }
	}
	together(jobs...)
	q.settle()
}

// barging has a goroutine that was asleep take a lock before the waiter that has just been woken for it.
func barging() {
	runtime.GOMAXPROCS(1)
	var lock sync.Mutex
	lock.Lock()
	together(func() { waitsTwice(&lock) }, func() { stalls(&lock) })
}

//go:noinline
func waitsTwice(lock *sync.Mutex) {
	lock.Lock()
	lock.Unlock()
}

//go:noinline
func stalls(lock *sync.Mutex) {
	barged, due := make(chan bool), now()+100*time.Millisecond
	go barges(lock, due, barged)
	account("main.stalls", sleep("main.stalls", due-now()-5*time.Millisecond))
	for now() < due+2*time.Millisecond {
	}
	// The timer of the other has passed, so that runs first.
	lock.Unlock()
	<-barged
}

//go:noinline
func barges(lock *sync.Mutex, due time.Duration, barged chan<- bool) {
	time.Sleep(due - now())
	lock.Lock()
	time.Sleep(time.Millisecond)
	lock.Unlock()
	barged <- true
}
