package main

import (
	"fmt"
	"runtime"
	"time"
)

// contention prints a stack of the block profile, which Go takes by frame pointers.
func contention() {
	runtime.SetBlockProfileRate(1)
	awaitOuter()
	records := make([]runtime.BlockProfileRecord, 64)
	n, _ := runtime.BlockProfile(records)
	for _, record := range records[:n] {
		var names []string
		for frames, more := runtime.CallersFrames(record.Stack()), true; more; {
			var frame runtime.Frame
			frame, more = frames.Next()
			names = append(names, frame.Function)
		}
		if names[1] == "main.awaitInner" {
			fmt.Println(names)
			return
		}
	}
	panic("the block profile has no wait of awaitInner's")
}

//go:noinline
func awaitOuter() { awaitInner(0.5) }

//go:noinline
func awaitInner(share float64) { <-time.After(time.Duration(share * float64(10*time.Millisecond))) }
