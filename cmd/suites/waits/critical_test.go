package waits

import (
	"math"
	"slices"
	"strings"
	"testing"

	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/model/flight"
	"latecc/cmd/suites/testbed"
)

func onPath(r *testbed.Report, name string) float64 {
	if i := slices.IndexFunc(r.Critical, func(f flight.CriticalFunction) bool { return f.Name == name }); i >= 0 {
		return float64(r.Critical[i].WallNS)
	}
	return 0
}

func TestCriticalPath(t *testing.T) {
	binary := testbed.Build(t, wakingPackage, testbed.Instrumented)
	for _, c := range []struct {
		scenario string
		// The first function bounds the run, and the last holds nothing up.
		functions []string
	}{
		{"pipeline", []string{"main.store", "main.fetch", "main.parse"}},
		{"fan-out", []string{"main.query", "main.render", "main.merge", "main.prefetch"}},
		{"convoy", []string{"main.commit", "main.index", "main.prepare"}},
	} {
		t.Run(c.scenario, func(t *testing.T) {
			told, folder := run(t, binary, nil, c.scenario)
			r := testbed.ReportOf(t, "-critical", folder)
			path, wall := r.CriticalPath, told["wall"]
			if path.KnownNS+path.UnknownNS+path.UncoveredNS != path.WallNS || math.Abs(float64(path.KnownNS)/wall-1) > 0.03 {
				t.Errorf("the run took %.0f ns, and the path is %+v", wall, path)
			}
			for _, name := range c.functions {
				got, want := onPath(r, name)/wall, told[name]/wall
				if t.Logf("%s: %.1f%% of the path, truth %.1f%%", name, 100*got, 100*want); math.Abs(got-want) > 0.03 {
					t.Errorf("%s is over 3 points off", name)
				}
			}

			on, off := c.functions[0], c.functions[len(c.functions)-1]
			// Whatever else the machine does only adds time, so each way has its fastest of three runs, in turns.
			walls := map[string][]float64{}
			for range 3 {
				for _, slowed := range []string{"", on, off} {
					told, _ := run(t, binary, nil, c.scenario, slowed)
					walls[slowed] = append(walls[slowed], told["wall"])
				}
			}
			gain := func(slowed string) float64 { return slices.Min(walls[slowed]) - slices.Min(walls[""]) }
			expected, gainOn, gainOff := onPath(r, on)/2, gain(on), gain(off)
			t.Logf("half as long again: %s adds %.1f%% (expected %.1f%% or more), and %s adds %.1f%%", on, 100*gainOn/wall, 100*expected/wall, off, 100*gainOff/wall)
			if gainOn < expected*0.6 || gainOff > expected*0.4 {
				t.Error("slowing a function does not do what the path says")
			}
		})
	}
}

func TestCriticalPathSaysWhatIsUnknown(t *testing.T) {
	binary := testbed.Build(t, wakingPackage, testbed.Instrumented)
	_, folder := run(t, binary, nil, "ping-pong")
	if path := testbed.ReportOf(t, "-critical", folder).CriticalPath; path.Unknown["switching"] < path.WallNS*3/4 {
		t.Errorf("two goroutines that switch all the time have the path %+v", path)
	}
	if text := latecc(t, "report", "-critical", folder).Stdout; strings.Contains(text, "held nothing up") || strings.Contains(text, "never ended") {
		t.Errorf("the report claims what it does not know:\n%s", text)
	}

	_, folder = run(t, binary, []string{"LATECC_RING=0"}, "wakers")
	if result := latecc(t, "report", "-critical", folder); result.Status == 0 || !strings.Contains(result.Stderr, "LATECC_RING") {
		t.Errorf("without rings: %+v", result)
	}
	if r := testbed.ReportOf(t, "-waits", folder); len(r.Timelines) != 0 || !slices.ContainsFunc(r.Waits, func(w model.WaitSite) bool { return w.Kind == "send" && w.WokenBy != nil }) {
		t.Errorf("without rings the timelines are %+v, and the waits %+v", r.Timelines, r.Waits)
	}
}

func TestThePathLeadsFromACoroutineToItsStarter(t *testing.T) {
	told, folder := run(t, testbed.Build(t, wakingPackage, testbed.Instrumented), nil, "coroutine")
	if path := testbed.ReportOf(t, "-critical", folder).CriticalPath; float64(path.KnownNS) < 0.97*told["wall"] {
		t.Errorf("the run took %.0f ns, and the path is %+v", told["wall"], path)
	}
}

func TestSlowCallOutlivesTheRings(t *testing.T) {
	_, folder := run(t, testbed.Build(t, wakingPackage, testbed.Instrumented), []string{"LATECC_RING=64KiB"}, "early-stall")
	r := testbed.ReportOf(t, "-critical", "-slowest=main.serve", "-rank=1", folder)
	call, rings := r.Slowest[0], r.Timelines[0]
	if end := call.Started.Sub(r.Processes[0].Started).Nanoseconds() + call.WallNS; rings.DroppedEvents == 0 || rings.FromNS < end || rings.Excerpts == 0 {
		t.Fatalf("the call ended at %d ns, and the rings are %+v", end, rings)
	}
	if hog := onPath(r, "main.hog"); hog < 0.9*float64(call.BlockedNS) || call.BlockedNS < 150e6 {
		t.Errorf("main.hog has %.0f ns of the path of %+v", hog, call)
	}
	if text := latecc(t, "report", "-critical", folder).Stdout; !strings.Contains(text, "covers the last") || !strings.Contains(text, "dropped") {
		t.Errorf("the report does not say what it lacks:\n%s", text)
	}
}

func TestThePathLeadsThroughTimers(t *testing.T) {
	told, folder := run(t, testbed.Build(t, wakingPackage, testbed.Instrumented), nil, "timers")
	r := testbed.ReportOf(t, "-critical", folder)
	for _, name := range []string{"main.batched", "main.expired"} {
		if got := onPath(r, name); math.Abs(got-told[name]) > 0.03*told["wall"] {
			t.Errorf("%s has %.0f ns of the path, and took %.0f", name, got, told[name])
		}
	}
	if path := r.CriticalPath; float64(path.TimersNS+path.Kinds["off-cpu"]) < 0.9*told["wall"] || onPath(r, "main.timers.func1")+onPath(r, "main.askSlowly") > 0.01*told["wall"] {
		t.Errorf("the path is %+v, through %+v", path, r.Critical)
	}
	wantExplanation(t, folder, "expired", `why +timed out after waiting \S+ in the select at timers.go:\d+\n +behind +meanwhile .* asleep in main.askSlowly at timers.go`)
	wantExplanation(t, folder, "batched", `why +waited \S+ to receive .* woken by main.batched.func1, once a timer had fired`)
}

func TestThePathFindsTheHolderBehindOneThatCutIn(t *testing.T) {
	told, folder := run(t, testbed.Build(t, wakingPackage, testbed.Instrumented), nil, "barging")
	r := testbed.ReportOf(t, "-critical", "-slowest=waitsTwice", folder)
	if onPath(r, "main.stalls") < 0.9*told["main.stalls"] {
		t.Errorf("main.stalls slept for %.0f ns, and the path is through %+v", told["main.stalls"], r.Critical)
	}
}
