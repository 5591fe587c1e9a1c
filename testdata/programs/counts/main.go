// Counts makes over 100 million calls on 64 goroutines while the collector runs
// and stacks move, and prints how many of each it made.
package main

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

const goroutines, rounds = 64, 1_200_000

// A tally is one goroutine's own count.
type tally struct{ leaf, branch, descend, allocate, survive uint64 }

//go:noinline
func leaf(t *tally) { t.leaf++ }

//go:noinline
func branch(t *tally) {
	t.branch++
	leaf(t)
}

//go:noinline
func descend(t *tally, depth int) int {
	t.descend++
	var frame [64]int
	if frame[depth%len(frame)] = depth; depth == 0 {
		return 0
	}
	return descend(t, depth-1) + frame[1]
}

//go:noinline
func allocate(t *tally) []byte {
	t.allocate++
	return make([]byte, 4096)
}

//go:noinline
func survive(t *tally) {
	t.survive++
	defer func() { _ = recover() }()
	descend(t, 3)
	leaf(nil)
}

func work(t *tally, seed uint64) {
	for i := range rounds {
		if seed = seed*6364136223846793005 + 1442695040888963407; seed>>63 == 0 {
			leaf(t)
		} else {
			branch(t)
		}
		if i%1000 == 0 {
			runtime.KeepAlive(allocate(t))
		}
		if i%100_000 == 0 {
			descend(t, int(seed>>54))
			survive(t)
		}
	}
	runtime.Goexit()
}

func main() {
	var done atomic.Bool
	go func() {
		for !done.Load() {
			runtime.GC()
		}
	}()
	var tallies [goroutines]struct {
		tally
		_ [128]byte
	}
	var workers sync.WaitGroup
	for i := range tallies {
		workers.Go(func() { work(&tallies[i].tally, uint64(i)) })
	}
	workers.Wait()
	done.Store(true)

	sums := map[string]uint64{"main.work": goroutines}
	for _, t := range tallies {
		sums["main.leaf"] += t.leaf + t.survive // each survive enters a leaf that faults
		sums["main.branch"] += t.branch
		sums["main.descend"] += t.descend
		sums["main.allocate"] += t.allocate
		sums["main.survive"] += t.survive
	}
	for name, calls := range sums {
		fmt.Println(name, calls)
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	fmt.Println("collections", stats.NumGC)
}
