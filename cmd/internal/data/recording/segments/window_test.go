package segments

import (
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// A waiter is the recording of a process in which one goroutine has waited in a call since the start.
type waiter struct {
	header       layout.Header
	symbol       layout.Symbol
	function     layout.Function
	period, look fold.PageBytes
}

// save puts a table into a page as one segment, and empties it.
func save(t *fold.Table, page *fold.PageBytes, next layout.Ref, serial uint64) {
	data := page[layout.PageHeaderSize:]
	data = data[:t.Encode(data)]
	*page.Header() = layout.Page{Next: next, Kind: layout.PageSegment, Serial: serial, Check: fold.HashOf(data), Length: uint32(len(data))}
	t.Reset()
}

// waiterAt returns a copy at a look, of a process in which that function has also run for some ticks.
func waiterAt(t *fold.Table, stamp layout.Stamp, ran uint64) []byte {
	ref := func(offset uintptr) layout.Ref { return layout.Ref(offset / layout.RefUnit) }
	w := new(waiter)
	h := &w.header
	h.Magic, h.Version, h.Mode, h.Used, h.Beats[0] = layout.Magic, layout.Version, layout.ModeAuto, uint64(unsafe.Sizeof(*w)), stamp
	h.Symbols, h.Functions, h.Pages = ref(unsafe.Offsetof(w.symbol)), ref(unsafe.Offsetof(w.function)), ref(unsafe.Offsetof(w.period))
	h.Faults, w.function.Symbol = layout.CopiedAlive|layout.CopiedAtLook, h.Symbols

	t.Head = fold.Head{Kind: fold.SegmentPeriods, To: stamp}
	t.Row(&fold.Key{Kind: layout.RowCall, Function: 1}).Amount = float64(ran)
	t.Row(&fold.Key{Kind: layout.SampleWait, Wait: layout.WaitLock, Function: 1}).Amount = float64(stamp.Tick)
	save(t, &w.period, ref(unsafe.Offsetof(w.look)), 1)

	t.Head = fold.Head{Kind: fold.SegmentLook, To: stamp}
	row := t.RowID(&fold.Key{Kind: layout.RowGoroutine, Wait: layout.WaitLock, Function: 1})
	t.Rows()[row].Count++
	t.AddSpan(&fold.Span{Kind: layout.EventWait, Wait: uint8(layout.WaitLock), Row: row, Goroutine: 1, End: stamp.Tick})
	save(t, &w.look, 0, 2)
	return unsafe.Slice((*byte)(unsafe.Pointer(w)), unsafe.Sizeof(*w))
}

// The kernel's clock is slewed against the ticks, so two readings of an old
// process disagree on the rate by more than a short window could bear.
func TestWindowOnAnOldProcess(t *testing.T) {
	random, table := rand.New(rand.NewPCG(1, 2)), newTable(0).Table
	for range 200 {
		const ticksPerNS, year, second = 3, 365 * 86400e9, 1e9
		age, slew := 1000*second+random.Int64N(year), random.Int64N(1e6)-5e5
		ran := uint64(age) * ticksPerNS * 32
		earlier := waiterAt(table, layout.Stamp{Tick: uint64(age) * ticksPerNS, Monotonic: age}, ran)
		later := waiterAt(table, layout.Stamp{Tick: uint64(age+second) * ticksPerNS, Monotonic: age + second + slew}, ran)
		r, err := Window(earlier, later, recording.Query{})
		if err != nil {
			t.Fatal(err)
		}
		if s := r.Samples[0]; len(r.Calls) != 0 || s.Open != 1 || math.Abs(s.Amount-second) > 1000 || math.Abs(r.Wall-second) > 1000 {
			t.Fatalf("a second of waiting at an age of %d ns: %.0f ns, %+v, %+v", age, r.Wall, r.Calls, s)
		}
	}
}

func TestACopyOfAFileThatShrankIsNotWhole(t *testing.T) {
	data := waiterAt(newTable(fold.PageScale).Table, layout.Stamp{Tick: 1e6, Monotonic: 1e6}, 0)
	whole := IsWhole(data)
	(*layout.Header)(unsafe.Pointer(&data[0])).Used += layout.PageSize
	if !whole || IsWhole(data) {
		t.Errorf("as it was: %v; with a header from before: %v", whole, IsWhole(data))
	}
}
