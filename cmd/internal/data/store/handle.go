package store

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"
	"unsafe"

	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/recording/segments"
	"latecc/runtime/layout"
)

// A Handle is the open recording of a running process. It lasts even if the
// process ends or the file is removed.
type Handle struct {
	path string
	file *os.File
	// requests is the same file opened for writing, or nil.
	requests *os.File
}

// ErrReadOnly is the answer to a request from a user who may only read the recording.
var ErrReadOnly = errors.New("no write access to the recording")

// ErrOlder is the answer to anything but a reading of the whole run, from a process that writes an older format.
var ErrOlder = errors.New("it was built by an older latecc; build it again, or use that latecc")

// OpenHandle opens the recording at path, for requests too if that is allowed.
func OpenHandle(path string) (*Handle, error) {
	file, header, err := open(path)
	if err != nil {
		return nil, err
	}
	h := &Handle{path: path, file: file}
	if !h.Alive() || header.Version < layout.Version {
		return h, nil
	}
	if requests, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
		if sameFile(file, requests) {
			h.requests = requests
		} else {
			requests.Close()
		}
	}
	return h, nil
}

// sameFile guards against a name that was replaced between two opens.
func sameFile(a, b *os.File) bool {
	infoA, errA := a.Stat()
	infoB, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Close leaves a lease to run out, since other readers may share it.
func (h *Handle) Close() {
	h.file.Close()
	if h.requests != nil {
		h.requests.Close()
	}
}

// Alive reports whether the process is still running.
func (h *Handle) Alive() bool { return isHeld(h.file) }

// ActiveMode returns the mode that the process runs in now.
func (h *Handle) ActiveMode() (layout.Mode, error) {
	header, err := readHeader(h.file)
	if err != nil {
		return 0, err
	}
	return header.ActiveMode, nil
}

// Raise has a process in count mode run in auto mode, from its next stamp
// until lease has passed.
func (h *Handle) Raise(lease time.Duration) error {
	header, err := readHeader(h.file)
	if err != nil {
		return err
	}
	return h.request(unsafe.Offsetof(header.RaiseUntil), max(header.RaiseUntil, tickAfterStamp(header, lease)))
}

// Lower has a process only count, from its next stamp until lease has passed. With 0 it goes on as before.
func (h *Handle) Lower(lease time.Duration) error {
	header, err := readHeader(h.file)
	if err != nil {
		return err
	}
	return h.request(unsafe.Offsetof(header.LowerUntil), tickAfterStamp(header, lease))
}

// BeginPeriod has the process begin one at its next stamp, with the detail of a new process, and its own slowest calls.
func (h *Handle) BeginPeriod() error {
	header, err := readHeader(h.file)
	if err != nil {
		return err
	}
	return h.request(unsafe.Offsetof(header.WindowStart), header.WindowStart+1)
}

// Time has the process time every call of some functions, named as in LATECC_TIME,
// from its next beat until lease has passed.
func (h *Handle) Time(names string, lease time.Duration) error {
	header, err := readHeader(h.file)
	if err != nil {
		return err
	}
	var want layout.Request
	switch {
	case header.Version < layout.Version:
		return ErrOlder
	case len(names) >= len(want.Names):
		return fmt.Errorf("the names to time have over %d bytes; shorten them with *", len(want.Names)-1)
	}
	copy(want.Names[:], names)
	var requests layout.Requests
	offset := int64(header.Requests) * layout.RefUnit
	if err := binary.Read(io.NewSectionReader(h.file, offset, int64(unsafe.Sizeof(requests))), binary.LittleEndian, &requests); err != nil {
		return err
	}
	// Readers who want the same share a request. Two who take one at once part at their next renewal.
	i := slices.IndexFunc(requests[:], func(r layout.Request) bool { return r.Names == want.Names })
	if i < 0 {
		i = slices.IndexFunc(requests[:], func(r layout.Request) bool { return r.Until < recording.LastStamp(&header.Preamble).Tick })
	}
	if i < 0 {
		return fmt.Errorf("%d other sets of functions are being timed; try again when one of those windows has ended", len(requests))
	}
	if h.requests == nil {
		return ErrReadOnly
	}
	offset += int64(i) * int64(unsafe.Sizeof(want))
	if _, err := h.requests.WriteAt(want.Names[:], offset+int64(unsafe.Offsetof(want.Names))); err != nil {
		return err
	}
	return h.request(uintptr(offset), max(requests[i].Until, tickAfterStamp(header, lease)))
}

func tickAfterStamp(header *layout.Header, d time.Duration) uint64 {
	return recording.LastStamp(&header.Preamble).Tick + uint64(float64(d)/cmp.Or(recording.TickLength(&header.Preamble, header.ClockSlip), 1))
}

func (h *Handle) request(offset uintptr, word uint64) error {
	if h.requests == nil {
		return ErrReadOnly
	}
	_, err := h.requests.WriteAt(binary.LittleEndian.AppendUint64(nil, word), int64(offset))
	return err
}

// AwaitBeat returns once the process has taken up every request, saved its period and stamped
// the header, and reports whether it has. A reader who may not write gets only the stamp.
func (h *Handle) AwaitBeat() (looked bool, err error) {
	before, err := readHeader(h.file)
	if err != nil || !h.Alive() {
		return false, err
	}
	ask := max(before.LookAsked, before.LookDone) + 1
	asked := h.request(unsafe.Offsetof(before.LookAsked), ask) == nil
	// A stopped process never answers. One that is awake does within two beats.
	for began, patience := time.Now(), 600*time.Millisecond; time.Since(began) < patience; time.Sleep(time.Millisecond) {
		now, err := readHeader(h.file)
		if err == nil && asked && now.LookBegun > now.LookDone {
			patience = 10 * time.Second // for millions of goroutines
		}
		if err != nil || now.Ending != layout.EndingNone || asked && now.LookDone >= ask || !asked && now.BeatCount != before.BeatCount || !h.Alive() {
			return err == nil && asked && now.LookDone >= ask, err
		}
	}
	return false, nil
}

// A Reading is a copy of a recording at one moment.
type Reading struct {
	path  string
	data  []byte
	alive bool
}

// Read copies the recording at the process's next stamp, or as it ended.
func (h *Handle) Read() (*Reading, error) {
	// A process seldom replaces its periods twice while they are being copied, and never for long.
	const tries = 20
	looked, err := h.AwaitBeat()
	var data []byte
	for try := 0; err == nil && try < tries; try++ {
		running := h.Alive()
		if data, err = readLive(h.file); err != nil || !running || headerOf(data).Version < layout.Version || segments.IsWhole(data) {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", h.path, err)
	}
	// The lock outlasts the exit stamp by a moment.
	reading := &Reading{path: h.path, data: data, alive: h.Alive() && headerOf(data).Ending == layout.EndingNone}
	if reading.alive && looked {
		addFaults(data, layout.CopiedAlive|layout.CopiedAtLook)
	} else if reading.alive {
		addFaults(data, layout.CopiedAlive)
	}
	return reading, nil
}

// Since returns what the process did after an earlier reading of the same Handle,
// as the recording of a process that lived just that long.
func (r *Reading) Since(earlier *Reading, q recording.Query) (*recording.Recording, error) {
	if headerOf(r.data).Version < layout.Version {
		return nil, fmt.Errorf("cannot take a window of %s: %w", r.path, ErrOlder)
	}
	window, err := segments.Window(earlier.data, r.data, q)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.path, err)
	}
	window.Path, window.Alive = r.path, r.alive
	return window, nil
}

// StampedSince reports whether the process has shown life after an earlier reading.
func (r *Reading) StampedSince(earlier *Reading) bool {
	return recording.LastStamp(&headerOf(r.data).Preamble).Monotonic > recording.LastStamp(&headerOf(earlier.data).Preamble).Monotonic
}
