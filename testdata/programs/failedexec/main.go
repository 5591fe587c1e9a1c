// Failedexec has a goroutine try an exec that fails. The main one then goes on, and returns or sends itself a signal.
package main

import (
	"os"
	"strconv"
	"syscall"
	"time"
)

func main() {
	failed := make(chan error)
	go func() { failed <- syscall.Exec("/", nil, nil) }()
	<-failed
	time.Sleep(20 * time.Millisecond)
	if signal, _ := strconv.Atoi(os.Args[1]); signal != 0 {
		_ = syscall.Kill(os.Getpid(), syscall.Signal(signal))
		time.Sleep(time.Minute)
	}
}
