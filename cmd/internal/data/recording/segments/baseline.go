package segments

import (
	"slices"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// baseline returns the latest that is at least half the run or half an hour before a tick, or nil.
func (d *reader) baseline(objects *fold.Table, keys *fold.LabelKeys, end uint64) *recording.Baseline {
	const oldEnough = 30 * 60e9
	// Nothing grows while a crash prints its tracebacks, so that time ages no baseline.
	worked := end
	if d.header.Ending != layout.EndingNone {
		worked = min(end, d.header.End.Tick)
	}
	i := slices.IndexFunc(d.baselines, func(s *segment) bool { return d.between(s.To.Tick, worked) >= min(d.sinceStart(worked)/2, oldEnough) })
	if i < 0 {
		return nil
	}
	then := d.viewOf(d.decode(d.baselines[i]))
	b := &recording.Baseline{Age: d.between(then.Head.To.Tick, end), Resources: recording.Resources{Census: &recording.Census{Missed: then.Head.Missed}}}
	for id := range then.Rows() {
		if row := &then.Rows()[id]; isOfGoroutines(row) {
			b.Census.Groups = append(b.Census.Groups, *then.goroutines(row))
		}
	}
	if objects.Head.Collected > then.Head.To.Tick {
		held := newTable(objects.Scale() + fold.PageScale)
		defer held.free()
		old := d.viewOf(held.Table)
		old.AddHeld(objects, keys, objects.Head.Collection, then.Head.Last)
		b.Memory = &recording.Memory{Collection: then.Head.Collection, Rate: int64(d.header.Collections.Rate), Held: heldThen(then, old)}
	}
	return b
}

// heldThen gives each stack what its last collection before the baseline found, or if that is
// more, what it had allocated by then and still holds. A table may have been loaded in between.
func heldThen(then, old *view) (held []recording.Held) {
	index := map[uint64]int{}
	for _, v := range []*view{old, then} {
		// Before the first collection, garbage would count.
		for id := 0; id < len(v.Rows()) && (v == old || v.Head.Collection > 0); id++ {
			row := &v.Rows()[id]
			if row.Kind != layout.RowHeld || whole(row.Count) == 0 {
				continue
			}
			at, known := index[v.sampleID(row.Key)]
			if !known {
				at, index[v.sampleID(row.Key)] = len(held), len(held)
				held = append(held, recording.Held{Location: v.location(row), Labels: v.labels(row.Labels), Size: row.Size, Rate: max(row.Amount, 0) / (row.Count + max(row.Extra, 0))})
			}
			held[at].InUse = max(held[at].InUse, whole(row.Count))
			held[at].Sampled = held[at].InUse
		}
	}
	return held
}
