// Service is a net/http server on loopback that keeps its own count of requests.
// It prints its address, and ends when its standard input does.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime/pprof"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

var (
	contendEvery = flag.Int64("contend", 0, "have one request in this many wait 50 ms for a lock")
	keepTimes    = flag.Bool("times", false, "keep the time of each request, for /times")
	asChild      = flag.Bool("child", false, "do a child's work, and exit")

	served atomic.Int64
	times  struct {
		sync.Mutex
		unixNano []int64
	}
)

type item struct {
	ID    int64
	Route string
	Sizes []int
}

//go:noinline
func handle(w http.ResponseWriter, r *http.Request, n int64) {
	if *keepTimes {
		times.Lock()
		times.unixNano = append(times.unixNano, time.Now().UnixNano())
		times.Unlock()
	}
	if r.URL.Path == "/checkout" {
		reserveStock(*contendEvery > 0 && n%*contendEvery == 0)
	}
	json.NewEncoder(w).Encode(item{ID: n, Route: r.URL.Path, Sizes: make([]int, 32)})
}

// reserveStock has a lock to itself, so that exactly the chosen requests wait.
//
//go:noinline
func reserveStock(contended bool) {
	var stock sync.Mutex
	if contended {
		stock.Lock()
		time.AfterFunc(50*time.Millisecond, stock.Unlock)
	}
	stock.Lock()
	stock.Unlock()
}

//go:noinline
func nap(d time.Duration) { time.Sleep(d) }

//go:noinline
func childWork() {}

func main() {
	flag.Parse()
	if *asChild {
		childWork()
		return
	}
	for _, route := range []string{"/browse", "/checkout"} {
		var turn atomic.Int64
		http.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
			served.Add(1)
			pprof.Do(r.Context(), pprof.Labels("route", route), func(context.Context) { handle(w, r, turn.Add(1)) })
		})
	}
	http.HandleFunc("/served", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, served.Load()) })
	http.HandleFunc("/times", func(w http.ResponseWriter, _ *http.Request) {
		times.Lock()
		defer times.Unlock()
		json.NewEncoder(w).Encode(times.unixNano)
	})
	http.HandleFunc("/nap/{ms}", func(w http.ResponseWriter, r *http.Request) {
		ms, _ := strconv.Atoi(r.PathValue("ms"))
		start := time.Now()
		nap(time.Duration(ms) * time.Millisecond)
		fmt.Fprint(w, int64(time.Since(start)))
	})
	http.HandleFunc("/child", func(http.ResponseWriter, *http.Request) {
		if err := exec.Command(os.Args[0], "-child").Run(); err != nil {
			log.Fatal(err)
		}
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())
	go http.Serve(listener, nil)

	// Any input restarts it in place.
	if _, err := os.Stdin.Read(make([]byte, 1)); err != io.EOF {
		log.Fatal(syscall.Exec(os.Args[0], os.Args, os.Environ()))
	}
}
