package store

import (
	"errors"
	"os"
)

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
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(reading.data)
	return errors.Join(err, file.Close())
}
