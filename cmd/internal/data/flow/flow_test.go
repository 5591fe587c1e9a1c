package flow

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"latecc/pass/blockmap"
)

// Block i of a random function has a call at offset 10i+2 and an instruction at 10i+6.
// Its counter comes first, or in a block that returns, last.
const call, last = 2, 6

// A machine runs a random function, and counts what truly happens.
type machine struct {
	*rand.Rand
	f      *blockmap.Function
	counts Counts
	// runs has each block's two, and jumps each edge of the source graph.
	runs  [][]uint64
	jumps map[[2]int]uint64
}

// newMachine makes any graph at all, which is its own source graph but for some lost blocks.
func newMachine(seed uint64) *machine {
	m := &machine{Rand: rand.New(rand.NewPCG(seed, 0)), jumps: map[[2]int]uint64{}}
	blocks := 2 + m.IntN(30)
	m.f = &blockmap.Function{Copies: []blockmap.Copy{{Name: "f"}}, Sites: []blockmap.Site{{File: "f.go"}}, End: 10 * blocks}
	var jumps []blockmap.Jump
	var costs []float64
	for i := range blocks {
		source := blockmap.SourceBlock{Marks: make([]blockmap.Mark, 2)}
		if m.IntN(3) > 0 {
			source.Match, source.Head = blockmap.Kept, i
		}
		for edge := range []int{0, 1, 1, 2, 2, 2, 4}[m.IntN(7)] {
			source.Next = append(source.Next, 1+m.IntN(blocks-1))
			jumps = append(jumps, blockmap.Jump{From: i, To: source.Next[edge]})
			m.f.Branches = append(m.f.Branches, blockmap.Branch{Block: i, Edge: edge})
		}
		m.f.Blocks = append(m.f.Blocks, blockmap.Block{Head: i, Returns: source.Next == nil, Runs: []blockmap.Run{
			{Offset: 10*i + call, Calls: true, Origin: blockmap.Progress{Known: true, Block: i, Marks: 1}}, {Offset: 10*i + last},
		}})
		if m.f.Blocks[i].CounterOffset = 10 * i; source.Next == nil {
			m.f.Blocks[i].CounterOffset += last - 1
		}
		m.f.Source, costs, m.runs = append(m.f.Source, source), append(costs, m.Float64()), append(m.runs, make([]uint64, 2))
	}
	m.f.PlaceCounters(jumps, costs)
	m.counts = Counts{Counters: make([]uint64, m.f.Counters()), Stops: map[int]int64{}}
	return m
}

// run makes a call, and returns whether it stayed open. One that gets stuck is noted as a stop if told.
func (m *machine) run(told bool) (open bool) {
	m.counts.Entries++
	for i := 0; ; {
		b, next := m.f.Blocks[i], m.f.Source[i].Next
		if b.Counter > 0 && !b.Returns {
			m.counts.Counters[b.Counter-1]++
		}
		if m.runs[i][0]++; m.IntN(40) == 0 {
			if told {
				m.counts.Stops[10*i+call+1]++
			}
			return !told
		}
		if m.runs[i][1]++; b.Returns {
			m.counts.Counters[b.Counter-1]++
			return false
		}
		edge := m.IntN(len(next))
		m.jumps[[2]int{i, edge}]++
		i = next[edge]
	}
}

// check returns how many source counts were known.
func (m *machine) check(t *testing.T, seed uint64, s *Solution) (known int) {
	t.Helper()
	within := func(what string, got Count, want uint64) {
		if got.Known && max(got.N, want)-min(got.N, want) > got.Error || s.Open == 0 && got.Error != 0 {
			t.Fatalf("seed %d: %s is %+v, want %d", seed, what, got, want)
		}
	}
	for i, runs := range m.runs {
		for j, want := range runs {
			within("a run", Count{s.Runs[i][j], s.Open, true}, want)
			within("a mark", s.Marks[i][j], want)
		}
		if s.Marks[i][0].Known {
			known++
		} else if m.f.Source[i].Match == blockmap.Kept {
			t.Fatalf("seed %d: a block that was kept has no count", seed)
		}
	}
	for i, b := range m.f.Branches {
		within("a branch", s.Branches[i], m.jumps[[2]int{b.Block, b.Edge}])
	}
	return known
}

func TestAnyFlowIsSolvedExactlyThroughStops(t *testing.T) {
	var blocks, counters, known int
	for seed := range uint64(2000) {
		m := newMachine(seed)
		for range 30 {
			m.run(true)
		}
		s := Solve(m.f, m.counts)
		if s.Open != 0 {
			t.Fatalf("seed %d: %d calls seem open", seed, s.Open)
		}
		blocks, counters, known = blocks+len(m.f.Blocks), counters+m.f.Counters(), known+m.check(t, seed, s)
	}
	// A third of the source blocks were lost.
	if counters > blocks*3/4 || known < blocks*3/4 {
		t.Errorf("%d blocks needed %d counters, and %d source blocks got a count", blocks, counters, known)
	}
}

func TestOpenCallsAreCountedAndBoundTheError(t *testing.T) {
	for seed := range uint64(2000) {
		m, open := newMachine(seed), uint64(0)
		for i := range 30 {
			if m.run(i%10 != 0) {
				open++
			}
		}
		s := Solve(m.f, m.counts)
		if s.Open != open {
			t.Fatalf("seed %d: %d calls seem open, and %d are", seed, s.Open, open)
		}
		m.check(t, seed, s)
	}
}

func TestAWindowHasOnlyItsOwnCounts(t *testing.T) {
	for seed := range uint64(500) {
		earlier, m := newMachine(seed), newMachine(seed)
		for i := range 20 {
			earlier.run(seed%2 == 0 || i > 2)
			m.run(seed%2 == 0 || i > 2)
		}
		for i := range m.runs {
			clear(m.runs[i])
		}
		clear(m.jumps)
		for range 20 {
			m.run(true)
		}
		s := Solve(m.f, Since(m.f, m.counts, earlier.counts))
		if m.check(t, seed, s); seed%2 == 0 && s.Open != 0 {
			t.Fatalf("seed %d: %d calls seem open", seed, s.Open)
		}
	}
}

func TestAMapSurvivesEncodingAndDamageCrashesNothing(t *testing.T) {
	refused := 0
	for seed := range uint64(2000) {
		m := newMachine(seed)
		m.run(true)
		data := m.f.Encode()
		if again, err := blockmap.Decode(data); err != nil || !reflect.DeepEqual(again, m.f) {
			t.Fatalf("seed %d: %+v came back as %+v (%v)", seed, m.f, again, err)
		}
		if _, err := blockmap.Decode(data[:m.IntN(len(data))]); err == nil {
			t.Fatalf("seed %d: a map that was cut off passed", seed)
		}
		data[m.IntN(len(data))] = byte(m.IntN(256))
		f, err := blockmap.Decode(data)
		if err != nil {
			refused++
			continue
		}
		Solve(f, Counts{Entries: 1, Counters: slices.Repeat([]uint64{3}, f.Counters()), Stops: m.counts.Stops})
	}
	if refused < 500 {
		t.Errorf("only %d damaged maps were refused", refused)
	}
}
