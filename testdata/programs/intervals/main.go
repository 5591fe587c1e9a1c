// Intervals runs functions of many kinds, and prints as JSON what each truly took.
// With the argument "interruptions" it measures only those.
package main

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"runtime"
	"time"

	"latecc/testdata/programs/threadclock"
)

// A truth sums the laps around one function's calls.
type truth struct {
	Calls, Laps        int
	Wall, CPU, Blocked time.Duration
	// Inside is the wall time between clock reads in the function's own body, if it has any.
	// A helper that read the clock would be timed, and put its probes in there.
	Inside time.Duration
}

var truths = map[string]*truth{}

// interruptions are shares of the thread's CPU, each measured over a millisecond.
var interruptions []float64

func measureInterruptions() {
	runtime.LockOSThread()
	for range 100 {
		interruptions = append(interruptions, threadclock.Interruptions(time.Millisecond))
	}
}

func truthOf(function string) *truth {
	truths[function] = new(truth)
	return truths[function]
}

func main() {
	parts := []func(){withoutSystemCalls, measureInterruptions, amongSystemCalls, waits}
	if len(os.Args) > 1 {
		parts = []func(){measureInterruptions}
	}
	// Each part has the machine to itself, so that the program does not oversubscribe it.
	for _, part := range parts {
		done := make(chan struct{})
		go func() {
			defer close(done)
			part()
		}()
		<-done
	}
	all := struct {
		Functions     map[string]*truth
		Interruptions []float64
	}{truths, interruptions}
	if err := json.NewEncoder(os.Stdout).Encode(all); err != nil {
		panic(err)
	}
}

var started = time.Now()

func now() time.Duration { return time.Since(started) }

// A lap's wall time lies inside its CPU time, since reading the CPU clock is a
// likely place to lose the core. Its CPU means something only on a locked thread.
type lap struct{ cpu, wall time.Duration }

func begin() lap { return lap{threadclock.Now(), now()} }

func (t *truth) end(l lap, calls int) {
	wall, cpu := now(), threadclock.Now()
	t.Calls, t.Laps, t.Wall, t.CPU = t.Calls+calls, t.Laps+1, t.Wall+wall-l.wall, t.CPU+cpu-l.cpu
}

// nothing is what the clocks show for an empty lap.
var nothing = truthOf("nothing")

var sink uint64 = 1

// spin is a chain of multiplications, of about a nanosecond a step.
func spin(steps int) {
	x := sink
	for range steps {
		x = x*x + 1
	}
	sink = x
}

// about varies n, so that no rhythm of the program favours a function.
func about(n int) int { return n/2 + rand.N(n) }

// shortSteps is too short for a function to be timed.
const shortSteps = 300

//go:noinline
func timedLong(t *truth, steps int) {
	entered := now()
	spin(steps)
	t.Inside += now() - entered
}

//go:noinline
func timedShort(t *truth, steps int) {
	entered := now()
	spin(steps)
	t.Inside += now() - entered
}

//go:noinline
func untimed() { spin(shortSteps) }

//go:noinline
func untimedSmall() { spin(shortSteps) }

func inlined(steps int) { spin(steps) }

func withoutSystemCalls() {
	runtime.LockOSThread()
	long, short := truthOf("main.timedLong"), truthOf("main.timedShort")
	large, small, inline := truthOf("main.untimed"), truthOf("main.untimedSmall"), truthOf("main.inlined")
	for range 300 {
		steps, calls := about(100_000), about(500)
		nothing.end(begin(), 0)
		l := begin()
		timedLong(long, steps)
		long.end(l, 1)

		l = begin()
		timedShort(short, 20_000)
		short.end(l, 1)

		l = begin()
		for range calls {
			untimed()
		}
		large.end(l, calls)

		l = begin()
		for range calls / 8 {
			untimedSmall()
		}
		small.end(l, calls/8)

		l = begin()
		inlined(steps)
		inline.end(l, 1)
	}
}
