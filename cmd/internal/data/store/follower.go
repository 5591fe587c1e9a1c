package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"time"
	"unsafe"

	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/recording/segments"
	"latecc/runtime/layout"
)

// A Follower reads a process's periods as they come, and never the whole file again.
type Follower struct {
	*Handle
	Process *recording.Process
	periods *segments.Follower
	mapped  []byte
}

// Follow opens a process's recording.
func Follow(process *recording.Process) (*Follower, error) {
	handle, err := OpenHandle(process.Path)
	if err != nil {
		return nil, err
	}
	header, err := readHeader(handle.file)
	if err == nil && header.Version < layout.Version {
		err = ErrOlder
	}
	f := &Follower{Handle: handle, Process: process, periods: segments.NewFollower()}
	if err == nil {
		f.mapped, err = mapFile(handle.file, int(min(max(header.Limit, header.Used), 1<<35)))
	}
	if err != nil {
		handle.Close()
		return nil, err
	}
	return f, nil
}

// Close releases the file.
func (f *Follower) Close() {
	unmapFile(f.mapped)
	f.Handle.Close()
}

// inPlace gives read the mapping, which goes beyond the file. A process shortens that as it ends, and a read there faults.
func (f *Follower) inPlace(read func(data []byte) error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if failure := recover(); failure != nil {
			if _, isFault := failure.(interface{ Addr() uintptr }); !isFault {
				panic(failure)
			}
			err = segments.ErrBeingSaved
		}
	}()
	return read(f.mapped)
}

// PartsFrom returns at most so many, starting with the one that holds a period. None is Latest once the process has ended.
func (f *Follower) PartsFrom(period uint64, most int) (parts []segments.Part, err error) {
	const tries = 10
	for range tries {
		alive := f.Alive()
		err = f.inPlace(func(data []byte) (err error) {
			parts, err = f.periods.PartsFrom(data, period, most)
			return err
		})
		for i := range parts {
			parts[i].Latest = parts[i].Latest && alive
		}
		// A period that seems to be missing may only be moving.
		next := period
		gap := slices.ContainsFunc(parts, func(p segments.Part) (missing bool) {
			missing, next = p.First > next, p.Last+1
			return missing
		})
		if !errors.Is(err, segments.ErrBeingSaved) && (!gap || !alive) {
			break
		}
		time.Sleep(2 * time.Millisecond)
	}
	return parts, err
}

// Sum returns some parts as the recording of a process that did nothing else.
func (f *Follower) Sum(parts ...segments.Part) (r *recording.Recording, err error) {
	err = f.inPlace(func(data []byte) error {
		r = f.periods.Read(data, parts)
		r.Path = f.path
		return nil
	})
	return r, err
}

// NoteSpans keeps the log's new samples that have a span's ID, for Sum.
func (f *Follower) NoteSpans() {
	_ = f.inPlace(func(data []byte) error { // then those samples only lack their spans
		f.periods.NoteSpans(data)
		return nil
	})
}

// Pushed returns the first period that a receiver has not been sent.
func (f *Follower) Pushed(receiver uint64) uint64 {
	header, err := readHeader(f.file)
	for i := 0; err == nil && i < len(header.Pushed); i++ {
		if header.Pushed[i].Receiver == receiver {
			return header.Pushed[i].Next
		}
	}
	return 0
}

// SetPushed notes in the recording that a receiver has a part, so that a later serve does not send it again.
func (f *Follower) SetPushed(receiver uint64, part segments.Part) error {
	f.periods.ForgetSpans(part)
	header, err := readHeader(f.file)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(header.Pushed[:], func(p layout.Pushed) bool { return p.Receiver == receiver || p.Receiver == 0 })
	if i < 0 {
		return fmt.Errorf("it has been pushed to %d other receivers", len(header.Pushed))
	}
	file, err := os.OpenFile(f.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if !sameFile(file, f.file) {
		return errors.New("its file has been replaced")
	}
	words := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, receiver), part.Last+1)
	_, err = file.WriteAt(words, int64(unsafe.Offsetof(header.Pushed))+int64(i*len(words)))
	return err
}
