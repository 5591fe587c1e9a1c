//go:build linux || darwin

package segments

import (
	"fmt"
	"syscall"
)

// mapMemory returns zeroed bytes, which take no room until they are touched. It fails as make does.
func mapMemory(size int) []byte {
	memory, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE|syscall.MAP_NORESERVE)
	if err != nil {
		panic(fmt.Errorf("out of memory for a table of %d bytes: %w", size, err))
	}
	return memory
}

func unmapMemory(memory []byte) { _ = syscall.Munmap(memory) } // it fails only for what is not mapped
