//go:build unix

package store

import (
	"errors"
	"os"
	"syscall"
)

// isHeld reports whether the recording's process still has its lock.
func isHeld(file *os.File) bool {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	return errors.Is(err, syscall.EWOULDBLOCK)
}
