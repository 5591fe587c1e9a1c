// Tangle runs a random graph of tasks, which wait for each other in every way. It prints
// each kind of work's part of the chain that the run's end depended on, in nanoseconds.
//
//	tangle SEED
package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
	"time"
)

// A task comes after its worker's last, and after another's that it needs.
type task struct {
	after, needs *task
	await        func()
	signals      []func()
	work         string
	length       time.Duration
	// It came to its wait, began and ended at these times.
	came, began, ended time.Time
}

func main() {
	seed, _ := strconv.Atoi(os.Args[1])
	random, start := rand.New(rand.NewPCG(uint64(seed), 0)), time.Now()
	var all []*task
	workers := make([][]*task, 3+random.IntN(4))
	for range 80 {
		t := &task{work: workNames[random.IntN(len(workNames))], length: time.Duration(2000+random.IntN(6000)) * time.Microsecond}
		worker := &workers[random.IntN(len(workers))]
		if len(*worker) > 0 {
			t.after = (*worker)[len(*worker)-1]
		}
		if len(all) > 0 {
			t.needs = all[max(len(all)-1-random.IntN(6), 0)]
			await, signal := links[random.IntN(len(links))]()
			through := signallers[random.IntN(len(signallers))]
			t.await, t.needs.signals = await, append(t.needs.signals, func() { through(signal) })
		}
		all, *worker = append(all, t), append(*worker, t)
	}
	var group sync.WaitGroup
	for _, tasks := range workers {
		group.Add(1)
		go perform(tasks, &group)
	}
	group.Wait()
	wall := time.Since(start)
	for name, time := range longestChain(all) {
		fmt.Println(name, int64(time))
	}
	fmt.Println("wall", int64(wall))
}

func perform(tasks []*task, group *sync.WaitGroup) {
	defer group.Done()
	for _, t := range tasks {
		if t.came = time.Now(); t.await != nil {
			t.await()
		}
		t.began = time.Now()
		works[t.work](t.length)
		t.ended = time.Now()
		for _, signal := range t.signals {
			signal()
		}
	}
}

func longestChain(all []*task) map[string]time.Duration {
	t, chain := all[0], map[string]time.Duration{}
	for _, other := range all {
		if other.ended.After(t.ended) {
			t = other
		}
	}
	for t != nil {
		if chain[t.work] += t.ended.Sub(t.began); t.needs != nil && t.needs.ended.After(t.came) {
			t = t.needs
		} else {
			t = t.after
		}
	}
	return chain
}
