package legacy

import (
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

func (d *decoder) readMemory(end uint64) *recording.Memory {
	state := &d.header.HeapState
	if state.Swept == 0 {
		return nil
	}
	m := &recording.Memory{Collection: state.Swept - 1, Rate: state.Rate}
	if last := state.Collections[m.Collection%2]; m.Collection > 0 {
		m.Age, m.Marked = d.between(last.Tick, end), last.Marked
	}
	for _, raw := range list(d, d.header.Samples, func(s *rawSample) layout.Ref { return s.Next }) {
		if raw.Kind != layout.SampleAllocation || raw.Count == 0 {
			continue
		}
		held := recording.Held{Location: d.location(raw), Labels: d.labels(raw.Labels), Size: raw.Size, Rate: amount(raw.Amount) / float64(raw.Count), Sampled: raw.Count}
		if inUse := at[rawInUse](d, raw.InUse); inUse != nil {
			held.InUse = min(inUseAt(inUse, uint32(m.Collection)), held.Sampled)
			held.Recent = max(min(uint64(max(inUse.Objects, 0)), held.Sampled), held.InUse) - held.InUse
		}
		m.Held = append(m.Held, held)
	}
	return m
}

// inUseAt returns the objects that were in use at a collection. A live file is copied
// after its header, so a record may have moved on, and then tells of a later one.
func inUseAt(inUse *rawInUse, collection uint32) uint64 {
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
