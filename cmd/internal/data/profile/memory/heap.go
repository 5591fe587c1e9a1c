package memory

import (
	"errors"

	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/intern"
	"latecc/cmd/internal/data/recording"
)

var errNoHeapSamples = errors.New("memory in use is unknown: a process took no heap samples of most of it; it may set runtime.MemProfileRate, or run with GODEBUG=memprofilerate=0")

var errNoRoomForHeap = errors.New("memory in use is unknown: a recording has no room for all of its sampled objects; raise LATECC_LIMIT")

func addMemory(t *intern.Table, to *profile.Resources, m *recording.Memory, ended bool) {
	switch {
	case to.Heap == nil:
		return
	case m == nil:
		to.Heap, to.NoHeap = nil, errOlderRecording
		return
	}
	h := to.Heap
	var sum profile.HeapValues
	for _, held := range m.Held {
		if ended {
			held.InUse, held.Recent = 0, 0
		}
		size := float64(held.Size)
		objects := objectsPerSample(size, held.Rate)
		variance := size * size * objects * (objects - 1)
		stack, _ := allocator(t, t.Join(held.Location))
		row := profile.Held{Stack: stack, Labels: held.Labels, Size: held.Size, HeapValues: profile.HeapValues{
			Bytes: float64(held.InUse) * objects * size, Objects: float64(held.InUse) * objects, RecentBytes: float64(held.Recent) * objects * size,
			AllocatedBytes: float64(held.Sampled) * objects * size, AllocatedObjects: float64(held.Sampled) * objects,
			Variance: float64(held.InUse) * variance, AllocatedVariance: float64(held.Sampled-held.Recent) * variance,
		}}
		h.Held = append(h.Held, row)
		sum.Add(row.HeapValues)
	}
	if ended {
		return
	}
	if h.Process != nil && m.Process != nil {
		h.Process.Add(*m.Process)
	} else {
		h.Process = nil
	}
	h.Collections, h.Uncollected = h.Collections+m.Collection, h.Uncollected || m.Collection == 0
	h.Age, h.Marked, h.Rate = max(h.Age, m.Age), h.Marked+float64(m.Marked), max(h.Rate, m.Rate)
	if m.Rate < 0 {
		to.Heap, to.NoHeap = nil, errNoRoomForHeap
	} else if m.Rate == 0 || m.Marked > surelySampled && sum.Bytes < float64(m.Marked)/8 {
		to.Heap, to.NoHeap = nil, errNoHeapSamples
	}
}
