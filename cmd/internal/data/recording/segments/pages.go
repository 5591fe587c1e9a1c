package segments

import (
	"cmp"
	"maps"
	"slices"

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
