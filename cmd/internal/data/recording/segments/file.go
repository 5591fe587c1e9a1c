// Package segments reads recordings of today's format: names, the segments of
// sums that the process has saved, and the log, whose rest it folds.
package segments

import (
	"fmt"
	"iter"
	"unsafe"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A file turns references into checked values. A bad one yields the zero value, and marks it as damaged.
type file struct {
	data      []byte
	header    layout.Header
	nsPerTick float64
	damage    string
	// allowance is the bytes that may still be visited. Sound records do not
	// overlap, so a file that asks for much more is looping.
	allowance int64
	texts     map[layout.Ref]string
}

// HeaderOf returns the header that data starts with.
func HeaderOf(data []byte) (header layout.Header) {
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&header)), unsafe.Sizeof(header)), data)
	return header
}

func newFile(data []byte) *file {
	return &file{data: recording.Aligned(data), header: HeaderOf(data), allowance: 8*int64(len(data)) + 1<<20, texts: map[layout.Ref]string{}}
}

// ReadProcess returns who wrote the recording that data starts with.
func ReadProcess(data []byte) recording.Process {
	f := newFile(data)
	p := recording.ProcessOf(&f.header.Preamble, f.text)
	p.Cut = f.header.Periods > 0
	return p
}

func (f *file) damaged(format string, n uint64) {
	if f.damage == "" {
		f.damage = fmt.Sprintf(format, n)
	}
}

// bytes returns size bytes, skip bytes into the record at ref, or nil.
func (f *file) bytes(ref layout.Ref, skip uintptr, size uint64) []byte {
	at := uint64(ref) * layout.RefUnit
	switch start := at + uint64(skip); {
	case ref == 0:
	case at < uint64(unsafe.Sizeof(f.header)) || start+size > uint64(len(f.data)):
		f.damaged("the record at byte %d lies outside the file", at)
	case f.allowance < int64(size):
		f.damaged("the records around byte %d overlap or form a loop", at)
	default:
		f.allowance -= int64(size)
		return f.data[start : start+size]
	}
	return nil
}

type record interface {
	layout.Text | layout.Symbol | layout.Site | layout.Frame | layout.Processor | layout.Cell | layout.Function | layout.Page | layout.Benchmark
}

// array returns so many records, skip bytes into the one at ref, or none.
func array[R record](f *file, ref layout.Ref, skip uintptr, count uint32) []R {
	var zero R
	bytes := f.bytes(ref, skip, uint64(count)*uint64(unsafe.Sizeof(zero)))
	return unsafe.Slice((*R)(unsafe.Pointer(unsafe.SliceData(bytes))), uintptr(len(bytes))/unsafe.Sizeof(zero))
}

// list follows one, and stops at a record that it has seen.
func list[R record](f *file, ref layout.Ref, next func(*R) layout.Ref) iter.Seq2[layout.Ref, *R] {
	return func(yield func(layout.Ref, *R) bool) {
		for seen := map[layout.Ref]bool{}; !seen[ref]; {
			found := array[R](f, ref, 0, 1)
			if len(found) == 0 || !yield(ref, &found[0]) {
				return
			}
			seen[ref], ref = true, next(&found[0])
		}
		f.damaged("the list through byte %d is a loop", uint64(ref)*layout.RefUnit)
	}
}

func (f *file) textBytes(ref layout.Ref) []byte {
	if text := array[layout.Text](f, ref, 0, 1); len(text) > 0 {
		return f.bytes(ref, unsafe.Sizeof(text[0]), uint64(text[0].Length))
	}
	return nil
}

func (f *file) text(ref layout.Ref) string {
	s, ok := f.texts[ref]
	if !ok {
		s = string(f.textBytes(ref))
		f.texts[ref] = s
	}
	return s
}

// ns converts ticks, of which damage can have made any number.
func (f *file) ns(ticks float64) float64 { return max(ticks, 0) * f.nsPerTick }

// between is the time from one tick to another, or 0 if the clock stepped back.
func (f *file) between(from, to uint64) float64 { return f.ns(float64(int64(to - from))) }

// sinceStart is the time from the process's start to a tick.
func (f *file) sinceStart(tick uint64) float64 {
	return f.between(f.header.Start.Tick+uint64(f.header.ClockSlip), tick)
}
