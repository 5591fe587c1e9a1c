//go:build latecc

package runtime_test

import (
	"runtime"
	"testing"
)

func TestWakersThatCollideAreAllFound(t *testing.T) {
	const timer = 0
	var colliding []uintptr
	for pc := uintptr(timer); len(colliding) < 4; pc++ {
		if runtime.LateccSetOfWaker(pc) == runtime.LateccSetOfWaker(timer) {
			colliding = append(colliding, pc)
			runtime.LateccKeepWaker(pc)
		}
	}
	for _, pc := range colliding {
		if !runtime.LateccFindsWaker(pc) {
			t.Errorf("the waker at %#x is lost", pc)
		}
	}
}
