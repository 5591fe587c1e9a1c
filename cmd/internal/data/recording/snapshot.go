package recording

import (
	"errors"
	"os"
	"unsafe"

	"latecc/runtime/layout"
)

// copiedAlive marks the snapshot of a running process, which would otherwise look killed. The
// runtime takes the bits of Faults from the other end.
const copiedAlive layout.Faults = 1 << 31

// Snapshot copies the recording at path, as of its process's next beat, to a new file.
func Snapshot(path, to string) error {
	handle, err := OpenHandle(path)
	if err != nil {
		return err
	}
	defer handle.Close()
	reading, err := handle.Read()
	if err != nil {
		return err
	}
	if reading.alive && reading.header().Version >= 3 {
		*(*layout.Faults)(unsafe.Pointer(&reading.data[unsafe.Offsetof(layout.Header{}.Faults)])) |= copiedAlive
	}
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(reading.data)
	return errors.Join(err, file.Close())
}
