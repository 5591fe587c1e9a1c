//go:build latecc

package runtime_test

import (
	"runtime"
	"testing"
)

func TestTheWallTimerIsArmedAfterASleep(t *testing.T) {
	for sleep := range 100 {
		if measured, armed := runtime.LateccSleepAndLoseTimer(); !measured || !armed {
			t.Fatalf("sleep %d: measured %v, armed after it %v", sleep, measured, armed)
		}
	}
}
