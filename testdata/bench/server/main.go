// Server is a small web shop and its load:
//
//	server serve ADDRESS serves until SIGTERM
//	server load URL N    sends N requests, and prints what it measured as JSON
//	server both N        does both in one process, and prints the replies' checksum
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"
)

// ballast gives the collector a real service's pace. A heap of a few megabytes would
// flatter any profiler whose buffers enlarge it.
var ballast []byte

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	switch {
	case len(args) == 2 && args[0] == "serve":
		// Returning from main lets profilers and coverage write their files.
		stop := make(chan os.Signal, 1)
		signal.Notify(stop, syscall.SIGTERM)
		ballast = make([]byte, 64<<20)
		serve(args[1])
		<-stop
		return nil
	case len(args) == 3 && args[0] == "load":
		return json.NewEncoder(os.Stdout).Encode(load(args[1], count(args[2])))
	case len(args) == 2 && args[0] == "both":
		_, err := fmt.Println(load(serve("127.0.0.1:0"), count(args[1])).Checksum)
		return err
	}
	return errors.New("usage: server serve ADDRESS | load URL REQUESTS | both REQUESTS")
}

func count(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		log.Fatalf("%q is not a number of requests", text)
	}
	return n
}

func serve(address string) (url string) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		log.Fatal(err)
	}
	go func() { log.Fatal(http.Serve(listener, shop())) }()
	return "http://" + listener.Addr().String()
}
