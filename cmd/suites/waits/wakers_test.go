package waits

import (
	"math"
	"slices"
	"strings"
	"testing"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/suites/testbed"
)

func TestWakers(t *testing.T) {
	_, folder := run(t, testbed.Build(t, wakingPackage, testbed.Instrumented), nil, "wakers")
	waits := testbed.ReportOf(t, "-waits", folder).Waits
	for _, want := range []struct{ function, kind, waker string }{
		{"main.receives", "receive", "main.sendsLate"},
		{"main.sends", "send", "main.receivesLate"},
		{"main.awaitsClose", "receive", "main.closes"},
		{"main.awaitsGroup", "waitgroup", "main.doneLast"},
		{"main.awaitsSignal", "cond", "main.signals"},
		{"main.awaitsCancel", "receive", "main.cancels"},
		{"main.awaitsTimer", "receive", "[timer]"},
		{"main.sendsLate", "sleep", "[timer]"},
		{"main.readsPipe", "file", "[poller]"},
		{"main.accepts", "network", "[poller]"},
		{"main.acceptsInVain", "network", "[deadline]"},
		{"main.acceptsUntilClosed", "network", "main.closesListener"},
		{"main.awaitsDeadline", "receive", "[deadline]"},
		{"main.awaitsHelper", "waitgroup", "main.startsHelper"},
		{"main.pulls", "iterator", "main.yields"},
		{"main.collects", "gc", "[gc]"},
	} {
		i := slices.IndexFunc(waits, func(w model.WaitSite) bool { return w.Function == want.function && string(w.Kind) == want.kind })
		if i < 0 || len(waits[i].WokenBy) != 1 {
			t.Errorf("want one waker for the %s wait of %s, in %+v", want.kind, want.function, waits)
			continue
		}
		waker := waits[i].WokenBy[0]
		if waker.Caller != nil {
			waker.Place = *waker.Caller
		}
		// Of a wait for the collector, samples may have seen work too.
		if waker.Function != want.waker || want.kind != "gc" && math.Abs(float64(waker.WallNS)/float64(waits[i].WallNS)-1) > 0.001 {
			t.Errorf("%s waited %d ns, woken by %+v; want all of it by %s", want.function, waits[i].WallNS, waker, want.waker)
		}
	}
}

func TestTheCollectorsSemaphoresAreNoLocks(t *testing.T) {
	_, folder := run(t, testbed.Build(t, wakingPackage, testbed.Instrumented), nil, "litter")
	kinds := map[model.WaitKind]int64{}
	for _, site := range testbed.ReportOf(t, "-waits", folder).Waits {
		if site.Function == "main.litter.func1" {
			kinds[site.Kind] += site.WallNS
		}
	}
	if kinds["gc"] == 0 || kinds["lock"]+kinds["receive"]+kinds["other"] > 0 {
		t.Errorf("goroutines that allocate and sleep waited for %v", kinds)
	}
}

// shares returns each name's part of the times whose keys have a prefix, without that.
func shares(times map[string]float64, prefix string) map[string]float64 {
	parts, sum := map[string]float64{}, 0.0
	for key, time := range times {
		if name, ok := strings.CutPrefix(key, prefix); ok && strings.HasPrefix(name, "main.") {
			parts[name], sum = time, sum+time
		}
	}
	for name := range parts {
		parts[name] /= sum
	}
	return parts
}

func overlap(a, b map[string]float64) (sum float64) {
	for name, share := range a {
		sum += min(share, b[name])
	}
	return sum
}

func TestHolders(t *testing.T) {
	binary := testbed.Build(t, wakingPackage, testbed.Instrumented)
	for _, scenario := range []string{"mutex", "brief-mutex", "rwmutex"} {
		t.Run(scenario, func(t *testing.T) {
			told, folder := run(t, binary, nil, scenario)
			held, waited := map[string]float64{}, 0.0
			for _, site := range testbed.ReportOf(t, "-waits", folder).Waits {
				if site.Kind != "lock" || site.Function != "main.(*user).take" {
					continue
				}
				waited += float64(site.WallNS)
				for _, holder := range site.WokenBy {
					held[holder.Function] += float64(holder.WallNS)
				}
			}
			for name := range held {
				held[name] /= waited
			}
			truth, profiled := shares(told, ""), shares(told, "go:")
			t.Logf("right for %.1f%% of the waited time", 100*overlap(held, truth))
			if overlap(held, truth) < 0.95 {
				t.Errorf("the holders are %v, and the program says %v", held, truth)
			}
			// Go blames the writer for what the readers behind it wait.
			if scenario == "rwmutex" {
				return
			}
			t.Logf("agrees with Go's mutex profile for %.1f%%", 100*overlap(held, profiled))
			if overlap(held, profiled) < 0.9 {
				t.Errorf("the holders are %v, and Go's mutex profile says %v", held, profiled)
			}
		})
	}
}

func TestHoldersIntervalsHoldTheTruth(t *testing.T) {
	binary := testbed.Build(t, wakingPackage, testbed.Instrumented)
	runs, least := 10, 6
	if *long {
		runs, least = 100, 90
	}
	for _, scenario := range []string{"crowd", "many-holders"} {
		held, widths := 0, 0.0
		for range runs {
			told, folder := run(t, binary, nil, scenario)
			var waited, byA, margin float64
			for _, site := range testbed.ReportOf(t, "-waits", "-filter=main...queue..hold", folder).Waits {
				for _, holder := range site.WokenBy {
					if waited += float64(holder.WallNS); holder.Function == "main.holdA" {
						byA, margin = byA+float64(holder.WallNS), margin+float64(holder.ErrorNS)
					}
				}
			}
			if widths += margin / waited; math.Abs(byA-shares(told, "")["main.holdA"]*waited) <= margin {
				held++
			}
		}
		if t.Logf("%s: the interval holds in %d of %d runs, and is ±%.1f points on average", scenario, held, runs, 100*widths/float64(runs)); held < least {
			t.Fail()
		}
	}
}

func TestTheIntervalOfAWaitsCountHoldsTheTruth(t *testing.T) {
	binary := testbed.Build(t, wakingPackage, testbed.Instrumented)
	const calls, runs, least = 5000, 20, 15
	held, widths := 0, int64(0)
	for range runs {
		_, folder := run(t, binary, nil, "brief-waits")
		for _, site := range testbed.ReportOf(t, "-waits", folder).Waits {
			if site.Kind == "syscall" && site.Function == "main.briefWaits" {
				if widths += *site.CountError; max(*site.Count-calls, calls-*site.Count) <= *site.CountError {
					held++
				}
			}
		}
	}
	if t.Logf("the interval holds in %d of %d runs, and is ±%d on average", held, runs, widths/runs); held < least || widths/runs > calls/2 {
		t.Fail()
	}
}
