package main

import (
	"context"
	"sync"
)

// A link returns a wait, and what ends it.
var links = []func() (await, signal func()){byChannel, bySend, bySelect, byLock, byReadLock, byCond, byGroup, byPool}

var signallers = []func(func()){signalA, signalB, signalC}

//go:noinline
func signalA(signal func()) { signal() }

//go:noinline
func signalB(signal func()) { signal() }

//go:noinline
func signalC(signal func()) { signal() }

func byChannel() (await, signal func()) {
	c := make(chan bool)
	return func() { <-c }, func() { close(c) }
}

func bySend() (await, signal func()) {
	c := make(chan bool, 1)
	c <- true
	return func() { c <- true }, func() { <-c }
}

func bySelect() (await, signal func()) {
	ctx, cancel := context.WithCancel(context.Background())
	never := make(chan bool)
	return func() {
		select {
		case <-ctx.Done():
		case <-never:
		}
	}, cancel
}

func byLock() (await, signal func()) {
	lock := new(sync.Mutex)
	lock.Lock()
	return func() { lock.Lock() }, lock.Unlock
}

func byReadLock() (await, signal func()) {
	lock := new(sync.RWMutex)
	lock.Lock()
	return func() { lock.RLock() }, lock.Unlock
}

func byCond() (await, signal func()) {
	cond, done := sync.NewCond(new(sync.Mutex)), false
	return func() {
			for cond.L.Lock(); !done; {
				cond.Wait()
			}
			cond.L.Unlock()
		}, func() {
			cond.L.Lock()
			done = true
			cond.L.Unlock()
			cond.Broadcast()
		}
}

func byGroup() (await, signal func()) {
	group := new(sync.WaitGroup)
	group.Add(1)
	return func() { group.Wait() }, group.Done
}

func byPool() (await, signal func()) {
	pool := make(chan int, 2)
	return func() { <-pool }, func() { pool <- 1 }
}
