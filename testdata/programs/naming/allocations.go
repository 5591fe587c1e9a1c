package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
)

var (
	bytes []byte
	short *int16
	word  *int64
	flag  *bool
)

//go:noinline
func allocateShort() { short = new(int16) }

//go:noinline
func allocateWord() { word = new(int64) }

// allocateFlag's objects all fit in the blocks that allocateWord opens.
//
//go:noinline
func allocateFlag() { flag = new(bool) }

//go:noinline
func allocateEleven() { bytes = make([]byte, 11) }

// allocateSixteen's objects are as large as a block of tiny ones.
//
//go:noinline
func allocateSixteen() { bytes = make([]byte, 16) }

// tinyObjects takes the number of each kind of object, and perhaps a sampling rate.
func tinyObjects() {
	n, _ := strconv.Atoi(os.Args[2])
	if len(os.Args) > 3 {
		runtime.MemProfileRate, _ = strconv.Atoi(os.Args[3])
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range n {
		allocateShort()
	}
	for range n {
		allocateWord()
		allocateFlag()
	}
	for range n {
		allocateEleven()
		allocateSixteen()
	}
	runtime.ReadMemStats(&after)
	fmt.Println("bytes", after.TotalAlloc-before.TotalAlloc)
}

// shortThreads allocates next to nothing itself. The runtime allocates for each thread, on the system stack.
func shortThreads() {
	done := make(chan bool)
	end := func() {
		runtime.LockOSThread()
		done <- true
	}
	for range 3000 {
		go end()
		<-done
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	fmt.Println("bytes", stats.TotalAlloc)
}
