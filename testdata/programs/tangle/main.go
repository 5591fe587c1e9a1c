// Tangle runs a random graph of tasks, which wait for each other in every way. It prints
// each kind of work's part of the chain that the run's end depended on, in nanoseconds: the least and
// the most, since two chains can be equally long.
//
//	tangle SEED
package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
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
	// It came to its wait, was signalled, began and ended at these times.
	came, signalled, began, ended time.Time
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
			t.await, t.needs.signals = await, append(t.needs.signals, func() {
				t.signalled = time.Now()
				through(signal)
			})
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
	last := slices.MaxFunc(all, func(a, b *task) int { return a.ended.Compare(b.ended) })
	for _, name := range workNames {
		var parts []time.Duration
		for _, t := range all {
			if last.ended.Sub(t.ended) < tie {
				parts = append(parts, t.chains(name)...)
			}
		}
		fmt.Println("least:"+name, int64(slices.Min(parts)))
		fmt.Println("most:"+name, int64(slices.Max(parts)))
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

// tie is about what it takes to begin a wait. Timers fire in batches, so times are often that close.
const tie = 50 * time.Microsecond

// chains returns a work's part of each longest chain that ends with t.
func (t *task) chains(work string) (parts []time.Duration) {
	if t == nil {
		return []time.Duration{0}
	}
	late := t.signalled.Sub(t.came)
	if t.needs != nil && late > -tie {
		parts = t.needs.chains(work)
	}
	if t.needs == nil || late < tie {
		parts = append(parts, t.after.chains(work)...)
	}
	for i := 0; i < len(parts) && t.work == work; i++ {
		parts[i] += t.ended.Sub(t.began)
	}
	return []time.Duration{slices.Min(parts), slices.Max(parts)}
}
