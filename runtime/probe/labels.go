//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/pprof/label"
	"internal/runtime/sys"
	"unsafe"
)

// A lateccLabelSet is a goroutine's pprof labels, as the log has them.
type lateccLabelSet struct {
	length int
	bytes  [lateccMaxLabelSetBytes]byte
}

func (s *lateccLabelSet) text() string { return lateccString(&s.bytes[0], s.length) }

// read may run beside the goroutine. The collector frees a set once that has dropped it, so
// what was read of one is followed, and counts, only while it has not.
func (s *lateccLabelSet) read(gp *g) {
	place := (*uintptr)(unsafe.Pointer(&gp.labels))
	set := atomic.Loaduintptr(place)
	if s.length = 0; set == 0 {
		return
	}
	list := (*label.Set)(lateccPointer(set)).List
	for i := 0; i < len(list) && atomic.Loaduintptr(place) == set; i++ {
		key, value := lateccCutLabel(&list[i])
		if atomic.Loaduintptr(place) == set {
			s.length += lateccPutLabel(s.bytes[s.length:], key, value)
		}
	}
	if atomic.Loaduintptr(place) != set {
		s.length = 0
	}
}

func lateccCutLabel(l *label.Label) (key, value string) {
	key, value = l.Key, l.Value
	return key[:min(len(key), lateccMaxLabelBytes)], value[:min(len(value), lateccMaxLabelBytes)]
}

// lateccPutLabel returns the bytes that it took, or 0 if there is no room.
func lateccPutLabel(room []byte, key, value string) (length int) {
	if 4+len(key)+len(value) > len(room) {
		return 0
	}
	for _, text := range [...]string{key, value} {
		room[length], room[length+1] = byte(len(text)), byte(len(text)>>8)
		length += 2 + copy(room[length+2:], text)
	}
	return length
}

// Time goes to the labels that a goroutine has as it passes. A call has all that were set while it ran, and of each
// key the first value. So a middleware has the route that it finds out, and keeps its span when others nest in that.
// A key that was removed and then got another value is mixed: the call served several requests, and has none of them.

// lateccCallLabels has those of a goroutine's open calls, outermost first. One that returns leaves its own to its caller.
type lateccCallLabels struct {
	_ sys.NotInHeap
	// described is the position in the log of the innermost call's.
	described uint64
	mixed     uint64 // a bit for each
	count     uint8
	length    int
	bytes     [4000]byte
}

// callLabels needs an open call. The goroutine's record has no room for them.
func (gr *lateccGoroutine) callLabels() *lateccCallLabels {
	far := gr.bottom.ensureFar()
	if far.labels == nil {
		far.labels = (*lateccCallLabels)(lateccPersistent(unsafe.Sizeof(*far.labels)))
	}
	return far.labels
}

// at returns the label at an offset, and the offset of the next.
func (c *lateccCallLabels) at(offset int) (key, value string, next int) {
	k, v, length := lateccNextLabel(c.bytes[offset:])
	return lateccString(unsafe.SliceData(k), len(k)), lateccString(unsafe.SliceData(v), len(v)), offset + length
}

// firstOf returns the index and the offset of the innermost call's first label.
func (c *lateccCallLabels) firstOf(a *lateccActivation) (index uint8, offset int) {
	for ; index < c.count-a.labels; index++ {
		_, _, offset = c.at(offset)
	}
	return index, offset
}

func lateccLabelsOf(set unsafe.Pointer) []label.Label {
	if set == nil {
		return nil
	}
	return (*label.Set)(set).List
}

func lateccHasLabel(gp *g, key string) bool {
	for _, l := range lateccLabelsOf(gp.labels) {
		if known, _ := lateccCutLabel(&l); known == key {
			return true
		}
	}
	return false
}

// note gives a label to gp's innermost call. mixed is 0 or 1.
func (c *lateccCallLabels) note(gp *g, a *lateccActivation, key, value string, mixed uint64) {
	for i, offset := c.firstOf(a); i < c.count; i++ {
		var known, first string
		if known, first, offset = c.at(offset); known != key {
			continue
		}
		if mixed != 0 || first != value && !lateccHasLabel(gp, key) {
			c.mixed, c.described = c.mixed|1<<i, 0
		}
		return
	}
	if length := lateccPutLabel(c.bytes[c.length:], key, value); length > 0 && c.count < 64 {
		c.length += length
		c.mixed = c.mixed&^(1<<c.count) | mixed<<c.count
		c.count, a.labels, c.described = c.count+1, a.labels+1, 0
	}
}

// noteOthers notes the labels of one set that another lacks.
func (c *lateccCallLabels) noteOthers(gp *g, a *lateccActivation, set, noted unsafe.Pointer) {
	for i := range lateccLabelsOf(set) {
		l, isNew := &lateccLabelsOf(set)[i], true
		for _, known := range lateccLabelsOf(noted) {
			isNew = isNew && known != *l
		}
		if isNew {
			key, value := lateccCutLabel(l)
			c.note(gp, a, key, value, 0)
		}
	}
}

// handOver passes on those of a call that has returned.
func (c *lateccCallLabels) handOver(gp *g, a *lateccActivation) {
	if a.parent != nil && a.parent.labels == 0 {
		a.parent.labels, a.labels = a.labels, 0
		return
	}
	i, offset := c.firstOf(a)
	end, mixed := c.count, c.mixed
	for c.length, c.count, a.labels, c.described = offset, i, 0, 0; i < end && a.parent != nil; i++ {
		var key, value string
		key, value, offset = c.at(offset)
		c.note(gp, a.parent, key, value, mixed>>i&1)
	}
}

// lateccLabelsChanging gives the time so far to the current goroutine's old labels, and both new and old to its innermost timed call.
//
//go:nowritebarrierrec
func lateccLabelsChanging(gp *g, labels unsafe.Pointer) {
	gr, position := lateccGoroutineOf(gp), uint64(0)
	if a := gr.top; a != nil && lateccSampling() {
		l, now := &gp.m.p.ptr().latecc.log, lateccRunning(gp).now()
		l.logRan(gp, gr, a, gr.takeRunning(now))
		c, isFirst := gr.callLabels(), a.labels == 0
		// A call that has any has the old ones.
		if isFirst {
			c.noteOthers(gp, a, labels, nil)
			c.noteOthers(gp, a, gp.labels, labels)
		} else {
			c.noteOthers(gp, a, labels, gp.labels)
		}
		// Then neither its callees nor its return will have to describe any.
		if isFirst && a.labels != 0 && int(a.labels) == len(lateccLabelsOf(labels)) && c.length < len(c.bytes)-4-2*lateccMaxLabelBytes {
			c.describe(l, a, 0)
			position = c.described
		}
	}
	gr.labelsAt = position
}

// describe is the log's describe for the innermost call's own labels.
func (c *lateccCallLabels) describe(l *lateccLog, a *lateccActivation, size uintptr) (call, labels uint16, ok bool) {
	i, offset := c.firstOf(a)
	if c.mixed>>i<<(64-a.labels) == 0 && c.length-offset <= lateccMaxLabelSetBytes {
		return l.describeWith(lateccString(&c.bytes[offset], c.length-offset), &c.described, a, size)
	}
	set := &lateccScratch().labels
	for ; i < c.count; i++ {
		var key, value string
		if key, value, offset = c.at(offset); c.mixed>>i&1 == 0 {
			set.length += lateccPutLabel(set.bytes[set.length:], key, value)
		}
	}
	return l.describeWith(set.text(), &c.described, a, size)
}
