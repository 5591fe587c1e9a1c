//go:build linux

package witness

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/suites/testbed"
)

// A cause is who waited, for what, and who ended that. Only functions of package main have names.
type cause struct {
	waiter string
	kind   model.WaitKind
	waker  string
}

// asTraced drops what the tracer does not say: a switch between coroutines has no stack.
func (c cause) asTraced() cause {
	if c.kind == "iterator" {
		return cause{kind: c.kind}
	}
	return c
}

func inMain(name string) string {
	if !strings.HasPrefix(name, "main.") {
		return ""
	}
	return name
}

// blockedKinds are those that the tracer has one reason and one waker for.
var blockedKinds = []model.WaitKind{"lock", "send", "receive", "select", "sleep", "cond", "waitgroup", "iterator"}

func causesOf(r *testbed.Report) map[cause]float64 {
	causes := map[cause]float64{}
	for _, site := range r.Waits {
		for _, waker := range site.WokenBy {
			if inMain(site.Function) != "" && slices.Contains(blockedKinds, site.Kind) {
				causes[cause{site.Function, site.Kind, inMain(cmp.Or(waker.Caller, &waker.Place).Function)}.asTraced()] += float64(waker.WallNS)
			}
		}
	}
	return causes
}

func (tr trace) causes() map[cause]float64 {
	causes := map[cause]float64{}
	for _, s := range tr.Sites {
		own := slices.IndexFunc(s.Functions, func(name string) bool { return inMain(name) != "" })
		kind := slices.IndexFunc(blockedKinds, func(kind model.WaitKind) bool { _, must := s.mayBe(kind); return must })
		for waker, wall := range s.Wakers {
			if kind >= 0 && blockedKinds[kind] == "iterator" {
				causes[cause{kind: "iterator"}] += float64(wall)
			} else if own >= 0 && kind >= 0 {
				causes[cause{s.Functions[own], blockedKinds[kind], waker}] += float64(wall)
			}
		}
	}
	return causes
}

// chain returns each kind of work's time in the tasks that the end of a tangle had to wait for.
func (tr trace) chain(t *testing.T, told map[string]float64) map[string]float64 {
	on := map[string]bool{}
	for task := "0"; !on[task]; {
		on[task] = true
		if waker, ok := strings.CutPrefix(tr.WokenBy["await:"+task], "signal:"); ok {
			task = waker
		} else {
			task = strconv.Itoa(int(told["after:"+task]))
		}
	}
	if len(on) == 1 {
		t.Fatalf("no task ended the wait of main: %v", tr.WokenBy)
	}
	works := map[string]float64{}
	for key, took := range told {
		if parts := strings.Split(key, ":"); parts[0] == "took" {
			if !on[parts[1]] {
				took = 0
			}
			works[parts[2]] += took
		}
	}
	return works
}

func TestTangles(t *testing.T) {
	binary, seeds := buildWitnessed(t, "./testdata/programs/tangle"), 2
	if *long {
		seeds = 50
	}
	for seed := range seeds {
		witness := newTestimony(t)
		cmd, folder := testbed.Recorder(t, binary, "", strconv.Itoa(seed))
		cmd.Env = append(cmd.Env, "OBSERVER_TRACE="+witness.trace)
		told := testbed.Told(t, testbed.Succeed(t, cmd).Stdout)

		traced := readTrace(t, witness)
		ours, theirs := causesOf(testbed.ReportOf(t, "-waits", folder)), traced.causes()
		var both, allOurs, allTheirs, worst float64
		for c, wall := range theirs {
			both, allTheirs = both+min(wall, ours[c]), allTheirs+wall
		}
		for _, wall := range ours {
			allOurs += wall
		}
		onPath := map[string]float64{}
		for _, f := range testbed.ReportOf(t, "-critical", folder).Critical {
			onPath[f.Name] = float64(f.WallNS)
		}
		// These works go on in a goroutine of their own.
		onPath["main.iterate"] += onPath["main.iterate.func1"] + onPath["runtime.corostart"]
		onPath["main.delay"] += onPath["main.delay.func1"]
		onPath["main.expire"] += onPath["context.WithDeadlineCause.func2"]
		chain := traced.chain(t, told)
		for name, took := range chain {
			worst = max(worst, math.Abs(took-onPath[name])/told["wall"])
		}
		agreement := both / max(allOurs, allTheirs)
		if t.Logf("seed %d: kinds and wakers agree for %.2f%%, and the path is within %.2f points", seed, 100*agreement, 100*worst); !(agreement >= 0.99) || worst > 0.03 {
			t.Errorf("latecc has\n%v\nand the tracer\n%v\nThe path has\n%v\nand the program says\n%v", ours, theirs, onPath, chain)
		}
	}
}
