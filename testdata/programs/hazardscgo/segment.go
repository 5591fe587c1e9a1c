package main

/*
long keepsSegment(long depth);
long segmentMismatches(void);
*/
import "C"

import (
	"fmt"
	"runtime"
)

// segment calls C code that keeps a pointer of its own in GS, as some WebAssembly
// runtimes do. It must find it again in later calls, and after a callback.
func segment() {
	runtime.LockOSThread()
	atBottom = runtime.Gosched
	sum := 0
	for i := range 200 {
		sum += int(C.keepsSegment(C.long(i%3))) + grow(2)
	}
	fmt.Println(sum, "mismatches:", C.segmentMismatches())
}
