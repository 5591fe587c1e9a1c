// Relabelled makes seeded, random calls that set pprof labels as they go, and prints how many of each function had each label.
package main

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
)

// A call has the first value of each key that was set while it ran. One that was removed, and then set to another, is mixed.
type call struct {
	first map[string]string
	mixed map[string]bool
}

type actor struct {
	random *rand.Rand
	ctx    context.Context
	open   []*call
	counts map[string]int
	// overwrote says that the outermost call has given a key that it had another value.
	overwrote bool
}

func (a *actor) labels() map[string]string {
	labels := map[string]string{}
	pprof.ForLabels(a.ctx, func(key, value string) bool {
		labels[key] = value
		return true
	})
	return labels
}

func (a *actor) with(key, value string, run func()) {
	before, outer := a.labels(), a.ctx
	defer func() { a.ctx = outer }()
	a.overwrote = a.overwrote || before[key] != ""
	pprof.Do(a.ctx, pprof.Labels(key, value), func(ctx context.Context) {
		a.ctx = ctx
		for _, c := range a.open {
			for key, value := range a.labels() {
				first, seen := c.first[key]
				if _, had := before[key]; !seen {
					c.first[key] = value
				} else if !had && first != value {
					c.mixed[key] = true
				}
			}
		}
		run()
	})
}

func (a *actor) act(deeper func()) {
	for range a.random.IntN(3) {
		switch a.random.IntN(12) {
		case 0:
			runtime.Gosched()
		case 1, 2, 3, 4:
			a.with([]string{"route", "tenant", "span"}[a.random.IntN(3)], strings.Repeat("v", 1+30*a.random.IntN(3)), func() { a.act(deeper) })
		default:
			deeper()
		}
	}
}

func (a *actor) run(function string, deeper func()) {
	c := &call{map[string]string{}, map[string]bool{}}
	a.open = append(a.open, c)
	defer func() {
		a.open = a.open[:len(a.open)-1]
		labels := a.labels()
		maps.Copy(labels, c.first)
		for key, value := range labels {
			if !c.mixed[key] {
				a.counts[function+"/"+key+"="+value]++
			}
		}
	}()
	a.act(deeper)
}

//go:noinline
func (a *actor) outer() {
	defer func() { _ = recover() }()
	a.overwrote = false
	a.run("outer", a.middle)
}

//go:noinline
func (a *actor) middle() { a.run("middle", a.inner) }

//go:noinline
func (a *actor) inner() {
	a.run("inner", func() {
		// A call that panics lasts until the recovery, and so sees its callers put their old values back.
		if a.random.IntN(20) == 0 && !a.overwrote {
			panic("its callers end too")
		}
	})
}

func main() {
	var actors sync.WaitGroup
	var mu sync.Mutex
	counts := map[string]int{}
	for seed := range uint64(4) {
		actors.Go(func() {
			a := &actor{random: rand.New(rand.NewPCG(seed, 1)), ctx: context.Background(), counts: map[string]int{}}
			for range 10_000 {
				a.outer()
			}
			mu.Lock()
			defer mu.Unlock()
			for name, n := range a.counts {
				counts[name] += n
			}
		})
	}
	actors.Wait()
	for name, n := range counts {
		fmt.Println(name, n)
	}
}
