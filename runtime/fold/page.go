package fold

import (
	"sync/atomic"
	"unsafe"

	"latecc/runtime/layout"
)

// PageBytes is a page of the log, which must be aligned.
type PageBytes [layout.PageSize]byte

// Header returns what the page starts with.
func (p *PageBytes) Header() *layout.Page { return (*layout.Page)(unsafe.Pointer(p)) }

// eventAt returns the event at an offset, whose Size is 0 if there is none yet. Its writer may be running.
func (p *PageBytes) eventAt(offset int) layout.Event {
	if offset < layout.PageHeaderSize || offset > len(p)-8 || offset%8 != 0 {
		return layout.Event{}
	}
	word := (*atomic.Uint32)(unsafe.Pointer(&p[offset])).Load()
	e := layout.Event{Kind: layout.EventKind(word), Detail: uint8(word >> 8), Size: uint16(word >> 16)}
	if e.Kind != layout.EventEnd && !isSize(word>>16, offset) {
		return layout.Event{}
	}
	return e
}

// A cursor reads the parts of one event, which damage may have cut short.
type cursor struct {
	page    *PageBytes
	at, end int
}

type eventPart interface {
	layout.Entering | layout.Return | layout.Waited | layout.Ran | layout.Place | layout.Draw | layout.Stretch |
		layout.Drawn | layout.CPUSample | layout.Charge | layout.Object | layout.Abandoned | layout.Event | layout.Text | float32
}

// nothing is what a cursor finds beyond its event. It is never written.
var nothing [8]uint64

func next[T eventPart](c *cursor) *T {
	var zero T
	start := c.at
	if c.at += int(unsafe.Sizeof(zero)); c.at > c.end {
		return (*T)(unsafe.Pointer(&nothing))
	}
	return (*T)(unsafe.Add(unsafe.Pointer(c.page), start))
}

func (c *cursor) more() bool { return c.at < c.end }

// take returns up to so many bytes, and goes on at the next multiple of 4.
func (c *cursor) take(length int) []byte {
	start := min(c.at, c.end)
	c.at += (length + 3) &^ 3
	return c.page[start:min(start+length, c.end)]
}

func (c *cursor) pcs(count int) []layout.PC {
	bytes := c.take(4 * count)
	if len(bytes) < 4 {
		return nil
	}
	return (*[layout.PageSize / 4]layout.PC)(unsafe.Pointer(&bytes[0]))[:len(bytes)/4]
}

func (c *cursor) text() []byte { return c.take(int(next[layout.Text](c).Length % layout.PageSize)) }

// A Folder adds events to a Table.
type Folder struct {
	*Table
	Keys  LabelKeys
	Ticks Durations
	// Objects follows sampled objects, unless it is nil. Its user clears ObjectsChanged.
	Objects        *Table
	ObjectsChanged bool
	// Activity sums what the policy pays for and goes by. Its user clears it.
	Activity Activity
	// Charged is the ns of CPU that the sampled threads surely used after the tick Since.
	Since   uint64
	Charged float64

	// By offset in the page: what its Enterings have become, and one more than the text of each EventLabels.
	calls  [layout.PageSize / 8]knownCall
	labels [layout.PageSize / 8]uint32
	// recent has RowCalls by a hash of all that selects them, which spares most Enterings the walk down their frames.
	recent [1024]struct {
		hash uint64
		row  uint32
	}
	seed  uint64 // of those hashes
	chain [layout.PageSize / 16]uint16
}

// A knownCall is a RowCall, with the labels at an offset.
type knownCall struct {
	row    uint32
	labels uint16
}

// turnPage forgets the offsets of the last.
func (f *Folder) turnPage() {
	clear(f.calls[:])
	clear(f.labels[:])
	f.labels[0] = 1
	f.seed = layout.Mix(f.generation, f.Part<<32)
}

// Durations are the lengths that steer folding and the runtime, in ticks.
type Durations struct {
	Microsecond  uint64
	SlowCall     uint64 // calls from here up may be kept
	ShortSyscall uint64 // a shorter call is too short to have slept
	LongWait     uint64 // waits from here up are always drawn, and may be kept
	LongestStep  uint64 // of the coarse clock, while a goroutine runs
}

// DurationsAt returns those of a clock with so many ticks in a millisecond.
func DurationsAt(ms uint64) Durations {
	return Durations{Microsecond: max(ms/1000, 1), SlowCall: ms / 100, ShortSyscall: ms / 25, LongWait: ms, LongestStep: 10 * ms}
}

// Fold adds a page's events from an offset on, for which the table must have PageScale of Room.
// It returns where to go on, and whether the page has ended.
func (f *Folder) Fold(page *PageBytes, offset int) (rest int, ended bool) {
	if page.eventAt(offset).Size == 0 {
		return offset, false
	}
	f.turnPage()
	for header := page.Header(); ; {
		offset = f.addKnownCalls(page, offset)
		e := page.eventAt(offset)
		if e.Size == 0 || e.Kind == layout.EventEnd {
			return offset, e.Size != 0
		}
		if end := f.add(&cursor{page, offset, offset + int(e.Size)}, e); e.Kind < layout.EventKinds {
			header.Check, header.Length = max(header.Check, end), header.Length+1
		}
		offset += int(e.Size)
	}
}

// plainReturn is the Event of a call that has not waited, but for its Detail.
const plainReturn = uint32(layout.EventCall) | uint32(unsafe.Sizeof(layout.Return{}))<<16

const plainRan = uint32(layout.EventRan) | uint32(unsafe.Sizeof(layout.Ran{}))<<16

// isSize reports whether an event at an offset may have a size. Only an EventEnd takes a page's last word.
func isSize(size uint32, offset int) bool {
	return size%8 == 0 && offset+int(size) <= layout.PageSize-8
}

// add returns the tick at which the event ended, if it has one.
func (f *Folder) add(c *cursor, e layout.Event) (end uint64) {
	switch e.Kind {
	case layout.EventEnter:
		if e.Size >= uint16(unsafe.Sizeof(layout.Entering{})) {
			f.entered(c.page, c.at, (*layout.Entering)(unsafe.Pointer(&c.page[c.at])))
		}
	case layout.EventCall:
		call := next[layout.Return](c)
		f.returned(c.page, call, next[layout.Waited](c))
		return call.End
	case layout.EventRan:
		ran := next[layout.Ran](c)
		f.rows.all[f.callID(c.page, ran.Call, ran.Labels)].Amount += float64(ran.Ticks)
	case layout.EventDraw:
		f.drawn(c)
	case layout.EventSample:
		return f.sampled(c)
	case layout.EventWait, layout.EventStart:
		return f.waited(c)
	case layout.EventCoarse, layout.EventMark, layout.EventStop, layout.EventExit:
		return next[layout.Stretch](c).End
	case layout.EventAllocation:
		f.allocated(c)
	case layout.EventFree:
		f.freed(next[layout.Object](c))
	case layout.EventAbandoned:
		stop := next[layout.Abandoned](c)
		f.Row(&Key{Kind: layout.RowStop, Size: uint64(stop.PC)}).Count += float64(stop.Calls)
	}
	return 0
}

// A Location is a layout.Place with what follows it.
type Location struct {
	Function       uint32
	Stack, Context []layout.PC
	Labels         []byte
}

func (c *cursor) place() Location {
	p := next[layout.Place](c)
	return Location{p.Function, c.pcs(int(p.Stack)), c.pcs(int(p.Context)), c.take(int(p.Labels))}
}

// KeyOf returns the key of a place in t, which need not be the folder's own table.
func (f *Folder) KeyOf(t *Table, kind layout.SampleKind, wait layout.Wait, at *Location) Key {
	return Key{
		Kind: kind, Wait: wait, Function: at.Function,
		Context: t.Context(0, at.Context), Stack: t.Stack(at.Stack), Labels: f.Keys.narrow(t, at.Labels),
	}
}
