package segments

import (
	"cmp"
	"iter"
	"math"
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
}

// newReader converts ticks at so many ns each, or for 0 as the recording's stamps say.
func newReader(data []byte, nsPerTick float64) (*reader, error) {
	f := newFile(data)
	f.nsPerTick = cmp.Or(nsPerTick, recording.TickLength(&f.header.Preamble, f.header.ClockSlip))
	if err := recording.CheckWhole(&f.header.Preamble, len(data), f.nsPerTick); err != nil {
		return nil, err
	}
	d := &reader{file: f, names: f.readNames(), contents: f.readPages()}
	if d.broken && f.header.Counters[layout.LostPeriods] == 0 {
		f.damaged("some of the periods up to number %d are missing", d.lastPeriod())
	}
	return d, nil
}

func (c *contents) lastPeriod() uint64 {
	if len(c.periods) == 0 {
		return 0
	}
	return c.periods[len(c.periods)-1].Last
}

// Decode reads a whole recording with a sound preamble. Damage past the header gives a partial recording that says so.
func Decode(data []byte) (*recording.Recording, error) {
	d, err := newReader(data, 0)
	if err != nil {
		return nil, err
	}
	r := d.read(0, new(fold.LabelKeys))
	d.readBenchmarks(r)
	return r, nil
}

// Window returns what a process did between two copies of its recording.
func Window(earlier, later []byte) (*recording.Recording, error) {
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
	r := after.read(first, keys)
	r.Subtract(before.read(first, keys))
	return r, nil
}

// isAtLook reports whether the segments have all that the copy is to show.
func (d *reader) isAtLook() bool { return d.header.Faults&layout.CopiedAtLook != 0 && d.latest != nil }

// read sums the periods from the first on. Counts and allocations are of all.
func (d *reader) read(first uint64, keys *fold.LabelKeys) *recording.Recording {
	h, all, counts := &d.header, newSum(keys), newCounts()
	for _, s := range d.periods {
		t := d.decode(s)
		if counts.add(t); s.Last >= first {
			all.add(t)
		} else {
			all.makeRoom(t)
			all.MergeSome(t, new(fold.LabelKeys), func(r *fold.Row) bool { return r.Kind == layout.SampleAllocation })
		}
	}
	last := recording.LastStamp(&h.Preamble)
	end, unstampedCPU := last.Tick, 0.0
	if d.isAtLook() {
		last = d.periods[len(d.periods)-1].To
		end = last.Tick
	} else {
		lastEvent, sampled := d.foldRest(last.Tick, func(t *fold.Table) {
			counts.add(t)
			all.add(t)
		})
		// Ticks from before a jump of the clock cannot be compared with later ones.
		if h.Ending == layout.EndingNone && h.Faults&layout.FaultClockJump == 0 {
			// What a thread ran after its last sample is in none.
			const interval = 1e6
			end, unstampedCPU = max(end, lastEvent), sampled+min(d.between(last.Tick, lastEvent), interval)
		}
		copy(counts.counters[:], h.Counters[:])
	}
	all.finish()

	r := d.newRecording()
	r.CPU, r.WatcherCPU = float64(max(last.CPU-h.Start.CPU, 0)), float64(max(last.WatcherCPU, 0))
	r.Wall, r.UnstampedCPU = d.sinceStart(last.Tick)+d.between(last.Tick, end), unstampedCPU
	r.Costs.SetUp, r.Heap = float64(max(h.Costs.SetUp, 0)), h.Heap
	if !d.isAtLook() {
		r.NamelessCalls = d.addCells(counts)
	}
	sums := d.viewOf(all.Table)
	sums.addTo(r, counts)
	timeline := newTimelineReader(d, r)
	timeline.addExcerpts(sums)
	timeline.addLog(end)
	d.addMemory(r, keys, end)
	d.addLook(r, counts, timeline, end)
	explainSlowCalls(r)
	r.Damage = d.damage
	return r
}

// newRecording returns what is the same for every part of the run.
func (d *reader) newRecording() *recording.Recording {
	h := &d.header
	each := func(scaled uint64) float64 { return d.ns(float64(scaled)) / layout.CostScale }
	return &recording.Recording{
		Process: recording.ProcessOf(&h.Preamble, d.text), Timed: h.Mode >= layout.ModeAuto, WaitsHaveStacks: true, WaitsForCores: true,
		Names: d.text(h.Names), OwnRules: d.text(h.Own), Faults: h.Faults, Symbols: d.symbols,
		Costs: recording.Costs{
			Unprobed: each(h.Costs.Unprobed), Counted: each(h.Costs.Counted), Signal: each(h.Costs.Signal),
			TimedInside: each(h.Costs.TimedInside), TimedAround: each(h.Costs.TimedAround),
		},
		Losses: recording.Losses{GrowthError: h.GrowthError},
	}
}

// newFolder returns one for the log's pages, with a table of its own.
func (d *reader) newFolder() *fold.Folder {
	t := newTable(min(16*len(d.log), 16*fold.PageScale))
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
	// Their intervals are random, so the sum of many may be too high, by three standard errors at most.
	sampled, heaviest := float64(max(folder.Activity.Sampled, 0)), float64(folder.Activity.Heaviest)
	sampled -= max(math.Sqrt(sampled*heaviest)-2*heaviest, 0)
	if d.header.BeatCount <= 1 {
		// That stamp is from before the set-up had ended, and before any sample.
		return end, sampled + float64(max(d.header.Costs.SetUp, 0))
	}
	// The first sample of each busy thread may stand for time before the stamp.
	return end, max(sampled-3*heaviest, 0)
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
