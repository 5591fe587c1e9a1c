//go:build !unix

package store

import "os"

// mapFile copies, since no process records on this system.
func mapFile(file *os.File, size int) ([]byte, error) { return readUpTo(file, uint64(size)) }

func unmapFile([]byte) {}
