package fold

import (
	"math/bits"
	"unsafe"

	"latecc/runtime/layout"
)

// A segment is a Table as a recording holds it: a run of records, each a tag, a length and so
// many bytes. Numbers are varints. A reader takes missing fields for 0, and skips those that it does
// not know, and unknown tags. Records of one tag are numbered in order, and refer only to earlier ones.

// SegmentKind says what a segment holds.
type SegmentKind uint64

// The kinds of segment.
const (
	// SegmentPeriods has the sums of the periods First to Last. Of two that overlap, the later segment holds.
	SegmentPeriods SegmentKind = iota + 1
	// SegmentLook has the goroutines, as of To. Only the latest holds.
	SegmentLook
	// SegmentBenchmark has some of the sums of the timed part number First.
	SegmentBenchmark
	// SegmentObjects has the sampled objects, as heap.go says. Only the latest holds.
	SegmentObjects
	// SegmentBaseline has the RowHelds and RowGoroutines as of To, when the last sampled object had the ID Last.
	SegmentBaseline
)

// Head says what a table covers.
type Head struct {
	Kind        SegmentKind
	Scale       uint64 // as it was saved
	First, Last uint64
	From, To    layout.Stamp
	// The log's pages from the serial Unfolded on are not in the sums, nor are earlier ones beyond their Position.
	Unfolded uint64

	// Goroutines existed at the last look, of which there was no room to describe Missed.
	Goroutines, Missed uint64
	// Collection is the last whose garbage had all been freed. Its marking ended at the tick
	// Collected, and found Marked bytes.
	Collection, Collected, Marked uint64
	// At a look, the bytes of goroutines' stacks, of all that Go had taken from the kernel, and of the
	// process's resident memory, with the part of that in files.
	Stacks, Taken, Resident, ResidentFiles uint64
}

// A Position is how far an unfinished page of the log has been folded.
type Position struct{ Serial, Offset uint64 }

// Positions returns those that were set.
func (t *Table) Positions() []Position { return t.positions.all[1:t.positions.used] }

// ClearPositions comes before AddPosition.
func (t *Table) ClearPositions() { t.positions.used = 1 }

// AddPosition notes an unfinished page.
func (t *Table) AddPosition(p Position) { t.positions.all[t.positions.add()] = p }

const (
	tagHead = iota + 1
	tagPosition
	tagText
	tagNodes // several in one record
	tagRow
	tagHistogram // of the last row
	tagKept      // of a row that it names, since it may refer to a later one
	tagExcerpt
	tagSpan // of the last excerpt, if there is one
)

// A codec reads or writes a segment, so that each record is described once.
type codec struct {
	data    []byte
	at, end int // end is that of the record that is being read
	start   int // of the record that is being written
	writing bool
}

func (c *codec) number(n *uint64) {
	if c.writing {
		v := *n
		for ; v >= 0x80; v >>= 7 {
			c.put(byte(v) | 0x80)
		}
		c.put(byte(v))
		return
	}
	*n = 0
	for shift := 0; c.at < c.end; shift += 7 {
		b := c.data[c.at]
		c.at++
		if *n |= uint64(b&0x7f) << min(shift, 63); b < 0x80 {
			return
		}
	}
}

func (c *codec) put(b byte) {
	if c.at < len(c.data) {
		c.data[c.at] = b
	}
	c.at++
}

// small is for a number that must be below a bound. It is read as 0 if not.
func small[N ~uint8 | ~uint16 | ~uint32](c *codec, n *N, bound int) {
	v := uint64(*n)
	if c.number(&v); !c.writing {
		if *n = N(v); v >= uint64(bound) {
			*n = 0
		}
	}
}

// since is for a number that is near another.
func (c *codec) since(n *uint64, base uint64) {
	v := (*n-base)<<1 ^ uint64(int64(*n-base)>>63)
	if c.number(&v); !c.writing {
		*n = base + (v>>1 ^ -(v & 1))
	}
}

// sum writes a number as a whole one if that loses next to nothing. Others keep 24 bits, which is more than they know.
func (c *codec) sum(x *float64) {
	v := uint64(*x) << 1
	if *x < 0 || *x >= 1<<62 || *x < 1<<20 && *x != float64(uint64(*x)) {
		v = (*(*uint64)(unsafe.Pointer(x))+1<<27)>>28<<1 | 1
	}
	if c.number(&v); c.writing {
		return
	}
	if *x = float64(v >> 1); v&1 != 0 {
		*(*uint64)(unsafe.Pointer(x)) = v >> 1 << 28
	}
	if !(*x > -1e60 && *x < 1e60) {
		*x = 0
	}
}

// begin leaves one byte for the record's length, and finish makes more room if need be.
func (c *codec) begin(tag byte) {
	c.put(tag)
	c.put(0)
	c.start = c.at
}

func (c *codec) finish() {
	length := uint64(c.at - c.start)
	more := (bits.Len64(length|1) - 1) / 7
	if end := c.at + more; end <= len(c.data) {
		if more > 0 {
			copy(c.data[c.start+more:], c.data[c.start:c.at])
		}
		c.at = c.start - 1
		c.number(&length)
		c.at = end
	} else {
		c.at = end
	}
}

func (c *codec) head(h *Head) {
	for i := range unsafe.Sizeof(*h) / 8 {
		c.number((*uint64)(unsafe.Add(unsafe.Pointer(h), 8*i)))
	}
}

func (c *codec) position(p *Position) {
	c.number(&p.Serial)
	c.number(&p.Offset)
}

func (c *codec) node(n *Node, id int) {
	back := uint32(id) - n.Parent
	small(c, &back, id)
	small(c, &n.PC, 1<<32)
	n.Parent = uint32(id) - max(back, 1)
}

func (c *codec) row(r *Row, t *Table, id int) {
	small(c, &r.Kind, 1<<16)
	wait := r.Wait + 1
	small(c, &wait, 1<<16)
	r.Wait = wait - 1
	small(c, &r.Function, 1<<32)
	small(c, &r.Context, t.nodes.used)
	small(c, &r.Stack, t.nodes.used)
	small(c, &r.Labels, t.texts.used)
	small(c, &r.Waker, id)
	c.number(&r.Size)
	c.sum(&r.Count)
	c.sum(&r.Amount)
	c.sum(&r.Variance)
	c.sum(&r.Extra)
	c.sum(&r.Children)
}

func (c *codec) kept(k *Kept, t *Table) {
	c.since(&k.Start, t.Head.From.Tick)
	c.number(&k.Wall)
	c.number(&k.Goroutine)
	small(c, &k.Row, t.rows.used)
	small(c, &k.Labels, t.texts.used)
	for i := range k.Waits {
		c.number(&k.Waits[i])
	}
}

func (c *codec) excerpt(x *Excerpt, t *Table) {
	small(c, &x.Function, 1<<32)
	for _, n := range [...]*uint64{&x.Start, &x.End, &x.Goroutine, &x.From, &x.Shortest, &x.ShortestOther} {
		c.number(n)
	}
	small(c, &x.Labels, t.texts.used)
}

func (c *codec) span(s, before *Span, t *Table) {
	small(c, &s.Kind, 1<<8)
	small(c, &s.Wait, int(layout.WaitKinds))
	small(c, &s.Row, t.rows.used)
	c.since(&s.End, before.End)
	c.since(&s.Start, s.End)
	c.number(&s.Queued)
	c.since(&s.Goroutine, before.Goroutine)
	c.number(&s.Waker)
	c.since(&s.Born, before.Born)
	small(c, &s.Lock, 1<<32)
}

// Encode writes t as a segment, and returns its length. That is more than data's if it did not fit.
func (t *Table) Encode(data []byte) int {
	c := &codec{data: data, writing: true}
	record := func(tag byte, fields func()) {
		c.begin(tag)
		fields()
		c.finish()
	}
	t.Head.Scale = uint64(t.Scale())
	record(tagHead, func() { c.head(&t.Head) })
	for i := 1; i < t.positions.used; i++ {
		record(tagPosition, func() { c.position(&t.positions.all[i]) })
	}
	for id, used := 1, t.usedTexts(); id < t.texts.used; id++ {
		record(tagText, func() {
			if text := t.TextAt(uint32(id)); used[id] != 0 {
				copy(data[min(c.at, len(data)):], text)
				c.at += len(text)
			}
		})
	}
	record(tagNodes, func() {
		for id := roots; id < t.nodes.used; id++ {
			c.node(&t.nodes.all[id], id)
		}
	})
	for id := 1; id < t.rows.used; id++ {
		r := &t.rows.all[id]
		if record(tagRow, func() { c.row(r, t, id) }); r.Kind == layout.RowLatency && r.Detail != 0 {
			record(tagHistogram, func() { c.writeHistogram(t, t.DetailOf(r)) })
		}
	}
	for id := 1; id < t.rows.used; id++ {
		for d, i := t.DetailOf(&t.rows.all[id]), 0; d != nil && i < len(d.Longest); i++ {
			if row := uint32(id); d.Longest[i].Wall != 0 {
				record(tagKept, func() {
					small(c, &row, 0)
					c.kept(&d.Longest[i], t)
				})
			}
		}
	}
	for i := 1; i < t.excerpts.used; i++ {
		record(tagExcerpt, func() { c.excerpt(&t.excerpts.all[i], t) })
		var before Span
		for _, s := range t.SpansOf(&t.excerpts.all[i]) {
			record(tagSpan, func() { c.span(&s, &before, t) })
			before = s
		}
	}
	copy(data[min(c.at, len(data)):], t.listed.data[:t.listed.at])
	return c.at + t.listed.at
}

// usedTexts has 0 for the labels of calls and waits that longer ones have replaced.
func (t *Table) usedTexts() []uint32 {
	used := t.copies[:t.texts.used]
	clear(used)
	for i := range t.Rows() {
		used[t.rows.all[i].Labels] = 1
	}
	for i := 1; i < t.details.used; i++ {
		for j := range t.details.all[i].Longest {
			used[t.details.all[i].Longest[j].Labels] = 1
		}
	}
	for _, x := range t.Excerpts() {
		used[x.Labels] = 1
	}
	return used
}

func (c *codec) writeHistogram(t *Table, d *Detail) {
	c.number(&d.Max)
	last := 0
	for bucket, calls := t.NextBucket(d, 0); calls != 0; bucket, calls = t.NextBucket(d, bucket+1) {
		step := uint64(bucket - last)
		c.number(&step)
		c.number(&calls)
		last = bucket
	}
}

func (c *codec) readHistogram(t *Table, d *Detail) {
	c.number(&d.Max)
	for bucket := uint64(0); c.at < c.end; {
		var step, calls uint64
		c.number(&step)
		c.number(&calls)
		if bucket += step; bucket < layout.Octaves*layout.OctaveBuckets {
			t.count(d, uint(bucket), calls)
		}
	}
}

// nextRecord returns the tag of the one that c is then in, or 0 at the end.
func (c *codec) nextRecord() byte {
	if c.end >= len(c.data) {
		return 0
	}
	tag := c.data[c.end]
	var length uint64
	c.at, c.end = c.end+1, len(c.data)
	c.number(&length)
	c.end = c.at + int(min(length, uint64(len(c.data)-c.at)))
	return tag
}

// HeadOf returns the head of a segment.
func HeadOf(data []byte) (head Head) {
	if c := (codec{data: data}); c.nextRecord() == tagHead {
		c.head(&head)
	}
	return head
}

// Decode replaces t by a segment, for which it needs the Scale that HeadOf gives. It
// can then be read and merged into another, but not added to.
func (t *Table) Decode(data []byte) {
	t.Reset()
	c := &codec{data: data}
	var before Span
	for tag := c.nextRecord(); tag != 0; tag = c.nextRecord() {
		switch tag {
		case tagHead:
			c.head(&t.Head)
		case tagPosition:
			c.position(&t.positions.all[t.positions.add()])
		case tagText:
			t.addText(data[c.at:c.end])
		case tagNodes:
			for c.at < c.end && t.nodes.room() > 0 {
				id := t.nodes.add()
				c.node(&t.nodes.all[id], int(id))
			}
		case tagRow:
			if id := t.rows.add(); id != 0 {
				c.row(&t.rows.all[id], t, int(id))
			}
		case tagHistogram:
			c.readHistogram(t, t.ensureDetail(&t.rows.all[t.rows.used-1]))
		case tagKept:
			var row uint32
			var one Kept
			small(c, &row, t.rows.used)
			c.kept(&one, t)
			t.ensureDetail(&t.rows.all[row]).keep(&one)
		case tagExcerpt:
			x := &t.excerpts.all[t.excerpts.add()]
			c.excerpt(x, t)
			x.first, before = uint32(t.spans.used), Span{}
		case tagSpan:
			var s Span
			c.span(&s, &before, t)
			id := t.spans.add()
			if x := &t.excerpts.all[t.excerpts.used-1]; id != 0 && x.Count < ExcerptSpans {
				x.Count++
			}
			t.spans.all[id], before = s, s
		}
	}
}

// SetCollection notes one that has been swept.
func (h *Head) SetCollection(n uint64, all *layout.Collections) {
	h.Collection, h.Collected, h.Marked = n, all.Last[n%4].Tick, all.Last[n%4].Marked
}
