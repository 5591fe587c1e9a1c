// Waking has goroutines wait for each other, and prints its own account of that: a
// name and nanoseconds, or a count, on each line.
//
//	waking SCENARIO [FUNCTION]
//
// FUNCTION then takes half as long again.
package main

import (
	"fmt"
	"os"
	"sync"
	"time"
)

var (
	began  = time.Now()
	slowed string

	accounts     sync.Mutex
	timeAccounts = map[string]time.Duration{}
)

func main() {
	if len(os.Args) > 2 {
		slowed = os.Args[2]
	}
	map[string]func(){
		"wakers": wakers, "mutex": mutex, "brief-mutex": briefMutex, "rwmutex": rwmutex,
		"pipeline": pipeline, "fan-out": fanOut, "convoy": convoy, "ping-pong": pingPong,
		"requests": requests, "endless": endless, "early-stall": earlyStall, "coroutine": coroutine,
		"timers": timers, "litter": litter, "crowd": crowd, "many-holders": manyHolders, "barging": barging, "served": served,
		"brief-calls": briefCalls, "brief-waits": briefWaits, "dozing": dozing,
	}[os.Args[1]]()
	for name, time := range timeAccounts {
		fmt.Println(name, int64(time))
	}
	fmt.Println("wall", int64(now()))
}

func now() time.Duration { return time.Since(began) }

func account(name string, time time.Duration) {
	accounts.Lock()
	defer accounts.Unlock()
	timeAccounts[name] += time
}

func lengthOf(name string, usual time.Duration) time.Duration {
	if name == slowed {
		return usual * 3 / 2
	}
	return usual
}

// sleep and spin return how long they took.
func sleep(name string, length time.Duration) time.Duration {
	start := now()
	time.Sleep(lengthOf(name, length))
	return now() - start
}

func spin(name string, length time.Duration) time.Duration {
	start := now()
	for now()-start < lengthOf(name, length) {
	}
	return now() - start
}

func together(jobs ...func()) {
	var group sync.WaitGroup
	for _, job := range jobs {
		group.Go(job)
	}
	group.Wait()
}
