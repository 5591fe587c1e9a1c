package timeline

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

func timelineOf(random *rand.Rand, events []Event, end float64) *Timeline {
	random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	p := &profile.Profile{Flights: []profile.Flight{{Places: make([]profile.Place, 1)}}}
	return New(p, 0, &recording.Timeline{To: end, Events: events})
}

// The truth is the longest path through a graph of tasks, found forwards.
func TestPathIsTheLongestChainOfTasks(t *testing.T) {
	type task struct {
		goroutine uint64
		end       float64
		chain     map[uint64]float64 // by goroutine
	}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		tasks, latest := []task{{chain: map[uint64]float64{}}}, map[uint64]int{}
		var events []Event
		for range 1 + random.IntN(60) {
			goroutine := 1 + random.Uint64N(5)
			own, needed := tasks[latest[goroutine]], tasks[random.IntN(len(tasks))]
			before, length := own, float64(1+random.IntN(1000))
			if needed.end > own.end {
				queued := float64(random.IntN(3))
				events = append(events, Event{
					Kind: layout.EventWait, Wait: layout.WaitReceive, Goroutine: goroutine, Waker: needed.goroutine,
					Start: own.end, End: needed.end + queued, Queued: queued,
				})
				before, length = needed, length+queued
			}
			next := task{goroutine, before.end + length, maps.Clone(before.chain)}
			next.chain[goroutine] += length
			events = append(events, Event{Kind: layout.EventSample, Goroutine: goroutine, Start: next.end, End: next.end})
			latest[goroutine], tasks = len(tasks), append(tasks, next)
		}
		last, got := tasks[len(tasks)-1], map[uint64]float64{}
		for _, step := range timelineOf(random, events, last.end).PathTo(last.goroutine).Steps {
			if step.Track == nil {
				t.Fatalf("seed %d: the path is lost at %v", seed, step.Span)
			}
			got[step.Track.Goroutine] += step.Length()
		}
		if !maps.Equal(got, last.chain) {
			t.Fatalf("seed %d: the path has %v, want %v", seed, got, last.chain)
		}
	}
}

// A kill, or the end of a range, cuts off the wait that a goroutine may be in.
func TestSilenceAtTheEndIsNoRunning(t *testing.T) {
	events := []Event{
		{Kind: layout.EventWait, Wait: layout.WaitSleep, Goroutine: 1, Start: 10, End: 20},
		{Kind: layout.EventWait, Wait: layout.WaitReceive, Goroutine: 2, Waker: 1, Start: 5, End: 35, Queued: 5},
		{Kind: layout.EventCall, Goroutine: 1, End: 100, Open: true},
	}
	steps := timelineOf(rand.New(rand.NewPCG(1, 1)), events, 100).PathTo(1).Steps
	if last := steps[len(steps)-1]; last.Gap != GapEnd || last.Span != (Span{30, 100}) || steps[len(steps)-2].Wait != layout.NoWait {
		t.Errorf("the path is %+v", steps)
	}
}

func TestPathFillsItsSpanWhateverTheEvents(t *testing.T) {
	const end = 50
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		events := make([]Event, random.IntN(30))
		for i := range events {
			times := []float64{float64(random.IntN(end + 1)), float64(random.IntN(end + 1)), float64(random.IntN(end + 1))}
			slices.Sort(times)
			events[i] = Event{
				Kind: 1 + layout.EventKind(random.IntN(int(layout.EventKinds)-1)), Wait: layout.Wait(random.IntN(int(layout.WaitKinds))),
				Goroutine: 1 + random.Uint64N(3), Waker: random.Uint64N(5), Open: random.IntN(8) == 0,
				Start: times[0], End: times[2], Queued: times[2] - times[1],
			}
		}
		line, reached := timelineOf(random, events, end), 0.0
		for _, step := range line.PathTo(line.Last()).Steps {
			if step.From != reached || step.To <= step.From {
				t.Fatalf("seed %d: the step %v follows %v", seed, step.Span, reached)
			}
			reached = step.To
		}
		if reached != end {
			t.Fatalf("seed %d: the path ends at %v", seed, reached)
		}
	}
}

func TestPathGoesBackFromOneThatCutInToTheHolder(t *testing.T) {
	const waiter, holder, intruder, lock = 1, 2, 3, 7
	events := []Event{
		{Kind: layout.EventWait, Wait: layout.WaitSleep, Goroutine: holder, Start: 0, End: 990},
		{Kind: layout.EventWait, Wait: layout.WaitNetwork, Goroutine: intruder, Start: 0, End: 1000},
		{Kind: layout.EventWait, Wait: layout.WaitLock, Goroutine: waiter, Lock: lock, Waker: holder, Start: 0, End: 1005, Queued: 5},
		{Kind: layout.EventWait, Wait: layout.WaitLock, Goroutine: waiter, Lock: lock, Waker: intruder, Start: 1006, End: 1020},
		{Kind: layout.EventExit, Goroutine: waiter, Start: 1030, End: 1030},
	}
	got := map[uint64]float64{}
	for _, step := range timelineOf(rand.New(rand.NewPCG(0, 0)), events, 1030).PathTo(waiter).Steps {
		got[step.Track.Goroutine] += step.Length()
	}
	if want := map[uint64]float64{holder: 1000, intruder: 20, waiter: 10}; !maps.Equal(got, want) {
		t.Errorf("the path has %v, want %v", got, want)
	}
}

func TestAStallHoldsUpOnlyTheWaitsThatEndWithIt(t *testing.T) {
	const ms, late, untouched, runner = 1e6, 1, 2, 3
	line := timelineOf(rand.New(rand.NewPCG(0, 0)), []Event{
		{Kind: layout.EventWait, Wait: layout.WaitOffCPU, Goroutine: runner, Start: 10 * ms, End: 90 * ms},
		{Kind: layout.EventWait, Wait: layout.WaitNetwork, Goroutine: late, Start: 5 * ms, End: 91 * ms},
		{Kind: layout.EventWait, Wait: layout.WaitSleep, Goroutine: untouched, Start: 5 * ms, End: 200 * ms},
	}, 200*ms)
	for goroutine, want := range map[uint64]recording.Waits{runner: {layout.WaitRunnable: 80 * ms}, late: {layout.WaitOther: 80 * ms}, untouched: {}} {
		if got := line.OffCPU(goroutine); got != want {
			t.Errorf("goroutine %d went %v without a core, want %v", goroutine, got, want)
		}
	}
}

func TestPathGoesBackToWhoeverCameLateToItsTimer(t *testing.T) {
	const outer, late, timers = 1, 2, 3
	events := []Event{
		{Kind: layout.EventWait, Wait: layout.WaitLock, Goroutine: outer, Waker: late, Start: 0, End: 100},
		{Kind: layout.EventStart, Goroutine: timers, ByTimer: true, Start: 80, End: 90, Queued: 10},
		{Kind: layout.EventWait, Wait: layout.WaitReceive, Goroutine: late, Waker: timers, Start: 85, End: 95},
	}
	got := map[uint64]float64{}
	for _, step := range timelineOf(rand.New(rand.NewPCG(0, 0)), events, 100).PathTo(outer).Steps {
		got[step.Track.Goroutine] += step.Length()
	}
	if want := map[uint64]float64{late: 85, timers: 15}; !maps.Equal(got, want) {
		t.Errorf("the path has %v, want %v", got, want)
	}
}

func TestALostPathIsFoundAgainAtTheNearestWake(t *testing.T) {
	const main, worker, finalizer = 1, 2, 3
	for started, want := range map[float64]map[uint64]float64{
		895: {worker: 895, finalizer: 95, main: 10},
		100: {0: 100, finalizer: 890, main: 10},
	} {
		events := []Event{
			{Kind: layout.EventWait, Wait: layout.WaitSleep, Goroutine: worker, Start: 0, End: 899},
			{Kind: layout.EventWait, Wait: layout.WaitGroup, Goroutine: main, Waker: worker, Start: 0, End: 900},
			{Kind: layout.EventStart, Goroutine: finalizer, Start: started, End: started},
			{Kind: layout.EventWait, Wait: layout.WaitLock, Goroutine: main, Waker: finalizer, Start: 910, End: 990},
			{Kind: layout.EventExit, Goroutine: main, Start: 1000, End: 1000},
		}
		got := map[uint64]float64{}
		for _, step := range timelineOf(rand.New(rand.NewPCG(0, 0)), events, 1000).PathTo(main).Steps {
			got[cmp.Or(step.Track, &Track{}).Goroutine] += step.Length()
		}
		if !maps.Equal(got, want) {
			t.Errorf("with a start at %v, the path has %v, want %v", started, got, want)
		}
	}
}

func TestAStallThatTheWatcherNoticedLateBeginsWithAnUnusualSilence(t *testing.T) {
	const ms, lastSign, due, end = 1e6, 1000e6, 1080e6, 1300e6
	for pause, want := range map[float64]float64{2 * ms: lastSign, 100 * ms: due} {
		events := []Event{{Kind: layout.EventWait, Wait: layout.WaitOffCPU, Start: due, End: end}}
		for at := 0.0; at < lastSign; at += pause {
			events = append(events, Event{Kind: layout.EventWait, Wait: layout.WaitNetwork, Goroutine: 1, Start: at, End: at + pause})
		}
		if got := timelineOf(rand.New(rand.NewPCG(0, 0)), events, end).Stalls(); !slices.Equal(got, []Span{{want, end}}) {
			t.Errorf("with pauses of %v ns the stalls are %v, want one from %v", pause, got, want)
		}
	}
}
