// Hazards does what is known to break function tracers. Its argument names the
// case. Apart from the counts, it prints the same on every run.
package main

import "latecc/testdata/programs/hazards/own"

func main() {
	own.Main(map[string]func(){
		"stacks":        stacks,
		"panics":        panics,
		"goexit":        goexit,
		"faults":        faults,
		"tracebacks":    tracebacks,
		"nosplit":       nosplit,
		"timers":        timers,
		"finalizers":    finalizers,
		"coroutines":    coroutines,
		"synctest":      fakeTime,
		"threads":       threads,
		"crowd":         crowd,
		"wrappers":      wrappers,
		"registers":     registers,
		"allocations":   allocations,
		"profilers":     profilers,
		"contention":    contention,
		"signals":       signals,
		"ignore":        ignoreSignals,
		"sleeps":        sleeps,
		"sleeps-filled": sleepsWhenFull,
		"storm":         storm,
		"children":      children,
		"child":         child,
		"exec":          replace,
		"chdir":         chdir,
		"fill":          fill,
		"remove":        remove,
		"close":         closeDescriptors,
		"descriptors":   lowestDescriptor,
		"exit":          ending(exit),
		"panic":         ending(uncaughtPanic),
		"fatal":         ending(fatalError),
		"deadlock":      ending(deadlock),
		"main-goexit":   ending(mainGoexit),
		"overflow":      ending(overflow),
		"sigint":        ending(interrupt),
		"sigkill":       ending(kill),
	})
}
