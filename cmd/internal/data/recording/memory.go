package recording

import "latecc/runtime/layout"

// Holdings are what a process had at one moment. Each is nil if the recording does not say.
type Holdings struct {
	Memory *Memory
	Census *Census
}

// Memory is the heap as of one collection.
type Memory struct {
	// Collection is its number. Before the first it is 0, and all that was allocated counts as in use.
	Collection uint64
	// Age is the time from it to the last sign of life, and Marked the bytes that it found in use.
	Age    float64
	Marked uint64
	Rate   int64 // runtime.MemProfileRate
	Held   []Held
}

// Held counts the sampled objects of one size that one stack allocated.
type Held struct {
	Location
	Labels *LabelSet
	Size   uint64
	Rate   float64 // the mean at which they were sampled
	// Recent were allocated after the collection, less what a later one has freed. They may be garbage.
	Sampled, InUse, Recent uint64
}

func (d *decoder) readMemory(end uint64) *Memory {
	state := &d.header.HeapState
	if state.Swept == 0 {
		return nil
	}
	m := &Memory{Collection: state.Swept - 1, Rate: state.Rate}
	if last := state.Collections[m.Collection%2]; m.Collection > 0 {
		m.Age, m.Marked = d.between(last.Tick, end), last.Marked
	}
	for _, raw := range list(d, d.header.Samples, func(s *layout.Sample) layout.Ref { return s.Next }) {
		if raw.Kind != layout.SampleAllocation || raw.Count == 0 {
			continue
		}
		held := Held{Location: d.location(raw), Labels: d.labels(raw.Labels), Size: raw.Size, Rate: amount(raw.Amount) / float64(raw.Count), Sampled: raw.Count}
		if inUse := at[layout.InUse](d, raw.InUse); inUse != nil {
			held.InUse = min(inUseAt(inUse, uint32(m.Collection)), held.Sampled)
			held.Recent = growth(min(uint64(max(inUse.Objects, 0)), held.Sampled), held.InUse)
		}
		m.Held = append(m.Held, held)
	}
	return m
}

// inUseAt returns the objects that were in use at a collection. A live file is copied
// after its header, so a record may have moved on, and then tells of a later one.
func inUseAt(inUse *layout.InUse, collection uint32) uint64 {
	for _, change := range inUse.Changes {
		collection = max(collection, max(change.Collection, 2)-2)
	}
	objects := inUse.Objects
	for _, change := range inUse.Changes {
		if change.Collection > collection && collection > 0 {
			objects -= int64(change.Objects)
		}
	}
	return uint64(max(objects, 0))
}
