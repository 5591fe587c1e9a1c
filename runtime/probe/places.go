//go:build latecc

package runtime

import "unsafe"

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
