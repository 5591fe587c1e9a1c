package profile

import (
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A Heap is the memory in use as of each process's last finished collection.
type Heap struct {
	Held []Held
	// Collections are those of all the processes. Uncollected says that one has had none, so that its garbage counts as in use.
	Collections uint64
	Uncollected bool
	// Age is the longest time from that collection to its process's last sign of life.
	Age float64
	// Marked is the collector's own count of the bytes in use.
	Marked float64
	Rate   int64
	// Process is nil unless every process has it.
	Process *recording.ProcessMemory
}

// Held is what one stack has allocated, in objects of one size.
type Held struct {
	Stack  *Stack
	Labels *recording.LabelSet
	Size   uint64
	HeapValues
}

// HeapValues are scaled up from samples, and add up over any set of rows.
type HeapValues struct {
	Bytes, Objects float64 // in use
	// RecentBytes were allocated after the collection, and may be garbage.
	RecentBytes                      float64
	AllocatedBytes, AllocatedObjects float64
	// Variance is that of Bytes, and AllocatedVariance that of all bytes allocated before the collection.
	Variance, AllocatedVariance float64
}

// Add adds other to v.
func (v *HeapValues) Add(other HeapValues) {
	v.Bytes += other.Bytes
	v.Objects += other.Objects
	v.RecentBytes += other.RecentBytes
	v.AllocatedBytes += other.AllocatedBytes
	v.AllocatedObjects += other.AllocatedObjects
	v.Variance += other.Variance
	v.AllocatedVariance += other.AllocatedVariance
}

// InUse returns a profile for the views of allocations to show: its entries are the memory in use,
// as AllocatedBytes and AllocatedObjects. It has none if that is unknown.
func (p *Profile) InUse() *Profile {
	part := *p
	part.Filtered, part.Entries = true, nil
	if p.Heap == nil {
		return &part
	}
	for _, held := range p.Heap.Held {
		if held.Bytes > 0 {
			values := Values{AllocatedBytes: held.Bytes, AllocatedObjects: held.Objects}
			part.Entries = append(part.Entries, Entry{Stack: held.Stack, Labels: held.Labels, Values: values, Wait: layout.NoWait})
		}
	}
	return &part
}

// ByFunction sums the rows by the ID of one of so many functions: in self where it
// allocated, and in total wherever it is on the stack. h may be nil.
func (h *Heap) ByFunction(functions int) (self, total []HeapValues) {
	self, total = make([]HeapValues, functions), make([]HeapValues, functions)
	if h == nil {
		return self, total
	}
	last := make([]*Held, functions)
	for i := range h.Held {
		held := &h.Held[i]
		self[held.Stack.Function.ID].Add(held.HeapValues)
		for s := range held.Stack.Frames() {
			if id := s.Function.ID; last[id] != held {
				total[id].Add(held.HeapValues)
				last[id] = held
			}
		}
	}
	return self, total
}
