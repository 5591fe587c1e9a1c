//go:build linux

package witness

import (
	"cmp"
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

		ours, theirs := causesOf(testbed.ReportOf(t, "-waits", folder)), readTrace(t, witness).causes()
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
		onPath["main.iterate"] += onPath["main.iterate.func1"]
		for key, least := range told {
			if name, ok := strings.CutPrefix(key, "least:"); ok {
				worst = max(worst, (least-onPath[name])/told["wall"], (onPath[name]-told["most:"+name])/told["wall"])
			}
		}
		agreement := both / max(allOurs, allTheirs)
		if t.Logf("seed %d: kinds and wakers agree for %.2f%%, and the path is within %.2f points", seed, 100*agreement, 100*worst); !(agreement >= 0.99) || worst > 0.03 {
			t.Errorf("latecc has\n%v\nand the tracer\n%v\nThe path has\n%v\nand the program says\n%v", ours, theirs, onPath, told)
		}
	}
}
