package walltime

import (
	"fmt"
	"maps"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"

	"latecc/cmd/internal/base/stats"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/suites/testbed"
)

// laps is what the program's clocks showed around one function's calls, in ns.
type laps struct{ Calls, Laps, Wall, Inside, CPU, Blocked float64 }

// measured is what the program prints.
type measured struct {
	Functions map[string]laps
	// Interruptions are shares of its thread's CPU, such as signals take.
	Interruptions []float64
}

// signalShare is the most of the CPU that latecc's signals took. The kernel's own interrupts also come in a plain build.
func (m measured) signalShare(plain measured) float64 {
	with, withMargin := stats.Mean(m.Interruptions)
	without, withoutMargin := stats.Mean(plain.Interruptions)
	return max(with-without+math.Hypot(withMargin, withoutMargin), 0)
}

// bounds hold the truth. They are apart by what lies between the program's clock
// reads and the function's edges, without which an exact figure could never hold.
type bounds struct{ low, high float64 }

// A coverage sums the intervals of one function and figure.
type coverage struct {
	held, all                     int
	truth, reported, error, slack float64
}

func (c *coverage) add(reported, halfWidth int64, truth bounds) {
	if c.all++; float64(reported+halfWidth) >= truth.low && float64(reported-halfWidth) <= truth.high {
		c.held++
	}
	c.truth, c.slack = c.truth+(truth.low+truth.high)/2, c.slack+(truth.high-truth.low)/2
	c.reported, c.error = c.reported+float64(reported), c.error+float64(halfWidth)
}

// coverages are by figure, then by function.
type coverages map[string]map[string]*coverage

func (c coverages) of(figure, function string) *coverage {
	if c[figure][function] == nil {
		c[figure][function] = new(coverage)
	}
	return c[figure][function]
}

func TestIntervals(t *testing.T) {
	const program = "./testdata/programs/intervals"
	plain, binary := testbed.Build(t, program), testbed.Build(t, program, testbed.Instrumented)
	all := coverages{"CPU": {}, "wall": {}, "blocked": {}}
	for range runs(10, 100) {
		result, r := testbed.Record(t, binary, defaultMode)
		own := testbed.Decode[measured](t, result.Stdout)
		without := testbed.Decode[measured](t, testbed.Succeed(t, exec.Command(plain, "interruptions")).Stdout)
		all.addRun(t, r, own.Functions, own.signalShare(without))
	}

	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nfigure\tfunction\theld\ttruth\tbias\tinterval\tallowance")
	for _, figure := range slices.Sorted(maps.Keys(all)) {
		var held, intervals int
		for _, name := range slices.Sorted(maps.Keys(all[figure])) {
			c := all[figure][name]
			held, intervals = held+c.held, intervals+c.all
			fmt.Fprintf(table, "%s\t%s\t%d/%d\t%.1f ms\t%+.2f%%\t±%.2f%%\t±%.2f%%\n", figure, name, c.held, c.all,
				c.truth/float64(c.all)/1e6, 100*(c.reported/c.truth-1), 100*c.error/c.truth, 100*c.slack/c.truth)
		}
		fmt.Fprintf(table, "%s\tall\t%d/%d\t\t\t\t\n", figure, held, intervals)
		if intervals == 0 || held*10 < intervals*9 {
			t.Errorf("%d of %d intervals of %s time hold the truth", held, intervals, figure)
		}
	}
	if err := table.Flush(); err != nil {
		t.Fatal(err)
	}
	t.Log(text.String())
}

// The allowances for what the program cannot measure, in ns.
const (
	// loopStep is the caller's loop and call, which a lap around many calls includes.
	loopStep = 3
	// counting is a call's inline probe: one decrement and one branch.
	counting = 1
	// probes is what a timed call's entry and exit take outside their own clock reads.
	probes = 100
	// channelStep is from a clock read to the parking or waking that follows it.
	channelStep = 200
	// coldChannelStep is the same on a core that has just slept for milliseconds.
	coldChannelStep = 2000
	// syscallHooks is what latecc does as a system call starts and ends, and takes out of its CPU.
	syscallHooks = 200
)

func (c coverages) addRun(t *testing.T, r *testbed.Report, truths map[string]laps, signalShare float64) {
	empty := truths["nothing"]
	delete(truths, "nothing")
	for name, truth := range truths {
		f := r.Function(name)
		checkKind(t, f)
		edges := truth.Calls * loopStep
		if f.TimedCalls != nil {
			edges += float64(*f.TimedCalls) * probes
		}
		// Clocks on both sides of a function's edges need no allowance.
		wall := bounds{truth.Inside, truth.Wall}
		if truth.Inside == 0 {
			wall.low = truth.Wall - truth.Laps*empty.Wall/empty.Laps - edges
		}
		c.of("wall", name).add(*f.WallNS, *f.WallErrorNS, wall)

		// A goroutine that waits changes threads, so no clock has its CPU.
		if strings.HasSuffix(name, "Wait") {
			steps := truth.Calls * channelStep
			if name == "main.longWait" {
				steps = truth.Calls * coldChannelStep
			}
			c.of("blocked", name).add(*f.BlockedNS, *f.BlockedErrorNS, bounds{truth.Blocked - steps, truth.Blocked + steps})
			continue
		}
		if strings.HasSuffix(name, "SystemCall") {
			edges += truth.Calls * syscallHooks
		}
		// The thread's CPU clock also runs during signals and probes, which the report takes out.
		low := truth.CPU*(1-signalShare) - truth.Laps*empty.CPU/empty.Laps - truth.Calls*counting - edges
		// A lap holds all of a timed call's probes, and no function runs for longer than its body lasts.
		high := truth.CPU
		if truth.Inside > 0 {
			low, high = min(low, truth.Inside*(1-signalShare)), min(high, truth.Wall)
		}
		c.of("CPU", name).add(*f.TotalNS, *f.TotalErrorNS, bounds{low, high})
	}
}

// checkKind makes sure that a function is still of the kind that its name says.
func checkKind(t *testing.T, f *model.Function) {
	switch {
	case strings.HasPrefix(f.Name, "main.inlined") && f.Inlined != profile.AlwaysInlined:
		t.Errorf("%s is %s inlined", f.Name, f.Inlined)
	case strings.HasPrefix(f.Name, "main.timed") && *f.TimedCalls*100 < *f.Calls*99,
		strings.HasPrefix(f.Name, "main.untimed") && *f.TimedCalls*2 > *f.Calls:
		t.Errorf("%d of the %d calls of %s were timed", *f.TimedCalls, *f.Calls, f.Name)
	}
}
