package recording

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unsafe"

	"latecc/runtime/layout"
)

// Read returns the recording at path. For a live process it waits for the next
// beat, a quarter of a second at most, so that the clocks match the counts.
func Read(path string) (*Recording, error) {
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
	r, err := Decode(reading.data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r.Path, r.Alive = path, alive || r.Faults&copiedAlive != 0
	return r, nil
}

// ReadProcess returns only who wrote a recording, which is quick.
func ReadProcess(path string) (*Process, error) {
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
	process := newDecoder(data).process()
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
	return new(headerOf(data)), checkHeader(data[:n])
}

// readUpTo reads the header and what follows it, up to size or the file's end.
func readUpTo(file *os.File, size uint64) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data := make([]byte, max(min(size, uint64(info.Size())), uint64(headerSize)))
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
			if _, err := file.ReadAt(data[copied:], int64(copied)); err != nil {
				return nil, err
			}
			continue
		}
		if err := checkHeader(data); err != nil {
			return nil, err
		}
		binary.LittleEndian.PutUint64(data[unsafe.Offsetof(header.Used):], max(headerOf(data).Used, uint64(copied)))
		if at := int(unsafe.Offsetof(header.Faults)); info.Size()%(4<<10) == layout.DetachedExcess && header.Version >= 3 && at < copied {
			data[at] |= byte(layout.FaultDetached)
		}
		return data, nil
	}
}
