//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/pprof/label"
	"unsafe"
)

// A lateccSpot is where a goroutine stands, as a Place has it.
type lateccSpot struct {
	function       uint32
	stack, context lateccStack
	labels         lateccLabelSet
}

// lateccScratch returns an empty spot, which is valid until the thread asks for another.
func lateccScratch() *lateccSpot {
	t := getg().m.latecc
	if t.scratch == 0 {
		t.scratch = uintptr(lateccPersistent(unsafe.Sizeof(lateccSpot{})))
	}
	s := (*lateccSpot)(lateccPointer(t.scratch))
	s.clear()
	return s
}

func (s *lateccSpot) clear() {
	s.function, s.stack.depth, s.stack.dropped, s.context.depth, s.context.dropped, s.labels.length = 0, 0, 0, 0, 0, 0
}

// within takes all but the stack from a goroutine, whose record may be nil.
func (s *lateccSpot) within(gp *g, gr *lateccGoroutine) {
	if s.labels.read(gp); gr != nil && gr.top != nil {
		top := gr.top
		s.function = top.function
		s.context.pushCallers(top)
	}
}

func (s *lateccSpot) size() uintptr {
	return unsafe.Sizeof(lateccPlace{}) + 4*uintptr(s.stack.depth+s.context.depth) + alignUp(uintptr(s.labels.length), 4)
}

func (w *lateccWriter) place(function uint32, stack, context []lateccPC, labels string) {
	*(*lateccPlace)(w.next(unsafe.Sizeof(lateccPlace{}))) = lateccPlace{
		Function: function, Stack: uint16(len(stack)), Context: uint16(len(context)), Labels: uint16(len(labels)),
	}
	w.pcs(stack)
	w.pcs(context)
	w.bytes(labels)
}

func (w *lateccWriter) spot(s *lateccSpot) {
	w.place(s.function, s.stack.frames(), s.context.frames(), s.labels.text())
}

// A lateccLabelSet is a goroutine's pprof labels, as the log has them.
type lateccLabelSet struct {
	length int
	bytes  [lateccMaxLabelSetBytes]byte
}

func (s *lateccLabelSet) text() string { return lateccString(&s.bytes[0], s.length) }

// read may run beside the goroutine. The collector frees a set once that has dropped it, so
// what was read of one is followed, and counts, only while it has not.
func (s *lateccLabelSet) read(gp *g) {
	place := (*uintptr)(unsafe.Pointer(&gp.labels))
	set := atomic.Loaduintptr(place)
	if s.length = 0; set == 0 {
		return
	}
	list := (*label.Set)(lateccPointer(set)).List
	for i := 0; i < len(list) && atomic.Loaduintptr(place) == set; i++ {
		key, value := list[i].Key, list[i].Value
		key, value = key[:min(len(key), lateccMaxLabelBytes)], value[:min(len(value), lateccMaxLabelBytes)]
		if atomic.Loaduintptr(place) == set && s.length+4+len(key)+len(value) <= len(s.bytes) {
			s.add(key)
			s.add(value)
		}
	}
	if atomic.Loaduintptr(place) != set {
		s.length = 0
	}
}

func (s *lateccLabelSet) add(text string) {
	s.bytes[s.length], s.bytes[s.length+1] = byte(len(text)), byte(len(text)>>8)
	s.length += 2 + copy(s.bytes[s.length+2:], text)
}
