package page

import (
	"container/heap"
	"math"
)

// foldedMark stands for the boxes under one that were too narrow to keep.
const foldedMark = "[folded]"

// widestFirst is a heap of boxes.
type widestFirst []*box

func (h widestFirst) Len() int           { return len(h) }
func (h widestFirst) Less(i, j int) bool { return h[i].total.width() > h[j].total.width() }
func (h widestFirst) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *widestFirst) Push(b any)        { *h = append(*h, b.(*box)) }

func (h *widestFirst) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// fold keeps the widest boxes under root, and returns the width of the widest that it
// left out, or 0. What those stood for stays in the box above them, so no kept box changes.
func fold(root *box, most int) (widest float64) {
	var waiting widestFirst
	open := func(b *box) {
		for _, below := range b.expand() {
			below.above = b
			heap.Push(&waiting, below)
		}
		b.expand = nil
	}
	for open(root); most > 0 && len(waiting) > 0; most-- {
		b := heap.Pop(&waiting).(*box)
		b.above.below = append(b.above.below, b)
		open(b)
	}
	for _, b := range waiting {
		b.above.folded.add(b.total)
		widest = max(widest, b.total.width())
	}
	return widest
}

// boxList is a flame graph in columns. Each box comes right before those below it.
type boxList struct {
	// Depth is 0 for the boxes under the root.
	Depth []int `json:"depth"`
	// Frame is twice the frame's number in the index, plus 1 if it was always inlined.
	Frame []int `json:"frame"`
	// Own and Base leave out the boxes below.
	Own  []float64 `json:"own"`
	Base []float64 `json:"base,omitempty"`
}

// A boxWriter lists the boxes that fold has kept.
type boxWriter struct {
	frames   []frame
	index    *index
	compared bool
	// parts is how many steps a unit has, for values that are shares of a small count.
	parts float64
}

func (w boxWriter) list(root *box) *boxList {
	list := &boxList{Depth: []int{}, Frame: []int{}, Own: []float64{}}
	add := func(depth int, f frame, compiled bool, own amount) {
		code := 2 * w.index.frame(f)
		if !compiled {
			code++
		}
		list.Depth, list.Frame, list.Own = append(list.Depth, depth), append(list.Frame, code), append(list.Own, math.Round(own.now*w.parts)/w.parts)
		if w.compared {
			list.Base = append(list.Base, math.Round(own.base*w.parts)/w.parts)
		}
	}
	var addBelow func(b *box, depth int)
	addBelow = func(b *box, depth int) {
		for _, below := range b.below {
			add(depth, w.frames[below.frame], below.compiled, below.own)
			addBelow(below, depth+1)
		}
		if b.folded.width() > 0 {
			add(depth, frame{foldedMark, true}, true, b.folded)
		}
	}
	addBelow(root, 0)
	return list
}
