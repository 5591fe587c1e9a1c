package main

import (
	"context"
	"io"
	"iter"
	"net"
	"os"
	"runtime"
	"sync"
	"time"
)

const pause = 20 * time.Millisecond

// wakers ends one wait in each way.
func wakers() {
	c, closed := make(chan int), make(chan int)
	together(func() { receives(c) }, func() { sendsLate(c) })
	together(func() { sends(c) }, func() { receivesLate(c) })
	together(func() { awaitsClose(closed) }, func() { closes(closed) })

	var group sync.WaitGroup
	group.Add(2)
	together(func() { awaitsGroup(&group) }, group.Done, func() { doneLast(&group) })

	cond := sync.NewCond(&sync.Mutex{})
	cond.L.Lock()
	together(func() { awaitsSignal(cond) }, func() { signals(cond) })

	ctx, cancel := context.WithCancel(context.Background())
	together(func() { awaitsCancel(ctx) }, func() { cancels(cancel) })

	r, w, _ := os.Pipe()
	together(func() { readsPipe(r) }, func() { time.Sleep(pause); w.Close() })
	listener, _ := net.Listen("tcp", "127.0.0.1:0")
	listener.(*net.TCPListener).SetDeadline(time.Now().Add(pause))
	acceptsInVain(listener)
	listener.(*net.TCPListener).SetDeadline(time.Time{})
	together(func() { accepts(listener) }, func() { time.Sleep(pause); net.Dial("tcp", listener.Addr().String()) })
	together(func() { acceptsUntilClosed(listener) }, func() { closesListener(listener) })
	awaitsDeadline()
	awaitsHelper()
	pulls()
	awaitsTimer()
	collects()
}

func receives(c chan int)               { <-c }
func sendsLate(c chan int)              { time.Sleep(pause); c <- 1 }
func sends(c chan int)                  { c <- 1 }
func receivesLate(c chan int)           { time.Sleep(pause); <-c }
func awaitsClose(c chan int)            { <-c }
func closes(c chan int)                 { time.Sleep(pause); close(c) }
func awaitsGroup(group *sync.WaitGroup) { group.Wait() }
func doneLast(group *sync.WaitGroup)    { time.Sleep(pause); group.Done() }
func awaitsSignal(cond *sync.Cond)      { cond.Wait() }
func signals(cond *sync.Cond)           { cond.L.Lock(); time.Sleep(pause); cond.Signal(); cond.L.Unlock() }
func awaitsCancel(ctx context.Context)  { <-ctx.Done() }
func cancels(cancel func())             { time.Sleep(pause); cancel() }
func awaitsTimer()                      { <-time.After(pause) }
func collects()                         { runtime.GC() }

func readsPipe(r *os.File)              { io.ReadAll(r) }
func accepts(l net.Listener)            { l.Accept() }
func acceptsInVain(l net.Listener)      { l.Accept() }
func acceptsUntilClosed(l net.Listener) { l.Accept() }
func closesListener(l net.Listener)     { time.Sleep(pause); l.Close() }
func yields(yield func(int) bool)       { time.Sleep(pause); yield(1) }

func awaitsDeadline() {
	ctx, cancel := context.WithTimeout(context.Background(), pause)
	defer cancel()
	<-ctx.Done()
}

func awaitsHelper() {
	var group sync.WaitGroup
	startsHelper(&group)
	group.Wait()
}

func startsHelper(group *sync.WaitGroup) { group.Go(func() { time.Sleep(pause) }) }

func pulls() {
	next, _ := iter.Pull(yields)
	next()
}
