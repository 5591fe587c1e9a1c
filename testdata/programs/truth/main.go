// Truth holds programs whose true profile is known. Each measures that truth
// itself as it runs, and prints it as lines of a name and a number.
//
//	truth CASE [PPROF_FILE]
package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"latecc/testdata/programs/threadclock"
)

var cases = map[string]func(){
	"short":     short,
	"inlined":   inlined,
	"tiny":      tiny,
	"framework": framework,
	"setter":    setter,
	"list":      fillLists,
	"crowded":   crowded,
	"blocked":   blocked,
	"periodic":  periodic,
	"latency":   latency,
	"rare":      rare,
	"stalls":    stalls,
	"overlap":   overlap,
	"waits":     waits,
	"switching": switching,
	"preempted": preempted,
}

var stopProfile = func() {}

func main() {
	if len(os.Args) > 2 {
		file, err := os.Create(os.Args[2])
		if err == nil {
			err = pprof.StartCPUProfile(file)
		}
		if err != nil {
			panic(err)
		}
		stopProfile = pprof.StopCPUProfile
	}
	runtime.LockOSThread() // so that the thread's CPU clock is this goroutine's
	cases[os.Args[1]]()
	stopProfile()
}

func tell(name string, value float64) { fmt.Println(name, value) }

func cpu() time.Duration { return threadclock.Now() }

// usual returns the median time of some short, equal pieces of work. The thread's CPU
// clock would also count the profiler's interrupts, which few of the pieces have.
func usual(pieces []time.Duration) time.Duration {
	slices.Sort(pieces)
	return pieces[len(pieces)/2]
}

var sink uint64 = 1

// spin is a chain of dependent multiplications, so its time is in proportion
// to its steps wherever it is placed. It is inlined.
func spin(x uint64, steps int) uint64 {
	for range steps {
		x = x*x + 1
	}
	return x
}

// stepsFor returns the steps that take about d.
func stepsFor(d time.Duration) int {
	const steps = 100_000
	fastest := time.Hour
	for range 3 {
		start := time.Now()
		sink = spin(sink, steps)
		fastest = min(fastest, time.Since(start))
	}
	return int(steps * d / fastest)
}
