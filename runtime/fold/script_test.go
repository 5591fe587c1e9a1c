package fold

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"unsafe"

	"latecc/runtime/layout"
)

func newTable(scale int) *Table {
	t := new(Table)
	memory := make([]uint64, t.Init(nil, scale)/8)
	t.Init(unsafe.Pointer(&memory[0]), scale)
	// Each function has 16 places.
	t.Describe = func(pc layout.PC) Code { return Code{Symbol: uint32(pc / 16), Chain: uint32(pc / 16)} }
	return t
}

func newFolder() *Folder { return &Folder{Table: newTable(1 << 15), Ticks: DurationsAt(1e6)} }

// A script writes a log as the program's threads do.
type script struct {
	pages []*PageBytes
	next  int
}

// room starts a page if the last has fewer bytes left, and reports whether it did.
func (s *script) room(bytes int) bool {
	if s.pages != nil && s.next+bytes <= layout.PageSize-8 {
		return false
	}
	if s.pages != nil {
		s.write(layout.EventEnd, 0, make([]byte, 8))
	}
	s.pages, s.next = append(s.pages, (*PageBytes)(unsafe.Pointer(new([layout.PageSize / 8]uint64)))), layout.PageHeaderSize
	return true
}

// write adds an event, whose first part leaves room for the Event, and returns its offset.
func (s *script) write(kind layout.EventKind, detail uint8, parts ...[]byte) uint16 {
	event, page, at := slices.Concat(parts...), s.pages[len(s.pages)-1], s.next
	size := (len(event) + 7) &^ 7
	copy(page[at:], event)
	copy(page[at:], raw(layout.Event{Kind: kind, Detail: detail, Size: uint16(size)}))
	s.next += size
	return uint16(at)
}

func raw[T eventPart | layout.PC](values ...T) []byte {
	if len(values) == 0 {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), len(values)*int(unsafe.Sizeof(values[0])))
}

func labelSet(keysAndValues ...string) (set []byte) {
	for _, text := range keysAndValues {
		set = append(binary.LittleEndian.AppendUint16(set, uint16(len(text))), text...)
	}
	return set
}

func place(stack []layout.PC, labels []byte) []byte {
	return slices.Concat(raw(layout.Place{Stack: uint16(len(stack)), Labels: uint16(len(labels))}), raw(stack...), labels)
}

func (s *script) sample(weight int64, stack []layout.PC, labels []byte) {
	s.room(1024)
	s.write(layout.EventSample, uint8(layout.SampleCode), raw(layout.CPUSample{Wait: layout.NoWait, Weight: weight}), place(stack, labels))
}

func (s *script) foldInto(f *Folder) {
	for _, page := range s.pages {
		f.Fold(page, layout.PageHeaderSize)
	}
}

// sums are what a table says, or should, with names in place of indexes.
type sums map[string]float64

func (t *Table) stackOf(node uint32) (pcs []layout.PC) {
	for ; node >= roots; node = t.nodes.all[node].Parent {
		pcs = append(pcs, t.nodes.all[node].PC)
	}
	return pcs
}

func (s sums) add(amount float64, what string, function uint32, pcs []layout.PC, labels []byte) {
	if amount != 0 {
		s[fmt.Sprintf("%s of %d at %v with %q", what, function, pcs, labels)] += amount
	}
}

func sumsOf(t *Table) sums {
	s := sums{}
	for _, r := range t.Rows()[1:] {
		labels := t.TextAt(r.Labels)
		switch r.Kind {
		case layout.RowCall:
			s.add(r.Count, "calls", r.Function, t.stackOf(r.Context), labels)
			s.add(r.Amount, "running", r.Function, t.stackOf(r.Context), labels)
		case layout.RowLatency:
			s.add(r.Amount, "wall", r.Function, nil, labels)
			d := t.DetailOf(&r)
			for bucket, calls := t.NextBucket(d, 0); calls != 0; bucket, calls = t.NextBucket(d, bucket+1) {
				s.add(float64(calls), fmt.Sprint("bucket ", layout.BucketStart(bucket)), r.Function, nil, labels)
			}
		case layout.SampleCode:
			s.add(r.Amount, "CPU", 0, t.stackOf(r.Stack), labels)
		}
	}
	return s
}

// An actor is a goroutine that makes timed calls, and keeps its own books.
type actor struct {
	*script
	random   *rand.Rand
	truth    sums
	now      uint64
	labels   []byte
	labelsAt uint16
	open     []openCall
}

type openCall struct {
	function uint32
	context  []layout.PC
	start    uint64
	at       uint16
}

func (a *actor) top() openCall {
	if len(a.open) == 0 {
		return openCall{}
	}
	return a.open[len(a.open)-1]
}

func (a *actor) describe(kind layout.EventKind, depth int, ran uint32) {
	call, e := &a.open[depth], layout.Entering{Labels: a.labelsAt, Ran: ran}
	if e.Function = call.function; depth > 0 {
		e.Parent = a.open[depth-1].at
	}
	call.at = a.write(kind, 0, raw(e), raw(call.context[0], layout.NoPC))
}

func (a *actor) writeLabels() {
	if a.labelsAt = 0; a.labels != nil {
		a.labelsAt = a.write(layout.EventLabels, 0, raw(layout.Event{}), raw(layout.Text{Length: uint32(len(a.labels))}), a.labels)
	}
}

// step runs for a while, and then enters a call, returns from one, or changes its labels.
func (a *actor) step() {
	if a.room(256) {
		a.writeLabels()
		for depth := range a.open {
			a.describe(layout.EventContext, depth, 0)
		}
	}
	ran, top := 1+a.random.Uint32N(1<<a.random.IntN(20)), a.top()
	a.now += uint64(ran)
	a.truth.add(float64(ran), "running", top.function, top.context, a.labelsOf(top))
	switch choice := a.random.IntN(10); {
	case choice == 0:
		a.write(layout.EventRan, 0, raw(layout.Ran{Call: top.at, Labels: a.labelsAt, Ticks: uint64(ran)}))
		a.labels = [][]byte{nil, labelSet("route", "/a"), labelSet("route", "/b", "user", "x")}[a.random.IntN(3)]
		a.writeLabels()
	case len(a.open) == 0 || choice < 6 && len(a.open) < 5:
		// No function is twice in a stack, so none is folded.
		site := layout.PC(16*(len(a.open)+1) + a.random.IntN(2))
		call := openCall{function: uint32(site), context: append([]layout.PC{site}, top.context...), start: a.now}
		a.open = append(a.open, call)
		a.describe(layout.EventEnter, len(a.open)-1, ran)
		a.truth.add(1, "calls", call.function, call.context, a.labels)
	default:
		wall := a.now - top.start
		a.write(layout.EventCall, 0, raw(layout.Return{Call: top.at, Labels: a.labelsAt, End: a.now, Wall: uint32(wall), Ran: ran}))
		a.open = a.open[:len(a.open)-1]
		a.truth.add(float64(wall), "wall", top.function, nil, a.labels)
		bucket := 0
		for ; layout.BucketStart(bucket+1) <= wall; bucket++ {
		}
		a.truth.add(1, fmt.Sprint("bucket ", layout.BucketStart(bucket)), top.function, nil, a.labels)
	}
}

// labelsOf returns none outside timed calls, where only samples tell labels.
func (a *actor) labelsOf(call openCall) []byte {
	if call.function == 0 {
		return nil
	}
	return a.labels
}

func act(seed uint64, steps int) *actor {
	a := &actor{script: new(script), random: rand.New(rand.NewPCG(seed, 1)), truth: sums{}}
	for range steps {
		a.step()
	}
	return a
}
