package testbed

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Resident returns the bytes that a running process has in memory.
func Resident(t testing.TB, pid int) int64 {
	t.Helper()
	rollup, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	var kiB int64
	if err == nil {
		_, rest, _ := strings.Cut(string(rollup), "Rss:")
		_, err = fmt.Sscan(rest, &kiB)
	}
	if err != nil {
		t.Fatal(err)
	}
	return kiB << 10
}

// RecordedBytes returns the size of the recordings in a folder.
func RecordedBytes(t testing.TB, folder string) (size int64) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(folder, "*.latecc")) // the pattern is sound
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			t.Fatal(err)
		}
		size += info.Size()
	}
	return size
}
