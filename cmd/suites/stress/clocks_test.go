//go:build linux

package stress

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"latecc/cmd/suites/testbed"
)

// Across a suspend the counter runs on or starts again, while the kernel's clock stands still.
func TestClockJumps(t *testing.T) {
	testbed.SpoilsRecordings(t)
	for _, jump := range []string{"1h", "-10s"} {
		for when, last := range map[string]string{"before-a-beat": "sleep 300ms", "at-the-end": "call"} {
			t.Run(jump+"/"+when, func(t *testing.T) {
				binary := probed(t)
				start := time.Now()
				p := prepare(t, binary, "auto", "obey").with("LATECC_CLOCK=monotonic").start()
				stdout := p.tell("sleep 100ms", "jump "+jump, last).succeed()
				elapsed, report := time.Since(start), p.report()
				checkCounts(t, stdout, report)
				checkWarning(t, report, "the clock jumped")
				if wall := time.Duration(report.WallNS); wall < 100*time.Millisecond || wall > elapsed {
					t.Errorf("the run took %v, want 100ms to %v", wall, elapsed)
				}
				if slept := time.Duration(*report.Function("time.Sleep").WallNS); slept < 90*time.Millisecond || slept > elapsed {
					t.Errorf("sleeps that did not span the jump took %v, want 100ms to %v", slept, elapsed)
				}
			})
		}
	}
}

// Cores whose counters disagree make the clock step to and fro.
func TestUnsteadyClock(t *testing.T) {
	p := prepare(t, probed(t), "full", "obey").with("LATECC_CLOCK=monotonic", "GOMAXPROCS=8")
	start := time.Now()
	p.start().tell("bustle")
	for range 10 {
		p.tell("jump -500us", "sleep 1ms", "jump 500us")
	}
	stdout := p.succeed()
	elapsed, report := time.Since(start), p.report()
	checkCounts(t, stdout, report)
	for _, f := range report.Functions {
		if f.MaxNS != nil && (*f.MaxNS < 0 || *f.MaxNS > int64(elapsed)) {
			t.Errorf("a call of %s took %d ns in a run of %v", f.Name, *f.MaxNS, elapsed)
		}
	}
}

func TestGVisor(t *testing.T) {
	line := append(testbed.GVisor(t), build(t, "stress", testbed.Instrumented+" -portable"), "obey")
	p := prepare(t, line[0], "auto", line[1:]...)
	stdout := p.start().tell("call", "burn 3s").succeed()
	report := p.report()
	checkCounts(t, stdout, report)
	checkWarning(t, report, "coarse steps")
	heavy, light := *report.Function("main.heavy").SelfNS, *report.Function("main.light").SelfNS
	t.Log(report.Samples, " samples; ", heavy, " and ", light, " ns of ", report.CPUNS, "; ", strings.Join(report.Warnings, "; "))
	if share := float64(heavy) / float64(heavy+light); share < 0.70 || share > 0.80 {
		t.Errorf("main.heavy has %.2f of the work, want 0.75", share)
	}
}

// The sanitizer holds signals back, and runs the handler later with the old registers.
func TestThreadSanitizer(t *testing.T) {
	onlyWith(t, "LATECC_TEST_SYSTEMS", "systems")
	binary := build(t, "stresscgo", testbed.Instrumented, "-tags=tsan")
	for i := range runs(t, 6) {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			p := prepare(t, binary, modes[i%len(modes)]).start()
			checkCounts(t, p.succeed(), p.report())
		})
	}
}
