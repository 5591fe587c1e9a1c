package main

/*
void countTraceback(void *arg);
long tracebacksWhileSpinning(void);
*/
import "C"

import (
	"fmt"
	"runtime"
)

// traceback has a function that unwinds C's frames, as cgosymbolizer's does. If
// each sample called it, one that is slower than the samples would stop the thread for good.
func traceback() {
	runtime.SetCgoTraceback(0, C.countTraceback, nil, nil)
	fmt.Println(grow(2), "tracebacks:", C.tracebacksWhileSpinning())
}
