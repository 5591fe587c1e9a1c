package main

import "runtime"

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
func halves() {
	done := make(chan bool)
	for range 2000 {
		go func() {
			runtime.LockOSThread()
			firstHalf()
			secondHalf()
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
