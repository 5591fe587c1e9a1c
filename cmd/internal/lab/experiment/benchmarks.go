package experiment

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ErrNoBenchmark says that a target has no benchmark to run.
var ErrNoBenchmark = errors.New("no benchmark that reports ns/op matches -bench")

// A Benchmark is one result of a Go benchmark.
type Benchmark struct {
	// Name is as -bench matches it, without the number of CPUs.
	Name       string
	Iterations int
	// PerIteration is in nanoseconds.
	PerIteration float64
}

// A benchmarkReader finds results in a test binary's output.
type benchmarkReader struct {
	// announced is the last name on a line of its own, as -test.v prints them.
	announced string
	results   []Benchmark
}

func (r *benchmarkReader) read(line string) {
	fields := strings.Fields(line)
	if len(fields) == 1 && strings.HasPrefix(line, "Benchmark") {
		r.announced = fields[0]
	}
	// A benchmark's own output may come before its name.
	unit := slices.Index(fields, "ns/op")
	if unit < 3 || r.announced == "" || !strings.Contains(fields[unit-3], r.announced) {
		return
	}
	iterations, err := strconv.Atoi(fields[unit-2])
	if err != nil {
		return
	}
	if each, err := strconv.ParseFloat(fields[unit-1], 64); err == nil {
		r.results = append(r.results, Benchmark{r.announced, iterations, each})
	}
}

// testFlag returns the last value that args give a test binary's flag.
func testFlag(args []string, name string) (value string) {
	for i, arg := range args {
		if given, ok := strings.CutPrefix(arg, "-test."+name+"="); ok {
			value = given
		} else if arg == "-test."+name && i+1 < len(args) {
			value = args[i+1]
		}
	}
	return value
}

// pin decides the processes of a run, once. Left alone, a benchmark runs for a fixed
// time and a slower build just does less. One process has one count for all its
// benchmarks, so each gets a process of its own.
func (l *Lab) pin(ctx context.Context, v Variant) error {
	if l.invocations != nil {
		return nil
	}
	args := l.options.Args
	if !l.options.IsBenchmark() {
		l.invocations = [][]string{args}
		return nil
	}
	// Flags must come before the arguments that are not flags, and the last of a name wins.
	end := 0
	for i, arg := range args {
		if strings.HasPrefix(arg, "-test.") {
			end = i + 1
			if !strings.Contains(arg, "=") && end < len(args) && !strings.HasPrefix(args[end], "-") {
				end++
			}
		}
	}
	with := func(options ...string) []string {
		return slices.Concat(args[:end], []string{"-test.v"}, options, args[end:])
	}
	first := with("-test.count=1")
	if testFlag(args, "benchtime") == "" {
		first = with("-test.count=1", "-test.benchtime=250ms")
	}
	l.Say("pinning the iteration counts of the benchmarks")
	run, err := l.run(ctx, v, [][]string{first}, nil)
	if err != nil {
		return err
	}
	defer run.Discard()
	if len(run.Benchmarks) == 0 {
		return fmt.Errorf("%w=%s", ErrNoBenchmark, testFlag(args, "bench"))
	}
	if testFlag(args, "run") != "^$" {
		l.Say("only the benchmarks are timed; leave out -bench to time the tests")
	}
	for _, b := range slices.CompactFunc(run.Benchmarks, func(a, b Benchmark) bool { return a.Name == b.Name }) {
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(b.Name), "/", "$/^") + "$"
		l.invocations = append(l.invocations, with("-test.run=^$", "-test.bench="+pattern, fmt.Sprintf("-test.benchtime=%dx", b.Iterations)))
	}
	return nil
}
