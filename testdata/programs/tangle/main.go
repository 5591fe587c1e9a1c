// Tangle runs a random graph of tasks, which wait for each other in every way. It prints each task's
// time in nanoseconds, and its worker's task before. Only a trace can tell whether a task had to wait,
// so task N waits in the region "await:N" and ends waits in "signal:N". The tasks count from 1, and 0 is main.
//
//	tangle SEED
package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime/trace"
	"strconv"
	"sync"
	"time"
)

// A task comes after its worker's last, and after another's that it needs.
type task struct {
	id, after    int
	await        func()
	signals      []func()
	work         string
	length, took time.Duration
}

func main() {
	seed, _ := strconv.Atoi(os.Args[1])
	random, start := rand.New(rand.NewPCG(uint64(seed), 0)), time.Now()
	var all []*task
	workers := make([][]*task, 3+random.IntN(4))
	for i := range 80 {
		t := &task{id: i + 1, work: workNames[random.IntN(len(workNames))], length: time.Duration(2000+random.IntN(6000)) * time.Microsecond}
		worker := &workers[random.IntN(len(workers))]
		if len(*worker) > 0 {
			t.after = (*worker)[len(*worker)-1].id
		}
		if len(all) > 0 {
			needs := all[max(len(all)-1-random.IntN(6), 0)]
			await, signal := links[random.IntN(len(links))]()
			through := signallers[random.IntN(len(signallers))]
			t.await, needs.signals = await, append(needs.signals, func() { through(signal) })
		}
		all, *worker = append(all, t), append(*worker, t)
	}
	var group sync.WaitGroup
	group.Add(len(workers))
	for _, tasks := range workers {
		last := tasks[len(tasks)-1]
		last.signals = append(last.signals, group.Done)
	}
	for _, tasks := range workers {
		go perform(tasks)
	}
	waiting := region("await", 0)
	group.Wait()
	waiting.End()
	fmt.Println("wall", int64(time.Since(start)))
	for _, t := range all {
		fmt.Printf("after:%d %d\ntook:%[1]d:%[3]s %d\n", t.id, t.after, t.work, int64(t.took))
	}
}

func region(kind string, task int) *trace.Region {
	return trace.StartRegion(context.Background(), kind+":"+strconv.Itoa(task))
}

func perform(tasks []*task) {
	for _, t := range tasks {
		if t.await != nil {
			waiting := region("await", t.id)
			t.await()
			waiting.End()
		}
		began := time.Now()
		works[t.work](t.length)
		t.took = time.Since(began)
		signalling := region("signal", t.id)
		for _, signal := range t.signals {
			signal()
		}
		signalling.End()
	}
}
