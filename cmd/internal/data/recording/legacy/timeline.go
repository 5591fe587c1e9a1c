package legacy

import (
	"math"
	"slices"
	"unsafe"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

type timelineReader struct {
	*decoder
	r      *recording.Recording
	places map[layout.Ref]int32
	// An event has the low half of an ID. It means a goroutine that is alive, or else the latest with that half.
	alive  map[uint32]uint64
	latest uint64
}

// readTimelines reads the rings and the excerpts of a process that ran until a tick.
func (d *decoder) readTimelines(r *recording.Recording, end uint64) {
	if d.header.Rings == 0 || r.Faults&(layout.FaultClockJump|layout.FaultNoRing) != 0 {
		return
	}
	t := timelineReader{decoder: d, r: r, places: map[layout.Ref]int32{}, alive: map[uint32]uint64{}}
	r.Places = []recording.Place{{Wait: layout.NoWait}}
	goroutines := list(d, d.header.Goroutines, func(g *rawGoroutine) layout.Ref { return g.Next })
	for _, g := range goroutines {
		t.alive[uint32(g.ID)], t.latest = g.ID, max(t.latest, g.ID)
	}
	whole := &recording.Timeline{To: d.sinceStart(end)}
	for ref, ring := range list(d, d.header.Rings, func(ring *rawRing) layout.Ref { return ring.Next }) {
		t.addRing(whole, ref, ring)
	}
	for _, g := range goroutines {
		t.addOpen(whole, g)
	}
	r.Timeline = whole
	for ref, x := range list(d, d.header.Excerpts, func(x *rawExcerpt) layout.Ref { return x.Next }) {
		events := d.events(ref, unsafe.Sizeof(*x), min(x.Count, rawExcerptEvents))
		if len(events) > 0 && x.Check == rawExcerptCheck(x, events) {
			r.Excerpts = append(r.Excerpts, &recording.Timeline{
				From: d.sinceStart(x.From), To: d.sinceStart(x.End), Events: t.convert(nil, events),
				Goroutine: x.Goroutine, Shortest: d.ns(x.Shortest), ShortestOther: d.ns(x.ShortestOther),
			})
		}
	}
}

func (d *decoder) events(ref layout.Ref, skip uintptr, count uint32) []rawEvent {
	const size = unsafe.Sizeof(rawEvent{})
	bytes := d.bytes(ref, skip, uint64(count)*uint64(size))
	return unsafe.Slice((*rawEvent)(unsafe.Pointer(unsafe.SliceData(bytes))), uintptr(len(bytes))/size)
}

func (t *timelineReader) addRing(whole *recording.Timeline, ref layout.Ref, ring *rawRing) {
	kept, before := uint32(min(ring.Written, uint64(ring.Capacity))), len(whole.Events)
	whole.Events = slices.Grow(whole.Events, min(int(kept), len(t.data)/int(unsafe.Sizeof(rawEvent{}))))
	for slot := uint32(0); slot < kept; {
		chunk, _, size := rawChunkOf(slot)
		link := t.bytes(ref, unsafe.Sizeof(*ring)+uintptr(chunk)*unsafe.Sizeof(ref), uint64(unsafe.Sizeof(ref)))
		if link == nil {
			break
		}
		size = min(size, kept-slot)
		whole.Events, slot = t.convert(whole.Events, t.events(*(*layout.Ref)(unsafe.Pointer(&link[0])), 0, size)), slot+size
	}
	// A killed process's last events are later than its last stamp.
	oldest := math.Inf(1)
	for _, e := range whole.Events[before:] {
		oldest, whole.To = min(oldest, e.End), max(whole.To, e.End)
	}
	if dropped := ring.Written - uint64(kept); dropped > 0 {
		whole.From, whole.Dropped = max(whole.From, min(oldest, whole.To)), whole.Dropped+dropped
	}
}

func (t *timelineReader) convert(events []recording.Event, raws []rawEvent) []recording.Event {
	for i := range raws {
		raw := &raws[i]
		// The comparisons also refuse what is not a number.
		sound := raw.Kind > 0 && raw.Kind < layout.EventKinds && layout.Wait(raw.Wait) < layout.WaitKinds && raw.Queued >= 0 && raw.Length >= raw.Queued && raw.Length < 1e19
		if !sound || raw.Check != rawEventCheck(raw) {
			continue
		}
		end := t.sinceStart(raw.End)
		e := recording.Event{
			Start: max(end-float64(raw.Length)*t.nsPerTick, 0), End: end, Kind: raw.Kind, Wait: layout.Wait(raw.Wait),
			Goroutine: t.goroutine(raw.Goroutine), Waker: t.goroutine(raw.Waker), Place: t.place(raw.Kind, raw.Place),
		}
		if e.Queued = min(float64(raw.Queued)*t.nsPerTick, e.End-e.Start); raw.Kind == layout.EventStart {
			e.Queued = e.End - e.Start
		}
		events = append(events, e)
	}
	return events
}

func (t *timelineReader) goroutine(low uint32) uint64 {
	if t.latest <= math.MaxUint32 || low == 0 {
		return uint64(low)
	}
	if id, ok := t.alive[low]; ok {
		return id
	}
	// Each P takes its IDs in batches, so the latest to begin may not have the highest.
	ceiling := t.latest + 1<<20
	return ceiling - uint64(uint32(ceiling)-low)
}

func (t *timelineReader) place(kind layout.EventKind, ref layout.Ref) int32 {
	if index, ok := t.places[ref]; ok || ref == 0 {
		return index
	}
	place := recording.Place{Wait: layout.NoWait}
	switch kind {
	case layout.EventCall:
		if call := at[rawCall](t.decoder, ref); call != nil {
			place.Caller, place.Function, place.Labels = t.stack(call.Caller), t.functionSymbol(call.Function), t.labels(call.Labels)
			f := at[rawFunction](t.decoder, call.Function)
			place.Brief = f == nil || f.Flags&(rawFunctionMain|rawFunctionBrief) != rawFunctionMain && f.Flags&rawFunctionNamed == 0
		}
	case layout.EventStop:
		place.Reason = t.text(ref)
	default:
		if s := at[rawSample](t.decoder, ref); s != nil {
			place.Location, place.Labels, place.Waker = t.location(s), t.labels(s.Labels), t.waker(s)
			if s.Wait < layout.WaitKinds {
				place.Wait = s.Wait
			}
		}
	}
	t.places[ref], t.r.Places = int32(len(t.r.Places)), append(t.r.Places, place)
	return t.places[ref]
}

// addOpen adds what a goroutine was in the middle of.
func (t *timelineReader) addOpen(whole *recording.Timeline, g *rawGoroutine) {
	if g.State == rawStateUntracked || g.State == rawStateIdle {
		return
	}
	add := func(e recording.Event, start uint64) {
		e.Start, e.End, e.Goroutine, e.Open = min(t.sinceStart(start), whole.To), whole.To, g.ID, true
		whole.Events = append(whole.Events, e)
	}
	for _, a := range list(t.decoder, g.Top, func(a *rawActivation) layout.Ref { return a.Parent }) {
		add(recording.Event{Kind: layout.EventCall, Place: t.place(layout.EventCall, a.Call)}, a.Start)
	}
	switch {
	case g.Coarse != 0:
		add(recording.Event{Kind: layout.EventCoarse}, g.CountedSince)
	case g.State < rawState(layout.WaitKinds):
		wait := recording.Event{Kind: layout.EventWait, Wait: layout.Wait(g.State)}
		if g.SeenAt == g.Booked && g.Booked != 0 {
			wait.Place = t.place(layout.EventWait, g.Seen)
		}
		if g.Woken > g.Mark {
			wait.Queued, wait.Waker = max(whole.To-t.sinceStart(g.Woken), 0), t.goroutine(g.WakerID)
		}
		add(wait, g.Mark)
	}
}
