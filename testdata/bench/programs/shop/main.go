// Shop is a web service that keeps its own times, and its load:
//
//	shop serve ADDRESS  prints its URL, serves until SIGTERM, and prints its times as JSON
//	shop load ADDRESS N sends N requests, and prints what it measured as JSON
//	shop both N         does both in one process, and prints the replies' checksum
//
// With -times=false before the command, the service keeps and prints no times. With -ballast, it has a heap of 64 MiB.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
)

// ballast gives the collector a real service's pace. A heap of a few megabytes would
// flatter any profiler whose buffers enlarge it.
var ballast []byte

func main() {
	large := flag.Bool("ballast", false, "keep a heap of 64 MiB")
	flag.Parse()
	if *large {
		ballast = make([]byte, 64<<20)
	}
	if err := run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	switch {
	case len(args) == 2 && args[0] == "serve":
		stop := make(chan os.Signal, 1)
		signal.Notify(stop, syscall.SIGTERM)
		server, url := serve(args[1])
		fmt.Println(url)
		<-stop
		// The last handlers may still be on their way out.
		if err := server.Shutdown(context.Background()); err != nil || !*keepTimes {
			return err
		}
		return json.NewEncoder(os.Stdout).Encode(allTimes())
	case len(args) == 3 && args[0] == "load":
		return json.NewEncoder(os.Stdout).Encode(load("http://"+strings.TrimPrefix(args[1], "http://"), count(args[2])))
	case len(args) == 2 && args[0] == "both":
		_, url := serve("127.0.0.1:0")
		_, err := fmt.Println(load(url, count(args[1])).Checksum)
		return err
	}
	return errors.New("usage: shop [-times=false] [-ballast] serve ADDRESS | load ADDRESS REQUESTS | both REQUESTS")
}

func count(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		log.Fatalf("%q is not a number of requests", text)
	}
	return n
}

func serve(address string) (server *http.Server, url string) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		log.Fatal(err)
	}
	server = &http.Server{Handler: newShop()}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Fatal(err)
		}
	}()
	return server, "http://" + listener.Addr().String()
}
