// Package store finds recordings, copies those of running processes whole, and passes requests on to them.
package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unsafe"

	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/recording/legacy"
	"latecc/cmd/internal/data/recording/segments"
	"latecc/runtime/layout"
)

// Read returns the recording at path. For a live process it waits for the next
// beat, a quarter of a second at most, so that the clocks match the counts.
func Read(path string) (*recording.Recording, error) { return read(path, recording.Query{}) }

func read(path string, q recording.Query) (*recording.Recording, error) {
	handle, err := OpenHandle(path)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	alive := handle.Alive()
	reading, err := handle.Read()
	if err != nil {
		return nil, err
	}
	r, err := Answer(reading.data, q)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r.Path, r.Alive = path, alive || r.Faults&layout.CopiedAlive != 0
	return r, nil
}

// Decode reads a whole recording. Damage past the header gives a partial recording that says so.
func Decode(data []byte) (*recording.Recording, error) { return Answer(data, recording.Query{}) }

// Answer is Decode for a query.
func Answer(data []byte, q recording.Query) (*recording.Recording, error) {
	switch err := recording.CheckHeader(data); {
	case err != nil:
		return nil, err
	case headerOf(data).Version == layout.Version:
		q.History = q.History || q.Chart
		return segments.Decode(data, q)
	case q.History || !q.IsWhole():
		return nil, recording.ErrNoPeriods
	}
	return legacy.Decode(data)
}

// headerOf returns only the preamble of an older format's.
func headerOf(data []byte) *layout.Header {
	header := segments.HeaderOf(data)
	if header.Version < layout.Version {
		header = layout.Header{Preamble: header.Preamble}
	}
	return &header
}

// addFaults marks a copy, if its format has a place for that.
func addFaults(data []byte, faults layout.Faults) {
	at, version := int(unsafe.Offsetof(layout.Header{}.Faults)), headerOf(data).Version
	if version < layout.Version {
		at = legacy.FaultsOffset
	}
	if version >= 3 && at+4 <= len(data) {
		binary.LittleEndian.PutUint32(data[at:], binary.LittleEndian.Uint32(data[at:])|uint32(faults))
	}
}

// ReadProcess returns only who wrote a recording, which is quick.
func ReadProcess(path string) (*recording.Process, error) {
	file, header, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// The header's texts are the first records.
	data, err := readUpTo(file, min(header.Used, 256<<10))
	if err != nil {
		return nil, err
	}
	read := segments.ReadProcess
	if header.Version < layout.Version {
		read = legacy.ReadProcess
	}
	process := read(data)
	process.Path, process.Alive = path, isHeld(file)
	return &process, nil
}

func open(path string) (*os.File, *layout.Header, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil, fmt.Errorf("%s does not exist; a program built with -toolexec=latecc writes recordings to $LATECC_OUT, or else to ./latecc.out", path)
	case err == nil && !info.Mode().IsRegular():
		return nil, nil, fmt.Errorf("%s is not a regular file, so it is not a latecc recording", path)
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrPermission) {
		return nil, nil, fmt.Errorf("%w; recordings are private, unless the program runs with LATECC_ACCESS=group", err)
	} else if err != nil {
		return nil, nil, err
	}
	header, err := readHeader(file)
	if err != nil {
		file.Close()
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, header, nil
}

func readHeader(file *os.File) (*layout.Header, error) {
	data := make([]byte, unsafe.Sizeof(layout.Header{}))
	n, err := file.ReadAt(data, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return headerOf(data), recording.CheckHeader(data[:n])
}

// readUpTo reads the header and what follows it, up to size or the file's end.
func readUpTo(file *os.File, size uint64) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data := make([]byte, max(min(size, uint64(info.Size())), uint64(recording.PreambleSize)))
	_, err = file.ReadAt(data, 0)
	return data, err
}

// readLive copies a file that may be growing, or that is another tool's copy of one. What was
// copied may refer to records that were made meanwhile, so it reads on until the end stands
// still, which the recording's size limit ensures. The copy's header then covers all of it.
func readLive(file *os.File) ([]byte, error) {
	var data []byte
	for {
		header, err := readHeader(file)
		if err != nil {
			return nil, err
		}
		info, err := file.Stat()
		if err != nil {
			return nil, err
		}
		end := uint64(info.Size())
		if end >= header.Limit { // perhaps a sparse file, which is mostly a hole
			end = min(end, max(header.Used, uint64(unsafe.Sizeof(*header))))
		}
		copied := len(data)
		if end > uint64(copied) {
			data = append(data, make([]byte, end-uint64(copied))...)
			// A process shortens its file as it ends.
			n, err := file.ReadAt(data[copied:], int64(copied))
			if data = data[:copied+n]; err != nil && !errors.Is(err, io.EOF) {
				return nil, err
			}
			continue
		}
		if err := recording.CheckHeader(data); err != nil {
			return nil, err
		}
		binary.LittleEndian.PutUint64(data[unsafe.Offsetof(header.Used):], max(min(headerOf(data).Used, header.Used), uint64(copied)))
		if info.Size()%(4<<10) == layout.DetachedExcess {
			addFaults(data, layout.FaultDetached)
		}
		return data, nil
	}
}
