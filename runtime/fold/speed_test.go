package fold

import (
	"testing"

	"latecc/runtime/layout"
)

// BenchmarkFoldCalls folds what full mode makes of a loop that calls one function.
func BenchmarkFoldCalls(b *testing.B) {
	var s script
	s.room(0)
	parent, calls := s.write(layout.EventContext, 0, raw(layout.Entering{Function: 1}), raw[layout.PC](17, layout.NoPC)), 0
	for ; s.next < layout.PageSize-64; calls++ {
		at := s.write(layout.EventEnter, 0, raw(layout.Entering{Function: 2, Parent: parent, Ran: 20}), raw[layout.PC](33, layout.NoPC))
		s.write(layout.EventCall, uint8(layout.ClassExact), raw(layout.Return{Call: at, End: 1000, Wall: 30, Ran: 30}))
	}
	f := newFolder()
	for b.Loop() {
		s.foldInto(f)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*calls), "ns/call")
}
