// Allocating fills the heap from several lines, and writes Go's own heap
// profile to the file that its argument names.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
)

var (
	bytesSink []byte
	nodeSink  *node
	mapSink   map[int]int
)

type node struct {
	next    *node
	payload [10]int
}

func newNode() *node { return &node{} }

//go:noinline
func twoLines() {
	bytesSink = make([]byte, 100)
	bytesSink = make([]byte, 3000)
}

//go:noinline
func large() { bytesSink = make([]byte, 1<<20) }

//go:noinline
func growing() {
	mapSink = map[int]int{}
	for i := range 200 {
		mapSink[i] = i
	}
}

func main() {
	for i := range 400_000 {
		nodeSink = newNode()
		if i%4 == 0 {
			twoLines()
		}
		if i%100 == 0 {
			growing()
		}
		if i%10_000 == 0 {
			large()
		}
	}
	// The profile shows the heap as of the last finished collection.
	runtime.GC()
	runtime.GC()
	file, err := os.Create(os.Args[1])
	if err == nil {
		err = pprof.Lookup("allocs").WriteTo(file, 0)
	}
	if err != nil {
		panic(err)
	}
}
