package main

import "time"

// In each of these cases four functions do one, two, three and four units of the same work.

func tellShares(prefix string) {
	for i, name := range []string{"A", "B", "C", "D"} {
		tell(prefix+name, float64(i+1)/10)
	}
}

//go:noinline
func shortA(x uint64, unit int) uint64 { return spin(x, unit) }

//go:noinline
func shortB(x uint64, unit int) uint64 { return spin(x, 2*unit) }

//go:noinline
func shortC(x uint64, unit int) uint64 { return spin(x, 3*unit) }

//go:noinline
func shortD(x uint64, unit int) uint64 { return spin(x, 4*unit) }

// short runs functions of 12 to 48 µs for 0.1 s.
func short() {
	unit := stepsFor(12 * time.Microsecond)
	for range 830 {
		sink = shortD(shortC(shortB(shortA(sink, unit), unit), unit), unit)
	}
	tellShares("main.short")
}

func inlinedA(x uint64, unit int) uint64 { return spin(x, unit) }
func inlinedB(x uint64, unit int) uint64 { return spin(x, 2*unit) }
func inlinedC(x uint64, unit int) uint64 { return spin(x, 3*unit) }
func inlinedD(x uint64, unit int) uint64 { return spin(x, 4*unit) }

func inlined() {
	unit := stepsFor(2 * time.Microsecond)
	for range 150_000 {
		sink = inlinedD(inlinedC(inlinedB(inlinedA(sink, unit), unit), unit), unit)
	}
	tellShares("main.inlined")
}

// unit is about 8 ns, without a loop whose end could be mispredicted.
func unit(x uint64) uint64 {
	x = x*x + 1
	x = x*x + 1
	x = x*x + 1
	x = x*x + 1
	x = x*x + 1
	return x*x + 1
}

//go:noinline
func tinyA(x uint64) uint64 { return unit(x) }

//go:noinline
func tinyB(x uint64) uint64 { return unit(unit(x)) }

//go:noinline
func tinyC(x uint64) uint64 { return unit(unit(unit(x))) }

//go:noinline
func tinyD(x uint64) uint64 { return unit(unit(unit(unit(x)))) }

// tiny runs functions of 20 ns on average for 3 s.
func tiny() {
	x := sink
	for range stepsFor(3*time.Second) / 60 {
		x = tinyD(tinyC(tinyB(tinyA(x))))
	}
	sink = x
	tellShares("main.tiny")
}

// samplerInterval is latecc's mean interval.
const samplerInterval = 900 * time.Microsecond

var phaseStart time.Time

// The phases end by the clock, so that the work keeps its period exactly. They
// are nosplit so as to have no probes: only samples can tell them apart.

//go:noinline
//go:nosplit
func firstQuarter(period time.Duration) {
	for time.Since(phaseStart) < period+samplerInterval/4 {
		sink = spin(sink, 1000)
	}
}

//go:noinline
//go:nosplit
func restOfPeriod(period time.Duration) {
	for time.Since(phaseStart) < period+samplerInterval {
		sink = spin(sink, 1000)
	}
}

func periodic() {
	var first, rest time.Duration
	phaseStart = time.Now()
	last := cpu()
	for period := time.Duration(0); period < 3*time.Second; period += samplerInterval {
		firstQuarter(period)
		middle := cpu()
		restOfPeriod(period)
		end := cpu()
		first, rest, last = first+middle-last, rest+end-middle, end
	}
	tell("main.firstQuarter", float64(first)/float64(first+rest))
	tell("main.restOfPeriod", float64(rest)/float64(first+rest))
}
