// Setgid holds many threads. When its input ends it calls Setgid, which Go passes
// to each of them with a real-time signal.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"syscall"
)

const threads = 40

//go:noinline
func hold(ready chan<- bool) {
	runtime.LockOSThread()
	ready <- true
	select {}
}

func main() {
	ready := make(chan bool)
	for range threads {
		go hold(ready)
		<-ready
	}
	fmt.Println("ready")
	io.Copy(io.Discard, os.Stdin)
	if err := syscall.Setgid(syscall.Getgid()); err != nil {
		log.Fatal(err)
	}
	fmt.Println("main.hold", threads)
}
