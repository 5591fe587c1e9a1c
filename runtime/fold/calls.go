package fold

import (
	"sync/atomic"
	"unsafe"

	"latecc/runtime/layout"
)

// labelsIn returns the set of the EventLabels at an offset.
func labelsIn(page *PageBytes, offset uint16) []byte {
	e := page.eventAt(int(offset))
	if e.Kind != layout.EventLabels {
		return nil
	}
	c := cursor{page, int(offset), int(offset) + int(e.Size)}
	next[layout.Event](&c)
	return c.text()
}

// labelsAt returns the text of the labels at an offset that are summed by.
func (f *Folder) labelsAt(page *PageBytes, offset uint16) uint32 {
	known := &f.labels[offset%layout.PageSize/8]
	if *known == 0 {
		*known = f.Keys.narrow(f.Table, labelsIn(page, offset)) + 1
	}
	return *known - 1
}

// callID returns the RowCall of the Entering at an offset, with the labels that it has now.
// For 0 that is the row of running outside timed calls.
func (f *Folder) callID(page *PageBytes, offset, labels uint16) uint32 {
	if id := f.callAt(offset).with(labels); id != 0 {
		return id
	}
	return f.findCall(page, offset, labels)
}

func (f *Folder) callAt(offset uint16) *knownCall { return &f.calls[offset/8%(layout.PageSize/8)] }

// with returns 0 unless the call is known with the labels at an offset.
func (c *knownCall) with(labels uint16) uint32 {
	if c.labels != labels {
		return 0
	}
	return c.row
}

func (f *Folder) findCall(page *PageBytes, offset, labels uint16) uint32 {
	// Callers that were folded at an earlier visit are looked up again, outermost first.
	pending, id := 0, uint32(0)
	for at := offset; id == 0; {
		switch e := page.eventAt(int(at)); {
		case e.Kind != layout.EventEnter && e.Kind != layout.EventContext || e.Size < uint16(unsafe.Sizeof(layout.Entering{})) || pending == len(f.chain):
			id = f.RowID(&Key{Kind: layout.RowCall}) + 1
		case f.calls[at/8].row != 0:
			id = f.calls[at/8].row + 1
		default:
			f.chain[pending], at = at, (*layout.Entering)(unsafe.Pointer(&page[at])).Parent
			pending++
		}
	}
	for id--; pending > 0; pending-- {
		at := int(f.chain[pending-1])
		id = f.describe(page, at, (*layout.Entering)(unsafe.Pointer(&page[at])), id)
	}
	if r, text := &f.rows.all[id], f.labelsAt(page, labels); r.Labels != text && r.Function != 0 {
		hash := f.hashOfRelabelled(id, text)
		recent := &f.recent[hash%uint64(len(f.recent))]
		if recent.hash != hash {
			recent.hash, recent.row = hash, f.RowID(&Key{Kind: layout.RowCall, Function: r.Function, Context: r.Context, Labels: text})
		}
		id = recent.row
	}
	*f.callAt(offset) = knownCall{id, labels}
	return id
}

// describe returns the RowCall of the Entering at an offset, given its parent's.
func (f *Folder) describe(page *PageBytes, offset int, e *layout.Entering, parent uint32) uint32 {
	hash := f.hashOf(e, parent, f.labelsAt(page, e.Labels))
	recent := &f.recent[hash%uint64(len(f.recent))]
	if recent.hash != hash {
		before := f.nodes.used
		recent.hash, recent.row = hash, f.callRow(page, offset, e, parent)
		f.Activity.Novelty += nodeCost * uint64(f.nodes.used-before)
	}
	*f.callAt(uint16(offset)) = knownCall{recent.row, e.Labels}
	return recent.row
}

func (f *Folder) hashOf(e *layout.Entering, parent, labels uint32) uint64 {
	hash := layout.Mix(f.seed+uint64(labels)*0x9e3779b97f4a7c15, uint64(parent)<<32|uint64(e.Function))
	for at := unsafe.Sizeof(*e); at < uintptr(e.Size); at += 8 {
		hash = layout.Mix(hash, *(*uint64)(unsafe.Add(unsafe.Pointer(e), at)))
	}
	return hash
}

// hashOfRelabelled selects the row that is like another, but for its labels.
func (f *Folder) hashOfRelabelled(row, labels uint32) uint64 {
	return layout.Mix(^f.seed, uint64(row)<<32|uint64(labels))
}

func (f *Folder) callRow(page *PageBytes, offset int, e *layout.Entering, parent uint32) uint32 {
	callers := cursor{page, offset + int(unsafe.Sizeof(*e)), offset + int(e.Size)}
	context := f.Context(f.rows.all[parent].Context, callers.pcs((callers.end-callers.at)/4))
	return f.RowID(&Key{Kind: layout.RowCall, Function: e.Function, Context: context, Labels: f.labelsAt(page, e.Labels)})
}

func (f *Folder) entered(page *PageBytes, offset int, e *layout.Entering) {
	id := f.callAt(e.Parent).with(e.Labels)
	if id == 0 {
		id = f.findCall(page, e.Parent, e.Labels)
	}
	parent := f.rows.at(id)
	parent.Amount += float64(e.Ran)
	parent.Children++
	call := f.rows.at(f.describe(page, offset, e, id))
	call.Count++
	call.Extra++
}

func lengthOf(e *layout.Return, waited *layout.Waited) uint64 {
	return max(uint64(e.Wall), waited.Wall)
}

func (f *Folder) returned(page *PageBytes, e *layout.Return, waited *layout.Waited) {
	id, wall := f.callAt(e.Call).with(e.Labels), lengthOf(e, waited)
	if id == 0 {
		id = f.findCall(page, e.Call, e.Labels)
	}
	call := f.rows.at(id)
	if call.Amount += float64(e.Ran); wall > e.End || call.latency == 0 && !f.findLatency(call) {
		return // only damage does that
	}
	sums := f.rows.at(call.latency)
	sums.Count++
	sums.Amount += float64(int64(wall))
	d := f.details.at(sums.Detail)
	if f.count(d, bucketOf(wall), 1); wall > min(d.Max, max(d.shortest, f.Ticks.SlowCall)) {
		f.keepCall(page, d, id, e, waited)
	}
	f.Activity.noteCall(layout.Class(e.Detail))
}

func (f *Folder) findLatency(call *Row) bool {
	if call.Function != 0 {
		call.latency = f.RowID(&Key{Kind: layout.RowLatency, Function: call.Function, Labels: call.Labels})
		f.ensureDetail(f.rows.at(call.latency))
	}
	return call.Function != 0
}

func (f *Folder) keepCall(page *PageBytes, d *Detail, row uint32, e *layout.Return, waited *layout.Waited) {
	wall := lengthOf(e, waited)
	if d.Max = max(d.Max, wall); wall > max(d.shortest, f.Ticks.SlowCall) {
		kept := f.keptOf(page, row, e, waited)
		d.keep(&kept)
	}
}

func (f *Folder) keptOf(page *PageBytes, row uint32, e *layout.Return, waited *layout.Waited) Kept {
	wall := lengthOf(e, waited)
	return Kept{Start: e.End - wall, Wall: wall, Goroutine: e.Goroutine, Row: row, Labels: f.TextID(labelsIn(page, e.Labels)), Waits: waited.Waits}
}

func (f *Folder) drawn(c *cursor) {
	weight, at := float64(next[layout.Draw](c).Weight), c.place()
	before := f.nodes.used
	key := f.KeyOf(f.Table, layout.RowCall, 0, &at)
	call := f.Row(&key)
	call.Extra += weight
	call.Variance += weight * (weight - 1)
	f.Activity.Other += drawCost + nodeCost*uint64(f.nodes.used-before)
}

// CallsWith passes on each of a page's calls whose labels match. The table must have PageScale of Room.
func (f *Folder) CallsWith(page *PageBytes, matches func(labels []byte) bool, add func(Kept)) {
	f.turnPage()
	for offset := layout.PageHeaderSize; ; {
		e := page.eventAt(offset)
		if e.Size == 0 || e.Kind == layout.EventEnd {
			return
		}
		c := cursor{page, offset, offset + int(e.Size)}
		if call := next[layout.Return](&c); e.Kind == layout.EventCall && matches(labelsIn(page, call.Labels)) {
			add(f.keptOf(page, f.callID(page, call.Call, call.Labels), call, next[layout.Waited](&c)))
		}
		offset = c.end
	}
}

// AddRunning gives running time to the innermost timed call at a place, if there is one.
func (f *Folder) AddRunning(at *Location, ticks uint64) {
	key := Key{Kind: layout.RowCall}
	if at.Function != 0 {
		key.Function, key.Context, key.Labels = at.Function, f.Context(0, at.Context), f.Keys.narrow(f.Table, at.Labels)
	}
	f.Row(&key).Amount += float64(ticks)
}

// addKnownCalls does what entered and returned do, for as long as nothing must be looked up or made.
// It calls nothing, and so is twice as fast. It returns the offset of the first event that it has left.
func (f *Folder) addKnownCalls(page *PageBytes, offset int) int {
	rows, header := f.rows, page.Header()
	for {
		at := unsafe.Add(unsafe.Pointer(page), offset)
		word := (*atomic.Uint32)(at).Load()
		switch {
		case !isSize(word>>16, offset):
			return offset
		case word&^0xff00 == plainReturn:
			e := (*layout.Return)(at)
			known, wall := f.callAt(e.Call), uint64(e.Wall)
			call := rows.at(known.row)
			if known.labels != e.Labels {
				hash := f.hashOfRelabelled(known.row, f.labels[e.Labels%layout.PageSize/8]-1)
				recent := &f.recent[hash%uint64(len(f.recent))]
				if call = rows.at(recent.row); recent.hash != hash {
					return offset
				}
			}
			if call.latency == 0 || wall > e.End {
				return offset
			}
			sums := rows.at(call.latency)
			d, bucket := f.details.at(sums.Detail), bucketOf(wall)
			octave := d.octaves[bucket/layout.OctaveBuckets]
			if octave == 0 || wall > d.Max || wall > d.shortest && wall > f.Ticks.SlowCall {
				return offset
			}
			f.octaves.at(octave)[bucket%layout.OctaveBuckets]++
			call.Amount, sums.Count, sums.Amount = call.Amount+float64(e.Ran), sums.Count+1, sums.Amount+float64(e.Wall)
			header.Check, header.Length = max(header.Check, e.End), header.Length+1
			f.Activity.noteCall(layout.Class(e.Detail))
		case word&0xff == uint32(layout.EventEnter) && word>>16 >= uint32(unsafe.Sizeof(layout.Entering{})):
			e := (*layout.Entering)(at)
			known, labels := *f.callAt(e.Parent), f.labels[e.Labels%layout.PageSize/8]
			hash := f.hashOf(e, known.row, labels-1)
			recent := &f.recent[hash%uint64(len(f.recent))]
			if known.row == 0 || known.labels != e.Labels || recent.hash != hash {
				return offset
			}
			*f.callAt(uint16(offset)) = knownCall{recent.row, e.Labels}
			parent, call := rows.at(known.row), rows.at(recent.row)
			parent.Amount, parent.Children = parent.Amount+float64(e.Ran), parent.Children+1
			call.Count, call.Extra = call.Count+1, call.Extra+1
		case word == plainRan:
			e := (*layout.Ran)(at)
			id := f.callAt(e.Call).with(e.Labels)
			if id == 0 {
				return offset
			}
			rows.at(id).Amount += float64(e.Ticks)
		default:
			return offset
		}
		offset += int(word >> 16)
	}
}
