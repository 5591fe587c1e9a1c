//go:build linux

package endurance

import (
	"encoding/binary"
	"io"
	"math/rand/v2"
	"os"
	"runtime/metrics"
	"slices"
	"testing"
	"unsafe"

	"latecc/cmd/internal/base/display"
	"latecc/cmd/internal/data/filter"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/data/store"
	"latecc/cmd/internal/view/report"
	"latecc/cmd/suites/testbed"
	"latecc/runtime/layout"
)

// specimens returns the used part of a small, sound recording in each mode.
func specimens(t testing.TB) (all [][]byte) {
	program := testbed.Build(t, "./testdata/programs/specimen", testbed.Instrumented)
	for _, mode := range []string{"auto", "full", "count"} {
		cmd, folder := testbed.Recorder(t, program, mode)
		cmd.Env = append(cmd.Env, "GOMAXPROCS=1")
		testbed.Succeed(t, cmd)
		data, err := os.ReadFile(onlyRecording(t, folder))
		check(t, err)
		all = append(all, data[:binary.LittleEndian.Uint64(data[unsafe.Offsetof(layout.Header{}.Used):])])
	}
	return all
}

// What reading a file can come to.
const (
	refused = "refused"
	partial = "marked as partial"
	taken   = "taken as it is"
)

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// readAndReport takes data all the way to a report, in memory that its size bounds.
func readAndReport(t *testing.T, data []byte) (outcome string) {
	before := allocated()
	r, err := store.Decode(data)
	if err != nil {
		return refused
	}
	p := merge.Build(r)
	document := report.NewDocument(p, filter.Selection{})
	if err := display.JSON(io.Discard, document); err != nil {
		t.Fatalf("the report cannot be written: %v", err)
	}
	screen := display.NewScreen(io.Discard)
	report.Header(screen, p)
	report.Functions(screen, p, filter.Selection{})
	if used := allocated() - before; used > 16<<20+1000*uint64(len(data)) {
		t.Fatalf("a file of %d bytes took %d", len(data), used)
	}
	if r.Damage == "" {
		return taken
	}
	if !warns(&testbed.Report{Document: *document}, "partial profile") {
		t.Fatalf("the report does not mention the damage: %s", r.Damage)
	}
	return partial
}

func FuzzReport(f *testing.F) {
	for _, data := range specimens(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) { readAndReport(t, data) })
}

// damage changes words that are in use, mostly into what a reference could be.
func damage(random *rand.Rand, sound []byte) []byte {
	data := slices.Clone(sound)
	wordInUse := func() int {
		for {
			if at := random.IntN(len(sound)/4) * 4; binary.LittleEndian.Uint32(sound[at:]) != 0 || random.IntN(50) == 0 {
				return at
			}
		}
	}
	for range 1 << random.IntN(6) {
		at, other := wordInUse(), wordInUse()
		old := binary.LittleEndian.Uint32(data[at:])
		words := [...]uint32{
			0, 1, 1<<31 - 1, 1 << 31, 1<<32 - 1, random.Uint32(), old ^ 1<<random.IntN(32),
			uint32(other / layout.RefUnit), uint32(at/layout.RefUnit - random.IntN(5)), binary.LittleEndian.Uint32(data[other:]),
		}
		switch random.IntN(20) {
		case 0:
			clear(data[at:min(at+4096, len(data))])
		case 1:
			copy(data[at:], sound[other:min(other+512, len(sound))])
		case 2, 3:
			at = min(at+4, len(data)-4) // the high half of a sum
			fallthrough
		default:
			binary.LittleEndian.PutUint32(data[at:], words[random.IntN(len(words))])
		}
	}
	return data
}

func TestDamagedRecordings(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	outcomes := map[string]int{}
	for _, sound := range specimens(t) {
		if outcome := readAndReport(t, sound); outcome != taken {
			t.Fatalf("a sound recording was %s", outcome)
		}
		for size := 0; size < len(sound); size += 1 + size/8 {
			if outcome := readAndReport(t, sound[:size]); outcome == taken {
				t.Errorf("a recording cut to %d of %d bytes was %s", size, len(sound), outcome)
			}
		}
		for range sized(1000, 10_000) {
			outcomes[readAndReport(t, damage(random, sound))]++
		}
	}
	if t.Log(outcomes); len(outcomes) != 3 {
		t.Error("the damage did not reach every outcome")
	}
}
