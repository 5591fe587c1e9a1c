package main

import (
	"fmt"
	"runtime"
	"runtime/pprof"
	"strings"
	"time"
)

// contention prints a stack of the block profile, which Go takes by frame pointers.
func contention() {
	runtime.SetBlockProfileRate(1)
	awaitDeep(100) // nearly all that a profile keeps
	var text strings.Builder
	pprof.Lookup("block").WriteTo(&text, 1)
	fmt.Println(strings.Count(text.String(), "main.awaitDeep"), "frames")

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
func awaitDeep(depth int) {
	if depth > 1 {
		awaitDeep(depth - 1)
	} else {
		<-onceAwaited(5 * time.Millisecond)
	}
}

//go:noinline
func awaitOuter() { awaitInner(0.5) }

//go:noinline
func awaitInner(share float64) { <-onceAwaited(time.Duration(share * float64(10*time.Millisecond))) }

// onceAwaited is time.After, but its receiver always blocks, however late it comes.
func onceAwaited(d time.Duration) <-chan struct{} {
	c := make(chan struct{})
	go func() {
		for {
			time.Sleep(d)
			select {
			case c <- struct{}{}:
				return
			default:
			}
		}
	}()
	return c
}
