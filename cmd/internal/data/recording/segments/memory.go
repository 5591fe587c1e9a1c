package segments

import (
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// sampledObjects returns those that were saved, brought up to date by the log. Its Head has the last collection.
func (d *reader) sampledObjects(keys *fold.LabelKeys) *sum {
	objects := newSum(keys)
	if d.objects != nil {
		objects.add(d.decode(d.objects))
		if d.isAtLook() {
			objects.Head = d.objects.Head
			return objects
		}
	}
	folder := d.newFolder()
	for page, offset := range d.logAfter(d.objects) {
		if objects.Room() < fold.PageScale {
			objects.grow(objects.Scale() + fold.PageScale)
		}
		if folder.Room() < fold.PageScale {
			folder.Reset()
		}
		objects.Describe, folder.Objects = folder.Describe, objects.Table
		folder.Fold(page, offset)
	}
	objects.Head.SetCollection(d.header.Collections.Swept, &d.header.Collections)
	return objects
}

// addMemory adds what was in use in a process that ran until a tick.
func (d *reader) addMemory(r *recording.Recording, keys *fold.LabelKeys, end uint64) {
	objects := d.sampledObjects(keys)
	defer objects.free()
	byStack := newTable(objects.Scale() + fold.PageScale)
	defer byStack.free()
	head, v := objects.Head, d.viewOf(byStack.Table)
	v.AddHeld(objects.Table, keys, head.Collection, fold.NoLimit)
	m := &recording.Memory{Collection: head.Collection, Marked: head.Marked, Rate: int64(d.header.Collections.Rate)}
	if head.Collection > 0 {
		m.Age = d.between(head.Collected, end)
	}
	if d.header.Faults&layout.FaultHeapLost != 0 || d.objects != nil && d.objects.Missed > 0 {
		m.Rate = -1
	}
	if look := d.look; look != nil && look.Taken > 0 {
		m.Process = &recording.ProcessMemory{Stacks: look.Stacks, Taken: look.Taken, Resident: look.Resident, ResidentFiles: look.ResidentFiles}
	}
	index := map[uint64]int{}
	for _, s := range r.Samples {
		if s.Kind == layout.SampleAllocation && s.Count > 0 {
			index[s.ID] = len(m.Held)
			m.Held = append(m.Held, recording.Held{Location: s.Location, Labels: s.Labels, Size: s.Size, Rate: s.Amount / float64(s.Count), Sampled: s.Count})
		}
	}
	for i := range v.Rows() {
		row := &v.Rows()[i]
		inUse, recent := whole(row.Count), whole(row.Extra)
		if row.Kind != layout.RowHeld || inUse+recent == 0 {
			continue
		}
		key := row.Key
		key.Kind = layout.SampleAllocation
		at, known := index[v.sampleID(key)]
		if !known {
			at = len(m.Held)
			m.Held = append(m.Held, recording.Held{Location: v.location(row), Labels: v.labels(row.Labels), Size: row.Size, Rate: max(row.Amount, 0) / float64(inUse+recent)})
		}
		held := &m.Held[at]
		held.InUse, held.Recent = held.InUse+inUse, held.Recent+recent
		held.Sampled = max(held.Sampled, held.InUse+held.Recent)
	}
	r.Memory, r.Baseline = m, d.baseline(objects.Table, keys, end)
}
