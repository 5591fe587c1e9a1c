package fold

import "latecc/runtime/layout"

// A Span is an event as a timeline has it. In a look's table it is something under way.
type Span struct {
	Start, End       uint64
	Queued           uint64 // the end of it, in which the goroutine was runnable
	Goroutine, Waker uint64
	// Born is the tick at which a listed goroutine was first followed, or 0.
	Born uint64
	Row  uint32
	Lock uint32
	Kind layout.EventKind
	Wait uint8
}

// Spans returns those of a decoded table that has no excerpts.
func (t *Table) Spans() []Span { return t.spans.all[1:t.spans.used] }

// AddSpan needs some Room. A look has a span for every goroutine, so they are encoded at once, which takes a fifth of the memory.
func (t *Table) AddSpan(s *Span) {
	t.listed.begin(tagSpan)
	t.listed.span(s, &t.lastListed, t)
	t.listed.finish()
	t.lastListed, t.spans.used = *s, t.spans.used+1
}

// spanAt returns the event at c without its Row, or false if it is none of a timeline's.
func (f *Folder) spanAt(c cursor, e layout.Event) (s Span, ok bool) {
	s.Kind = e.Kind
	switch e.Kind {
	case layout.EventCall:
		call := next[layout.Return](&c)
		s.Start, s.End, s.Goroutine = call.End-lengthOf(call, next[layout.Waited](&c)), call.End, call.Goroutine
	case layout.EventSample:
		sample := next[layout.CPUSample](&c)
		if kind := layout.SampleKind(e.Detail); kind != layout.SampleCode && kind != layout.SampleFastProbe {
			return s, false
		}
		s.End, s.Goroutine = sample.End, sample.Goroutine
		s.Start = s.End - min(uint64(float64(sample.Weight+sample.OffCPU)*float64(f.Ticks.LongWait)/1e6), s.End)
	case layout.EventWait, layout.EventStart, layout.EventCoarse, layout.EventMark, layout.EventStop, layout.EventExit:
		stretch := next[layout.Stretch](&c)
		s.Start, s.End, s.Queued = stretch.Start, stretch.End, stretch.End-stretch.Woken
		s.Goroutine, s.Waker, s.Lock, s.Wait = stretch.Goroutine, stretch.Waker, stretch.Lock, e.Detail
		if e.Kind != layout.EventWait && e.Kind != layout.EventStart {
			break
		}
		drawn := next[layout.Drawn](&c)
		if drawn.Flags&layout.DrawnCoarse != 0 || drawn.Switches != 0 {
			return s, false
		}
		// A brief wait that leads to no other goroutine counts as running, in which a drawn one is a sample.
		if brief := e.Kind == layout.EventWait && s.Waker == 0 && s.End-s.Start < f.Ticks.ShortSyscall; brief && drawn.Flags != 0 {
			s.Kind, s.Start, s.Queued = layout.EventSample, s.End-min(max(s.End-s.Start, drawn.Threshold), s.End), 0
		} else if brief {
			return s, false
		}
	default:
		return s, false
	}
	return s, s.Start <= s.End && s.Queued <= s.End-s.Start && layout.Wait(s.Wait) < layout.WaitKinds
}

// rowAt returns the row that says where the event at c was, or 0.
func (f *Folder) rowAt(c cursor, e layout.Event) uint32 {
	switch e.Kind {
	case layout.EventCall:
		call := next[layout.Return](&c)
		return f.callID(c.page, call.Call, call.Labels)
	case layout.EventSample:
		sample, at := next[layout.CPUSample](&c), c.place()
		key := f.KeyOf(f.Table, layout.SampleKind(e.Detail), sample.Wait, &at)
		return f.RowID(&key)
	case layout.EventStop:
		next[layout.Stretch](&c)
		return f.TextRow(c.text())
	case layout.EventWait:
		if w, drawn := f.readWait(&c); drawn && w.Flags&layout.DrawnWait != 0 {
			return f.woken(&c, &w, f.RowID(&w.key), false)
		} else if drawn {
			return f.queueRow(w.key)
		}
	}
	return 0
}

// Replay shows want each of a page's spans, and adds those that it accepts, with rows that may have no sums.
// The table must have PageScale of Room.
func (f *Folder) Replay(page *PageBytes, want func(Span) bool, add func(Span)) {
	f.turnPage()
	for offset := layout.PageHeaderSize; ; {
		e := page.eventAt(offset)
		if e.Size == 0 || e.Kind == layout.EventEnd {
			return
		}
		c := cursor{page, offset, offset + int(e.Size)}
		if s, ok := f.spanAt(c, e); ok && want(s) {
			s.Row = f.rowAt(c, e)
			add(s)
		}
		offset = c.end
	}
}
