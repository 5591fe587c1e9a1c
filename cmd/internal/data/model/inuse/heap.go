// Package inuse makes rows of what processes hold at one moment: memory and goroutines.
package inuse

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/model"
	"latecc/cmd/internal/data/profile"
)

// A Heap is the memory in use, by the code that allocated it.
type Heap struct {
	InUse
	// Collections have finished. If a process has had none, its garbage counts as in use, and the two figures that follow are null.
	Collections uint64 `json:"collections"`
	// AgeNS is the time from the last of them to the last sign of life, and MarkedBytes what it found in use.
	AgeNS       *int64 `json:"age_ns"`
	MarkedBytes *int64 `json:"marked_bytes"`
	// GrowthOverNS is set if a whole run has growth, which is then that of its last so many ns.
	GrowthOverNS *int64 `json:"growth_over_ns"`
	Beyond
	// These are by descending bytes, or growth if there is any.
	Functions []HeapFunction `json:"functions"`
	Lines     []HeapLine     `json:"lines"`
	Stacks    []HeapStack    `json:"stacks"`
}

// InUse is what any row of a Heap holds.
type InUse struct {
	Bytes      int64 `json:"inuse_bytes"`
	ErrorBytes int64 `json:"error_bytes"`
	Objects    int64 `json:"inuse_objects"`
	// RecentBytes were allocated after the collection, and may be garbage.
	RecentBytes int64 `json:"recent_bytes"`
	// Growth is null if there is nothing earlier to compare with.
	GrowthBytes      *int64 `json:"growth_bytes"`
	GrowthErrorBytes *int64 `json:"growth_error_bytes"`
}

// Grown returns the growth if that is beyond its error, and otherwise 0.
func (m InUse) Grown() int64 {
	if m.GrowthBytes == nil || *m.GrowthBytes <= *m.GrowthErrorBytes {
		return 0
	}
	return *m.GrowthBytes
}

// A HeapFunction is what one function allocated. One of the user's has what its calls into libraries did.
type HeapFunction struct {
	Name string `json:"name"`
	InUse
	TotalBytes int64 `json:"total_inuse_bytes"` // with callees
}

// A HeapLine is what one line allocated.
type HeapLine struct {
	model.Site
	InUse
}

// A HeapStack is what one line allocated under the same callers.
type HeapStack struct {
	InUse
	Frames []model.Place `json:"frames"` // innermost first
}

// heapSum is one row on both sides.
type heapSum struct {
	after, before profile.HeapValues
	totalBytes    float64
	stack         *profile.Stack
	// byStack has the sides of each stack, which tell garbage from what lasted.
	byStack map[string][2]profile.HeapValues
}

// add takes 0 for the side after, and 1 for before.
func (sum *heapSum) add(side int, stack string, values profile.HeapValues) {
	[]*profile.HeapValues{&sum.after, &sum.before}[side].Add(values)
	if sum.byStack == nil {
		sum.byStack = map[string][2]profile.HeapValues{}
	}
	sides := sum.byStack[stack]
	sides[side].Add(values)
	sum.byStack[stack] = sides
}

type heapSums[Key comparable] map[Key]*heapSum

func (sums heapSums[Key]) of(key Key, stack *profile.Stack) *heapSum {
	if sums[key] == nil {
		sums[key] = &heapSum{stack: stack}
	}
	return sums[key]
}

// NewHeap sums the memory that the selected functions allocated. It matches the two sides by name.
func NewHeap(c Comparison, sel filter.Selection) (*Heap, error) {
	if c.After.Heap == nil {
		return nil, c.After.NoHeap
	}
	sides := []*profile.Heap{c.After.Heap}
	if c.Before != nil && c.Before.Heap != nil {
		sides = append(sides, c.Before.Heap)
	} else {
		c.Before = nil
	}
	var whole heapSum
	functions, lines, stacks := heapSums[string]{}, heapSums[model.Site]{}, heapSums[string]{}
	for side, heap := range sides {
		for _, held := range heap.Held {
			sums, key := []*heapSum{&whole}, stackKey(held.Stack)
			if s, site := held.Stack, siteOf(held.Stack); sel.Has(s.Function) || sel.Has(userOf(s).Function) {
				sums = append(sums, functions.of(site.Function, userOf(s)), lines.of(site, s), stacks.of(key, s))
			}
			for _, sum := range sums {
				sum.add(side, key, held.HeapValues)
			}
			if side == 0 && held.Bytes > 0 {
				addToCallers(functions, held, sel)
			}
		}
	}

	after := c.After.Heap
	h := &Heap{InUse: c.inUse(&whole), Collections: after.Collections, GrowthOverNS: c.growthOver(), Beyond: newBeyond(c.After), Functions: []HeapFunction{}, Lines: []HeapLine{}, Stacks: []HeapStack{}}
	// Once in twenty times, three intervals' worth of bytes have no sample, and so no variance.
	unseen := 3 * after.Rate
	if !after.Uncollected {
		h.AgeNS, h.MarkedBytes = new(model.Round(after.Age)), new(model.Round(after.Marked))
		unseen = min(unseen, *h.MarkedBytes-h.Bytes)
	}
	h.ErrorBytes = max(h.ErrorBytes, unseen)
	for _, sum := range sortedSums(functions, c, sel.Sort) {
		h.Functions = append(h.Functions, HeapFunction{Name: sum.stack.Function.Name, InUse: c.inUse(sum), TotalBytes: model.Round(sum.totalBytes)})
	}
	for _, sum := range sortedSums(lines, c, sel.Sort) {
		h.Lines = append(h.Lines, HeapLine{Site: siteOf(sum.stack), InUse: c.inUse(sum)})
	}
	for _, sum := range sortedSums(stacks, c, sel.Sort) {
		h.Stacks = append(h.Stacks, HeapStack{InUse: c.inUse(sum), Frames: model.Places(sum.stack)})
	}
	return h, nil
}

// userOf returns the user's nearest frame, or without one that which allocated.
func userOf(s *profile.Stack) *profile.Stack {
	own, _ := s.OwnCall()
	return cmp.Or(own, s)
}

func siteOf(s *profile.Stack) model.Site {
	site := model.Site{Place: model.PlaceOf(userOf(s))}
	if _, callee := s.OwnCall(); callee != nil {
		site.In = callee.Function.Name
	}
	return site
}

func addToCallers(functions heapSums[string], held profile.Held, sel filter.Selection) {
	seen := map[*profile.Function]bool{}
	for s := range held.Stack.Frames() {
		if !seen[s.Function] && sel.Has(s.Function) {
			seen[s.Function] = true
			functions.of(s.Function.Name, s).totalBytes += held.Bytes
		}
	}
}

// stackKey is alike for the same stack in two profiles.
func stackKey(stack *profile.Stack) string {
	var key strings.Builder
	for s := range stack.Frames() {
		fmt.Fprintf(&key, "%s:%d\n", s.Function.Name, s.Line)
	}
	return key.String()
}

func sortedSums[Key comparable](sums heapSums[Key], c Comparison, order string) (sorted []*heapSum) {
	for _, sum := range sums {
		if sum.after.Bytes+sum.after.RecentBytes+sum.totalBytes > 0 || sum.before.Bytes > 0 && !c.trend {
			sorted = append(sorted, sum)
		}
	}
	first := func(s *heapSum) float64 {
		switch {
		case order == "objects":
			return s.after.Objects
		case order == "total":
			return s.totalBytes
		case order == "" && c.Before != nil && c.trend:
			return float64(c.inUse(s).Grown())
		case order == "" && c.Before != nil:
			return float64(model.Round(s.after.Bytes - s.before.Bytes))
		}
		return s.after.Bytes
	}
	slices.SortFunc(sorted, func(a, b *heapSum) int {
		bySize := cmp.Or(cmp.Compare(first(b), first(a)), cmp.Compare(b.after.Bytes, a.after.Bytes),
			cmp.Compare(b.totalBytes, a.totalBytes), cmp.Compare(b.after.RecentBytes, a.after.RecentBytes))
		if bySize != 0 && order != "name" {
			return bySize
		}
		return cmp.Or(cmp.Compare(a.stack.Function.Name, b.stack.Function.Name), cmp.Compare(stackKey(a.stack), stackKey(b.stack)))
	})
	return sorted
}

func (c Comparison) inUse(sum *heapSum) InUse {
	a, b := sum.after, sum.before
	row := InUse{Bytes: model.Round(a.Bytes), ErrorBytes: model.Round(profile.CountMargin(a.Bytes, a.Variance)), Objects: model.Round(a.Objects), RecentBytes: model.Round(a.RecentBytes)}
	if c.Before == nil {
		return row
	}
	variance := a.Variance + b.Variance
	if c.SameProcess {
		variance = 0
		for _, sides := range sum.byStack {
			variance += varianceOfGrowth(sides[0], sides[1])
		}
	}
	row.GrowthBytes, row.GrowthErrorBytes = new(model.Round(a.Bytes-b.Bytes)), new(model.Round(profile.Margin(variance)))
	return row
}

// varianceOfGrowth is for one process at two times. Only the samples that came or went in between add to it.
func varianceOfGrowth(a, b profile.HeapValues) float64 {
	came, net := math.Abs(a.AllocatedVariance-b.AllocatedVariance), a.Variance-b.Variance
	if a.AllocatedVariance < b.AllocatedVariance {
		net = -net
	}
	return min(a.Variance+b.Variance, came+max(came-net, 0))
}

// Limit keeps the first rows of each table, or all for 0.
func (h *Heap) Limit(rows int) *Heap {
	cut := *h
	if rows > 0 {
		cut.Functions, cut.Lines, cut.Stacks = h.Functions[:min(rows, len(h.Functions))], h.Lines[:min(rows, len(h.Lines))], h.Stacks[:min(rows, len(h.Stacks))]
	}
	return &cut
}
