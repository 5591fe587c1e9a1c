package segments

import (
	"fmt"
	"os"
	"runtime"
	"testing"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// mappedBytes is the process's private, writable memory, touched or not.
func mappedBytes(t *testing.T) int {
	statm, err := os.ReadFile("/proc/self/statm")
	var other, pages int
	if err == nil {
		_, err = fmt.Sscan(string(statm), &other, &other, &other, &other, &other, &pages)
	}
	if err != nil {
		t.Fatal(err)
	}
	return pages * os.Getpagesize()
}

// A table's unused room must neither count as Go's heap, nor outlast the reading: serve and push read for months.
func TestReadingsLeaveNoTables(t *testing.T) {
	table := newTable(0)
	defer table.free()
	data := waiterAt(table.Table, layout.Stamp{Tick: 1e6, Monotonic: 1e6}, 1000)
	follower := NewFollower()
	for name, read := range map[string]func() (*recording.Recording, error){
		"whole":  func() (*recording.Recording, error) { return Decode(data, recording.Query{Spans: true, Request: "x"}) },
		"window": func() (*recording.Recording, error) { return Window(data, data, recording.Query{}) },
		"following": func() (*recording.Recording, error) {
			parts, err := follower.PartsFrom(data, 0, 1)
			return follower.Read(data, parts), err
		},
	} {
		const readings = 500
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		mapped := mappedBytes(t)
		for range readings {
			if _, err := read(); err != nil {
				t.Fatal(err)
			}
		}
		runtime.ReadMemStats(&after)
		allocated, left := (after.TotalAlloc-before.TotalAlloc)/readings, (mappedBytes(t)-mapped)/readings
		if forOnePage := new(fold.Table).Init(nil, fold.PageScale); allocated > uint64(forOnePage) {
			t.Errorf("%s: a reading allocates %d bytes; a table for one page has %d", name, allocated, forOnePage)
		}
		if smallest := len(table.memory); left > smallest/2 {
			t.Errorf("%s: a reading leaves %d bytes mapped; the smallest table has %d", name, left, smallest)
		}
	}
}
