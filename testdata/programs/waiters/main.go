// Waiters queues N goroutines at one lock, and lets each take it once.
//
//	waiters mutex|rwmutex N
package main

import (
	"os"
	"strconv"
	"sync"
	"time"
)

var sink uint64 = 1

func main() {
	lock := map[string]sync.Locker{"mutex": new(sync.Mutex), "rwmutex": new(sync.RWMutex)}[os.Args[1]]
	n, err := strconv.Atoi(os.Args[2])
	if err != nil {
		panic(err)
	}
	var started, ended sync.WaitGroup
	started.Add(n)
	lock.Lock()
	for range n {
		ended.Go(func() {
			started.Done()
			lock.Lock()
			defer lock.Unlock()
			for range 2000 {
				sink = sink*sink + 1
			}
		})
	}
	started.Wait()
	time.Sleep(50 * time.Millisecond) // so that every wait is a long one
	lock.Unlock()
	ended.Wait()
}
