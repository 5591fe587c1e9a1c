package segments

import (
	"encoding/binary"
	"sort"
	"time"
	"unsafe"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A choice is the periods that a reading sums, by index. The last of all goes on to the process's last sign of life.
type choice struct {
	from, to int
	// part says that the reading is of these alone. Otherwise it has the counts and allocations of earlier ones too.
	part bool
}

func (d *reader) periodsFrom(first uint64) choice {
	return choice{from: sort.Search(len(d.periods), func(i int) bool { return d.periods[i].Last >= first }), to: len(d.periods)}
}

func (d *reader) startOf(c choice) layout.Stamp {
	if c.from < len(d.periods) {
		return d.periods[c.from].From
	}
	return d.header.Start
}

func (d *reader) timeOf(stamp layout.Stamp) time.Time {
	return recording.TimeOf(&d.header.Preamble, stamp)
}

func (d *reader) rangeOf(i int) recording.Range {
	to := d.periods[i].To
	if i == len(d.periods)-1 && !d.isAtLook() {
		to = recording.LastStamp(&d.header.Preamble)
	}
	return recording.Range{Since: d.timeOf(d.periods[i].From), Until: d.timeOf(to)}
}

// choose returns the periods of a range, among those that the copy is to show.
func (d *reader) choose(within recording.Range) (choice, error) {
	h, c := &d.header, choice{to: len(d.periods)}
	if h.Periods > 0 {
		c.from, c.to = d.periodsFrom(h.FirstPeriod).from, d.periodsFrom(h.FirstPeriod+h.Periods).from
	}
	shown := recording.Range{Since: d.timeOf(h.Start), Until: d.timeOf(recording.LastStamp(&h.Preamble))}
	switch {
	case c.from < c.to:
		shown = recording.Range{Since: d.rangeOf(c.from).Since, Until: d.rangeOf(c.to - 1).Until}
	case within.Takes(shown.Since, shown.Until) || within.IsWhole():
		return choice{to: len(d.periods)}, nil // it was killed before it saved any
	}
	isOut := func(i int) bool { return !within.IsWhole() && !within.Takes(d.rangeOf(i).Since, d.rangeOf(i).Until) }
	for c.from < c.to && isOut(c.from) {
		c.from++
	}
	for c.from < c.to && isOut(c.to-1) {
		c.to--
	}
	if c.part = c.from > 0 || c.to < len(d.periods); c.from >= c.to {
		return c, recording.OutOfRangeError(shown)
	}
	return c, nil
}

// cutStart leaves of r what came after a stamp, given the counts until then.
func (d *reader) cutStart(r *recording.Recording, start layout.Stamp, before *counts) {
	earlier := d.newRecording()
	if start != d.header.Start {
		d.runUntil(earlier, start)
		earlier.Costs.SetUp = r.Costs.SetUp
	}
	d.addCounts(earlier, before)
	d.addOpenCalls(earlier, before, nil)
	r.SubtractCounts(earlier)
	r.CountFrom(earlier.Wall)
	r.Part, r.Census = true, nil
}

// Cut has a copy of a recording show only a range.
func Cut(data []byte, within recording.Range) error {
	d, err := newReader(data, 0)
	if err != nil {
		return err
	}
	c, err := d.choose(within)
	if err == nil && c.part {
		first := d.periods[c.from].First
		binary.LittleEndian.PutUint64(data[unsafe.Offsetof(d.header.FirstPeriod):], first)
		binary.LittleEndian.PutUint64(data[unsafe.Offsetof(d.header.Periods):], d.periods[c.to-1].Last+1-first)
	}
	return err
}

// LastPeriodStart returns when the period that was under way in a copy began.
func LastPeriodStart(data []byte) time.Time {
	f := newFile(data)
	if periods := f.readPages().periods; len(periods) > 0 {
		return recording.TimeOf(&f.header.Preamble, periods[len(periods)-1].From)
	}
	return time.Time{}
}
