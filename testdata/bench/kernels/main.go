// Kernels runs one small benchmark and checks its result:
//
//	kernels NAME [ITERATIONS]
//
// With KERNELS_HEAP=1 it also prints what the benchmark allocated.
//
// All but channels are Go versions of benchmarks in Are We Fast Yet
// (Marr, Daloze and Mössenböck, DLS 2016), with that suite's expected results.
package main

import (
	"os"
	"runtime"
	"strconv"
)

type kernel struct {
	name       string
	iterations int // about 0.15 s
	run        func() int
	want       int
}

var kernels = []kernel{
	{"bounce", 6000, bounce, 1331},
	{"list", 5000, list, 10},
	{"mandelbrot", 3, mandelbrot, 191},
	{"nbody", 4, nbody, -1690859890},
	{"permute", 3500, permute, 8660},
	{"queens", 8000, queens, 15863724},
	{"richards", 130, richards, 23246_09297},
	{"sieve", 9000, sieve, 669},
	{"storage", 280, storage, 5461},
	{"towers", 2500, towers, 8191},
	{"channels", 25, channels, orders * (orders + 1) / 2},
}

func main() {
	if len(os.Args) < 2 || len(os.Args) > 3 {
		usage()
	}
	for _, k := range kernels {
		if k.name != os.Args[1] {
			continue
		}
		if len(os.Args) == 3 {
			var err error
			if k.iterations, err = strconv.Atoi(os.Args[2]); err != nil || k.iterations < 0 {
				usage()
			}
		}
		result := k.name + ": " + strconv.Itoa(k.iterations) + " correct"
		if os.Getenv("KERNELS_HEAP") == "" {
			k.repeat()
		} else {
			result += ", " + allocations(k.repeat)
		}
		if _, err := os.Stdout.WriteString(result + "\n"); err != nil {
			fail(1, err.Error())
		}
		return
	}
	usage()
}

func (k kernel) repeat() {
	for range k.iterations {
		if got := k.run(); got != k.want {
			fail(1, k.name+": got "+strconv.Itoa(got)+", want "+strconv.Itoa(k.want))
		}
	}
}

func allocations(work func()) string {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return strconv.FormatUint(after.Mallocs-before.Mallocs, 10) + " objects, " + strconv.FormatUint(after.TotalAlloc-before.TotalAlloc, 10) + " bytes"
}

func usage() {
	text := "usage: kernels NAME [ITERATIONS]\nnames:"
	for _, k := range kernels {
		text += " " + k.name
	}
	fail(2, text)
}

func fail(status int, message string) {
	println(message)
	os.Exit(status)
}

// random is the suite's generator, on which the expected results depend.
type random int

func newRandom() random { return 74755 }

func (r *random) next() int {
	*r = (*r*1309 + 13849) & 0xffff
	return int(*r)
}
