//go:build !linux && !darwin

package segments

func mapMemory(size int) []byte { return make([]byte, size) }

func unmapMemory([]byte) {}
