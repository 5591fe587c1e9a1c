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
		{"main.awaitsGroup", "other", "main.doneLast"},
		{"main.awaitsSignal", "other", "main.signals"},
		{"main.awaitsCancel", "receive", "main.cancels"},
		{"main.awaitsTimer", "receive", "[timer]"},
		{"main.sendsLate", "sleep", "[timer]"},
		{"os.(*File).read", "network", "[poller]"},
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
