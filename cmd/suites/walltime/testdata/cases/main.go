// Cases holds programs whose wall time is easy to get wrong. Each prints its own
// measurements as lines of a name and a number.
package main

import (
	"fmt"
	"os"
	"runtime"
	"syscall"
	"time"

	"latecc/testdata/programs/threadclock"
)

func main() {
	map[string]func(){"rare": rare, "recursive": recursive, "syscalls": syscalls, "tiny": tiny}[os.Args[1]]()
}

func tell(name string, d time.Duration) { fmt.Println(name, int64(d)) }

var sink uint64 = 1

func spin(steps int) {
	x := sink
	for range steps {
		x = x*x + 1
	}
	sink = x
}

func sleep(d time.Duration) time.Duration {
	start := time.Now()
	time.Sleep(d)
	return time.Since(start)
}

// cached is far too hot to time, and then misses.
//
//go:noinline
func cached(key int) time.Duration {
	if key%250_000 == 249_999 {
		return sleep(40 * time.Millisecond)
	}
	spin(30)
	return 0
}

//go:noinline
func tick() time.Duration { return sleep(2 * time.Millisecond) }

func rare() {
	var missing, ticking time.Duration
	for key := range 2_000_000 {
		if missing += cached(key); key%25_000 == 0 {
			ticking += tick()
		}
	}
	tell("main.cached", missing)
	tell("main.tick", ticking)
}

//go:noinline
func descend(depth int) time.Duration {
	if depth == 0 {
		return sleep(100 * time.Millisecond)
	}
	return descend(depth - 1)
}

//go:noinline
func even(depth int) time.Duration {
	if depth == 0 {
		return sleep(100 * time.Millisecond)
	}
	return odd(depth - 1)
}

//go:noinline
func odd(depth int) time.Duration { return even(depth - 1) }

func recursive() {
	tell("main.descend", descend(20))
	mutual := even(20)
	tell("main.even", mutual)
	tell("main.odd", mutual)
}

var buffer [256 << 10]byte

//go:noinline
func fill(fd int) {
	if _, err := syscall.Read(fd, buffer[:]); err != nil {
		panic(err)
	}
}

//go:noinline
func compute() { spin(20_000) }

// A lapTimes sums laps. The wall clock is read inside, as reading the CPU clock may lose the core.
type lapTimes struct{ wall, cpu time.Duration }

func (t *lapTimes) lap(f func()) {
	cpu, start := threadclock.Now(), time.Now()
	f()
	t.wall += time.Since(start)
	t.cpu += threadclock.Now() - cpu
}

func syscalls() {
	runtime.LockOSThread()
	zeros, err := syscall.Open("/dev/zero", syscall.O_RDONLY, 0)
	if err != nil {
		panic(err)
	}
	var filling, computing, clocks lapTimes
	for range 30_000 {
		filling.lap(func() { fill(zeros) })
		computing.lap(compute)
		clocks.lap(func() {})
	}
	for name, t := range map[string]lapTimes{"main.fill": filling, "main.compute": computing} {
		tell(name+":wall", t.wall-clocks.wall)
		tell(name+":cpu", t.cpu-clocks.cpu)
	}
}

//go:noinline
func less(a, b int) bool { return a < b }

//go:noinline
func lessOnce(a, b int) bool { return a < b }

//go:noinline
func lessRarely(a, b int) bool { return a < b }

func tiny() {
	for i := range 5_000_000 {
		if less(i, 7) || i == 1000 && lessOnce(i, 7) || i%2500 == 0 && lessRarely(i, 7) {
			sink++
		}
	}
}
