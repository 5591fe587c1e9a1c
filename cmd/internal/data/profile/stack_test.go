package profile

import (
	"math/rand/v2"
	"testing"
)

func TestEqualStacksAreOne(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	p, f := &Profile{}, &Function{Name: "f"}
	set, distinct := NewStackSet(p), map[[3]int]bool{}
	for range 5000 {
		var stack *Stack
		var lines [3]int
		for depth := range 1 + random.IntN(len(lines)) {
			lines[depth] = 1 + random.IntN(3*nearCallees)
			stack = set.Push(stack, set.Frame(Frame{Function: f, Line: lines[depth]}))
			distinct[lines] = true
		}
	}
	visited := 0
	for batch := range p.depthFirst() {
		visited += len(batch)
	}
	if len(p.Stacks) != len(distinct) || visited != len(distinct) {
		t.Errorf("%d stacks, of which a walk visits %d; want %d", len(p.Stacks), visited, len(distinct))
	}
}
