package segments

import (
	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// A lookReader adds what the process had under way at its last look.
type lookReader struct {
	*placer
	samples map[uint64]int // by ID
	// at is the time of the look, and to that of the last sign of life.
	at, to float64
	// wentOn has the goroutines that the log shows to have run since. If it has forgotten that time, any may have.
	wentOn    map[uint64]bool
	forgotten bool
	// returned has the start of each one's outermost call that was under way then, and is no more.
	returned map[uint64]float64
}

// freshLook, in ns, is a few beats: the process goes on stamping while a reader copies its file.
const freshLook = 600e6

func (d *reader) addLook(r *recording.Recording, c *counts, t *timelineReader, end uint64) {
	frames := map[*recording.Symbol]uint64{}
	if d.look != nil {
		l := lookReader{
			placer: t.placerOf(d.viewOf(d.decode(d.look))), samples: map[uint64]int{}, wentOn: map[uint64]bool{}, returned: map[uint64]float64{},
			at: d.sinceStart(d.look.To.Tick), to: d.sinceStart(end), forgotten: d.header.Forgotten > d.look.To.Tick,
		}
		for i := range r.Samples {
			l.samples[r.Samples[i].ID] = i
		}
		for _, e := range t.events {
			if e.End <= l.at {
				continue
			}
			l.wentOn[e.Goroutine] = true
			if start, ok := l.returned[e.Goroutine]; e.Kind == layout.EventCall && e.Start <= l.at && (!ok || e.Start < start) {
				l.returned[e.Goroutine] = e.Start
			}
		}
		l.addGoroutines(d.look.Head, frames)
	}
	d.addOpenCalls(r, c, frames)
}

// addOpenCalls goes by the log for a function that is always timed, and otherwise by the frames that the look saw too.
func (d *reader) addOpenCalls(r *recording.Recording, c *counts, frames map[*recording.Symbol]uint64) {
	begun, returned := map[*recording.Symbol]uint64{}, map[*recording.Symbol]uint64{}
	for number, n := range c.functions {
		begun[d.symbol(number)] += n.begun
		returned[d.symbol(number)] += n.returned
	}
	lost := r.Losses.Events+r.Losses.Periods+r.Losses.Samples > 0 || d.broken
	for i := range r.Tallies {
		tally := &r.Tallies[i]
		open := begun[tally.Symbol] - min(returned[tally.Symbol], begun[tally.Symbol])
		switch {
		case lost:
			open = frames[tally.Symbol]
		case begun[tally.Symbol] < tally.Count:
			open = max(open, frames[tally.Symbol])
		}
		tally.Open = min(open, tally.Count)
	}
}

// addGoroutines also counts the frames that they have.
func (l *lookReader) addGoroutines(head fold.Head, frames map[*recording.Symbol]uint64) {
	census := &recording.Census{Age: max(l.to-l.at, 0), Missed: head.Missed}
	census.Pieced = census.Age > freshLook || l.r.Ending == layout.EndingNone && l.r.Faults&layout.CopiedAlive == 0
	groups := map[uint32]*recording.GoroutineGroup{}
	var order []uint32
	for id := range uint32(len(l.Rows())) {
		if row := &l.Rows()[id]; isOfGoroutines(row) {
			groups[id], order = l.goroutines(row), append(order, id)
		}
	}
	for _, s := range l.Spans() {
		if g := groups[s.Row]; g != nil && g.Unlisted > 0 {
			g.Members, g.Unlisted = append(g.Members, l.member(s)), g.Unlisted-1
		}
		if l.r.Timeline != nil && !l.forgotten && l.isStillOpen(s) {
			before := len(l.r.Timeline.Events)
			l.r.Timeline.Events = l.add(l.r.Timeline.Events, s)
			for i := before; i < len(l.r.Timeline.Events); i++ {
				e := &l.r.Timeline.Events[i]
				if e.Open, e.End = true, max(l.to, e.Start); e.Queued > 0 {
					e.Queued = min(e.Queued+e.End-l.at, e.End-e.Start)
				}
			}
		}
	}
	for _, id := range order {
		g := groups[id]
		census.Groups = append(census.Groups, *g)
		for _, s := range []*recording.Stack{g.Caller, g.Stack} {
			// Only a damaged file has more.
			for depth := 0; s != nil && depth < 4096; s, depth = s.Caller, depth+1 {
				frames[s.Compiled()] += uint64(len(g.Members) + g.Unlisted)
			}
		}
		if g.Stack == nil {
			frames[g.Function] += uint64(len(g.Members) + g.Unlisted)
		}
	}
	l.r.Census = census
}

// isStillOpen reports whether the log has no end of a span.
func (l *lookReader) isStillOpen(s fold.Span) bool {
	switch {
	case !l.wentOn[s.Goroutine] || s.Kind == layout.EventCoarse:
		return true
	case s.Kind != layout.EventCall:
		return false
	}
	// Its callees that were under way too began later.
	start, returned := l.returned[s.Goroutine]
	return !returned || l.view.sinceStart(s.Start) < start
}

func (v *view) goroutines(row *fold.Row) *recording.GoroutineGroup {
	site := func(pc layout.PC) *recording.Stack {
		if frames := v.site(pc).frames; len(frames) > 0 {
			return &recording.Stack{Frames: frames}
		}
		return nil
	}
	about := &v.Rows()[row.Waker]
	state := recording.GoroutineState{
		Location: v.location(row), Whole: row.Stack != 0, Labels: v.labels(row.Labels), Wait: v.location(row).TrueWait(row.Wait), State: string(v.TextAt(about.Labels)),
		Start: site(layout.PC(row.Size >> 32)), Creator: site(layout.PC(row.Size)), UsersCall: site(layout.PC(about.Size)),
	}
	return &recording.GoroutineGroup{GoroutineState: state, Unlisted: int(min(row.Count, 1<<30)), StackBytes: whole(row.Amount)}
}

func isOfGoroutines(row *fold.Row) bool {
	return row.Kind == layout.RowGoroutine && row.Wait < layout.WaitKinds && row.Count >= 1
}

// member also notes the goroutine's wait as an open one, and books the rest of it.
func (l *lookReader) member(s fold.Span) recording.Goroutine {
	member := recording.Goroutine{ID: s.Goroutine, Followed: s.Born != 0 && l.r.Timed}
	if member.Followed {
		member.Age = max(l.to-l.view.sinceStart(s.Born), 0)
	}
	if s.Kind != layout.EventWait {
		return member
	}
	waited := l.view.between(s.Start, s.End-s.Queued)
	key := l.Rows()[s.Row].Key
	key.Kind, key.Wait, key.Waker, key.Size = layout.SampleWait, layout.Wait(s.Wait), 0, 0
	if i, booked := l.samples[l.sampleID(key)]; booked && !l.wentOn[s.Goroutine] {
		sample := &l.r.Samples[i]
		if s.Queued == 0 && !l.forgotten {
			sample.Amount, waited = sample.Amount+max(l.to-l.at, 0), waited+max(l.to-l.at, 0)
		}
		sample.Open, sample.OpenTime = sample.Open+1, min(sample.OpenTime+waited, sample.Amount)
	}
	if member.Followed && l.Rows()[s.Row].Wait == key.Wait {
		member.Waited = waited
	}
	return member
}
