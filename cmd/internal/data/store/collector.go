package store

import (
	"os"
	"runtime/debug"
)

const (
	// largeRun is the size of recordings from which a reader's memory matters.
	largeRun = 32 << 20
	// tightGCPercent keeps the peak within a fifth of what is live.
	tightGCPercent = 20
)

// boundGarbage has the collector run more often from now on if the run is large,
// unless the user has set GOGC. By default half of the peak can be garbage.
//
// Call done once the files are decoded. It returns their bytes to the system, since
// a profile's largest tables would not fit in the holes that they leave.
func (run Run) boundGarbage() (done func()) {
	var size int64
	for _, process := range run {
		if info, err := os.Stat(process.Path); err == nil {
			size += info.Size()
		}
	}
	if size < largeRun || os.Getenv("GOGC") != "" {
		return func() {}
	}
	debug.SetGCPercent(tightGCPercent)
	return debug.FreeOSMemory
}
