//go:build ownprofile

package main

import (
	"fmt"
	"runtime"
	"strings"
)

// As it exits, the program tells its rate, and the samples in use that Go's own profile has of each function and size.
func init() {
	atExit = func() {
		records := make([]runtime.MemProfileRecord, 10000)
		n, _ := runtime.MemProfile(records, false)
		inUse := map[string]int64{}
		for _, record := range records[:n] {
			for frames, more := runtime.CallersFrames(record.Stack()), true; more; {
				var frame runtime.Frame
				if frame, more = frames.Next(); strings.HasPrefix(frame.Function, "main.") {
					inUse[fmt.Sprint(frame.Function, ":", record.AllocBytes/record.AllocObjects)] += record.InUseObjects()
					break
				}
			}
		}
		for name, samples := range inUse {
			fmt.Println("own:"+name, samples)
		}
		fmt.Println("rate", runtime.MemProfileRate)
	}
}
