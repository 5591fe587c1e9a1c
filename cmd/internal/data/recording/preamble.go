package recording

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unsafe"

	"latecc/runtime/layout"
)

// PreambleSize is that of the part of the header that every version has.
const PreambleSize = int(unsafe.Sizeof(layout.Preamble{}))

// CheckHeader says why a file that starts with data cannot be read.
func CheckHeader(data []byte) error {
	magic := binary.LittleEndian.AppendUint64(nil, layout.Magic)
	start := data[:min(len(data), len(magic))]
	switch {
	case len(data) == 0:
		return errors.New("the file is empty; the disk may have been full, so run the program again")
	case len(data) >= PreambleSize && !slices.ContainsFunc(start, func(b byte) bool { return b != 0 }):
		return errors.New("not a latecc recording, or one whose process stopped before it began to record")
	case strings.HasPrefix(string(start), "\x1f\x8b"):
		return errors.New("not a latecc recording but a gzip file; unpack it, or open a pprof profile with go tool pprof")
	case strings.HasPrefix(string(start), "\x7fELF"):
		return errors.New("not a latecc recording but a program; run it, then name the folder that it records to")
	case !slices.Equal(start, magic[:len(start)]):
		return errors.New("not a latecc recording; those are the .latecc files that an instrumented program writes")
	case len(data) < PreambleSize:
		return fmt.Errorf("the recording is cut off within its header, at %d bytes; copy it again", len(data))
	}
	if version := binary.LittleEndian.Uint32(data[len(magic):]); version < layout.OldestVersion || version > layout.Version {
		return fmt.Errorf("the recording has format version %d, and this latecc reads versions %d to %d; use the latecc that built the program, or a newer one", version, layout.OldestVersion, layout.Version)
	}
	return nil
}

// TickLength returns the ns in one tick, or 0 if the stamps make no sense.
func TickLength(header *layout.Preamble, slip int64) float64 {
	last := LastStamp(header)
	ticks, elapsed := int64(last.Tick-header.Start.Tick)-slip, last.Monotonic-header.Start.Monotonic
	if ticks <= 0 || elapsed <= 0 {
		return 0
	}
	return float64(elapsed) / float64(ticks)
}

// Aligned returns data, or a copy at which records can be read in place.
func Aligned(data []byte) []byte {
	if uintptr(unsafe.Pointer(&data[0]))%layout.RefUnit == 0 {
		return data
	}
	words := make([]uint64, len(data)/8+1)
	moved := unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), len(data))
	copy(moved, data)
	return moved
}

// LastStamp is the process's last sign of life.
func LastStamp(header *layout.Preamble) layout.Stamp {
	if beat := header.Beats[header.BeatCount%2]; header.Ending == layout.EndingNone || beat.Monotonic > header.End.Monotonic {
		return beat
	}
	return header.End
}

// TimeOf returns when a stamp was taken.
func TimeOf(h *layout.Preamble, stamp layout.Stamp) time.Time {
	return time.Unix(0, h.StartUnix+stamp.Monotonic-h.Start.Monotonic)
}

// ProcessOf reads a preamble, given how its version stores a text.
func ProcessOf(h *layout.Preamble, text func(layout.Ref) string) Process {
	p := Process{
		Executable: text(h.Executable), Directory: text(h.Directory), BuildID: text(h.BuildID),
		Arguments: strings.Split(strings.TrimSuffix(text(h.Arguments), "\x00"), "\x00"),
		GoVersion: text(h.GoVersion), Arch: text(h.Arch), BuildInfo: text(h.BuildInfo),
		Started: time.Unix(0, h.StartUnix), Seen: TimeOf(h, LastStamp(h)), Uptime: time.Duration(h.Start.Monotonic),
		CPUs: int(h.CPUs), Mode: h.Mode, Ending: h.Ending,
		MonotonicClock: h.Clock == layout.ClockMonotonic, Limit: h.Limit,
	}
	for i, id := range h.Lineage {
		if i == 0 || id.PID != 0 {
			p.Lineage = append(p.Lineage, id)
		}
	}
	return p
}

// CheckWhole says why a recording with a sound preamble cannot be read.
func CheckWhole(h *layout.Preamble, size int, nsPerTick float64) error {
	switch {
	case h.Used > uint64(size):
		return fmt.Errorf("the recording is cut off: it has %d of %d bytes; copy it again, once its process has ended", size, h.Used)
	case nsPerTick == 0 || h.Mode < layout.ModeCount || h.Mode > layout.ModeFull:
		return errors.New("the recording's header is damaged; copy it again")
	}
	return nil
}

// calibrationPrefix starts the names of the runtime's own probed functions.
const calibrationPrefix = "runtime.lateccProbed"

// IsProgram is false for nil, for latecc's own, and for a wrapper that holds nothing but other wrappers.
func (s *Symbol) IsProgram() bool {
	return s != nil && !s.Wrapper && !strings.HasPrefix(s.Name, calibrationPrefix)
}
