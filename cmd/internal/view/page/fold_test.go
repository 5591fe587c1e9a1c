package page

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// totals adds up a list of boxes by their path from the root.
func totals(list *boxList, x *index) (sums map[string]float64, boxes int) {
	sums = map[string]float64{}
	var path []string
	for i, depth := range list.Depth {
		name := foldedMark
		if frame := list.Frame[i] >> 1; frame >= 0 {
			name, boxes = x.functions.names[frame], boxes+1
		}
		path = append(path[:depth], name)
		for end := range len(path) + 1 {
			sums[strings.Join(path[:end], " ")] += list.Own[i]
		}
	}
	maps.DeleteFunc(sums, func(path string, _ float64) bool { return strings.HasSuffix(path, foldedMark) })
	return sums, boxes
}

// The truth is sums over the stacks themselves, of which many recurse.
func TestFoldingChangesNoBoxThatItKeeps(t *testing.T) {
	for seed := range uint64(200) {
		random, tree, inverted := rand.New(rand.NewPCG(seed, 0)), newCallTree(), seed%2 == 1
		values, want := map[int32]float64{}, map[string]float64{}
		for range 1 + random.IntN(40) {
			var node int32
			var stack []string
			for range 1 + random.IntN(6) {
				stack = append(stack, fmt.Sprint("f", random.IntN(4)))
				node = tree.call(node, stack[len(stack)-1], false)
			}
			value := float64(1 + random.IntN(1000))
			if values[node] += value; inverted {
				slices.Reverse(stack)
			}
			for end := range len(stack) + 1 {
				want[strings.Join(stack[:end], " ")] += value
			}
		}
		own := make([]amount, len(tree.nodes))
		for node, value := range values {
			own[node].now = value
		}
		root := tree.topDown(own)
		if inverted {
			root = tree.inverted(own)
		}

		most, x := random.IntN(100), &index{}
		widest := fold(root, most)
		got, boxes := totals(boxWriter{frames: tree.frames, index: x, parts: 1}.list(root), x)
		if boxes != min(most, len(want)-1) || len(got) != boxes+1 {
			t.Errorf("seed %d: %d boxes at %d paths, with room for %d of %d", seed, boxes, len(got)-1, most, len(want)-1)
		}
		var widestMissing float64
		for path, value := range want {
			if kept, ok := got[path]; !ok {
				widestMissing = max(widestMissing, value)
			} else if kept != value || kept < widest {
				t.Errorf("seed %d: %q is %v, want %v, and no less than the folded %v", seed, path, kept, value, widest)
			}
		}
		if widest != widestMissing {
			t.Errorf("seed %d: the widest folded box is said to be %v, and is %v", seed, widest, widestMissing)
		}
	}
}
