//go:build latecc

package runtime_test

import (
	"os"
	"runtime"
	"testing"
)

func TestAnEndingProcessReservesNothingToSpare(t *testing.T) {
	// The page that is asked for, and the step by which the file grows.
	most := uint64(4<<10 + max(16<<10, os.Getpagesize()))
	if afterTaking, afterAsking := runtime.LateccUnusedAfterEnding(); max(afterTaking, afterAsking) > most {
		t.Errorf("%d bytes are unused after a page was taken, and %d after one was asked for", afterTaking, afterAsking)
	}
}
