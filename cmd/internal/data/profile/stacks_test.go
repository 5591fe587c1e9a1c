package profile

import (
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"latecc/cmd/internal/data/recording"
)

func TestEqualStacksAreOne(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	symbol := &recording.Symbol{Name: "f"}
	r := &recording.Recording{Timed: true, WaitsHaveStacks: true}
	distinct := map[[3]int]bool{}
	for range 5000 {
		var stack *recording.Stack
		var lines [3]int
		for depth := range 1 + random.IntN(len(lines)) {
			lines[depth] = 1 + random.IntN(3*nearCallees)
			stack = &recording.Stack{Caller: stack, Frames: []recording.Frame{{Symbol: symbol, Line: lines[depth]}}}
			distinct[lines] = true
		}
		r.Samples = append(r.Samples, cpuSample(recording.Location{Stack: stack}, 1000))
		r.Outside += 1000
	}
	r.CPU = r.Outside
	p, visited := Build(r), 0
	for batch := range p.depthFirst() {
		visited += len(batch)
	}
	if len(p.Stacks) != len(distinct) || visited != len(distinct) {
		t.Errorf("%d stacks, of which a walk visits %d; want %d", len(p.Stacks), visited, len(distinct))
	}
}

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

// These decide the reader's peak memory. Run make report-time before raising one.
func TestSizesOfWhatThereAreMillionsOf(t *testing.T) {
	for name, size := range map[string][2]uintptr{
		"Stack": {unsafe.Sizeof(Stack{}), 32}, "Entry": {unsafe.Sizeof(Entry{}), 96}, "region": {unsafe.Sizeof(region{}), 56},
	} {
		if size[0] > size[1] {
			t.Errorf("a %s has %d bytes, want at most %d", name, size[0], size[1])
		}
	}
}
