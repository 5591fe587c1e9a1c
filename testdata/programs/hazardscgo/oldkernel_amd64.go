package main

import (
	"os"
	_ "unsafe" // for go:linkname
)

//go:linkname segmentInstructions runtime.lateccSegmentInstructions
var segmentInstructions bool

// With this variable latecc moves GS by system calls, as on a kernel before 5.9.
func init() {
	if os.Getenv("HAZARDS_OLD_KERNEL") != "" {
		segmentInstructions = false
	}
}
