//go:build linux

package stress

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"latecc/cmd/internal/data/live"
	"latecc/cmd/suites/testbed"
)

// points returns the names of the protocol's points, in the order of their numbers.
func points(t *testing.T) (names []string) {
	source, err := os.ReadFile(filepath.Join(testbed.Root, "runtime", "protocol.go"))
	check(t, err)
	list := regexp.MustCompile(`(?s)const \((.*) lateccPoint = iota(.*?)\tlateccPoints\n`).FindSubmatch(source)
	if list == nil {
		t.Fatal("protocol.go has no list of points")
	}
	return strings.Fields(string(list[1]) + string(list[2]))
}

// stalling has threads sleep at the points that a seed draws, the collector spoil what it frees, and the log use its pages again.
func (p *process) stalling(seed int) *process {
	return p.with("STRESS_SEED="+strconv.Itoa(seed), "STRESS_POINTS="+strings.Join(points(p.t), " "), "GODEBUG=clobberfree=1", "LATECC_RING=64KiB")
}

// checkSleeps holds the time of a function that only waits between the program's two measurements.
func checkSleeps(t *testing.T, told map[string]float64, report *testbed.Report) {
	t.Helper()
	const samplingError = 0.02
	if wall := float64(*report.Function("main.sleep").WallNS); wall < told["inside"]*(1-samplingError) || wall > told["outside"]*(1+samplingError) {
		t.Errorf("main.sleep took %.0f ns, want %.0f to %.0f", wall, told["inside"], told["outside"])
	}
}

func TestInterleavings(t *testing.T) {
	for i, mode := range []string{"auto", "full"} {
		t.Run(mode, func(t *testing.T) {
			p := prepare(t, probed(t), mode, "mix", "return").stalling(i + 1).start().awaitLine()
			p.window(time.Second)
			stdout := p.succeed()
			told, report := testbed.Told(t, stdout), p.report()
			for _, point := range points(t) {
				if told[point] == 0 {
					t.Errorf("no thread came to %s", point)
				}
			}
			checkCounts(t, stdout, report)
			checkSleeps(t, told, report)
		})
	}
}

func TestLookWhileGoroutinesMultiply(t *testing.T) {
	for seed := range runs(t, 4) {
		prepare(t, probed(t), "auto", "outgrow").stalling(seed + 1).start().succeed()
	}
}

func TestANamedFunctionIsTimedOnAPThatMeetsItWhileAnotherNamesIt(t *testing.T) {
	for seed := range 16 {
		p := prepare(t, probed(t), "auto", "follow").stalling(seed+1).with("GOMAXPROCS=2", "LATECC_TIME=main.follow.*").start()
		calls, report := testbed.Told(t, p.succeed())["calls"], p.report()
		for i := range 4 {
			if f := report.Function(fmt.Sprint("main.follow.func", i+1)); float64(*f.TimedCalls) != calls {
				t.Errorf("%d of the %v calls of %s were timed", *f.TimedCalls, calls, f.Name)
			}
		}
	}
}

func TestHeapDumpsWhileSystemCallsEnd(t *testing.T) {
	prepare(t, probed(t), "auto", "dumps").stalling(1).with("GOMAXPROCS=8").start().succeed()
}

func TestLookAtGoroutinesThatEnd(t *testing.T) {
	p := prepare(t, probed(t), "count", "vanish").stalling(1).start().awaitLine()
	p.window(100 * time.Millisecond)
	if f := p.window(100 * time.Millisecond).Find("main.parked"); f != nil && f.BlockedNS != nil && *f.BlockedNS > 0 {
		t.Errorf("goroutines that had ended waited for %d ns", *f.BlockedNS)
	}
	p.succeed()
}

// TestStress runs the mix in rounds, which go through every mode and ending, with and without stalls.
func TestStress(t *testing.T) {
	length, longest, binary := 3*time.Second, 500*time.Millisecond, probed(t)
	if value := os.Getenv("LATECC_TEST_STRESS"); value != "" {
		var err error
		length, err = time.ParseDuration(value)
		check(t, err)
		longest = 10 * time.Second
	}
	if os.Getenv("LATECC_TEST_RACE") != "" {
		binary = build(t, "stress", testbed.Instrumented, "-race")
	}
	endings := []struct{ name, status, stderr string }{
		{"term", "signal: terminated", ""},
		{"panic", "exit status 2", "panic: the end\n"},
		{"exit", "exit status 7", ""},
		{"kill", "signal: killed", ""},
		{"return", success, ""},
	}
	for round, start := 0, time.Now(); (round < len(modes) || time.Since(start) < length) && !t.Failed(); round++ {
		mode, ending := modes[round%len(modes)], endings[round%len(endings)]
		t.Run(fmt.Sprint(round, "-", mode, "-", ending.name), func(t *testing.T) {
			p := prepare(t, binary, mode, "mix", ending.name)
			if round%2 == 1 {
				p.stalling(round)
			}
			p.start().awaitLine()
			for i, end := 0, time.Now().Add(longest/time.Duration(1+round%4)); time.Now().Before(end); i++ {
				p.window(200 * time.Millisecond)
				if i == 3 && mode == "count" {
					time.Sleep(live.Lease + 300*time.Millisecond) // until the process is lowered
				}
			}
			got := p.finish()
			checkSame(t, outcome{ending.status, got.stdout, ending.stderr}, got)
			report := p.report()
			checkCounts(t, got.stdout, report)
			if mode != "count" {
				checkSleeps(t, testbed.Told(t, got.stdout), report)
			}
		})
	}
}
