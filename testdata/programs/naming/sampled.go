package main

import (
	"fmt"
	"runtime"
	"syscall"
	"unsafe"
)

// In these cases no call marks where one part ends, so only samples tell the parts apart.

func actions() {
	for i := range 3000 {
		sink = act(i%2, sink)
	}
}

func firstHalf() {
	for i := range 150_000 {
		sink = sink*6364136223846793005 + uint64(i)
	}
}

func secondHalf() {
	for i := range 150_000 {
		sink = sink*2862933555777941757 + uint64(i)
	}
}

// halves runs two equal loops on threads that each live for less than the time between samples.
// It prints the CPU of each, since a new thread is slower at first.
func halves() {
	var first, second int64
	defer func() { fmt.Println(first, second) }()
	done := make(chan bool)
	for range 2000 {
		go func() {
			runtime.LockOSThread()
			began := threadCPU()
			firstHalf()
			between := threadCPU()
			secondHalf()
			first, second = first+between-began, second+threadCPU()-between
			done <- true
		}()
		<-done
	}
}

// act has a quarter of its time in the first file, and the rest in the second.
//
//go:noinline
func act(rule int, x uint64) uint64 {
	if rule == 0 {
//line grammar/more.y:1
		for i := range 100_000 {
			x = x*6364136223846793005 + uint64(i)
		}
		return x
	}
//line rules.y:1
	for i := range 300_000 {
		x = x*2862933555777941757 + uint64(i)
	}
	return x
}

func threadCPU() int64 {
	const threadClock = 3
	var now syscall.Timespec
	syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, threadClock, uintptr(unsafe.Pointer(&now)), 0)
	return now.Nano()
}
