package segments

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"unsafe"

	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// A segment is whole, and matches its hash.
type segment struct {
	fold.Head
	data []byte
}

// contents is what a file's pages hold.
type contents struct {
	log []*fold.PageBytes // by serial
	// periods are in order, and do not overlap. latest is the last that was saved, or nil.
	periods       []*segment
	latest        *segment
	look, objects *segment
	baselines     []*segment // the latest first
	parts         map[uint64][]*segment
	// broken says that a period is missing, or that a later copy of one is not whole.
	broken bool
}

// sortPages returns those of the log, and those of each segment by its serial.
func (f *file) sortPages() (log []*fold.PageBytes, pieces map[uint64][]*fold.PageBytes) {
	pieces = map[uint64][]*fold.PageBytes{}
	for ref, header := range list(f, f.header.Pages, func(p *layout.Page) layout.Ref { return p.Next }) {
		switch bytes := f.bytes(ref, 0, layout.PageSize); {
		case bytes == nil:
		case header.Kind == layout.PageLog:
			log = append(log, (*fold.PageBytes)(bytes))
		case header.Kind == layout.PageSegment:
			pieces[header.Serial] = append(pieces[header.Serial], (*fold.PageBytes)(bytes))
		}
	}
	return log, pieces
}

func (f *file) readPages() *contents {
	log, pieces := f.sortPages()
	c := &contents{log: log, parts: map[uint64][]*segment{}}
	slices.SortFunc(c.log, func(a, b *fold.PageBytes) int { return cmp.Compare(a.Header().Serial, b.Header().Serial) })
	for _, serial := range slices.Backward(slices.Sorted(maps.Keys(pieces))) {
		if s := join(pieces[serial]); s != nil {
			c.add(s)
		}
	}
	var next uint64
	for _, s := range c.periods {
		c.broken, next = c.broken || s.First != next, s.Last+1
	}
	// The log is used again only once a period has its events.
	var unfolded uint64
	if c.latest != nil {
		unfolded = c.latest.Unfolded
	}
	if f.header.ForgottenEvents > 0 && (c.latest == nil || len(c.log) > 0 && c.log[0].Header().Serial > unfolded) {
		c.broken = true
	}
	return c
}

const payload = layout.PageSize - layout.PageHeaderSize

func isComplete(pages []*fold.PageBytes) bool {
	return (int(pages[0].Header().Length)+payload-1)/payload == len(pages)
}

// join returns nil for what is left of a segment that was replaced, or is being written.
func join(pages []*fold.PageBytes) *segment {
	first := *pages[0].Header() // the file may be a running process's
	if !isComplete(pages) || int(first.Length) > len(pages)*payload {
		return nil
	}
	slices.SortFunc(pages, func(a, b *fold.PageBytes) int { return cmp.Compare(a.Header().Index, b.Header().Index) })
	data := make([]byte, 0, len(pages)*payload)
	for _, page := range pages {
		data = append(data, page[layout.PageHeaderSize:]...)
	}
	if data = data[:first.Length]; fold.HashOf(data) != first.Check {
		return nil
	}
	return &segment{fold.HeadOf(data), data}
}

// add takes the segments from the latest to the earliest.
func (c *contents) add(s *segment) {
	switch s.Kind {
	case fold.SegmentLook:
		c.look = cmp.Or(c.look, s)
	case fold.SegmentObjects:
		c.objects = cmp.Or(c.objects, s)
	case fold.SegmentBaseline:
		c.baselines = append(c.baselines, s)
	case fold.SegmentBenchmark:
		c.parts[s.First] = append(c.parts[s.First], s)
	case fold.SegmentPeriods:
		i, _ := slices.BinarySearchFunc(c.periods, s.First, func(other *segment, first uint64) int { return cmp.Compare(other.Last, first) })
		if s.First <= s.Last && (i == len(c.periods) || c.periods[i].First > s.Last) {
			c.periods, c.latest = slices.Insert(c.periods, i, s), cmp.Or(c.latest, s)
		}
	}
}

// IsWhole reports whether a copy of a live recording has all of its periods. It has not if the process replaced
// them meanwhile, or shortened the file as it ended.
func IsWhole(data []byte) bool {
	f := newFile(data)
	return f.header.Used <= uint64(len(data)) && (!f.readPages().broken || f.header.Counters[layout.LostPeriods] > 0)
}

// newTable returns one with room for a scale.
func newTable(scale int) *fold.Table {
	t := new(fold.Table)
	memory := make([]uint64, t.Init(nil, scale)/8)
	t.Init(unsafe.Pointer(&memory[0]), scale)
	return t
}

// A decoder reads segments into one table, in turn.
type decoder struct{ table *fold.Table }

func (d *decoder) decode(s *segment) *fold.Table {
	// Damage can claim any scale. No record that counts towards it has less than a byte.
	scale := int(min(s.Scale, uint64(4*len(s.data)+fold.MostExcerpts*fold.ExcerptSpans)))
	if d.table == nil || d.table.Scale()+d.table.Room() < scale {
		d.table = newTable(scale)
	}
	d.table.Decode(s.data)
	return d.table
}

// decodeAhead yields each segment's table, and decodes the next meanwhile.
func decodeAhead(segments []*segment) iter.Seq2[int, *fold.Table] {
	return func(yield func(int, *fold.Table) bool) {
		var decoders [2]decoder
		next := make(chan *fold.Table, 1)
		start := func(i int) {
			if i < len(segments) {
				go func() { next <- decoders[i%2].decode(segments[i]) }()
			}
		}
		start(0)
		for i := range segments {
			t := <-next
			if start(i + 1); !yield(i, t) {
				return
			}
		}
	}
}

// A sum is a table that grows as others are merged into it.
type sum struct {
	*fold.Table
	keys   *fold.LabelKeys
	spares *spareTables
}

// spareTables are those that a follower is done with, since clearing new ones would be half of its work. A nil one keeps none.
type spareTables []*fold.Table

func (s *spareTables) take(scale int) *fold.Table {
	for i := 0; s != nil && i < len(*s); i++ {
		if t := (*s)[i]; t.Scale()+t.Room() >= scale {
			*s = slices.Delete(*s, i, i+1)
			t.Reset()
			t.Describe = nil
			return t
		}
	}
	return newTable(scale)
}

// give keeps the two largest.
func (s *spareTables) give(t *fold.Table) {
	if s != nil {
		*s = append(*s, t)
		slices.SortFunc(*s, func(a, b *fold.Table) int { return b.Scale() + b.Room() - a.Scale() - a.Room() })
		*s = slices.Delete(*s, min(len(*s), 2), len(*s))
	}
}

func newSum(keys *fold.LabelKeys, spares *spareTables) *sum {
	return &sum{spares.take(0), keys, spares}
}

func (s *sum) makeRoom(from *fold.Table) {
	if s.Room() < roomToMerge(from) {
		s.grow(roomToMerge(from))
	}
}

// roomToMerge is what a table needs to take in all of t.
func roomToMerge(t *fold.Table) int {
	return t.Scale() + (len(t.Excerpts())+min(len(t.Excerpts()), 2))*fold.ExcerptSpans/2 + 2*fold.PageScale
}

// grow moves the sum to a new table with some Room.
func (s *sum) grow(room int) {
	larger := s.spares.take(max(s.Scale()+room, roomToMerge(s.Table)))
	larger.Merge(s.Table, s.keys, fold.NoLimit)
	s.spares.give(s.Table)
	s.Table = larger
}

func (s *sum) add(from *fold.Table) {
	s.makeRoom(from)
	s.Merge(from, s.keys, fold.NoLimit)
}

// finish takes the keys that turned out to be wide out of the rows that came before.
func (s *sum) finish() {
	if slices.ContainsFunc(s.Rows(), func(r fold.Row) bool { return r.Kind == layout.RowWideKey }) {
		s.grow(0)
	}
}
