package segments

import (
	"cmp"
	"iter"
	"slices"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// A reader is one copy of a recording.
type reader struct {
	*file
	*names
	*contents
	decoder
	// stacks counts those that have been made, of all tables.
	stacks uint32
	// folded is the table of the latest folder.
	folded table
}

// newReader converts ticks at so many ns each, or for 0 as the recording's stamps say.
func newReader(data []byte, nsPerTick float64) (*reader, error) {
	f := newFile(data)
	f.nsPerTick = cmp.Or(nsPerTick, recording.TickLength(&f.header.Preamble, f.header.ClockSlip))
	if err := recording.CheckWhole(&f.header.Preamble, len(data), f.nsPerTick); err != nil {
		return nil, err
	}
	d := &reader{file: f, names: newNames().update(f), contents: f.readPages()}
	if d.broken && f.header.Counters[layout.LostPeriods] == 0 {
		f.damaged("some of the periods up to number %d are missing", d.lastPeriod())
	}
	return d, nil
}

// freeTables ends a reading. Another may follow.
func (d *reader) freeTables() {
	d.decoded.free()
	d.folded.free()
}

func (c *contents) lastPeriod() uint64 {
	if len(c.periods) == 0 {
		return 0
	}
	return c.periods[len(c.periods)-1].Last
}

// Decode reads a recording with a sound preamble. Damage past the header gives a partial recording that says so.
func Decode(data []byte, q recording.Query) (*recording.Recording, error) {
	d, err := newReader(data, 0)
	if err != nil {
		return nil, err
	}
	chosen, err := d.choose(q.Range)
	if err != nil {
		return nil, err
	}
	r := d.read(chosen, q, new(fold.LabelKeys))
	if !r.Part {
		d.readBenchmarks(r)
	}
	return r, nil
}

// Window returns what a process did between two copies of its recording. It takes no range.
func Window(earlier, later []byte, q recording.Query) (*recording.Recording, error) {
	after, err := newReader(later, 0)
	if err != nil {
		return nil, err
	}
	// Each stamp estimates the clock's rate anew, and a part in a billion of a month's sums would swamp a short window.
	before, err := newReader(earlier, after.nsPerTick)
	if err != nil {
		return nil, err
	}
	// Only the period that was under way is in both, unless it has been merged with earlier ones.
	first := before.lastPeriod()
	if i := slices.IndexFunc(after.periods, func(s *segment) bool { return s.Last >= first }); i >= 0 {
		first = min(first, after.periods[i].First)
	}
	keys := new(fold.LabelKeys)
	r := after.read(after.periodsFrom(first), q, keys)
	r.Subtract(before.read(before.periodsFrom(first), recording.Query{}, keys))
	return r, nil
}

// isAtLook reports whether the segments have all that the copy is to show.
func (d *reader) isAtLook() bool { return d.header.Faults&layout.CopiedAtLook != 0 && d.latest != nil }

// read sums the chosen periods.
func (d *reader) read(chosen choice, q recording.Query, keys *fold.LabelKeys) *recording.Recording {
	h, all, counts, before := &d.header, newSum(keys), newCounts(), newCounts()
	defer all.free()
	defer d.freeTables()
	past, request := d.newHistory(q.History, counts), d.newRequest(q.Request)
	add := func(t *fold.Table) {
		counts.add(t)
		all.add(t)
		past.add(t)
		request.add(t)
	}
	for i, t := range decodeAhead(d.periods[:chosen.to]) {
		switch {
		case i >= chosen.from:
			past.begin(t.Head)
			add(t)
		case chosen.part:
			counts.add(t)
			before.add(t)
		default:
			counts.add(t)
			all.makeRoom(t)
			all.MergeSome(t, new(fold.LabelKeys), func(r *fold.Row) bool { return r.Kind == layout.SampleAllocation })
		}
	}
	r, last, toEnd := d.newRecording(), recording.LastStamp(&h.Preamble), chosen.to == len(d.periods)
	savedOnly := d.isAtLook() || !toEnd
	if savedOnly {
		last = d.periods[chosen.to-1].To
	}
	end := last.Tick
	if d.runUntil(r, last); !savedOnly {
		past.goOnTo(last)
		lastEvent, charged := d.foldRest(last.Tick, add)
		end = d.runPast(r, last, lastEvent, charged)
		copy(counts.counters[:], h.Counters[:])
		r.NamelessCalls = d.addCells(counts)
	}
	all.finish()
	if r.Costs.SetUp = float64(max(h.Costs.SetUp, 0)); q.Spans {
		r.InSpans = d.inSpans(d.spanSamples(), d.timeOf(d.startOf(chosen)), d.timeOf(last))
	}
	r.Heap, r.History = h.Heap, past.finish()
	sums := d.viewOf(all.Table)
	sums.addTo(r, counts)
	timeline := newTimelineReader(d, r)
	timeline.addExcerpts(sums, func(*fold.Excerpt) bool { return true })
	timeline.addLog(end)
	if !chosen.part {
		d.addMemory(r, keys, end)
	}
	if toEnd {
		d.addLook(r, counts, timeline, end)
	} else {
		d.addOpenCalls(r, counts, nil)
	}
	explainSlowCalls(r, request.addTo(timeline, d.periods[chosen.from:chosen.to], end))
	if r.Damage = d.damage; chosen.part {
		d.cutStart(r, d.periods[chosen.from].From, before)
	}
	return r
}

// runPast extends r from its last stamp to the last event, and returns the tick up to which the process ran.
// charged is the CPU that the threads' own clocks show in between. A process also outlives the stamp
// of its ending, while it prints tracebacks or the race detector delays it.
func (d *reader) runPast(r *recording.Recording, last layout.Stamp, lastEvent uint64, charged float64) uint64 {
	const interval, usualExit = 1e6, 10e6
	after, ended := d.between(last.Tick, lastEvent), d.header.Ending != layout.EndingNone
	// Ticks from before a jump of the clock cannot be compared with later ones.
	if d.header.Faults&layout.FaultClockJump != 0 || ended && after < usualExit {
		return last.Tick
	}
	if !ended {
		r.UnstampedCPU = min(after, interval) // what a thread ran after its last sample is in none
	} else if d.latest != nil && d.latest.To.Tick == last.Tick {
		charged -= float64(last.CPU - d.latest.To.CPU) // an ending's CPU is read again after the save
	}
	// The first stamp is from before the set-up had ended.
	r.Wall, r.CPU = r.Wall+after, max(r.CPU, float64(d.header.Costs.SetUp))+max(charged, 0)
	return max(last.Tick, lastEvent)
}

// runUntil gives r the times from the start to a stamp.
func (d *reader) runUntil(r *recording.Recording, stamp layout.Stamp) {
	r.Wall, r.CPU, r.WatcherCPU = d.sinceStart(stamp.Tick), float64(max(stamp.CPU-d.header.Start.CPU, 0)), float64(max(stamp.WatcherCPU, 0))
}

// newRecording returns what is the same for every part of the run.
func (d *reader) newRecording() *recording.Recording {
	h := &d.header
	each := func(scaled uint64) float64 { return d.ns(float64(scaled)) / layout.CostScale }
	process := recording.ProcessOf(&h.Preamble, d.text)
	if h.Faults&layout.CopiedRaised != 0 {
		process.Mode = layout.ModeAuto
	}
	return &recording.Recording{
		Process: process, Timed: process.Mode >= layout.ModeAuto, WaitsHaveStacks: true, WaitsForCores: true, HasPeriods: true,
		Names: d.text(h.Names), OwnRules: d.text(h.Own), Faults: h.Faults, Symbols: d.symbols, Code: d.code, Rate: float64(h.Rate),
		Costs: recording.Costs{
			Unprobed: each(h.Costs.Unprobed), Counted: each(h.Costs.Counted), Signal: each(h.Costs.Signal),
			TimedInside: each(h.Costs.TimedInside), TimedAround: each(h.Costs.TimedAround),
		},
		Losses: recording.Losses{GrowthError: h.GrowthError},
	}
}

// newFolder returns one for the log's pages, which takes over the table of the one before.
func (d *reader) newFolder() *fold.Folder {
	if d.folded.Table == nil {
		d.folded = newTable(min(max(16*len(d.log), 2*fold.PageScale), 16*fold.PageScale))
	}
	t := d.folded.Table
	t.Reset()
	t.Describe = func(pc layout.PC) fold.Code { return d.site(pc).code }
	return &fold.Folder{Table: t, Ticks: fold.DurationsAt(uint64(min(1e6/d.nsPerTick, 1e15)))}
}

// foldRest passes on the sums of the events that are in no period yet. It returns the tick at which
// the last ended, and the CPU that samples show after a stamp.
func (d *reader) foldRest(stamp uint64, add func(*fold.Table)) (end uint64, cpu float64) {
	folder := d.newFolder()
	folder.Since = stamp
	for page, offset := range d.logAfter(d.latest) {
		if folder.Room() < fold.PageScale {
			add(folder.Table)
			folder.Reset()
		}
		folder.Fold(page, offset)
		end = max(end, page.Header().Check)
	}
	add(folder.Table)
	return end, folder.Charged
}

// logAfter yields copies of the pages with events that a segment lacks, and where those start. It may be nil.
func (d *reader) logAfter(s *segment) iter.Seq2[*fold.PageBytes, int] {
	offsets, unfolded := map[uint64]int{}, uint64(0)
	if s != nil {
		for _, p := range d.decode(s).Positions() {
			offsets[p.Serial] = int(p.Offset % layout.PageSize)
		}
		unfolded = s.Unfolded
	}
	return func(yield func(*fold.PageBytes, int) bool) {
		copied := new(fold.PageBytes) // folding writes to its header
		for _, page := range d.log {
			if offset, open := offsets[page.Header().Serial]; open || page.Header().Serial >= unfolded {
				if *copied = *page; !yield(copied, max(offset, layout.PageHeaderSize)) {
					return
				}
			}
		}
	}
}
