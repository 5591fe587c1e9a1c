package merge

import (
	"math"
	"math/rand/v2"
	"testing"

	"latecc/cmd/internal/data/recording"
)

func TestCallsStayWithTheirFunctionAndCaller(t *testing.T) {
	w := newWorld(rand.New(rand.NewPCG(13, 14)))
	sites := 0
	for _, e := range Build(w.Recording).CallSites() {
		want := 0.0
		if e.Caller.Name == "main" {
			want, sites = 1, sites+1
		}
		if math.Abs(e.Calls-want) > 1e-9 {
			t.Fatalf("%s calls %s %v times at line %d, want %v", e.Caller.Name, e.Callee.Name, e.Calls, e.Line, want)
		}
	}
	if sites != len(w.Calls) {
		t.Errorf("%d call sites, want %d", sites, len(w.Calls))
	}
}

func TestASampleAtTheSizeLimitKeepsItsFunction(t *testing.T) {
	timed := &recording.Symbol{ID: 1, Name: "timed"}
	folded := &recording.Stack{Caller: &recording.Stack{}, Frames: []recording.Frame{{Symbol: timed, Line: 7}}}
	p := Build(&recording.Recording{
		Timed: true, WaitsHaveStacks: true, CPU: 1e8, Tallies: []recording.Tally{{Symbol: timed, Count: 1}},
		Calls:   []recording.Call{{Symbol: timed, Timed: 1, Weight: 1, Self: 1e8}},
		Samples: []recording.Sample{cpuSample(recording.Location{Function: timed, Stack: folded}, 1e8)},
	})
	if s := p.Summaries()[0]; s.Name != timed.Name || math.Abs(s.Self.CPU-1e8) > 1 {
		t.Errorf("%s has %v ns of its own", s.Name, s.Self.CPU)
	}
}
