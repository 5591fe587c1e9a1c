package main

import (
	"time"

	"latecc/testdata/programs/threadclock"
)

// These cases tempt a profiler to blame the wrong function.

type action interface{ execute() }

type moveAction struct{}

//go:noinline
func (*moveAction) execute() {}

type drawAction struct{}

//go:noinline
func (*drawAction) execute() {}

type queued struct {
	action   action
	priority uint32
}

//go:noinline
func bubbleSort(queue []queued) {
	for end := len(queue); end > 1; end-- {
		for i := 1; i < end; i++ {
			if queue[i].priority < queue[i-1].priority {
				queue[i], queue[i-1] = queue[i-1], queue[i]
			}
		}
	}
}

//go:noinline
func executeAll(queue []queued, times int) {
	for range times {
		for _, q := range queue {
			q.action.execute()
		}
	}
}

// framework sorts its actions and then runs them: nearly all calls are of empty
// methods, and four fifths of a plain build's time is the sort.
func framework() {
	queue := make([]queued, 1000)
	var sorting, executing time.Duration
	for range 1000 {
		for i := range queue {
			sink = sink*6364136223846793005 + 1442695040888963407
			queue[i] = queued{&moveAction{}, uint32(sink >> 32)}
			if i%2 == 0 {
				queue[i].action = &drawAction{}
			}
		}
		start := cpu()
		bubbleSort(queue)
		sorted := cpu()
		executeAll(queue, 28)
		sorting, executing = sorting+sorted-start, executing+cpu()-sorted
	}
	tell("main.bubbleSort", float64(sorting)/float64(sorting+executing))
}

type settings struct{ value uint64 }

//go:noinline
func (s *settings) set(value uint64) { s.value = value }

//go:noinline
func (s *settings) apply(value uint64) { s.set(value) }

//go:noinline
func (s *settings) update(value uint64) { s.apply(value) }

//go:noinline
func longLoop(s *settings, steps int) {
	x := sink
	for range steps {
		x = x*x + 1
	}
	s.update(x)
}

// setter is where a profiler that samples at safe points sees only the setter.
func setter() {
	var s settings
	steps := stepsFor(20 * time.Microsecond)
	var calls [100]time.Duration
	var sum time.Duration
	for range 250 {
		for i := range calls {
			start := time.Now()
			longLoop(&s, steps)
			calls[i] = time.Since(start)
		}
		sum += usual(calls[:]) * time.Duration(len(calls))
	}
	tell("main.longLoop", float64(sum))
}

// A list comes in two kinds, with grow inlined and without.
type list struct {
	items []uint64
	size  int
}

func (l *list) growInlined() {
	for range 100 {
		sink = sink*sink + 1
	}
	l.size = 0
}

//go:noinline
func (l *list) grow() { l.growInlined() }

func (l *list) addInlined(item uint64) {
	if l.size == len(l.items) {
		l.growInlined()
	}
	l.items[l.size] = item
	l.size++
}

func (l *list) add(item uint64) {
	if l.size == len(l.items) {
		l.grow()
	}
	l.size++
}

// addMany serves both phases, so the same instructions run in each.
//
//go:noinline
func addMany(a, b *list, n int) {
	for i := range n {
		a.addInlined(uint64(i))
		b.add(uint64(i))
	}
}

//go:noinline
func warmUp() {
	a, b := list{items: make([]uint64, 1)}, list{items: make([]uint64, 1)}
	for range 1500 {
		addMany(&a, &b, 1000)
	}
}

//go:noinline
func fill() {
	a, b := list{items: make([]uint64, 1000)}, list{items: make([]uint64, 1000)}
	for range 200_000 {
		a.size, b.size = 0, 0
		addMany(&a, &b, 1000)
	}
}

func fillLists() {
	start := cpu()
	warmUp()
	warm := cpu()
	fill()
	tell("main.warmUp", float64(warm-start))
	tell("main.fill", float64(cpu()-warm))
}

// crowded is fillLists, with the share of the thread's CPU that interruptions take.
func crowded() {
	tell("interruptions", threadclock.Interruptions(100*time.Millisecond))
	fillLists()
}
